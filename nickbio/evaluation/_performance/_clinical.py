"""What a clinical study asks of an analysis: covariates, a time, a threshold and risk groups."""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from ..._errors import ArgumentError
from ..._params import Params
from ...models._contract import Fit, Prediction
from ...models._signature._clinical import Covariate, JointModel, Regression, design_matrix, split_calibration
from ...models._signature._signature import Signature
from ...stats._outcomes._calibration import Calibration
from ...stats._outcomes._outcome import Outcome, Survival
from ...stats._survival._baseline import GROUP_NAMES, Baseline
from ...stats._survival._times import reporting_time
from .._engine._plan import Plan
from .._engine._study import Study
from ._performance import Performance


@dataclass(frozen=True, kw_only=True, eq=False)
class Clinical:
    """The arguments of `tl.analyze`, with the covariates as a table of numbers and categoricals."""

    covariates: pd.DataFrame | None = None
    at: float | None = None
    sensitivity: float | None = None
    risk_groups: int = 2

    def checked(self, study: Study) -> "Clinical":
        """Refuse what does not suit the outcome, and choose the time if none is given."""
        if self.sensitivity is not None:
            if not (isinstance(self.sensitivity, Real) and 0 < self.sensitivity <= 1):
                raise ArgumentError(
                    f"`sensitivity` is {self.sensitivity!r}. Give a share above 0 and up to 1, such as 0.9."
                )
            if len(study.outcome.classes) != 2:
                raise ArgumentError("`sensitivity` needs two classes. Make them with `positive` or `horizon`.")
        if self.risk_groups not in GROUP_NAMES or (self.risk_groups != 2 and not isinstance(study.outcome, Survival)):
            raise ArgumentError(
                f"`risk_groups` is {self.risk_groups!r}. Use 2 or 3, with `time` and without `horizon`."
            )
        return replace(self, at=reporting_time(study.outcome, self.at, study.params.get("time_unit")))

    @property
    def params(self) -> Params:
        names = [] if self.covariates is None else list(self.covariates.columns)
        return {
            "covariates": names,
            "at": self.at,
            "sensitivity": self.sensitivity,
            "risk_groups": int(self.risk_groups),
        }


def complete_rows(covariates: pd.DataFrame) -> np.ndarray:
    return np.flatnonzero(covariates.notna().all(axis="columns"))


def can_fit(outcome: Outcome, rows: np.ndarray) -> bool:
    """Whether these samples hold two of each kind that a model must see."""
    return all(np.count_nonzero(outcome.strata[rows] == code) >= 2 for code in outcome.essential_strata)


def regression_folds(plan: Plan, design: np.ndarray, folds: list[Prediction] | None = None) -> list[Prediction]:
    """Cross-validate a lightly penalised model of a few columns, to which `folds` add the expression score.

    The training samples enter with their inner out-of-fold scores: their fitted ones would look far too
    good beside the covariates (Tibshirani and Efron 2002).
    """
    predictions = []
    for k, (train, test) in enumerate(plan.splits):
        known, new = design[train], design[test]
        if folds is not None:
            known, new = np.c_[known, folds[k].inner_scores], np.c_[new, folds[k].scores]
        model = Regression.fit(known, plan.outcome[train])
        scores, calibration = model.scores(new), model.calibration(known, plan.outcome[train])
        chances = None if calibration is None else calibration.probabilities(scores)
        predictions.append(Prediction(scores, chances, calibration=calibration, inner_scores=model.scores(known)))
    return predictions


def joint_model(
    clinical: Clinical, outcome: Outcome, inner_scores: np.ndarray, threshold: float | None
) -> JointModel | None:
    """Fitted on all samples, as `regression_folds` does in each fold.

    The covariates alone are the yardstick, and are fitted where none is missing, since gaps would weaken them.
    """
    if clinical.covariates is None:
        return None
    covariates = [one for _, cells in clinical.covariates.items() if (one := Covariate.shareable(cells))]
    if not covariates:
        return None
    alone, complete = design_matrix(clinical.covariates, covariates), complete_rows(clinical.covariates)
    design = np.c_[alone, inner_scores]
    both = Regression.fit(design, outcome)
    fitted = both.calibration(design, outcome)
    return JointModel(
        covariates=covariates,
        both=both,
        alone=Regression.fit(alone[complete], outcome[complete]),
        threshold=threshold,
        **split_calibration(grouped(fitted, clinical.risk_groups)),
    )


def grouped(calibration: Calibration | Baseline | None, n_groups: int) -> Calibration | Baseline | None:
    return replace(calibration, n_groups=int(n_groups)) if isinstance(calibration, Baseline) else calibration


def with_estimates(signature: Signature, measures: dict[str, list[float]]) -> Signature:
    """A signature that carries its cross-validated figures, to stand beside those of a validation."""
    estimates = {name: [float(x) if np.isfinite(x) else None for x in limits] for name, limits in measures.items()}
    return replace(signature, provenance=signature.provenance | {"estimates": estimates})


def for_the_clinic(
    signature: Signature, fit: Fit, outcome: Outcome, clinical: Clinical, performance: Performance
) -> Signature:
    """The signature with the threshold that its `Performance` is stated at, and with its joint model."""
    threshold = None if performance.joint is None else performance.joint.threshold
    joint = joint_model(clinical, outcome, np.asarray(fit.inner_scores), threshold)
    signature = replace(signature, threshold=performance.threshold, joint=joint)
    return with_estimates(signature, pd.DataFrame(performance.measures).set_index("measure").T.to_dict("list"))
