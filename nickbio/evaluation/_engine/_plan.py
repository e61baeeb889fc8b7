"""Which samples train and which are tested, and how their scores become one estimate."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..._errors import ArgumentError, TargetError
from ...stats._inference import CROSS_TRAINING, Estimate
from ...stats._outcomes._folds import Split, TooFewSamples, k_fold
from ...stats._outcomes._outcome import Outcome
from ._study import Study, checked_count

Scheme = Literal["kfold", "holdout", "random", "loo"]

_N_BOOTSTRAPS = 500
_MAX_REDRAWS = 100
_MAX_REPEATS = 1_000
_MAX_LEAVE_ONE_OUT = 2_000


@dataclass(frozen=True, eq=False)
class Plan:
    """Splits that every model and null network of a study shares."""

    scheme: str
    splits: list[Split]
    repeats: np.ndarray
    """The repeat that each split belongs to."""
    outcome: Outcome
    groups: np.ndarray
    seed: int

    @property
    def pooled(self) -> bool:
        """Whether the test samples are scored together, since the splits cannot be compared."""
        return self.scheme in ("holdout", "loo")

    @property
    def n_repeats(self) -> int:
        return int(self.repeats[-1]) + 1

    @property
    def tested(self) -> np.ndarray:
        return np.concatenate([test for _, test in self.splits])

    @cached_property
    def _held_out(self) -> list[Outcome]:
        return [self.outcome[test] for _, test in self.splits]

    def scored_sets(self, scores: list[np.ndarray]) -> list[tuple[Outcome, np.ndarray]]:
        if self.pooled:
            return [(self.outcome[self.tested], np.concatenate(scores))]
        return list(zip(self._held_out, scores, strict=True))

    def fold_scores(self, scores: list[np.ndarray]) -> np.ndarray:
        return np.array([outcome.score(scored) for outcome, scored in self.scored_sets(scores)])

    def estimate(self, scores: list[np.ndarray]) -> Estimate:
        if self.pooled:
            found = bootstrap(*self.scored_sets(scores)[0], self.groups[self.tested], seed=self.seed)
            return replace(found, inflation=CROSS_TRAINING * found.inflation) if self.scheme == "loo" else found
        by_fold = self.fold_scores(scores)
        by_fold = by_fold[np.isfinite(by_fold)]
        if len(by_fold) < 2:
            raise TooFewSamples(
                "Fewer than two folds hold samples that differ in outcome and can be compared, within a batch if "
                "there are batches. Add samples, use more repeats, or name a column that is no batch with `biology`."
            )
        overlap = len(self.tested) / sum(len(train) for train, _ in self.splits)
        freedom = min(max(round(1 / overlap), 1), len(by_fold) - 1)
        value, inflation = float(by_fold.mean()), 1 / len(by_fold) + overlap
        return Estimate(value, by_fold, inflation, freedom, len(by_fold) - 1, growth=1 + overlap, **self._limits)

    @cached_property
    def _limits(self) -> dict[str, Any]:
        return _limits(self.outcome, self.groups)


def _stratum_sizes(outcome: Outcome, groups: np.ndarray) -> list[int]:
    """The groups in each essential stratum, apart from batches that hold nothing to compare them with."""
    strata, compared = outcome.strata, np.ones(len(outcome), dtype=bool)
    if outcome.batches is not None and outcome.classes:
        compared = pd.Series(strata).groupby(outcome.batches).transform("nunique").to_numpy() > 1
    return [len(np.unique(groups[compared & (strata == code)])) for code in outcome.essential_strata]


def _limits(outcome: Outcome, groups: np.ndarray) -> dict[str, Any]:
    sizes = tuple(_stratum_sizes(outcome, groups)) if len(outcome.classes) == 2 else None
    return {"lowest": outcome.lowest, "highest": 1.0, "class_sizes": sizes}


def resample(outcome: Outcome, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A bootstrap sample of whole groups, drawn so that the rarest strata stay represented."""
    group = np.unique(groups, return_inverse=True)[1]
    holds = np.zeros((group.max() + 1, outcome.strata.max() + 1), dtype=bool)
    holds[group, outcome.strata] = True
    rarest = np.where(holds, holds.sum(axis=0), np.inf).argmin(axis=1)
    kinds = [np.flatnonzero(rarest == stratum) for stratum in np.unique(rarest)]
    while True:
        times = np.bincount(np.concatenate([rng.choice(kind, len(kind)) for kind in kinds]), minlength=len(holds))
        if (holds[times > 0].any(axis=0) == holds.any(axis=0)).all():
            return np.repeat(np.arange(len(group)), times[group])


def bootstrap(outcome: Outcome, scores: np.ndarray, groups: np.ndarray, *, seed: int) -> Estimate:
    """The score of one test set. The same seed gives the same resamples, so differences are paired."""
    rng = np.random.default_rng(seed)
    draws = (resample(outcome, groups, rng) for _ in range(_N_BOOTSTRAPS))
    replicates = np.array([outcome[i].score(scores[i]) for i in draws])
    # The rarest stratum carries most of the variance, and a bootstrap of m groups finds (m - 1) / m of it.
    freedom = max(min(size for size in _stratum_sizes(outcome, groups) if size) - 1, 1)
    return Estimate(
        outcome.score(scores),
        replicates[np.isfinite(replicates)],
        1 + 1 / freedom,
        freedom,
        freedom,
        **_limits(outcome, groups),
    )


def shuffled_outcome(study: Study, plan: Plan, rng: np.random.Generator) -> tuple[Outcome, Plan]:
    """Give each group the outcomes of another of its batch, so that dependence is kept; and folds for that."""
    # Groups of unequal size change the class counts, so a draw can leave a small class too few for the folds.
    for _ in range(_MAX_REDRAWS):
        with suppress(TooFewSamples):
            return _one_shuffle(study, plan, rng)
    return _one_shuffle(study, plan, rng)


def _one_shuffle(study: Study, plan: Plan, rng: np.random.Generator) -> tuple[Outcome, Plan]:
    outcome, group = study.outcome, np.unique(study.groups, return_inverse=True)[1]
    members, sizes = np.lexsort((rng.random(len(group)), group)), np.bincount(group)
    starts = np.cumsum(sizes) - sizes
    batch = np.zeros(len(sizes)) if outcome.batches is None else outcome.batches[members[starts]]
    lender = np.empty(len(sizes), dtype=int)
    lender[np.argsort(batch, kind="stable")] = np.lexsort((rng.random(len(sizes)), batch))
    rank = pd.Series(group).groupby(group).cumcount().to_numpy()
    shuffled = replace(outcome[members[starts[lender[group]] + rank % sizes[lender[group]]]], batches=outcome.batches)
    return shuffled, make_plan(replace(study, outcome=shuffled), n_repeats=plan.n_repeats)


def _leave_one_out(study: Study) -> list[Split]:
    """Leave out each group, and further samples until all training sets have the same class counts.

    Otherwise each model leans away from the class of its own test sample, and pooled scores are biased
    downwards (Austin, Pe'er and Korem 2025).
    """
    outcome, groups = study.outcome, np.unique(study.groups, return_inverse=True)[1]
    if not outcome.classes or groups.max() >= _MAX_LEAVE_ONE_OUT:
        raise ArgumentError(
            f"Leave-one-out needs classes and at most {_MAX_LEAVE_ONE_OUT:,} samples; this is a {outcome.kind} "
            f"target with {len(outcome):,}. Use `scheme='kfold'`."
        )
    counts = np.zeros((groups.max() + 1, max(len(outcome.classes), outcome.strata.max() + 1)), dtype=int)
    np.add.at(counts, (groups, outcome.strata), 1)
    kept = counts.sum(axis=0) - counts.max(axis=0)
    if kept[: len(outcome.classes)].min() < 2:
        raise TargetError(
            f"The class {outcome.classes[(kept < 2).argmax()]!r} is too small to leave one out. Add samples."
        )
    rng, splits = study.rng("folds"), []
    for group in range(len(counts)):
        pools = (np.flatnonzero((outcome.strata == code) & (groups != group)) for code in range(len(kept)))
        train = [rng.choice(pool, size, replace=False) for pool, size in zip(pools, kept, strict=True)]
        splits.append((np.sort(np.concatenate(train)), np.flatnonzero(groups == group)))
    return splits


def make_plan(study: Study, *, scheme: Scheme = "kfold", n_folds: int = 5, n_repeats: int | None = None) -> Plan:
    """Stratified splits that keep groups whole. `"holdout"` and `"random"` test on 1 / `n_folds` of the samples."""
    if scheme not in ("kfold", "holdout", "random", "loo"):
        raise ArgumentError(f"scheme is {scheme!r}. Use 'kfold', 'holdout', 'random' or 'loo'.")
    n_folds = checked_count(n_folds, "folds", low=2, high=_MAX_REPEATS)
    usual, fewest = study.protocol.n_repeats, 1
    if scheme == "random":
        usual, fewest = usual * n_folds, 2
    n_repeats = checked_count(n_repeats, "repeats", default=usual, low=fewest, high=_MAX_REPEATS)
    if scheme == "loo":
        rounds = [_leave_one_out(study)]
    else:
        indices = range(1 if scheme == "holdout" else n_repeats)
        rounds = [k_fold(study.outcome, study.groups, n_folds, study.rng("folds", k)) for k in indices]
        rounds = rounds if scheme == "kfold" else [splits[:1] for splits in rounds]
    repeats = np.repeat(np.arange(len(rounds)), len(rounds[0]))
    splits = [split for one_round in rounds for split in one_round]
    return Plan(scheme, splits, repeats, study.outcome, study.groups, study.seed)
