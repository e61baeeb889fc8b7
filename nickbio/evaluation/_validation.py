"""Scoring models on cohorts that they were not trained on."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from .._parallel import parallel_map
from .._progress import track
from ..models._contract import Trainer
from ..models._signature import Signature, prediction_table
from ..stats._duplicates import matching_samples, merged_groups
from ..stats._missing import standardised
from ..stats._outcome import Outcome
from ._loop import make_trainer, recorded
from ._performance import Performance, difference_words, notes_table, performance_tables, score_words
from ._plan import bootstrap
from ._result import Result
from ._study import Study

Harmonization = Literal["zscore", "center", "none"]

HARMONIZATIONS = {
    "zscore": "Each gene was shifted and scaled to its mean and spread in training, without the outcomes.",
    "center": "Each gene was shifted to its mean in training, without the outcomes.",
    "none": "The values were not harmonised with the training cohort.",
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Validation(Performance):
    """The result of `tl.validate`. `score` and `ci` also stand under the metric's name, as in `Analysis`.

    Examples
    --------
    >>> training, new = nb.datasets.simulate(), nb.datasets.simulate(rng=1)
    >>> nb.tl.analyze(training, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.validate(new, "outcome", training)
    >>> nb.get.result(new, "validate").n_overlap
    0
    """

    auc: float | None = None
    auc_ci: np.ndarray | None = None
    c_index: float | None = None
    c_index_ci: np.ndarray | None = None
    r2: float | None = None
    r2_ci: np.ndarray | None = None
    n_overlap: int
    """The labelled samples that were left out as training patients."""
    overlap: pd.DataFrame
    """`sample`, `training_sample`, `correlation`."""
    n_genes: int
    """The signature's genes that this cohort has."""
    n_missing_genes: int
    weight_lost: float
    """The share of |weight| x spread that the missing genes carry."""
    training_score: float
    """The cross-validated estimate in the training cohort, in `training_metric`."""
    training_metric: str

    def summary(self) -> str:
        """The result in plain words."""
        return (
            f"On {self.n_samples:,} new samples the frozen model reaches "
            f"{score_words(self.metric, self.score, self.ci)}. {self.n_overlap:,} more were left out as training "
            f"patients. {self.n_missing_genes:,} of the signature's genes were missing, with "
            f"{self.weight_lost:.0%} of its weight."
        )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CohortValidation(Result):
    """The result of `tl.leave_one_cohort_out`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> adata.obs["site"] = ["A", "B", "C"] * 40
    >>> nb.tl.leave_one_cohort_out(adata, "outcome", "site")
    >>> nb.get.result(adata, "leave_one_cohort_out").table["cohort"].tolist()
    ['A', 'B', 'C']
    """

    metric: str
    score: float
    """The mean over cohorts."""
    table: pd.DataFrame
    """One row a held-out `cohort`: `n_samples`, `n_overlap`, `score`, `ci_low`, `ci_high`, `beta`, `no_network`,
    and the paired `difference` from that with `difference_low` and `difference_high`."""
    n_genes: int
    notes: pd.DataFrame

    def summary(self) -> str:
        """The result in plain words, a line a cohort."""
        return "\n".join(
            f"{row.cohort}: {score_words(self.metric, row.score, (row.ci_low, row.ci_high))} on "
            f"{row.n_samples:,} samples, with {row.n_overlap:,} left out as training patients; against no network "
            f"{difference_words(row.difference, (row.difference_low, row.difference_high))}."
            for row in self.table.itertuples()
        )


def harmonized(expression: pd.DataFrame, signature: Signature, method: Harmonization) -> pd.DataFrame:
    """Move each of the signature's genes, the columns here, onto its training distribution."""
    if method not in HARMONIZATIONS:
        raise ValueError(f"harmonize is {method!r}. Use 'zscore', 'center' or 'none'.")
    if method == "none":
        return expression
    scaling = signature.spread if method == "zscore" else 1.0
    return standardised(expression, scale=method == "zscore") * scaling + signature.center


def _require_scorable(outcome: Outcome, cohort: str, n_overlap: int) -> None:
    for code, name in outcome.essential_strata.items():
        if (count := np.count_nonzero(outcome.strata == code) if len(outcome) else 0) < 2:
            raise ValueError(
                f"{name} has {count} samples in {cohort}, once {n_overlap} training patients are left out, and at "
                "least 2 are needed. Validate on other patients."
            )


def external_performance(
    signature: Signature, expression: pd.DataFrame, outcome: Outcome, *, n_overlap: int, seed: int
) -> dict[str, Any]:
    """The `Performance` fields of a `Validation`, but for its notes."""
    _require_scorable(outcome, "the new cohort", n_overlap)
    scores = signature.scores(expression)
    repeats = matching_samples(standardised(expression).fillna(0).to_numpy())
    found = bootstrap(outcome, scores, merged_groups(np.arange(len(outcome)), repeats), seed=seed)
    calibration = signature.calibration if outcome.kind == "classes" else None
    table = prediction_table(
        expression.index,
        scores,
        calibration.probabilities(scores) if calibration else None,
        outcome.classes,
        signature.threshold,
    )
    interval = found.interval()
    return performance_tables(table, outcome, scores, sets=[(outcome, scores)]) | {
        "metric": outcome.metric,
        "score": found.value,
        "ci": interval,
        outcome.metric: found.value,
        f"{outcome.metric}_ci": interval,
        "n_samples": len(outcome),
        "threshold": signature.threshold if calibration and len(outcome.classes) == 2 else None,
    }


def _held_out_cohort(trainer: Trainer, study: Study, cohorts: np.ndarray, name: str) -> dict[str, Any]:
    train, held_out = np.flatnonzero(cohorts != name), np.flatnonzero(cohorts == name)
    test = held_out[~np.isin(study.groups[held_out], study.groups[train])]
    outcome, n_overlap = study.outcome[test], len(held_out) - len(test)
    _require_scorable(outcome, f"cohort {name!r}", n_overlap)
    _require_scorable(study.outcome[train], f"the cohorts other than {name!r}", 0)
    fits = [one.predict(train, test) for one in (trainer, trainer.with_networks([]))]
    found, plain = (bootstrap(outcome, fit.scores, study.groups[test], seed=study.seed) for fit in fits)
    row = {"cohort": name, "n_samples": len(test), "n_overlap": n_overlap, "score": found.value}
    row |= zip(("ci_low", "ci_high"), found.interval(), strict=True)
    row |= {"beta": fits[0].beta, "no_network": plain.value, "difference": (found - plain).value}
    return row | dict(zip(("difference_low", "difference_high"), (found - plain).interval(), strict=True))


def validate_across_cohorts(study: Study, cohorts: np.ndarray, *, n_jobs: int) -> CohortValidation:
    """Hold out each cohort in turn. The study's genes are already standardised within each."""
    names = list(dict.fromkeys(cohorts))
    trainer = make_trainer("default", study)
    study.required_network()
    trainer.prepare()
    rows = parallel_map(partial(_held_out_cohort, trainer, study, cohorts), names, n_jobs=n_jobs)
    table = pd.DataFrame(track(rows, "Cohorts", len(names)))
    return CohortValidation(
        metric=study.outcome.metric,
        score=float(table["score"].mean()),
        table=table,
        n_genes=len(study.genes),
        notes=notes_table(study.notes),
        params=study.params | recorded("default", trainer),
    )
