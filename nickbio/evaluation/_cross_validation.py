"""The cross-validated performance of one model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..models._contract import Prediction
from ..models._signature import prediction_table
from ._performance import Performance, notes_table, performance_tables
from ._plan import Plan
from ._study import Study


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
    """Fits with different C score on different scales: divide each by the spread of its inner scores."""
    if not study.outcome.judged_by_rank or len({fold.C for fold in folds if fold.C > 0}) < 2:
        return [fold.scores for fold in folds]
    return [fold.scores / (np.std(fold.inner_scores) or 1.0) for fold in folds]  # type: ignore[arg-type]


def summarise_folds(study: Study, plan: Plan, folds: list[Prediction]) -> CrossValidation:
    """Turn the loop's predictions into the result."""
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
    # An estimator's own probabilities need not reflect the class sizes, as calibrated ones do.
    threshold = outcome.threshold and (0.5 if folds[0].inner_scores is None else outcome.threshold)
    each_test = prediction_table(
        study.samples[plan.tested],
        np.concatenate(scores),
        np.concatenate(chances) if chances else None,
        outcome.classes,
        threshold,
    )
    each_test[["repeat", "fold"]] = np.repeat(by_fold[["repeat", "fold"]].to_numpy(), sizes, axis=0)
    mean_scores = _sample_means(plan, _comparable_scores(study, folds))
    predictions = prediction_table(
        study.samples[tested],
        mean_scores,
        _sample_means(plan, chances) if chances else None,
        outcome.classes,
        threshold,
    )
    return CrossValidation(
        metric=outcome.metric,
        score=estimate.value,
        ci=estimate.interval(),
        n_samples=len(study.samples),
        n_genes=len(study.genes),
        threshold=threshold if chances else None,
        folds=by_fold,
        out_of_fold=each_test,
        notes=notes_table(study.notes),
        params=study.params | {"scheme": plan.scheme},
        **performance_tables(predictions, outcome[tested], mean_scores, sets=plan.scored_sets(scores)),
    )
