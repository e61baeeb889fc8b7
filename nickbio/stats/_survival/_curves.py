"""Cox's partial likelihood and the Kaplan-Meier estimate."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..._jit import njit


class Expansion(NamedTuple):
    """A log-likelihood to second order in the samples' linear predictors."""

    value: float
    gradient: np.ndarray
    curvature: Callable[[np.ndarray], np.ndarray]
    """Multiplies a samples x anything matrix by minus the Hessian, without forming it."""


@njit(cache=True, nogil=True)
def _curvature(
    slot: np.ndarray,
    event: np.ndarray,
    risk: np.ndarray,
    expected: np.ndarray,
    moments: np.ndarray,
    matrix: np.ndarray,
) -> np.ndarray:
    """Minus the Hessian times `matrix`. `moments` sums removedᵏ / total² over each slot's terms, k = 0, 1, 2."""
    n_slots, width = moments.shape[1], matrix.shape[1]
    at_risk, dying = np.zeros((n_slots, width)), np.zeros((n_slots, width))
    for i in range(len(slot)):
        for k in range(width):
            at_risk[slot[i], k] += risk[i] * matrix[i, k]
            dying[slot[i], k] += event[i] * risk[i] * matrix[i, k]
    for s in range(n_slots - 2, -1, -1):
        for k in range(width):
            at_risk[s, k] += at_risk[s + 1, k]
    # The transposed sums, from each term back to the samples in its risk set.
    so_far, removed = np.zeros((n_slots, width)), np.zeros((n_slots, width))
    for s in range(1, n_slots):
        for k in range(width):
            so_far[s, k] = so_far[s - 1, k] + moments[0, s] * at_risk[s, k] - moments[1, s] * dying[s, k]
            removed[s, k] = moments[1, s] * at_risk[s, k] - moments[2, s] * dying[s, k]
    product = np.empty((len(slot), width))
    for i in range(len(slot)):
        for k in range(width):
            product[i, k] = expected[i] * matrix[i, k] - risk[i] * (so_far[slot[i], k] - event[i] * removed[slot[i], k])
    return product


class CoxLikelihood:
    """The log partial likelihood, with Efron's (1977) treatment of tied events."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self._event = event.astype(np.float64)
        event_times, ties = np.unique(time[event], return_counts=True)
        # A sample is at risk up to its slot; slot 0 is before the first event.
        self._slot, self._n_slots = np.searchsorted(event_times, time, side="right"), len(ties) + 1
        # One term an event: the k-th of d tied events has k/d of their risk removed from its risk set.
        self._term_slot = np.repeat(np.arange(1, self._n_slots), ties)
        rank = np.arange(len(self._term_slot)) - np.repeat(np.cumsum(ties) - ties, ties)
        self._removed = rank / np.repeat(ties, ties)

    def at(self, predictor: np.ndarray) -> Expansion:
        slot, event, removed = self._slot, self._event, self._removed
        over_samples = partial(np.bincount, slot, minlength=self._n_slots)
        over_terms = partial(np.bincount, self._term_slot, minlength=self._n_slots)
        predictor = np.maximum(predictor - predictor.max(), -300)
        risk = np.exp(predictor)
        at_risk, dying = np.cumsum(over_samples(risk)[::-1])[::-1], over_samples(risk * event)
        totals = at_risk[self._term_slot] - removed * dying[self._term_slot]
        expected = risk * (np.cumsum(over_terms(1 / totals))[slot] - event * over_terms(removed / totals)[slot])
        moments = np.array([over_terms(removed**k / totals**2) for k in range(3)])

        def curvature(matrix: np.ndarray) -> np.ndarray:
            return _curvature(slot, event, risk, expected, moments, np.ascontiguousarray(matrix))

        return Expansion(float(predictor @ event - np.log(totals).sum()), event - expected, curvature)


def product_limit(time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Time 0 and each other distinct time; the number at risk there, the events, and the survival just after."""
    times, slot = np.unique(np.append(time, 0.0), return_inverse=True)
    at_risk = np.cumsum(np.bincount(slot[:-1], minlength=len(times))[::-1])[::-1]
    events = np.bincount(slot[:-1][event], minlength=len(times))
    return times, at_risk, events, np.cumprod(1 - events / at_risk)


def kaplan_meier(time: np.ndarray, event: np.ndarray, inflation: float = 1.0) -> pd.DataFrame:
    """The survival curve from time 0, with Greenwood's 95% band `low` to `high` on the log-log scale.

    `inflation` multiplies its variance.
    """
    times, at_risk, events, survival = product_limit(time, event)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(inflation * np.cumsum(events / at_risk / (at_risk - events))) / np.log(survival)
        low, high = survival ** np.exp(np.outer(special.ndtri([0.025, 0.975]), error))
    counts = {"at_risk": at_risk, "events": events, "censored": -np.diff(at_risk, append=0) - events}
    return pd.DataFrame({"time": times} | counts | {"survival": survival, "low": low, "high": high})


def observed_risk(time: np.ndarray, event: np.ndarray, at: float, inflation: float = 1.0) -> tuple[float, float, float]:
    """Kaplan and Meier's risk of an event by then, with its interval. It is missing if follow-up ends earlier."""
    curve = kaplan_meier(time, event, inflation)
    reached = curve.iloc[curve["time"].searchsorted(at, side="right") - 1]
    if time.max() < at and reached["survival"] > 0:
        return np.nan, np.nan, np.nan
    if reached["survival"] < 1:
        return tuple(1 - reached[["survival", "high", "low"]].to_numpy())
    return 0, np.nan, np.nan


def censoring_weights(time: np.ndarray, event: np.ndarray, horizon: float) -> np.ndarray:
    """One over the chance of being followed until the event or the horizon; 0 for those censored before both.

    At a tie the events come first, which makes the weighted share of events Kaplan and Meier's estimate.
    """
    times, at_risk, events, _ = product_limit(time, event)
    followed = np.append(1, np.cumprod(at_risk[1:] / (at_risk - events)[:-1]))
    slots = np.minimum(times.searchsorted(np.minimum(time, horizon)), len(times) - 1)
    return (event | (time >= horizon)) / followed[slots]
