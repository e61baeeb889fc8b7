"""How right the probabilities and calls for a yes/no outcome are. A censored outcome weighs its samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from .._inference import inflation_within
from .._survival._cox import Z_95, clustered_variance
from ._metrics import weight_below
from ._outcome import Outcome

Limits = tuple[float, float, float]
"""An estimate, and its 95% interval."""

UNKNOWN: Limits = (np.nan, np.nan, np.nan)
_THRESHOLDS = np.arange(1, 100) / 100


def dependent_clusters(groups: np.ndarray) -> np.ndarray | None:
    """Codes of the groups, unless so few samples share one that they hardly change an interval."""
    codes = np.unique(groups, return_inverse=True)[1]
    return codes if codes.max() + 1 < 0.95 * len(codes) else None


def proportion(hits: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None, inflation: float = 1.0) -> Limits:
    """With Wilson's interval on Kish's effective number of samples, in which a cluster counts once."""
    if not weights.any():
        return UNKNOWN
    share = float(weights @ hits / weights.sum())
    n = weights.sum() ** 2 / clustered_variance(weights, clusters) / inflation
    middle = share + Z_95**2 / (2 * n)
    reach = Z_95 * np.sqrt(max(share * (1 - share), 0) / n + Z_95**2 / (4 * n**2))
    low, high = np.clip(np.array([middle - reach, middle + reach]) / (1 + Z_95**2 / n), 0, 1)
    return share, low, high


def log_odds(probability: np.ndarray) -> np.ndarray:
    return special.logit(np.clip(probability, 1e-12, 1 - 1e-12))


def _around(value: float, variance: float) -> Limits:
    return float(value), value - Z_95 * np.sqrt(variance), value + Z_95 * np.sqrt(variance)


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Figures of two classes, whose samples depend on one another within `clusters`."""

    outcome: Outcome
    clusters: np.ndarray | None = None
    inflation: float = 1.0
    """Multiplies the variance of whatever sets the predictions against the outcomes."""

    @cached_property
    def _happened(self) -> np.ndarray:
        return self.outcome.values == 1

    @cached_property
    def _weights(self) -> np.ndarray:
        return np.ones(len(self.outcome)) if self.outcome.weights is None else self.outcome.weights

    def calls(self, called: np.ndarray) -> dict[str, Limits]:
        among = {"sensitivity": self._happened, "specificity": ~self._happened, "ppv": called, "npv": ~called}
        right = called == self._happened
        return {
            name: proportion(right, self._weights * rows, self.clusters, inflation_within(rows.mean(), self.inflation))
            for name, rows in among.items()
        }

    def brier(self, probability: np.ndarray) -> dict[str, Limits]:
        errors, weights = (probability - self._happened) ** 2, self._weights
        rate = weights @ self._happened / weights.sum()
        value = weights @ errors / weights.sum()
        variance = clustered_variance(weights * (errors - value) / weights.sum(), self.clusters)
        limits = _around(value, self.inflation * variance)
        return {"brier": tuple(np.clip(limits, 0, 1)), "brier_base_rate": (rate * (1 - rate), np.nan, np.nan)}

    def logistic(self, design: np.ndarray, offset: np.ndarray | float = 0.0, inflation: float = 1.0) -> list[Limits]:
        """Logistic regression, which has no estimate if the columns separate the classes."""
        coefficients, weights, happened = np.zeros(design.shape[1]), self._weights, self._happened
        for _ in range(100):
            fitted = special.expit(design @ coefficients + offset)
            parts = design * (weights * (happened - fitted))[:, None]
            information = design.T @ (design * (weights * fitted * (1 - fitted))[:, None])
            inverse = np.linalg.inv(information + 1e-12 * np.eye(len(information)))
            step = inverse @ parts.sum(axis=0)
            if (change := np.abs(design @ step).mean()) < 1e-9:
                break
            coefficients += step / max(change, 1)
        variance = np.diag(inverse)
        if not (variance * (design**2).mean(axis=0)).max() < 1e6:
            return [UNKNOWN] * len(coefficients)
        if self.clusters is not None or self.outcome.weights is not None:
            variance = np.array([clustered_variance(column, self.clusters) for column in (parts @ inverse).T])
        return [_around(*pair) for pair in zip(coefficients, inflation * variance, strict=True)]

    def slope(self, predicted: np.ndarray) -> Limits:
        """Of the outcome's log odds on the `predicted` ones, ideally 1."""
        if np.ptp(predicted) <= 1e-9:
            return UNKNOWN
        return self.logistic(np.c_[predicted - predicted.mean(), np.ones(len(predicted))], inflation=self.inflation)[0]

    def calibration(self, probability: np.ndarray) -> dict[str, Limits]:
        """The slope; and the intercept with the slope held at 1, ideally 0."""
        predicted = log_odds(probability)
        return {
            "calibration_slope": self.slope(predicted),
            "calibration_intercept": self.logistic(np.ones((len(predicted), 1)), predicted)[0],
        }

    def decision_curve(self, probability: np.ndarray) -> pd.DataFrame:
        """Vickers and Elkin's (2006) net benefit of treating those whose probability reaches each threshold."""
        shares, bins = self._weights / self._weights.sum(), _THRESHOLDS.searchsorted(probability, side="right")
        true, false = (
            np.cumsum(np.bincount(bins, shares * rows, len(_THRESHOLDS) + 1)[::-1])[::-1]
            for rows in (self._happened, ~self._happened)
        )
        odds = _THRESHOLDS / (1 - _THRESHOLDS)
        benefits = {"model": true[1:] - odds * false[1:], "treat_all": true[0] - odds * false[0]}
        return pd.DataFrame({"threshold": _THRESHOLDS} | benefits)

    def threshold_for(self, sensitivity: float, probability: np.ndarray) -> float:
        """Midway in the highest gap between probabilities that has this share of the positive class above it."""
        order = np.argsort(-probability)
        found = np.cumsum((self._weights * self._happened)[order])
        last = probability[order[found.searchsorted(sensitivity * found[-1] * (1 - 1e-12))]]
        return float(last + probability[probability < last].max(initial=0)) / 2

    def auc(self, scores: np.ndarray) -> Limits:
        """Within batches, with DeLong's variance on the log odds scale. The weights count as known."""
        batches = np.zeros(len(scores)) if self.outcome.batches is None else self.outcome.batches
        wins, pairs = np.zeros((2, len(scores)))
        for code in np.unique(batches):
            for side, sign in [(self._happened, 1), (~self._happened, -1)]:
                own, other = side & (batches == code), ~side & (batches == code)
                wins[own] = weight_below(sign * scores[own], sign * scores[other], self._weights[other])
                pairs[own] = self._weights[other].sum()
        if not (total := self._weights @ pairs):
            return UNKNOWN
        value = float(self._weights @ wins / total)
        if not 1e-9 < value < 1 - 1e-9:
            return value, np.nan, np.nan
        variance = clustered_variance(2 * self._weights * (wins - value * pairs) / total, self.clusters)
        of_log_odds = self.inflation * variance / (value * (1 - value)) ** 2
        return tuple(special.expit(_around(special.logit(value), of_log_odds)))
