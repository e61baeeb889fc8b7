"""What is to be predicted: classes, a number or survival."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ._metrics import auc, c_index, r_squared

Kind = Literal["classes", "continuous", "survival"]

METRICS: dict[str, str] = {"classes": "auc", "continuous": "r2", "survival": "c_index"}


@dataclass(frozen=True, eq=False)
class Outcome:
    """One outcome a sample. Scores for it are samples x 1, or samples x classes beyond two classes."""

    kind: Kind
    values: np.ndarray
    """Class codes from 0; numbers; or the columns time and event."""
    classes: tuple[Any, ...] = ()
    """With two, the second is the positive one."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, samples: np.ndarray) -> "Outcome":
        return Outcome(self.kind, self.values[samples], self.classes)

    @property
    def metric(self) -> str:
        return METRICS[self.kind]

    @property
    def chance(self) -> float:
        return 0.0 if self.kind == "continuous" else 0.5

    @property
    def n_scores(self) -> int:
        return len(self.classes) if len(self.classes) > 2 else 1

    @property
    def time(self) -> np.ndarray:
        return np.ascontiguousarray(self.values[:, 0])

    @property
    def event(self) -> np.ndarray:
        return self.values[:, 1] > 0

    @property
    def strata(self) -> np.ndarray:
        """What folds should balance."""
        if self.kind == "continuous":
            return (self.values > np.median(self.values)).astype(int)
        return self.event.astype(int) if self.kind == "survival" else self.values

    @property
    def essential_strata(self) -> dict[int, str]:
        """The strata without which a fold cannot be fitted or scored, and their names."""
        if self.kind == "classes":
            return {code: f"The class {name!r}" for code, name in enumerate(self.classes)}
        return {1: "The group with an event"} if self.kind == "survival" else {0: "The target's lower half"}

    @property
    def indicators(self) -> np.ndarray:
        """Membership of the class that each column of scores speaks for."""
        return self.values[:, None] == (np.arange(len(self.classes)) if len(self.classes) > 2 else 1)

    def score(self, scores: np.ndarray) -> float:
        """The AUC (averaged over classes, each against the rest), R² or the C-index."""
        # NaN compares as False, which would pass for a poor score instead of a failed fit.
        if not np.isfinite(scores).all():
            raise ValueError("The model gave scores that are not finite. Check its settings and the data.")
        if self.kind == "continuous":
            return r_squared(self.values, scores[:, 0])
        if self.kind == "survival":
            return c_index(self.time, self.event, np.ascontiguousarray(scores[:, 0]))
        areas = [auc(member, column) for member, column in zip(self.indicators.T, scores.T, strict=True)]
        return sum(areas) / len(areas)


def samples(count: int, noun: str = "sample") -> str:
    """A number of samples in words."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def predicted_codes(scores: np.ndarray) -> np.ndarray:
    """The class with the highest score; of two classes, the positive one where the score exceeds 0."""
    return (scores[:, 0] > 0).astype(int) if scores.shape[1] == 1 else scores.argmax(axis=1)


def survival_outcome(y: Any) -> Outcome:
    """From the columns time and event, or a record array of (event, time) as scikit-survival makes."""
    y = np.asarray(y)
    if y.dtype.names:
        event, time = sorted(y.dtype.names, key=lambda name: y.dtype[name].kind != "b")
        y = np.column_stack([y[time], y[event]])
    y = y.astype(np.float64)
    if y.ndim != 2 or y.shape[1] != 2 or not np.isin(y[:, 1], (0, 1)).all():
        raise ValueError("y must have two columns: the time, and the event as 1 (observed) or 0 (censored).")
    if (bad := ~(np.isfinite(y[:, 0]) & (y[:, 0] >= 0))).any():
        raise ValueError(
            f"{bad.sum()} follow-up times are negative or missing, such as {y[bad, 0][0]}. "
            "Correct them, or leave those samples out."
        )
    if not y[:, 1].any():
        raise ValueError("No sample has an event, so there is nothing to fit. Code events as 1, censoring as 0.")
    return Outcome("survival", y)
