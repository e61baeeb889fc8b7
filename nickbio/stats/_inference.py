"""Intervals and p-values for cross-validated scores."""

from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, with replicates that show its uncertainty: one a fold, or one a bootstrap sample."""

    value: float
    replicates: np.ndarray
    inflation: float
    """The variance of `value` over that of the replicates: Nadeau and Bengio's (2003) factor for folds."""
    surest: float = np.inf
    """The highest lower limit that so few samples allow, however well the replicates agree."""

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference from an estimate on the same splits."""
        return Estimate(self.value - other.value, self.replicates - other.replicates, self.inflation)

    @property
    def standard_error(self) -> float:
        return float(np.sqrt(self.inflation * self.replicates.var(ddof=1)))

    def interval(self, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
        """The 95% interval, cut to the possible range."""
        reach = special.stdtrit(len(self.replicates) - 1, 0.975) * self.standard_error
        return np.clip([min(self.value - reach, self.surest), self.value + reach], low, high)

    @property
    def p_value(self) -> float:
        """Two-sided, against 0."""
        if self.standard_error < 1e-12:
            return float(abs(self.value) < 1e-12)
        return float(2 * special.stdtr(len(self.replicates) - 1, -abs(self.value) / self.standard_error))


def perfect_auc_limit(n_cases: int, n_controls: int) -> float:
    """The lower 95% limit for an observed AUC of 1, from Hanley and McNeil's variance in Newcombe's score form."""
    area = np.linspace(0, 1, 10_001)
    shape = 1 + ((n_cases + n_controls) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
    return float(area[np.argmax(1 - area <= 1.96**2 * area * shape / (n_cases * n_controls))])


def at_least(null: np.ndarray | float, observed: float) -> np.ndarray:
    """Which null scores match or beat the observed one. Equal means of folds can differ by rounding."""
    return np.asarray(null) >= observed - 1e-12


def permutation_p_value(observed: float, null: np.ndarray, *, stopped_early: bool = False) -> float:
    """(b + 1) / (B + 1); or b / B if drawing stopped once b reached a set number (Besag and Clifford 1991)."""
    extra = 0 if stopped_early else 1
    return float((at_least(null, observed).sum() + extra) / (len(null) + extra))
