"""Scoring models on cohorts that they were not trained on."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..models._signature import Signature, prediction_table
from ..stats._duplicates import matching_samples, merged_groups
from ..stats._missing import standardised
from ..stats._outcome import Outcome
from ._performance import Performance, performance_tables, score_words
from ._plan import bootstrap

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
    training_score: float | None = None
    """The cross-validated estimate in the training cohort, in `training_metric`, if it is known."""
    training_metric: str | None = None
    training_measures: pd.DataFrame | None = None
    """As `measures`, out of fold in the training cohort."""
    training_characteristics: pd.DataFrame | None = None
    training_n_samples: int | None = None
    training_at: float | None = None
    """The time that the training cohort's risks refer to, in its own unit."""
    training_target: str | None = None
    """What the model was trained to predict, in words. `None` for a published list."""
    signature_name: str | None = None
    """The name of the signature's folder or file."""
    model: str | None = None
    """The name of the model that was trained, or "published" for a list of genes and weights."""
    cohort: str | None = None
    """The name of this cohort, if one was given."""
    overlap_checked: bool = True
    """Whether the training data of every signature was at hand. If not, `n_overlap` may be too low."""
    cohort_wide: bool = False
    """Whether genes were harmonised across the cohort, so that a patient's call depends on the other patients."""
    covariates: pd.DataFrame | None = None
    """The frozen models of the covariates, of expression and of both, as in `Controls.covariates`."""
    covariate_names: str | None = None
    comparison: pd.DataFrame | None = None
    """A row for each of several signatures, on the same patients: `signature`, `n_genes`, `weight_lost`, `score`,
    `ci_low`, `ci_high`, and against the first `difference`, `difference_low`, `difference_high`, `p_value`, `fdr`.
    With follow-up also `hazard_ratio`, `ratio_low`, `ratio_high`."""
    recalibrated: Signature | None = None
    """The signature with this cohort's gene levels and risks, for single new patients like these. The command line
    writes it as `recalibrated_signature.json`. It has not itself been validated."""

    def summary(self) -> str:
        """The result in plain words."""
        return (
            f"On {self.n_samples:,} new samples the frozen model reaches "
            f"{score_words(self.metric, self.score, self.ci)}. {self.n_overlap:,} more were left out as training "
            f"patients. {self.n_missing_genes:,} of the signature's genes were missing, with "
            f"{self.weight_lost:.0%} of its weight."
        )


def harmonized(expression: pd.DataFrame, signature: Signature, method: Harmonization) -> pd.DataFrame:
    """Move each of the signature's genes, the columns here, onto its training distribution."""
    if method not in HARMONIZATIONS:
        raise ValueError(f"harmonize is {method!r}. Use 'zscore', 'center' or 'none'.")
    if method == "none":
        return expression
    scaling = signature.spread if method == "zscore" else 1.0
    return standardised(expression, scale=method == "zscore") * scaling + signature.center


def require_scorable(outcome: Outcome, cohort: str, n_overlap: int) -> None:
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
    require_scorable(outcome, "the new cohort", n_overlap)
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
