"""Dealing samples into folds that balance the outcome and keep groups whole."""

import numpy as np
import pandas as pd

from ..._errors import TargetError
from ..._jit import njit
from ._outcome import Outcome, samples

Split = tuple[np.ndarray, np.ndarray]
"""The positions of the training samples and of the test samples."""


class TooFewSamples(TargetError):
    """The study is too small to cross-validate."""


# Half of this many samples tune and calibrate as well as four fifths do, at a quarter of the cost.
_AMPLE_SAMPLES = 10_000


@njit(cache=True, nogil=True)
def _deal(counts: np.ndarray, shares: np.ndarray, n_folds: int) -> np.ndarray:
    """Give each group in turn to the fold that has least of its strata, or failing that is smallest."""
    loads, sizes = np.zeros((n_folds, counts.shape[1])), np.zeros(n_folds)
    folds = np.empty(len(counts), np.int64)
    for group in range(len(counts)):
        best, lowest = 0, np.inf
        for fold in range(n_folds):
            cost = 0.0
            for stratum in range(counts.shape[1]):
                cost += loads[fold, stratum] * shares[group, stratum]
            if cost < lowest or (cost == lowest and sizes[fold] < sizes[best]):
                best, lowest = fold, cost
        for stratum in range(counts.shape[1]):
            loads[best, stratum] += counts[group, stratum]
            sizes[best] += counts[group, stratum]
        folds[group] = best
    return folds


def assign_folds(outcome: Outcome, groups: np.ndarray, n_folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold for each sample."""
    group = np.unique(groups, return_inverse=True)[1]
    # Numbered by first appearance, so that the choice of the positive class does not change the folds.
    strata = pd.factorize(outcome.strata)[0]
    counts = np.zeros((group.max() + 1, strata.max() + 1))
    np.add.at(counts, (group, strata), 1)
    # Large groups go first, while the small ones can still even the folds out.
    order = np.lexsort((rng.random(len(counts)), counts.argmax(axis=1), -counts.sum(axis=1)))
    if outcome.batches is not None:
        # Each fold should also have its share of each stratum of each batch.
        cells = pd.factorize(outcome.batches * counts.shape[1] + strata)[0]
        by_cell = np.zeros((len(counts), cells.max() + 1))
        np.add.at(by_cell, (group, cells), 1)
        counts = np.hstack([counts, by_cell])
    shares = counts / np.maximum(counts.sum(axis=0), 1) ** 2
    folds = np.empty(len(counts), dtype=int)
    folds[order] = _deal(counts[order], shares[order], n_folds)
    return folds[group]


def lacking_stratum(outcome: Outcome, folds: np.ndarray, n_folds: int) -> int | None:
    """An essential stratum that some fold lacks."""
    strata = outcome.strata
    lacking = (code for code in outcome.essential_strata if len(np.unique(folds[strata == code])) < n_folds)
    return next(lacking, None)


def as_splits(folds: np.ndarray) -> list[Split]:
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(folds.max() + 1)]


def k_fold(outcome: Outcome, groups: np.ndarray, n_folds: int, rng: np.random.Generator) -> list[Split]:
    """Exactly `n_folds` splits, or an error that names the class that is too small."""
    folds = assign_folds(outcome, groups, n_folds, rng)
    code = lacking_stratum(outcome, folds, n_folds)
    if code is None:
        return as_splits(folds)
    members = groups[outcome.strata == code]
    n_groups = len(np.unique(members))
    grouped = remedy = ""
    if n_groups < len(members):
        grouped = f" in {n_groups} groups that must stay whole (donors, or detected repeats)"
        remedy = " If what groups them is biology, name its column with `biology`."
    raise TooFewSamples(
        f"{outcome.essential_strata[code]} has {samples(len(members))}{grouped}, "
        f"too few to appear in each of {n_folds} folds. Add samples, empty their labels to leave them out, or choose "
        f"two larger classes with `positive` and `negative`.{remedy}"
    )


def inner_splits(outcome: Outcome, groups: np.ndarray, rng: np.random.Generator) -> list[Split]:
    """As many splits as the smallest class allows, up to 5; none if it does not allow two."""
    for n_folds in range(5 if len(outcome) <= _AMPLE_SAMPLES else 2, 1, -1):
        folds = assign_folds(outcome, groups, n_folds, rng)
        if lacking_stratum(outcome, folds, n_folds) is None:
            return as_splits(folds)
    return []
