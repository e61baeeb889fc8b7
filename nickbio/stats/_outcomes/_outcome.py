"""What is to be predicted. Each kind of outcome owns its metric, strata, calibration and words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from ..._errors import InputError, TargetError
from .._survival._baseline import Baseline
from .._survival._curves import CoxLikelihood, censoring_weights
from ._calibration import Calibration
from ._metrics import class_pairs, event_pairs, weight_below

Kind = Literal["classes", "continuous", "survival"]
Rows = np.ndarray | slice

# Scores without signal keep their order.
_LEAST_SHRINKAGE = 0.05


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """One outcome a sample. Scores for it are samples x 1, or samples x classes beyond two classes."""

    kind: ClassVar[Kind]
    metric: ClassVar[str]
    metric_name: ClassVar[str]
    chance: ClassVar[float] = 0.5
    lowest: ClassVar[float] = 0.0
    """The least value of the metric."""
    judged_by_rank: ClassVar[bool] = True
    """The metric ignores the scale of the scores."""
    contrast: ClassVar[str]
    """What the metric must have in order to compare anything."""

    values: np.ndarray
    classes: tuple[str, ...] = ()
    """With two, the second is the positive one."""
    batches: np.ndarray | None = None
    """Codes of the batches within which alone samples are compared."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, samples: Rows) -> Self:
        return replace(
            self, values=self.values[samples], batches=None if self.batches is None else self.batches[samples]
        )

    @property
    def weights(self) -> np.ndarray | None:
        """What each sample counts for, unless all count the same. It is 0 where the outcome is unknown."""
        return None

    @property
    def known(self) -> np.ndarray:
        """The positions of the samples whose outcome is known."""
        return np.arange(len(self)) if self.weights is None else np.flatnonzero(self.weights)

    @property
    def follow_up(self) -> "Survival | None":
        """The times and events, if the outcome has any."""
        return None

    @property
    def n_scores(self) -> int:
        return len(self.classes) if len(self.classes) > 2 else 1

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """What folds should balance."""

    @property
    @abstractmethod
    def essential_strata(self) -> dict[int, str]:
        """The strata without which a fold cannot be fitted or scored, and their names."""

    @property
    @abstractmethod
    def design(self) -> np.ndarray:
        """The outcome as orthogonal columns, for measures of association."""

    @cached_property
    def response(self) -> np.ndarray:
        """What a squared loss fits: a column for each score, centred within each batch so that none is learnt."""
        columns = self._uncentred_response
        if self.batches is None:
            return columns - columns.mean(axis=0)
        return columns - pd.DataFrame(columns).groupby(self.batches).transform("mean").to_numpy()

    @property
    def _uncentred_response(self) -> np.ndarray:
        return self.design

    @abstractmethod
    def batch_p_value(self, batches: np.ndarray) -> float:
        """A test of whether the outcome differs between batches, which are coded from 0."""

    def censoring_p_value(self, batches: np.ndarray) -> float:  # noqa: ARG002
        """A test of whether the batches differ in whose outcome is known, where that would bias the metric."""
        return 1.0

    def shrinkage(self, scores: np.ndarray) -> float:  # noqa: ARG002
        """The factor that puts these out-of-fold scores on the outcome's own scale, if it has one."""
        return 1.0

    @property
    @abstractmethod
    def observed(self) -> dict[str, np.ndarray]:
        """The columns that show it beside predictions."""

    @abstractmethod
    def _tally(self, scores: np.ndarray, rows: Rows) -> list[tuple[float, float]]:
        """Among `rows`, the metric's numerator and denominator for each column of scores."""

    def score(self, scores: np.ndarray) -> float:
        """The metric, averaged over the columns of scores. It is missing if no two samples can be compared."""
        # NaN compares as False, which would pass for a poor score instead of a failed fit.
        if not np.isfinite(scores).all():
            raise InputError("The model gave scores that are not finite. Check its settings and the data.")
        if self.batches is None:
            tallies = self._tally(scores, slice(None))
        else:
            tallies = np.sum([self._tally(scores, self.batches == code) for code in np.unique(self.batches)], axis=0)
        shares = [gained / possible for gained, possible in tallies if possible > 0]
        return float(sum(shares) / len(shares)) if shares else np.nan

    def calibrate(self, scores: np.ndarray) -> Calibration | Baseline | None:  # noqa: ARG002
        """What turns scores into probabilities or risks, from these out-of-fold scores."""
        return None

    @property
    def threshold(self) -> float | None:
        """The probability above which the positive class is called."""
        return None


class Classes(Outcome):
    """`values` are class codes from 0. Beyond two classes, the AUC is the mean of each against the rest."""

    kind, metric, metric_name = "classes", "auc", "AUC"
    contrast = "more than one class"

    @property
    def strata(self) -> np.ndarray:
        return self.values

    @property
    def essential_strata(self) -> dict[int, str]:
        return {code: f"The class {name!r}" for code, name in enumerate(self.classes)}

    @cached_property
    def indicators(self) -> np.ndarray:
        """Membership of the class that each column of scores speaks for."""
        return self.values[:, None] == (np.arange(len(self.classes)) if len(self.classes) > 2 else 1)

    @property
    def design(self) -> np.ndarray:
        return (self.values[:, None] == np.unique(self.values)).astype(float)

    @property
    def observed(self) -> dict[str, np.ndarray]:
        return {"observed": np.array(self.classes, dtype=object)[self.values]}

    def _tally(self, scores: np.ndarray, rows: Rows) -> list[tuple[float, float]]:
        return [class_pairs(*pair) for pair in zip(self.indicators[rows].T, scores[rows].T, strict=True)]

    @property
    def _uncentred_response(self) -> np.ndarray:
        return 2.0 * self.indicators

    def batch_p_value(self, batches: np.ndarray) -> float:
        return _between_batches(self.design[:, 1:], batches)

    def calibrate(self, scores: np.ndarray) -> Calibration:
        return Calibration.fit(scores, self.values, self.weights)

    @property
    def threshold(self) -> float | None:
        """The positive class's share, at which a miss in either class costs the same."""
        return float(np.average(self.values, weights=self.weights)) if len(self.classes) == 2 else None


@dataclass(frozen=True, eq=False)
class Horizon(Classes):
    """An event by a given time. Those censored earlier have the code 0 and no weight, and the others stand in for them.

    The weights come from these samples alone, so a training fold learns nothing of its test fold's censoring.
    A sample stands in only for those of its own batch, since batches are often followed for different times.
    """

    survival: "Survival" = field(kw_only=True)
    horizon: float = field(kw_only=True)

    def __getitem__(self, samples: Rows) -> Self:
        return replace(super().__getitem__(samples), survival=self.survival[samples])

    @cached_property
    def weights(self) -> np.ndarray:
        batches, weights = np.zeros(len(self)) if self.batches is None else self.batches, np.empty(len(self))
        for rows in (batches == code for code in np.unique(batches)):
            weights[rows] = censoring_weights(self.survival.time[rows], self.survival.event[rows], self.horizon)
        return weights

    @property
    def follow_up(self) -> "Survival":
        return replace(self.survival, batches=self.batches)

    @property
    def strata(self) -> np.ndarray:
        return np.where(self.survival.event | (self.survival.time >= self.horizon), self.values, 2)

    @property
    def design(self) -> np.ndarray:
        return self._uncentred_response

    @property
    def _uncentred_response(self) -> np.ndarray:
        """Weighted residuals, whose expectation given the genes is the same as without censoring."""
        batches = np.zeros(len(self), dtype=int) if self.batches is None else self.batches
        risks = np.bincount(batches, self.weights * self.values) / np.maximum(np.bincount(batches, self.weights), 1)
        return (2 * self.weights * (self.values - risks[batches]))[:, None]

    @property
    def observed(self) -> dict[str, np.ndarray]:
        names = np.array([*self.classes, f"censored before {self.horizon:g}"], dtype=object)
        follow_up = {"time": self.survival.time, "event": self.survival.event.astype(int)}
        return {"observed": names[self.strata]} | follow_up | {"weight": self.weights}

    def _tally(self, scores: np.ndarray, rows: Rows) -> list[tuple[float, float]]:
        case, weights, scored = self.values[rows] == 1, self.weights[rows], scores[rows, 0]
        wins = weights[case] @ weight_below(scored[case], scored[~case], weights[~case])
        return [(wins, weights[case].sum() * weights[~case].sum())]

    def batch_p_value(self, batches: np.ndarray) -> float:
        return Survival(np.c_[self.survival.time, self.values]).batch_p_value(batches)

    def censoring_p_value(self, batches: np.ndarray) -> float:
        lost = self.strata == 2
        return Survival(np.c_[self.survival.time, lost]).batch_p_value(batches) if lost.any() else 1.0


class Continuous(Outcome):
    """`values` are numbers. R² is below 0 when their mean would predict better."""

    kind, metric, metric_name = "continuous", "r2", "R²"
    chance, lowest = 0.0, -np.inf
    judged_by_rank, contrast = False, "two different values"

    @property
    def strata(self) -> np.ndarray:
        return (self.values > np.median(self.values)).astype(int)

    @property
    def essential_strata(self) -> dict[int, str]:
        return {0: "The target's lower half"}

    @property
    def design(self) -> np.ndarray:
        return (self.values - self.values.mean())[:, None]

    @property
    def observed(self) -> dict[str, np.ndarray]:
        return {"observed": self.values}

    def _tally(self, scores: np.ndarray, rows: Rows) -> list[tuple[float, float]]:
        values = self.values[rows]
        errors, total = values - scores[rows, 0], len(values) * values.var()
        errors = errors if self.batches is None else errors - errors.mean()
        return [(total - errors @ errors, total)]

    def batch_p_value(self, batches: np.ndarray) -> float:
        return _between_batches(pd.DataFrame(self.values).rank().to_numpy(), batches)

    def shrinkage(self, scores: np.ndarray) -> float:
        centred = replace(self, values=scores[:, 0]).response[:, 0]
        return max(float(centred @ self.response[:, 0] / (centred @ centred or 1.0)), _LEAST_SHRINKAGE)


class Survival(Outcome):
    """`values` are the columns time and event."""

    kind, metric, metric_name = "survival", "c_index", "C-index"
    contrast = "an event and a longer follow-up"

    @cached_property
    def time(self) -> np.ndarray:
        return np.ascontiguousarray(self.values[:, 0])

    @cached_property
    def event(self) -> np.ndarray:
        return self.values[:, 1] > 0

    @cached_property
    def likelihood(self) -> CoxLikelihood:
        return CoxLikelihood(self.time, self.event)

    @property
    def follow_up(self) -> Self:
        return self

    def by(self, horizon: float) -> Horizon:
        """Whether the event came by then."""
        codes = (self.event & (self.time <= horizon)).astype(int)
        classes = (f"no event by {horizon:g}", f"event by {horizon:g}")
        return Horizon(codes, classes, self.batches, survival=self, horizon=horizon)

    def calibrate(self, scores: np.ndarray) -> Baseline:
        return Baseline.fit(scores, self.time, self.event)

    @property
    def strata(self) -> np.ndarray:
        return self.event.astype(int)

    @property
    def essential_strata(self) -> dict[int, str]:
        return {1: "The group with an event"}

    @property
    def design(self) -> np.ndarray:
        """Martingale residuals, as in Cox's score test."""
        return self.likelihood.at(np.zeros(len(self))).gradient[:, None]

    @property
    def observed(self) -> dict[str, np.ndarray]:
        return {"observed": self.event.astype(int), "time": self.time}

    def _tally(self, scores: np.ndarray, rows: Rows) -> list[tuple[float, float]]:
        return [event_pairs(self.time[rows], self.event[rows], np.ascontiguousarray(scores[rows, 0]))]

    def batch_p_value(self, batches: np.ndarray) -> float:
        """The log-rank test, which does not take a longer follow-up for a higher risk."""
        members = np.eye(batches.max() + 1)[batches]
        null = self.likelihood.at(np.zeros(len(self)))
        surplus, variance = null.gradient @ members, members.T @ null.curvature(members)
        freedom = np.linalg.matrix_rank(variance, tol=1e-9)
        return float(special.chdtrc(freedom, surplus @ np.linalg.pinv(variance, 1e-9) @ surplus)) if freedom else 1.0

    def shrinkage(self, scores: np.ndarray) -> float:
        from scipy.optimize import minimize_scalar

        likelihood = self.likelihood
        bounds, options = (_LEAST_SHRINKAGE, 20), {"xatol": 1e-9}
        return float(
            minimize_scalar(lambda slope: -likelihood.at(slope * scores[:, 0]).value, bounds=bounds, options=options).x
        )


def _between_batches(columns: np.ndarray, batches: np.ndarray) -> float:
    """The χ² test of a contingency table, for class indicators; Kruskal and Wallis's, for ranks."""
    centred = columns - columns.mean(axis=0)
    sums = np.eye(batches.max() + 1)[batches].T @ centred
    between = sums.T @ (sums / np.bincount(batches)[:, None])
    statistic = (len(columns) - 1) * np.trace(np.linalg.pinv(centred.T @ centred) @ between)
    return float(special.chdtrc(columns.shape[1] * batches.max(), statistic))


KINDS: dict[str, type[Outcome]] = {kind.kind: kind for kind in (Classes, Continuous, Survival)}
METRICS: dict[str, type[Outcome]] = {kind.metric: kind for kind in KINDS.values()}


def samples(count: int, noun: str = "sample") -> str:
    """A number of samples in words."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def predicted_codes(scores: np.ndarray) -> np.ndarray:
    """The class with the highest score; of two classes, the positive one where the score exceeds 0."""
    return (scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(axis=1)


def survival_outcome(y: ArrayLike) -> Survival:
    """From the columns time and event, or a record array of (event, time) as scikit-survival makes."""
    y = np.asarray(y)
    if (dtype := y.dtype).names:
        event, time = sorted(dtype.names, key=lambda name: dtype[name].kind != "b")
        y = np.column_stack([y[time], y[event]])
    y = y.astype(np.float64)
    if y.ndim != 2 or y.shape[1] != 2 or not np.isin(y[:, 1], (0, 1)).all():
        raise TargetError("y must have two columns: the time, and the event as 1 (observed) or 0 (censored).")
    if (bad := ~(np.isfinite(y[:, 0]) & (y[:, 0] >= 0))).any():
        raise TargetError(
            f"{bad.sum()} follow-up times are negative or missing, such as {y[bad, 0][0]}. "
            "Correct them, or leave those samples out."
        )
    if not y[:, 1].any():
        raise TargetError("No sample has an event, so there is nothing to fit. Code events as 1, censoring as 0.")
    return Survival(y)
