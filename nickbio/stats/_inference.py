"""Intervals and p-values for cross-validated scores."""

from dataclasses import dataclass

import numpy as np
from scipy import special

CROSS_TRAINING = 2.0
"""The variance of a figure of out-of-fold predictions, over what it would be for a frozen model. Two patients who
resemble each other by chance count twice, since each trains the model that scores the other."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, with replicates that show its uncertainty: one a fold, or one a bootstrap sample."""

    value: float
    replicates: np.ndarray
    inflation: float
    """The variance of `value` over that of the replicates: Nadeau and Bengio's (2003) factor for folds."""
    freedom: int
    """The degrees of freedom of that variance. Repeats add no patients, and so none of these."""
    paired_freedom: int
    """The same for a paired difference, whose replicates differ mostly by the split and less by the patients."""
    lowest: float = -np.inf
    highest: float = np.inf
    class_sizes: tuple[int, int] | None = None
    """For an AUC, the independent samples of each class, which limit how sure it can be."""
    growth: float = 1.0
    """How many times as many samples the final model learns from as the models that were scored."""
    drift: float = 1.0
    """The factor by which the final model's value may lie above or below theirs. It is `growth` for a difference,
    which can grow or fade in proportion to the samples, and keeps its sign."""

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference from an estimate on the same splits."""
        value, replicates, freedom = self.value - other.value, self.replicates - other.replicates, self.paired_freedom
        return Estimate(value, replicates, self.inflation, freedom, freedom, drift=self.growth)

    @property
    def standard_error(self) -> float:
        return float(np.sqrt(self.inflation * self.replicates.var(ddof=1)))

    def reach(self, alpha: float = 0.05) -> float:
        """Half the width of the t interval."""
        return float(special.stdtrit(self.freedom, 1 - alpha / 2)) * self.standard_error

    def interval(self, alpha: float = 0.05) -> np.ndarray:
        """The 95% interval, cut to the possible range. Replicates of few cases can agree by luck, so that of an
        AUC is never narrower than its score interval."""
        ends = self.value - self.reach(alpha), self.value + self.reach(alpha)
        limits = [end * factor for end in ends for factor in (1 / self.drift, self.drift)]
        if self.class_sizes is not None:
            limits += auc_score_interval(self.value, *self.class_sizes)
        return np.clip([min(limits), max(limits)], self.lowest, self.highest)

    @property
    def p_value(self) -> float:
        """Two-sided, against 0."""
        if self.standard_error < 1e-12:
            return float(abs(self.value) < 1e-12)
        return float(2 * special.stdtr(self.freedom, -abs(self.value) / self.standard_error))


def inflation_within(share: float, inflation: float) -> float:
    """The factor for the variance of a rate among this share of a cohort, when `inflation` is that for a contrast.
    The rate is the cohort's own, which no model affects, plus a contrast with the other patients."""
    return 1 + (inflation - 1) * (1 - share)


def auc_score_interval(observed: float, n_cases: int, n_controls: int) -> list[float]:
    """The 95% limits from Hanley and McNeil's variance, in Newcombe's (2006) score form."""
    area = np.append(np.linspace(0, 1, 10_001), observed)
    shape = 1 + ((n_cases + n_controls) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
    inside = area[(area - observed) ** 2 <= 1.96**2 * area * (1 - area) * shape / (n_cases * n_controls)]
    return [float(inside.min()), float(inside.max())]


def at_least(null: np.ndarray | float, observed: float) -> np.ndarray:
    """Which null scores match or beat the observed one. Equal means of folds can differ by rounding."""
    return np.asarray(null) >= observed - 1e-12


def permutation_p_value(observed: float, null: np.ndarray, *, stopped_early: bool = False) -> float:
    """(b + 1) / (B + 1); or b / B if drawing stopped once b reached a set number (Besag and Clifford 1991)."""
    extra = 0 if stopped_early else 1
    return float((at_least(null, observed).sum() + extra) / (len(null) + extra))
