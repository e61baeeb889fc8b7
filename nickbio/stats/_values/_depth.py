"""Counts on a log scale that keeps no trace of sequencing depth."""

import numpy as np

from ..._typing import Matrix
from ._dense import as_array, is_sparse

_FEWEST_FOR_MEDIAN = 50
_MAX_TERMS = 100_000


def _known(counts: Matrix) -> Matrix:
    """The counts with 0 for a missing one."""
    counts = counts.astype(np.float64)
    np.nan_to_num(counts.data if is_sparse(counts) else counts, copy=False)
    return counts


def reference_levels(counts: Matrix) -> tuple[np.ndarray, bool]:
    """Each gene's mean count at the mean depth, or 0 if it is not to measure depth; and whether a median can.

    A median ratio resists changes in a few abundant genes, but needs genes with a count of 10 in most samples.
    """
    known = _known(counts)
    totals = known.sum(axis=1)
    n_measured = np.maximum(counts.shape[0] - (counts != counts).sum(axis=0), 1)
    levels = (totals.mean() / np.where(totals > 0, totals, np.inf)) @ known / n_measured
    well_counted = (known >= 10).sum(axis=0) >= 0.8 * max((totals > 0).sum(), 1)
    median = bool(well_counted.sum() >= _FEWEST_FOR_MEDIAN)
    return levels * well_counted if median else levels, median


def library_sizes(counts: Matrix, levels: np.ndarray, *, median: bool) -> np.ndarray:
    """Each sample's depth against the reference `levels`: its median ratio to them, or the ratio of the totals.

    A sample without reads measures nothing, and its size is missing.
    """
    gaps = counts != counts  # NaN differs from itself, in sparse data too
    sizes = _known(counts).sum(axis=1) / np.maximum(levels.sum() - gaps @ levels, 1e-300)
    if median:
        for row in np.flatnonzero(sizes):
            ratios = as_array(counts[[row]])[0] / levels
            sizes[row] = np.median(ratios[~np.isnan(ratios)]) or sizes[row]
    return np.where(sizes > 0, sizes, np.nan)


def _thinned(counts: np.ndarray, share: float) -> np.ndarray:
    if np.isnan(share):
        return np.full(len(counts), np.nan)
    steps = np.arange(1, int(np.clip(30 / share, 100, _MAX_TERMS)) + 1)
    table = np.cumsum((1 - max(1 - share, 0) ** steps) / steps)
    scaled = counts * max(share, 1)
    beyond = np.log((np.maximum(scaled, len(steps)) + 0.5) / (len(steps) + 0.5))
    return (np.interp(scaled, np.append(0, steps), np.append(0, table)) + beyond) / np.log(2)


def thinned_logs(counts: Matrix, shares: np.ndarray) -> Matrix:
    """The expected logarithm of each count, had its sample kept each read with the probability `shares`.

    The logarithm of y reads is the harmonic number 1 + 1/2 + ... + 1/y, which is 0 at 0 and close to
    log(y + 0.5) + 0.58. Of k reads kept with probability p it has the mean Σ (1 - (1 - p)^j) / j, j = 1 ... k.
    Thinning a Poisson count gives a Poisson count, so samples thinned to one depth have one expected value
    however low the count. Zeros stay zeros. The unit is log2.
    """
    result = counts.astype(np.float64)
    for row, share in enumerate(shares):
        cells = result.data[result.indptr[row] : result.indptr[row + 1]] if is_sparse(result) else result[row]
        cells[:] = _thinned(cells, share)
    return result
