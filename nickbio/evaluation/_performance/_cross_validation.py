"""The cross-validated performance of one model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...models._contract import Prediction
from ...models._signature._signature import prediction_table
from ...stats._inference import CROSS_TRAINING
from ...stats._outcomes._accuracy import Accuracy
from ...stats._outcomes._outcome import Survival
from ...stats._survival._baseline import Baseline, percentiles_of, risk_places
from .._engine._plan import Plan
from .._engine._study import Study
from ._clinical import Clinical
from ._held_out import HeldOut
from ._patients import flow_table
from ._performance import Performance


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CrossValidation(Performance):
    """The result of `tl.cross_validate`. `predictions` averages each sample's out-of-fold values over repeats.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=2)
    >>> result = nb.get.result(adata, "cross_validate")
    >>> len(result.folds), len(result.predictions), len(result.out_of_fold)
    (10, 120, 240)
    """

    n_genes: int
    folds: pd.DataFrame
    """One row a split: `repeat`, `fold`, `n_test`, `score` (missing for leave-one-out), `beta`, `C`."""
    out_of_fold: pd.DataFrame
    """One row each time a sample was tested: `repeat`, `fold`, and the columns of `Signature.predict`."""


def _sample_means(plan: Plan, by_split: list[np.ndarray]) -> np.ndarray:
    return pd.DataFrame(np.concatenate(by_split)).groupby(plan.tested).mean().to_numpy()


def _comparable_scores(study: Study, folds: list[Prediction]) -> list[np.ndarray]:
    """Each fold's scores, moved to the mean level and spread of all folds by those of its training samples.

    A fit scores more boldly when the patients who contradict it are the ones held out. Left as they are, those
    folds would outweigh the others, and noise would seem to protect.
    """
    inner = [fold.inner_scores for fold in folds if fold.inner_scores is not None]
    if not study.outcome.judged_by_rank or len(inner) < len(folds):
        return [fold.scores for fold in folds]
    levels = np.array([scores.mean(axis=0) for scores in inner])
    spreads = np.array([(scores - scores.mean(axis=0)).std() for scores in inner])
    factors = spreads.mean() / np.where(spreads > 1e-12, spreads, np.inf)
    return [
        (fold.scores - level) * factor + levels.mean(axis=0)
        for fold, level, factor in zip(folds, levels, factors, strict=True)
    ]


def _inflation(plan: Plan, by_split: list[np.ndarray], means: np.ndarray) -> float:
    """Where the repeats disagree their mean score varies little, but is no surer for that."""
    if plan.scheme == "holdout":
        return 1.0
    disagreement = np.concatenate(by_split).var(axis=0).sum() / (means.var(axis=0).sum() or np.inf)
    return CROSS_TRAINING * max(float(disagreement), 1.0)


def summarise_folds(
    study: Study,
    plan: Plan,
    folds: list[Prediction],
    clinical: Clinical | None = None,
    joint: list[Prediction] | None = None,
) -> CrossValidation:
    """Turn the loop's predictions, and the `joint` model's, into the result."""
    clinical = clinical or Clinical().checked(study)
    outcome, scores = study.outcome, [fold.scores for fold in folds]
    chances = [fold.probabilities for fold in folds if fold.probabilities is not None]
    estimate, tested = plan.estimate(scores), np.unique(plan.tested)
    sizes = [len(test) for _, test in plan.splits]
    by_fold = pd.DataFrame(
        {
            "repeat": plan.repeats,
            "fold": np.arange(len(folds)) - plan.repeats.searchsorted(plan.repeats),
            "n_test": sizes,
            "score": np.nan if plan.scheme == "loo" else plan.fold_scores(scores),
            "beta": [float(fold.beta) for fold in folds],
            "C": [float(fold.C) for fold in folds],
        }
    )
    comparable = _comparable_scores(study, folds)
    mean_scores = _sample_means(plan, comparable)
    mean_chances, threshold = _sample_means(plan, chances) if chances else None, outcome.threshold
    if clinical.sensitivity is not None and mean_chances is not None:
        threshold = Accuracy(outcome[tested]).threshold_for(clinical.sensitivity, mean_chances[:, 1])
    elif threshold and folds[0].calibration is None:
        # An estimator's own probabilities need not reflect the class sizes, as calibrated ones do.
        threshold = 0.5
    each_test = prediction_table(
        study.samples[plan.tested],
        np.concatenate(scores),
        np.concatenate(chances) if chances else None,
        outcome.classes,
        threshold,
    )
    each_test[["repeat", "fold"]] = np.repeat(by_fold[["repeat", "fold"]].to_numpy(), sizes, axis=0)
    predictions = prediction_table(study.samples[tested], mean_scores, mean_chances, outcome.classes, threshold)
    if clinical.at is not None and isinstance(folds[0].calibration, Baseline):
        risks = [fold.calibration.risk(fold.scores, clinical.at) for fold in folds]  # type: ignore[union-attr]
        predictions["risk"] = _sample_means(plan, risks)[:, 0]
    if isinstance(outcome, Survival):
        predictions = predictions.assign(**risk_places(mean_scores, percentiles_of(mean_scores), clinical.risk_groups))
    held_out = HeldOut(
        outcome=outcome[tested],
        predictions=predictions,
        scores=mean_scores,
        estimate=estimate,
        groups=study.groups[tested],
        sets=plan.scored_sets(scores),
        threshold=threshold if chances else None,
        covariates=None if clinical.covariates is None else clinical.covariates.iloc[tested],
        at=clinical.at,
        time_unit=study.params.get("time_unit"),
        inflation=_inflation(plan, comparable, mean_scores),
        calibrated_by_fold=folds[0].calibration is not None,
    )
    n_read, n_labelled = study.params.get("n_samples_read", len(outcome)), study.params.get("n_labelled", len(outcome))
    of_joint = None
    if joint is not None:
        of_joint = summarise_folds(replace(study, notes=[]), plan, joint, replace(clinical, covariates=None))
    return CrossValidation(
        n_samples=len(study.samples),
        n_genes=len(study.genes),
        folds=by_fold,
        out_of_fold=each_test,
        flow=flow_table(n_read, n_labelled, len(outcome)),
        joint=of_joint,
        params=study.params | {"scheme": plan.scheme},
        **held_out.performance(study.notes),
    )
