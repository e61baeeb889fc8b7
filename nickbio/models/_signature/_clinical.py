"""Models of clinical factors, alone and with a signature's score."""

from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from ..._errors import SignatureError
from ...stats._outcomes._calibration import Calibration
from ...stats._outcomes._outcome import Outcome
from ...stats._survival._baseline import CROWD, Baseline
from ...stats._values._missing import filled


@dataclass(frozen=True, eq=False)
class Covariate:
    """A number, which is one column; or a factor, which has a column of 0 and 1 for each of its `levels`."""

    name: str
    levels: list[str]
    optional: bool
    """Some training samples had no value."""
    limits: list[float] | None = None
    """A number beyond these is so far from training that it is in another unit, or a code for a missing value."""
    rare: bool = False
    """Levels that few training patients had are not among `levels`. Any other level counts as the training mean."""

    @classmethod
    def of(cls, cells: pd.Series) -> "Covariate":
        levels = [] if cells.dtype != "category" else list(cells.cat.remove_unused_categories().cat.categories)
        limits = None
        if not levels:
            reach = 10 * cells.std()
            while 0 < reach < 2 * (cells - cells.mean()).abs().max():
                reach *= 2
            limits = [float(cells.mean() - reach), float(cells.mean() + reach)]
        return cls(str(cells.name), levels, bool(cells.isna().any()), limits)

    @classmethod
    def shareable(cls, cells: pd.Series) -> "Covariate | None":
        """Without the levels that would point to a patient; `None` if no other is left."""
        whole = cls.of(cells)
        common = [level for level in whole.levels if (cells == level).sum() >= CROWD]
        if common == whole.levels:
            return whole
        return replace(whole, levels=common, rare=True) if common else None

    def columns(self, cells: pd.Series) -> np.ndarray:
        """Missing where the cell is."""
        if not self.levels:
            return cells.to_numpy(dtype=float)[:, None]
        codes = pd.Index(self.levels).get_indexer(cells.astype(object))[:, None]
        return np.where(codes < 0, np.nan, codes == np.arange(len(self.levels)))


def design_matrix(table: pd.DataFrame, covariates: list[Covariate] | None = None) -> np.ndarray:
    """The columns of a table of numbers and categoricals, under its own coding or a stored one."""
    covariates = covariates or [Covariate.of(cells) for _, cells in table.items()]
    return np.hstack([covariate.columns(table[covariate.name]) for covariate in covariates])


@dataclass(frozen=True, eq=False)
class Regression:
    """Scores (columns - center) · weights + intercept, in which a missing value counts as its training mean.

    They are log odds for classes, log hazard ratios for survival, and otherwise the predicted number.
    """

    weights: np.ndarray
    center: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(cls, design: np.ndarray, outcome: Outcome) -> "Regression":
        """Logistic, Cox or linear regression, with a ridge penalty of 1 on the standardised columns."""
        from sklearn.linear_model import LogisticRegression

        from .._nick._regression import NICKCox, NICKRidge

        design = filled(np.where(np.isnan(design).all(axis=0), 0, design))
        center, spread = design.mean(axis=0), np.where(np.ptp(design, axis=0) > 0, design.std(axis=0), 1)
        standard = (design - center) / spread
        if outcome.classes:
            model = LogisticRegression(max_iter=1000).fit(standard, outcome.values, outcome.weights)
        else:
            model = (NICKCox if outcome.follow_up else NICKRidge)(normalize=False).fit(standard, outcome.values)
        return cls(np.atleast_2d(model.coef_) / spread, center, np.atleast_1d(model.intercept_))

    def scores(self, design: np.ndarray) -> np.ndarray:
        return np.einsum("ij,kj->ik", np.nan_to_num(design - self.center), self.weights) + self.intercept

    def calibration(self, design: np.ndarray, outcome: Outcome) -> Calibration | Baseline | None:
        """From the samples that it was fitted on, which so few columns hardly overfit."""
        scores = self.scores(design)
        return Calibration(1.0, np.zeros(scores.shape[1])) if outcome.classes else outcome.calibrate(scores)


@dataclass(frozen=True, eq=False)
class JointModel:
    """The covariates' columns followed by the signature's scores; and for comparison, the covariates alone."""

    covariates: list[Covariate]
    both: Regression
    alone: Regression
    calibration: Calibration | None
    baseline: Baseline | None
    threshold: float | None

    @property
    def names(self) -> list[str]:
        return [covariate.name for covariate in self.covariates]

    def scores(self, table: pd.DataFrame, expression_scores: np.ndarray) -> np.ndarray:
        return self.both.scores(np.c_[design_matrix(table, self.covariates), expression_scores])

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "JointModel":
        model = cls(
            [Covariate(**covariate) for covariate in stored["covariates"]],
            with_arrays(Regression, stored["both"]),
            with_arrays(Regression, stored["alone"]),
            with_arrays(Calibration, stored["calibration"]),
            with_arrays(Baseline, stored["baseline"]),
            stored["threshold"],
        )
        if sum(len(covariate.levels) or 1 for covariate in model.covariates) != len(model.alone.center):
            raise SignatureError("the joint model's weights do not match its covariates")
        return model


def with_arrays(kind: type, stored: dict[str, Any] | None) -> Any:
    """A dataclass of numbers and arrays, from its JSON object."""
    if stored is None:
        return None
    values = {
        name: np.array(value, dtype=float) if isinstance(value, list) else value for name, value in stored.items()
    }
    if not all(np.isfinite(np.array(value, dtype=float)).all() for value in values.values()):
        raise SignatureError("some numbers are missing")
    return kind(**values)


class Calibrations(TypedDict):
    calibration: Calibration | None
    baseline: Baseline | None


def split_calibration(fitted: Calibration | Baseline | None) -> Calibrations:
    """The two fields of a saved model, of which it has at most one."""
    if isinstance(fitted, Baseline):
        return {"calibration": None, "baseline": fitted}
    return {"calibration": fitted, "baseline": None}
