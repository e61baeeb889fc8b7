"""Scoring models on a cohort that they were not trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import TargetError
from ..models._signature._clinical import JointModel, design_matrix
from ..models._signature._signature import Signature
from ..notes import Spelling
from ..notes._note import in_python
from ..stats._inference import Estimate
from ..stats._outcomes._accuracy import dependent_clusters
from ..stats._outcomes._outcome import Outcome
from . import _summary
from ._comparison import paired_table
from ._controls import added_verdict, frozen_added_value
from ._engine._plan import bootstrap
from ._frozen import Timing, frozen_predictions
from ._performance._hazards import RATIO_COLUMNS, hazard_ratios
from ._performance._held_out import HeldOut
from ._performance._performance import Performance, score_words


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
    n_unscored: int = 0
    """The labelled samples that were left out as mostly missing, or as unlike the others."""
    unscored: pd.DataFrame | None = None
    """Their `sample` and `reason`."""
    n_genes: int
    """The signature's genes that this cohort has."""
    n_missing_genes: int
    weight_lost: float
    """The share of |weight| x spread that the missing genes carry."""
    missing_genes: pd.DataFrame | None = None
    """Each missing `gene` and its `share` of the weight, largest first."""
    log_rank_p: float | None = None
    """Of the risk groups, if their cut-offs were frozen in training: within batches, and on one sample a patient."""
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
    """The frozen models of the covariates, of expression and of both, as in `Controls.covariates`. The
    parameter `joint_covariates` names them."""
    comparison: pd.DataFrame | None = None
    """A row for each of several signatures, on the same patients: `signature`, `n_genes`, `weight_lost`, `score`,
    `ci_low`, `ci_high`, and against the first `difference`, `difference_low`, `difference_high`, `p_value`, `fdr`.
    With follow-up also `hazard_ratio`, `ratio_low`, `ratio_high`."""
    recalibrated: Signature | None = None
    """The signature with this cohort's gene levels and risks, for single new patients like these. The command line
    writes it as `recalibrated_signature.json`. It has not itself been validated. There is none unless the
    score's interval lies above chance."""

    def opening_words(self) -> str:
        """The score, and the samples and genes that it rests on."""
        score = score_words(self.metric, self.score, self.ci)
        words = f"On {self.n_samples:,} new samples the frozen model reaches {score}."
        if self.n_overlap:
            words += f" {self.n_overlap:,} more were left out as training patients."
        if self.unscored is not None:
            first = self.unscored.iloc[0]
            words += f" {self.n_unscored:,} more could not be scored, such as {first['sample']!r}. {first['reason']}"
        if not self.overlap_checked:
            fully = "fully " if self.n_overlap or self.comparison is not None else ""
            words += f" Overlap with the training patients could not be {fully}checked."
        lost = f"with {self.weight_lost:.0%} of its weight"
        return f"{words} {self.n_missing_genes:,} of the signature's genes were missing, {lost}."

    def caveats(self) -> list[str]:
        """What the figures cannot be read rightly without."""
        sentences = []
        if self.n_overlap:
            sentences.append(overlap_words(self.n_overlap))
        if not self.overlap_checked:
            fully = "fully " if self.n_overlap or self.comparison is not None else ""
            sentences.append(f"Overlap with the training patients could not be {fully}checked.")
        if self.n_missing_genes:
            lost = f"with {self.weight_lost:.0%} of its weight"
            sentences.append(f"{self.n_missing_genes:,} of the signature's genes were missing, {lost}.")
        if self.cohort_wide and any(one is not None for one in (self.mean_predicted, self.confusion, self.risk_groups)):
            sentences.append(
                "Risks and calls rest on harmonising the whole cohort, and do not hold for a patient alone."
            )
        return sentences

    def summary(self, spell: Spelling = in_python) -> str:
        """The answer in labelled lines. `spell` writes an option as another front end names it."""
        which = "" if self.comparison is None else f" by {self.signature_name}"
        lines = {
            "Prediction": _summary.performance_line(
                self, f"for {self.params['target']!r}{which}, on {self.n_samples:,} new samples"
            )
        }
        if self.mean_predicted is not None and self.observed_rate is not None:
            by = "" if self.at is None else f" by {self.at:g} {self.time_unit or ''}".rstrip()
            lines["Risks"] = (
                f"The mean predicted risk{by} is {self.mean_predicted:.0%}; {self.observed_rate:.0%} was observed."
            )
        if self.covariates is not None:
            lines["Covariates"] = _summary.covariates_line(self.covariates, added_verdict(self.covariates, self.metric))
        if (table := self.comparison) is not None:
            lines |= _summary.ranking_lines(table, table["signature"].tolist(), table["score"])
        return _summary.summary_text(self, spell, lines, self.caveats())


def overlap_words(n_overlap: int) -> str:
    if n_overlap == 1:
        return "1 sample was left out as a training patient."
    return f"{n_overlap:,} samples were left out as training patients."


def require_scorable(outcome: Outcome, cohort: str, n_overlap: int, *, some_classes: bool = False) -> None:
    for code, name in outcome.essential_strata.items():
        count = np.count_nonzero(outcome.strata == code) if len(outcome) else 0
        # Of several classes some may be absent, as long as two remain.
        if count < 2 and (count or not some_classes or len(outcome.classes) < 3 or len(set(outcome.values)) < 2):
            raise TargetError(
                f"{name} has {count} samples in {cohort}, once {n_overlap} training patients are left out, and at "
                "least 2 are needed. Validate on other patients."
            )


@dataclass(frozen=True, kw_only=True, eq=False)
class NewCohort:
    """The samples that a validation scores. All estimates share their resamples, so differences are paired."""

    samples: pd.Index
    outcome: Outcome
    groups: np.ndarray
    timing: Timing
    time_unit: str | None
    seed: int

    def _estimate(self, scores: np.ndarray) -> Estimate:
        return bootstrap(self.outcome, scores, self.groups, seed=self.seed)

    def held_out(
        self, model: Signature | JointModel, scores: np.ndarray, covariates: pd.DataFrame | None = None
    ) -> HeldOut:
        model = replace(model, calibration=None) if self.timing.other_horizon else model
        outcome, calls = self.outcome, model.calibration is not None and bool(self.outcome.classes)
        return HeldOut(
            outcome=outcome,
            predictions=frozen_predictions(model, scores, self.samples, outcome, self.timing.trained_at),
            scores=scores,
            estimate=self._estimate(scores),
            groups=self.groups,
            sets=[(outcome, scores)],
            threshold=model.threshold if calls and len(outcome.classes) == 2 else None,  # type: ignore[arg-type]
            covariates=covariates,
            at=self.timing.at,
            time_unit=self.time_unit,
            has_calls=calls,
        )

    def with_joint(self, own: HeldOut, model: JointModel, table: pd.DataFrame) -> tuple[HeldOut, dict[str, Any]]:
        """The signature's predictions with the joint model's beside them, and the fields that tell of that model."""
        both = self.held_out(model, model.scores(table, own.scores))
        scores = [model.alone.scores(design_matrix(table, model.covariates)), own.scores, both.scores]
        beside = both.predictions.drop(columns="sample").add_prefix("joint_")
        return replace(own, predictions=own.predictions.join(beside)), {
            "joint": Performance(n_samples=len(self.samples), **both.performance([])),
            "covariates": frozen_added_value(self.outcome, self.groups, table, scores, seed=self.seed),
        }

    def compared(self, scores: Mapping[str, np.ndarray]) -> pd.DataFrame:
        estimates = [self._estimate(scored) for scored in scores.values()]
        table = paired_table(estimates, estimates[:1] * len(estimates))
        if follow_up := self.outcome.follow_up:
            fits = [hazard_ratios(follow_up, one, None, dependent_clusters(self.groups)) for one in scores.values()]
            table[RATIO_COLUMNS] = pd.concat(fits)[["hazard_ratio", "low", "high"]].to_numpy()
        return table
