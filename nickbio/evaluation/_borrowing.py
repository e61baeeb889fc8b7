"""Does what other cohorts learnt help here? Against own data alone, and against random signatures."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._errors import ArgumentError
from ..models._borrowing import Blend, BlendedFit, BorrowingTrainer, centred_scores, evidence, trust_in
from ..models._contract import Trainer
from ..stats._inference import at_least, permutation_p_value
from ..stats._outcomes._association import column_moments
from ._engine._plan import Plan
from ._engine._study import Study
from ._performance._performance import METRIC_NAMES
from ._results._result import Summarised
from ._verdict import Verdict

_N_RANDOM = 199


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Borrowing(Summarised):
    """The part of an `Analysis` that says what `borrow` added. All its scores come from the same folds.

    Examples
    --------
    >>> other, adata = nb.datasets.simulate(rng=1), nb.datasets.simulate(n_samples=40)
    >>> nb.tl.analyze(other, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.analyze(adata, "outcome", borrow=[other], n_repeats=1, n_permutations=5)
    >>> nb.get.result(adata, "analyze").borrowing.table["model"].tolist()
    ['own', 'outside', 'both']
    """

    verdict: str
    """`"helps"`, `"no evidence"` or `"hurts"`."""
    metric: str
    table: pd.DataFrame
    """One row a `model` (own, outside, both): `score`, `ci_low`, `ci_high`."""
    gain: float
    """Both minus own."""
    gain_ci: np.ndarray
    null: np.ndarray
    """The gain with each random signature, which has the outside's weights on other genes."""
    p_value: float
    trust: float
    """How strongly the borrowed score enters the saved model, from 0 to 1."""
    fold_trust: np.ndarray
    """The same in each training fold."""
    sources: pd.DataFrame
    """One row a `source`: its `n_samples` (missing for a list), its `share` of the outside score, `n_genes` found
    here, `weight_lost` with the others, whether it was `reversed`, its `score` alone, `n_overlap`, and whether
    `overlap_checked` patient by patient."""
    n_overlap: int
    """The labelled samples that were left out because a source was trained on them."""
    overlap: pd.DataFrame
    """`sample`, `source`, `training_sample`, `correlation`. A fingerprint tells only the first two."""
    notes: pd.DataFrame | None = None
    """The warnings of a result of format 2. Later ones are among the notes of the analysis."""

    def full_verdict(self) -> Verdict:
        """:meta private:"""
        return Verdict(
            word=self.verdict,
            subject="borrowing",
            baseline="own data alone",
            metric=self.metric,
            gain=self.gain,
            interval=self.gain_ci,
            p_value=self.p_value,
            rivals="random signatures",
            as_good=at_least(self.null, self.gain),
        )

    def findings(self) -> list[str]:
        first, *others = self.grounds()
        return [f"{self.full_verdict().heading} {first}", *others]

    def grounds(self) -> list[str]:
        """The paragraphs that follow the verdict."""
        own, outside, both = self.table["score"]
        what = "signature" if len(self.sources) == 1 else f"{len(self.sources)} signatures"
        scores = (
            f"Own data alone reach {METRIC_NAMES[self.metric]} {own:.3f}, the borrowed {what} alone {outside:.3f}, and "
            f"both {both:.3f}. The borrowed score enters the saved model at {self.trust:.0%} of full strength."
        )
        return [self.full_verdict().grounds(), scores, *self.overlap_words()]

    def overlap_words(self) -> list[str]:
        """Which patients a source shares with this cohort, or may share."""
        lines = []
        if self.n_overlap:
            lines.append(f"{self.n_overlap:,} samples are patients that a source was trained on, and were left out.")
        if unchecked := self.sources.loc[~self.sources["overlap_checked"], "source"].tolist():
            lines.append(
                f"Overlap could not be checked patient by patient for {', '.join(unchecked)}. Patients who are also "
                "in this cohort would flatter the gain."
            )
        return lines


@dataclass(frozen=True, eq=False)
class Loans:
    """Outside signatures on a study's genes, each pointing the way of its outcome."""

    weights: np.ndarray
    """Sources x genes, for z-scores."""
    sources: pd.DataFrame
    """As in `Borrowing`, without `score`."""
    overlap: pd.DataFrame
    n_overlap: int
    tcga_z: pd.Series | None = None
    """By the study's genes, if TCGA is among the sources."""

    def annotated(self, genes: pd.DataFrame) -> pd.DataFrame:
        """A table of genes, with what TCGA knows of each."""
        return genes if self.tcga_z is None else genes.assign(tcga_z=genes["gene"].map(self.tcga_z))


def _per_unit(study: Study) -> np.ndarray:
    """What turns a weight for z-scores into one for the values."""
    spread = np.sqrt(column_moments(study.values)[1])
    return 1 / np.where(spread > 1e-9, spread, np.inf)


def borrowing_trainer(own: Trainer, study: Study, loans: Loans) -> BorrowingTrainer:
    """Average the sources, each at unit spread. Sources that disagree cancel, and so count for less."""
    if not own.abilities.linear:
        raise ArgumentError(
            "This model has no weights on the genes, so it cannot `borrow`. Choose default, svm or nick."
        )
    weights = loans.weights * _per_unit(study)
    spreads = np.maximum(centred_scores(study.values, weights).std(axis=0), 1e-300)
    return BorrowingTrainer(own, (loans.sources["share"].to_numpy() / spreads)[None] @ weights)


def _random_scores(trainer: BorrowingTrainer, study: Study) -> np.ndarray:
    """Samples x random signatures, at the spread of the real one."""
    per_unit, by_name, rng = _per_unit(study), study.genes.argsort(), study.rng("random signatures")
    varying = by_name[per_unit[by_name] > 0]
    effects = trainer.weights[0, varying] / per_unit[varying]
    used, weights = np.flatnonzero(effects), np.zeros((_N_RANDOM, len(per_unit)))
    for row in weights:
        row[rng.choice(varying, len(used), replace=False)] = effects[used]
    scores = centred_scores(study.values, weights * per_unit)
    return scores * trainer.outside.std() / np.maximum(scores.std(axis=0), 1e-300)


def _blended_scores(trainer: Trainer, plan: Plan, folds: list[Blend], outside: np.ndarray) -> np.ndarray:
    """The mean score over the folds had each column of `outside` been borrowed."""
    by_fold = []
    for (train, test), fold in zip(plan.splits, folds, strict=True):
        weight = fold.own_spread * trust_in(evidence(trainer.samples, train, outside[train]), fold.own_evidence)
        added, known, new = weight * (outside - outside[train].mean(axis=0)), plan.outcome[train], plan.outcome[test]
        scores = fold.own_scores + added[test]
        if not known.judged_by_rank:
            inner = fold.own_inner_scores - fold.own_level + added[train]
            factors = np.where(weight > 0, [known.shrinkage(column[:, None]) for column in inner.T], 1)
            scores = fold.own_level + factors * (scores - fold.own_level)
        by_fold.append([new.score(column[:, None]) for column in scores.T])
    return np.nanmean(by_fold, axis=0)


def _alone(plan: Plan, folds: list[Blend], outside: np.ndarray) -> list[np.ndarray]:
    """Each fold's scores by the outside only. A metric that heeds the scale gets that from the training samples."""
    if plan.outcome.judged_by_rank:
        return [outside[test] for _, test in plan.splits]
    return [
        fold.own_level + plan.outcome[train].shrinkage(outside[train]) * (outside[test] - outside[train].mean())
        for (train, test), fold in zip(plan.splits, folds, strict=True)
    ]


def borrowing_test(
    trainer: BorrowingTrainer, study: Study, plan: Plan, loans: Loans, *, folds: list[Blend], fit: BlendedFit
) -> Borrowing:
    """From the `folds` and the `fit` that a `BorrowingTrainer` gave. No model is fitted again."""
    estimates = {
        "own": plan.estimate([fold.own_scores for fold in folds]),
        "outside": plan.estimate(_alone(plan, folds, trainer.outside)),
        "both": plan.estimate([fold.scores for fold in folds]),
    }
    gain = estimates["both"] - estimates["own"]
    null = _blended_scores(trainer, plan, folds, _random_scores(trainer, study)) - estimates["own"].value
    p_value, interval = permutation_p_value(gain.value, null), gain.interval()
    singly = centred_scores(study.values, loans.weights * _per_unit(study))
    singly /= np.maximum(singly.std(axis=0), 1e-300)
    rows = [[name, found.value, *found.interval()] for name, found in estimates.items()]
    return Borrowing(
        verdict=Verdict.decide(interval, above_chance=estimates["both"].value > study.outcome.chance, p_value=p_value),
        metric=study.outcome.metric,
        table=pd.DataFrame(rows, columns=["model", "score", "ci_low", "ci_high"]),
        gain=gain.value,
        gain_ci=interval,
        null=null,
        p_value=p_value,
        trust=fit.trust,
        fold_trust=np.array([fold.trust for fold in folds]),
        sources=loans.sources.assign(
            score=[plan.estimate(_alone(plan, folds, one[:, None])).value for one in singly.T]
        ),
        n_overlap=loans.n_overlap,
        overlap=loans.overlap,
        params=study.params,
    )
