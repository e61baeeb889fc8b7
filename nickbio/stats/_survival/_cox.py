"""Unpenalised Cox regression on a few columns, with its tests."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ._curves import CoxLikelihood, product_limit

Z_95 = float(special.ndtri(0.975))
_MAX_STEPS = 50
# Per standard deviation of its column, the error of a coefficient that is running off to infinity.
_BOUNDLESS = 50


class RiskSets(CoxLikelihood):
    """One stratum's likelihood as a function of the coefficients. It has a term for each event, in order of time."""

    def __init__(self, time: np.ndarray, event: np.ndarray, design: np.ndarray) -> None:
        super().__init__(time, event)
        events = np.flatnonzero(event)[np.argsort(time[event])]
        self._design, self._of_events, self.times = design, design[events], time[events]

    def _by_slot(self, slots: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(slots, column, self._n_slots) for column in columns.T])

    def move_to(self, coefficients: np.ndarray) -> float:
        """Set the coefficients, and give the log-likelihood there."""
        predictor = self._design @ coefficients
        self._top = predictor.max()
        predictor = np.maximum(predictor - self._top, -300)
        self._risk = np.exp(predictor)
        weighted = self._risk[:, None] * np.c_[np.ones(len(predictor)), self._design]
        at_risk = np.cumsum(self._by_slot(self._slot, weighted)[::-1], axis=0)[::-1]
        dying = self._by_slot(self._slot, weighted * self._event[:, None])
        sums = at_risk[self._term_slot] - self._removed[:, None] * dying[self._term_slot]
        self._totals, self._means = sums[:, 0], sums[:, 1:] / sums[:, :1]
        return float(predictor @ self._event - np.log(self._totals).sum())

    def _exposure(self, by_term: np.ndarray) -> np.ndarray:
        """For each sample, the sum of columns over the terms, weighted by the sample's share of each risk set."""
        shares = by_term / self._totals[:, None]
        so_far = np.cumsum(self._by_slot(self._term_slot, shares), axis=0)
        removed = self._by_slot(self._term_slot, shares * self._removed[:, None])
        return self._risk[:, None] * (so_far[self._slot] - self._event[:, None] * removed[self._slot])

    def gradient(self, weights: np.ndarray | float = 1.0) -> np.ndarray:
        return ((self._of_events - self._means).T * weights).sum(axis=1)

    def information(self, weights: np.ndarray | float = 1.0) -> np.ndarray:
        by_term = np.broadcast_to(weights, self._totals.shape)[:, None]
        return self._design.T @ (self._exposure(by_term) * self._design) - self._means.T @ (by_term * self._means)

    def residuals(self) -> np.ndarray:
        """Each sample's part in the gradient."""
        ties = np.maximum(np.bincount(self._term_slot, minlength=self._n_slots), 1)
        means = (self._by_slot(self._term_slot, self._means) / ties[:, None])[self._slot]
        expected = self._design * self._exposure(np.ones((len(self._totals), 1))) - self._exposure(self._means)
        return self._event[:, None] * (self._design - means) - expected

    def hazard(self) -> np.ndarray:
        """The cumulative hazard after each term, for a row of zeros."""
        return np.cumsum(1 / self._totals) * np.exp(-self._top)


def maximise(strata: list[RiskSets], width: int) -> np.ndarray:
    """Newton's method, which leaves the strata at the coefficients that it returns."""
    coefficients = np.zeros(width)
    value = sum(stratum.move_to(coefficients) for stratum in strata)
    for _ in range(_MAX_STEPS):
        information = sum(stratum.information() for stratum in strata)
        step = np.linalg.lstsq(information, sum(stratum.gradient() for stratum in strata))[0]
        for length in 0.5 ** np.arange(30):
            reached = sum(stratum.move_to(coefficients + length * step) for stratum in strata)
            if reached >= value - 1e-10:
                break
        coefficients, gain, value = coefficients + length * step, reached - value, reached
        if gain < 1e-9:
            break
    return coefficients


@dataclass(frozen=True, eq=False)
class CoxFit:
    """A value for each column; missing for one that is constant, redundant, or has no finite estimate."""

    coefficients: np.ndarray
    errors: np.ndarray
    proportional_p: np.ndarray
    """Grambsch and Therneau's (1994) score test of a trend in the coefficient, on Kaplan and Meier's time scale."""

    def inflated(self, factors: np.ndarray | float) -> "CoxFit":
        """With the variances multiplied."""
        return replace(self, errors=self.errors * np.sqrt(factors))

    @property
    def limits(self) -> np.ndarray:
        """Columns x (estimate, low, high), with Wald's 95% interval."""
        return self.coefficients[:, None] + Z_95 * np.outer(self.errors, [0, -1, 1])

    @property
    def p_values(self) -> np.ndarray:
        return special.chdtrc(1, (self.coefficients / self.errors) ** 2)


def _proportional_p(strata: list[RiskSets], time: np.ndarray, event: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    times, _, _, survival = product_limit(time, event)
    before = np.append(1, survival)
    middle = before[times.searchsorted(time[event])].mean()
    trends = [(stratum, middle - before[times.searchsorted(stratum.times)]) for stratum in strata]
    gradient = sum(stratum.gradient(trend) for stratum, trend in trends)
    cross, own = (sum(stratum.information(trend**power) for stratum, trend in trends) for power in (1, 2))
    variance = np.diag(own - cross @ inverse @ cross)
    return special.chdtrc(1, gradient**2 / np.where(variance > 1e-12, variance, np.nan))


def _independent_columns(design: np.ndarray) -> np.ndarray:
    """Those that the earlier ones do not determine."""
    kept, gram = np.empty(0, dtype=int), design.T @ design
    for k in range(len(gram)):
        tried = np.append(kept, k)
        if np.linalg.eigvalsh(gram[np.ix_(tried, tried)])[0] > 1e-9 * len(design):
            kept = tried
    return kept


def cox_regression(
    time: np.ndarray,
    event: np.ndarray,
    design: np.ndarray,
    *,
    strata: np.ndarray | None = None,
    clusters: np.ndarray | None = None,
) -> CoxFit:
    """With Efron's treatment of ties, and with Lin and Wei's (1989) robust errors if there are `clusters`."""
    found = np.full((3, design.shape[1]), np.nan)
    if not event.any():
        return CoxFit(*found)
    spread = np.where(np.ptp(design, axis=0) > 0, design.std(axis=0), np.inf)
    design = (design - design.mean(axis=0)) / spread
    if not len(used := _independent_columns(design)):
        return CoxFit(*found)
    strata = np.zeros(len(time)) if strata is None else strata
    members = [np.flatnonzero(strata == code) for code in np.unique(strata[event])]
    parts = [RiskSets(time[rows], event[rows], design[np.ix_(rows, used)]) for rows in members]
    coefficients = maximise(parts, len(used))
    inverse = np.linalg.inv(sum(part.information() for part in parts) + 1e-10 * np.eye(len(used)))
    variance = np.diag(inverse)
    finite = (variance > 0) & (variance < _BOUNDLESS**2)
    if clusters is not None:
        influence = np.concatenate([part.residuals() for part in parts]) @ inverse
        variance = np.array([clustered_variance(column, clusters[np.concatenate(members)]) for column in influence.T])
    estimates = [coefficients / spread[used], np.sqrt(np.abs(variance)) / spread[used]]
    found[:, used] = np.where(finite, [*estimates, _proportional_p(parts, time, event, inverse)], np.nan)
    return CoxFit(*found)


def clustered_variance(influence: np.ndarray, clusters: np.ndarray | None) -> float:
    """The variance of a sum of terms of mean 0, which are independent between clusters."""
    return float(np.sum((influence if clusters is None else np.bincount(clusters, influence)) ** 2))
