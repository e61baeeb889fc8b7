"""Cox's partial likelihood and the Kaplan-Meier estimate."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..._jit import njit

Slots = tuple[np.ndarray, np.ndarray]
"""The order of a cohort's events: each sample's slot, and the number of events in each slot."""


class Expansion(NamedTuple):
    """A log-likelihood to second order in the samples' linear predictors."""

    value: float
    gradient: np.ndarray
    curvature: Callable[[np.ndarray], np.ndarray]
    """Multiplies a samples x anything matrix by minus the Hessian, without forming it."""


@njit(cache=True, nogil=True, error_model="numpy")
def expected_events(
    slots: Slots, event: np.ndarray, predictor: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's expected events and its risk against the highest; and for each event, the risk of its risk set."""
    slot, ties = slots
    risk, expected, totals = np.empty(len(slot)), np.empty(len(slot)), np.empty(len(slot))
    at_risk, dying = np.zeros(len(ties)), np.zeros(len(ties))
    top = -np.inf
    for i in range(len(slot)):
        top = max(top, predictor[i])
    for i in range(len(slot)):
        risk[i] = np.exp(max(predictor[i] - top, -300.0))
        at_risk[slot[i]] += risk[i]
        dying[slot[i]] += risk[i] * event[i]
    for s in range(len(ties) - 2, 0, -1):
        at_risk[s] += at_risk[s + 1]
    hazard, spared, term = np.zeros(len(ties)), np.zeros(len(ties)), 0
    for s in range(1, len(ties)):
        hazard[s] = hazard[s - 1]
        for k in range(ties[s]):
            removed = k / ties[s]
            totals[term] = at_risk[s] - removed * dying[s]
            hazard[s] += 1 / totals[term]
            spared[s] += removed / totals[term]
            term += 1
    for i in range(len(slot)):
        expected[i] = risk[i] * (hazard[slot[i]] - event[i] * spared[slot[i]])
    return expected, risk, totals[:term]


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
        self.slots: Slots = self._slot, np.append(0, ties)

    @cached_property
    def _term_slot(self) -> np.ndarray:
        """There is one term an event."""
        return np.repeat(np.arange(self._n_slots), self.slots[1])

    @cached_property
    def _removed(self) -> np.ndarray:
        """The k-th of d tied events has k/d of their risk removed from its risk set."""
        terms = self._term_slot
        return (np.arange(len(terms)) - terms.searchsorted(terms)) / self.slots[1][terms]

    def at(self, predictor: np.ndarray) -> Expansion:
        event, predictor = self._event, np.array(predictor, dtype=np.float64)
        expected, risk, totals = expected_events(self.slots, event, predictor)

        def curvature(matrix: np.ndarray) -> np.ndarray:
            moments = [np.bincount(self._term_slot, self._removed**k / totals**2, self._n_slots) for k in range(3)]
            return _curvature(self._slot, event, risk, expected, np.array(moments), np.ascontiguousarray(matrix))

        return Expansion(float(np.log(risk) @ event - np.log(totals).sum()), event - expected, curvature)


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
