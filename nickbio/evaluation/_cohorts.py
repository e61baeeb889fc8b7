"""Training on several cohorts, each of which is held out in turn."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._parallel import single_threaded_blas
from ..models._contract import Prediction, Trainer
from ..models._signature._signature import Signature
from ..notes import Spelling, notes_table
from ..notes._note import in_python
from ..stats._inference import CROSS_TRAINING, Estimate
from ..stats._outcomes._outcome import METRICS
from ..stats._patients._fingerprint import fingerprints
from ..stats._pooling import random_effects, standard_errors
from . import _summary
from ._engine._budget import require_analysis_memory
from ._engine._loop import make_trainer, recorded, run_folds
from ._engine._network_test import NullDraws, PermutationTest, network_test
from ._engine._plan import Plan, bootstrap
from ._engine._study import Study
from ._performance._performance import METRIC_NAMES, score_words
from ._results._result import Summarised
from ._signature import as_signature
from ._validation import overlap_words, require_scorable
from ._verdict import ALPHA


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CohortValidation(Summarised):
    """The result of `tl.leave_one_cohort_out`. One stored in format 1 has none of the optional fields.

    Without a network there is no `verdict`, `network_p` or `network_test`, and `table` ends with `beta`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> adata.obs["site"] = ["A", "B", "C"] * 40
    >>> nb.tl.leave_one_cohort_out(adata, "outcome", "site", n_permutations=5)
    >>> nb.get.result(adata, "leave_one_cohort_out").table["cohort"].tolist()
    ['A', 'B', 'C']
    """

    metric: str
    score: float
    """The mean over cohorts: the estimate for the saved model."""
    pooled: float | None = None
    """The mean by random effects, in which a cohort counts by its precision."""
    pooled_ci: np.ndarray | None = None
    tau: float | None = None
    """The standard deviation of the cohorts' true scores."""
    i_squared: float | None = None
    """The share of the scores' variance that is more than sampling error."""
    heterogeneity_p: float | None = None
    verdict: str | None = None
    """Of the network: `"helps"`, `"no evidence"` or `"hurts"`."""
    network_p: float | None = None
    network_test: PermutationTest | None = None
    """Its scores are means over the held-out cohorts."""
    table: pd.DataFrame
    """One row a held-out `cohort`: `n_samples`, `n_overlap`, `score`, `ci_low`, `ci_high`, `beta`; and for the model
    that the verdict tests `nick`, `no_network`, and their `difference` with `difference_low` and `difference_high`."""
    n_genes: int
    signature: Signature | None = None
    """The model trained on all cohorts."""
    notes: pd.DataFrame

    def summary(self, spell: Spelling = in_python) -> str:
        """The answer in labelled lines. `spell` writes an option as another front end names it."""
        table, metric, more = self.table, self.metric, []
        each = ", ".join(f"{row.cohort} {row.score:.3f}" for row in table.itertuples()) + "."
        if self.heterogeneity_p is not None and self.heterogeneity_p <= ALPHA:
            each += " They differ by more than chance."
        if n_overlap := table["n_overlap"].sum():
            more.append(overlap_words(n_overlap))
        over = f"over {len(table)} held-out cohorts ({table['n_samples'].sum():,} samples)"
        if self.pooled is None or self.pooled_ci is None:
            lines = {"Prediction": f"The mean {METRIC_NAMES[metric]} {over} is {self.score:.3f}.", "Cohorts": each}
            return _summary.summary_text(self, spell, lines, more)
        lines = {
            "Prediction": _summary.prediction_line(self, metric, self.pooled, self.pooled_ci, f"pooled {over}"),
            "Cohorts": each,
            "Drivers": _summary.drivers_line(self.signature, predicts=self.pooled_ci[0] > METRICS[metric].chance),
            "Network": _summary.network_line(self, self.network_test, is_headline=False),
        }
        if self.signature is not None and self.signature.cohort_wide:
            more.append("The saved model scores cohorts, and not single patients.")
        return _summary.summary_text(self, spell, lines, more)

    def pooled_words(self) -> str:
        """The cohorts taken together."""
        if self.pooled is None or self.pooled_ci is None:
            return f"The mean is {self.score:.3f}."
        return (
            f"The mean is {self.score:.3f}. Pooled by random effects: "
            f"{score_words(self.metric, self.pooled, self.pooled_ci)}, with heterogeneity I² = {self.i_squared:.0%} "
            f"(τ = {self.tau:.3f}, p = {self.heterogeneity_p:.2g})."
        )

    def saved_model_words(self) -> str:
        """What is saved, and whom it can score."""
        if self.signature is None:
            return "No model was saved."
        reach = "It works on ranks, and can score a single patient."
        if self.signature.cohort_wide:
            reach = "It needs genes standardised within a cohort, so it scores cohorts and not single patients."
        return f"The saved model was trained on all {len(self.table)} cohorts. {reach}"


class CohortPlan(Plan):
    """Each split holds out a cohort, whose patients are resampled for the uncertainty."""

    def by_cohort(self, scores: list[np.ndarray]) -> list[Estimate]:
        return [
            bootstrap(self.outcome[test], scored, self.groups[test], seed=self.seed + number)
            for number, ((_, test), scored) in enumerate(zip(self.splits, scores, strict=True))
        ]

    def estimate(self, scores: list[np.ndarray]) -> Estimate:
        """Of the mean. Each cohort trained the others' models, so their errors do not average out as they seem to."""
        parts = self.by_cohort(scores)
        n_draws, freedom = min(len(part.replicates) for part in parts), sum(part.freedom for part in parts)
        replicates = np.mean([part.replicates[:n_draws] for part in parts], axis=0)
        value, inflation = float(np.mean([part.value for part in parts])), max(part.inflation for part in parts)
        return Estimate(value, replicates, CROSS_TRAINING * inflation, freedom, freedom, self.outcome.lowest, 1.0)


def _plan(study: Study, cohorts: np.ndarray) -> CohortPlan:
    splits = []
    for name in dict.fromkeys(cohorts):
        train, held_out = np.flatnonzero(cohorts != name), np.flatnonzero(cohorts == name)
        test = held_out[~np.isin(study.groups[held_out], study.groups[train])]
        require_scorable(study.outcome[test], f"cohort {name!r}", len(held_out) - len(test))
        require_scorable(study.outcome[train], f"the cohorts other than {name!r}", 0)
        splits.append((train, test))
    return CohortPlan("cohorts", splits, np.zeros(len(splits), dtype=int), study.outcome, study.groups, study.seed)


def _trainer(model: str, study: Study, cohorts: np.ndarray, *, standardised: bool) -> Trainer:
    trainer, outcome = make_trainer(model, study), study.outcome
    if standardised:
        return trainer
    # Ranks still tell the cohorts apart, and the model must not learn which of them has more cases.
    codes = np.c_[pd.factorize(cohorts)[0], np.zeros(len(outcome)) if outcome.batches is None else outcome.batches]
    return trainer.with_samples(
        outcome=replace(outcome, batches=np.unique(codes, axis=0, return_inverse=True)[1].ravel())
    )


def _table(plan: CohortPlan, cohorts: np.ndarray, *models: list[Prediction]) -> pd.DataFrame:
    """From the folds of the saved model and, given a network, of the tested one with and without it."""
    estimates, rows = [plan.by_cohort([fold.scores for fold in folds]) for folds in models], []
    for (train, test), fold, saved, *pair in zip(plan.splits, models[0], *estimates, strict=True):
        row = {"cohort": cohorts[test[0]], "n_samples": len(test), "n_overlap": len(cohorts) - len(train) - len(test)}
        row |= zip(("score", "ci_low", "ci_high"), (saved.value, *saved.interval()), strict=True)
        row["beta"] = fold.beta
        if pair:
            nick, plain = pair
            row |= {"nick": nick.value, "no_network": plain.value, "difference": (nick - plain).value}
            row |= zip(("difference_low", "difference_high"), (nick - plain).interval(), strict=True)
        rows.append(row)
    return pd.DataFrame(rows)


def _saved_model(saved: Trainer, study: Study, plan: Plan, folds: list[Prediction]) -> Signature:
    """Trained on all, and calibrated on the held-out cohorts, which are most like the next one."""
    with single_threaded_blas():
        fit = saved.fit(np.arange(len(study.samples)))
    calibration = study.outcome[plan.tested].calibrate(np.concatenate([fold.scores for fold in folds]))
    return as_signature(replace(fit, calibration=calibration), study)


def validate_across_cohorts(
    study: Study, cohorts: np.ndarray, *, standardised: bool, draws: NullDraws, n_jobs: int
) -> CohortValidation:
    """Hold out each cohort in turn. The study's genes are `standardised` within each, or else are ranks."""
    plan, rules, names = _plan(study, cohorts), study.protocol, list(dict.fromkeys(cohorts))
    saved, test, pair = _trainer("default", study, cohorts, standardised=standardised), None, []
    if study.networks:
        tested = _trainer(rules.tested, study, cohorts, standardised=standardised)
        require_analysis_memory([saved, tested], n_swept=0, n_jobs=n_jobs)
        # Planted signal measures the power of folds within one cohort.
        of_tested = replace(
            study, protocol=replace(rules, n_plantings=0), params=study.params | recorded(rules.tested, tested)
        )
        test = network_test(tested, of_tested, plan, draws, n_jobs=n_jobs)
        if test.networks is not None:
            tested = tested.with_networks([study.networks[test.networks["network"][0]]])
        pair = [run_folds(one, plan) for one in (tested, tested.with_networks([]))]
    # Calibrating puts the scores of a hazard on the scale of the saved model's.
    folds = run_folds(saved, plan, n_jobs=n_jobs, calibrate=True, description="Cohorts")
    table = _table(plan, cohorts, folds, *pair)
    errors = standard_errors(table["ci_low"], table["ci_high"])
    pooled = random_effects(table["score"].to_numpy(), errors, cross_trained=True)
    score, params = float(table["score"].mean()), study.params | recorded("default", saved)
    whole = replace(
        study,
        params=params | {"cohorts": list(map(str, names)), "metric": study.outcome.metric, "score": score},
        fingerprints=[one for name in names for one in fingerprints(study.values[cohorts == name], study.genes)],
    )
    return CohortValidation(
        metric=study.outcome.metric,
        score=score,
        verdict=None if test is None else test.verdict,
        network_p=None if test is None else test.p_value,
        network_test=test,
        table=table,
        n_genes=len(study.genes),
        signature=replace(_saved_model(saved, whole, plan, folds), cohort_wide=standardised),
        notes=notes_table(study.notes),
        params=params,
        pooled=pooled.value,
        pooled_ci=np.clip([pooled.low, pooled.high], study.outcome.lowest, 1),
        tau=pooled.tau,
        i_squared=pooled.i_squared,
        heterogeneity_p=pooled.heterogeneity_p,
    )
