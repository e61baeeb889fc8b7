"""Could something duller explain the score? Clinical factors, batches, random genes, chance."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._errors import DesignError
from .._parallel import n_workers, parallel_map, single_threaded_blas
from .._progress import track
from ..models._contract import Prediction, Trainer
from ..models._nick._trainer import KernelTrainer
from ..models._signature._clinical import design_matrix
from ..stats._inference import Estimate, at_least, permutation_p_value
from ..stats._outcomes._folds import TooFewSamples
from ..stats._outcomes._outcome import METRICS, Outcome, samples
from ..stats._patients._batches import tracking_p_value
from ._comparison import paired_table
from ._engine._loop import estimate, mean_score
from ._engine._plan import Plan, bootstrap, shuffled_outcome
from ._engine._study import Study
from ._performance._clinical import can_fit, complete_rows, regression_folds
from ._performance._performance import METRIC_NAMES, score_words
from ._results._result import Summarised
from ._verdict import ALPHA, Verdict


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Controls(Summarised):
    """The result of `tl.controls`. The fields of a control that was not run are `None`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.controls(adata, "outcome", n_permutations=19, n_repeats=1)
    >>> nb.get.result(adata, "controls").label_p
    0.05
    """

    metric: str
    covariates: pd.DataFrame | None = None
    """A row for each `model`, "covariates", "expression" and "both": `score`, `ci_low`, `ci_high`, and against
    the covariates alone `difference`, `difference_low`, `difference_high`, `p_value`. Only the samples that have
    every covariate are compared, and `n_incomplete` counts the others."""
    batch_warning: bool | None = None
    """Whether the outcome differs between batches (`batch_p` ≤ 0.05)."""
    batch_p: float | None = None
    batch_score: float | None = None
    """How well the batch alone predicts the outcome."""
    batch_ci: np.ndarray | None = None
    label_observed: float | None = None
    label_null: np.ndarray | None = None
    """One score for each shuffle of the outcome."""
    label_p: float | None = None
    n_genes: int | None = None
    genes_observed: float | None = None
    """The score of `n_genes` genes selected inside each fold."""
    genes_null: np.ndarray | None = None
    """One score for each random set of as many genes."""
    genes_p: float | None = None

    def findings(self) -> list[str]:
        name, lines = METRIC_NAMES[self.metric], []
        if self.covariates is not None:
            lines.append(added_words(self.covariates, self.metric, self.params.get("covariates", [])))
        if self.batch_score is not None and self.batch_ci is not None:
            finding = "The batch does not clearly predict the outcome"
            if self.batch_warning:
                finding = "Warning: the batch predicts the outcome"
            alone = score_words(self.metric, self.batch_score, self.batch_ci)
            lines.append(f"{finding} (p = {self.batch_p:.2g}). The batch alone gives {alone}.")
        if self.label_null is not None and self.label_observed is not None:
            lines.append(
                f"{at_least(self.label_null, self.label_observed).sum()} of {len(self.label_null)} shuffled "
                f"outcomes were predicted at least as well as the real one (p = {self.label_p:.3g})."
            )
        if self.genes_null is not None:
            lines.append(
                f"{self.n_genes} selected genes reach {name} {self.genes_observed:.3f}; random sets of as many "
                f"average {self.genes_null.mean():.3f} (p = {self.genes_p:.3g})."
            )
        return lines


def _estimate(plan: Plan, folds: list[Prediction]) -> Estimate:
    return plan.estimate([fold.scores for fold in folds])


def added_value(alone: Estimate, expression: Estimate, both: Estimate, *, n_incomplete: int = 0) -> pd.DataFrame:
    """The table `Controls.covariates`."""
    # Regressions on a few columns vary with the patients and hardly with the split, so repeats add no freedom.
    alone, expression, both = (replace(one, paired_freedom=one.freedom) for one in (alone, expression, both))
    table = paired_table([alone, expression, both], [alone] * 3).drop(columns="fdr")
    table.insert(0, "model", ["covariates", "expression", "both"])
    return table.assign(n_incomplete=n_incomplete)


def added_verdict(table: pd.DataFrame, metric: str) -> Verdict:
    *_, both = table.itertuples()
    interval = np.array([both.difference_low, both.difference_high])
    return Verdict(
        word=Verdict.decide(interval, above_chance=both.ci_low > METRICS[metric].chance),
        subject="adding expression",
        baseline="the covariates alone",
        metric=metric,
        gain=both.difference,
        interval=interval,
        p_value=both.p_value,
    )


def added_words(table: pd.DataFrame, metric: str, names: list[str]) -> str:
    (alone, _, both), verdict = table.itertuples(), added_verdict(table, metric)
    which = f" ({', '.join(names)})" if names else ""
    words = f"The covariates alone{which} reach {METRIC_NAMES[metric]} {alone.score:.3f}."
    words += f" {verdict.heading} {verdict.grounds()}"
    if n_incomplete := getattr(both, "n_incomplete", 0):
        words += f" That leaves out {samples(n_incomplete)} with a missing covariate."
    return words


def frozen_added_value(
    outcome: Outcome, groups: np.ndarray, covariates: pd.DataFrame, scores: list[np.ndarray], *, seed: int
) -> pd.DataFrame | None:
    """From the `scores` of the covariates, of expression and of both, if enough samples have every covariate."""
    rows = complete_rows(covariates)
    if not can_fit(outcome, rows):
        return None
    estimates = [bootstrap(outcome[rows], scored[rows], groups[rows], seed=seed) for scored in scores]
    return added_value(*estimates, n_incomplete=len(outcome) - len(rows))


def _among(plan: Plan, folds: list[Prediction], rows: np.ndarray) -> tuple[Plan, list[Prediction]]:
    """The same folds with only these samples, less any that can then not be fitted or tested."""
    splits, kept, narrowed = [], [], []
    for k, ((train, test), fold) in enumerate(zip(plan.splits, folds, strict=True)):
        trains, tests = np.isin(train, rows), np.isin(test, rows)
        if tests.any() and can_fit(plan.outcome, train[trains]):
            splits.append((rows.searchsorted(train[trains]), rows.searchsorted(test[tests])))
            narrowed.append(
                replace(fold, scores=fold.scores[tests], inner_scores=np.asarray(fold.inner_scores)[trains])
            )
            kept.append(k)
    if len(kept) < 2:
        raise TooFewSamples
    smaller = replace(
        plan, splits=splits, repeats=plan.repeats[kept], outcome=plan.outcome[rows], groups=plan.groups[rows]
    )
    return smaller, narrowed


def _added_among_complete(plan: Plan, covariates: pd.DataFrame, folds: list[Prediction]) -> pd.DataFrame:
    """A filled-in covariate is a weaker one, and expression would get the credit for standing in for it."""
    rows = complete_rows(covariates)
    try:
        plan, folds = _among(plan, folds, rows)
        alone, both = (regression_folds(plan, design_matrix(covariates.iloc[rows]), given) for given in (None, folds))
        estimates = [_estimate(plan, one) for one in (alone, folds, both)]
    except TooFewSamples:
        gaps = covariates.isna().sum()
        raise DesignError(
            f"The {samples(len(rows))} with every covariate are too few, or too alike in outcome, to tell what "
            f"expression adds. {gaps.idxmax()!r} is missing for {gaps.max():,}: fill it in, or leave it out."
        ) from None
    return added_value(*estimates, n_incomplete=len(covariates) - len(rows))


def covariate_control(
    plan: Plan, covariates: pd.DataFrame, folds: list[Prediction]
) -> tuple[dict[str, Any], list[Prediction]]:
    """The fields of `Controls`, and the joint model's folds."""
    both = regression_folds(plan, design_matrix(covariates), folds)
    if covariates.isna().any(axis=None):
        return {"covariates": _added_among_complete(plan, covariates, folds)}, both
    alone = regression_folds(plan, design_matrix(covariates))
    return {"covariates": added_value(*(_estimate(plan, one) for one in (alone, folds, both)))}, both


def batch_control(plan: Plan, batch: np.ndarray) -> dict[str, Any]:
    codes = np.unique(batch, return_inverse=True)[1]
    across = replace(plan, outcome=replace(plan.outcome, batches=None))
    p_value = tracking_p_value(across.outcome, codes, plan.groups)
    alone = _estimate(across, regression_folds(across, np.eye(codes.max() + 1)[codes]))
    return {
        "batch_warning": p_value <= ALPHA,
        "batch_p": p_value,
        "batch_score": alone.value,
        "batch_ci": alone.interval(),
    }


def _shuffled_outcome_score(trainer: Trainer, study: Study, plan: Plan, index: int) -> float:
    outcome, plan = shuffled_outcome(study, plan, study.rng("shuffled outcome", index))
    return mean_score(trainer.with_samples(outcome=outcome), plan)


def _random_genes_score(
    trainer: KernelTrainer, study: Study, plan: Plan, by_name: np.ndarray, size: int, index: int
) -> float:
    chosen = by_name[study.rng("random genes", index).choice(len(by_name), size, replace=False)]
    values = study.values[:, chosen]
    if trainer.networks:
        values = values @ trainer.model.smoother(trainer.networks[0], 1.0).root_of(chosen, len(by_name))
    plain = trainer.with_networks([]).with_params(select=None).rough()
    return mean_score(plain.with_samples(values=values, genes=study.genes[chosen]), plan)


def chance_controls(
    trainer: KernelTrainer, study: Study, plan: Plan, *, n_genes: int, n_permutations: int, n_jobs: int
) -> dict[str, Any]:
    """The label-permutation test, and selected genes against random ones."""
    size = min(n_genes, len(study.genes))
    random_genes = partial(_random_genes_score, trainer, study, plan, study.genes.argsort(), size)
    rough = trainer.rough()
    with single_threaded_blas():
        rough.prepare(n_workers(n_jobs))
    tests = {
        "label": ("Shuffled outcomes", trainer, partial(_shuffled_outcome_score, rough, study, plan)),
        "genes": ("Random gene sets", trainer.with_params(select=size), random_genes),
    }
    fields: dict[str, Any] = {"n_genes": size}
    for name, (description, real, task) in tests.items():
        observed = estimate(real, plan, n_jobs=n_jobs).value
        draws = parallel_map(task, range(n_permutations), n_jobs=n_jobs)
        null = np.array(list(track(draws, description, n_permutations)))
        fields |= {f"{name}_observed": observed, f"{name}_null": null, f"{name}_p": permutation_p_value(observed, null)}
    return fields
