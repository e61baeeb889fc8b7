"""Cox's partial likelihood and the Kaplan-Meier estimate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse


class Expansion(NamedTuple):
    """A log-likelihood to second order in the samples' linear predictors."""

    value: float
    gradient: np.ndarray
    curvature: Callable[[np.ndarray], np.ndarray]
    """Multiplies a samples x anything matrix by minus the Hessian, without forming it."""


class CoxLikelihood:
    """The log partial likelihood, with Efron's (1977) treatment of tied events."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self._event = event
        event_times, ties = np.unique(time[event], return_counts=True)
        # A sample is at risk up to its slot; slot 0 is before the first event.
        self._slot = np.searchsorted(event_times, time, side="right")
        shape = (len(event_times) + 1, len(time))
        self._by_slot = sparse.csr_array((np.ones(len(time)), (self._slot, np.arange(len(time)))), shape)
        # One term an event: the k-th of d tied events takes k/d of their risk out of the risk set.
        self._term_slot = np.repeat(np.arange(1, shape[0]), ties)
        rank = np.arange(len(self._term_slot)) - np.repeat(np.cumsum(ties) - ties, ties)
        self._removed = (rank / np.repeat(ties, ties))[:, None]
        terms = (self._term_slot, np.arange(len(rank)))
        self._terms_by_slot = sparse.csr_array((np.ones(len(rank)), terms), (shape[0], len(rank)))

    def _over_risk_sets(self, values: np.ndarray) -> np.ndarray:
        """Sum the samples' rows over each term's risk set."""
        at_risk = np.cumsum((self._by_slot @ values)[::-1], axis=0)[::-1]
        dying = self._by_slot @ (values * self._event[:, None])
        return at_risk[self._term_slot] - self._removed * dying[self._term_slot]

    def _over_terms(self, values: np.ndarray) -> np.ndarray:
        """The transpose: sum the terms' rows over the risk sets that hold each sample."""
        so_far = np.cumsum(self._terms_by_slot @ values, axis=0)
        removed = self._terms_by_slot @ (self._removed * values)
        return so_far[self._slot] - self._event[:, None] * removed[self._slot]

    def at(self, predictor: np.ndarray) -> Expansion:
        predictor = np.maximum(predictor - predictor.max(), -300)
        risk = np.exp(predictor)[:, None]
        totals = self._over_risk_sets(risk)
        expected = risk * self._over_terms(1 / totals)

        def curvature(matrix: np.ndarray) -> np.ndarray:
            return expected * matrix - risk * self._over_terms(
                self._over_risk_sets(risk * matrix) / totals**2
            )

        value = float(predictor[self._event].sum() - np.log(totals).sum())
        return Expansion(value, self._event - expected[:, 0], curvature)


def kaplan_meier(time: np.ndarray, event: np.ndarray) -> pd.DataFrame:
    """The survival curve: `time`, `at_risk`, `events`, `censored`, `survival`, from time 0."""
    times, slot = np.unique(np.append(time, 0.0), return_inverse=True)
    leaving = np.bincount(slot[:-1], minlength=len(times))
    events = np.bincount(slot[:-1][event], minlength=len(times))
    at_risk = np.cumsum(leaving[::-1])[::-1]
    return pd.DataFrame(
        {
            "time": times,
            "at_risk": at_risk,
            "events": events,
            "censored": leaving - events,
            "survival": np.cumprod(1 - events / at_risk),
        }
    )
