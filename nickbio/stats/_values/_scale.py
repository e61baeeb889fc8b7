"""Telling on which scale expression values are, which of them are impossible, and taking their logarithm."""

from typing import Literal

import numpy as np

from ..._errors import ScaleError
from ..._typing import Matrix
from ._dense import as_array, is_sparse

Scale = Literal["log", "linear", "abundance", "counts", "ranks", "ct"]

SCALE_WORDS: dict[str, str] = {
    "log": "log-scale values",
    "linear": "linear intensities",
    "abundance": "linear abundances with zeros, such as TPM",
    "counts": "counts",
    "ranks": "ranks within each sample",
    "ct": "Ct values",
}
LAST_CYCLE = 40.0
"""The Ct that stands for a gene which was not detected."""
LARGEST_LOG_VALUE = 30
_MISSING_CODES = (-999, -9999, -99999)
_MAX_VALUES_INSPECTED = 2_000_000


def inspected(values: Matrix) -> np.ndarray:
    """Evenly spaced rows, as a dense array of bounded size."""
    values = values if is_sparse(values) else np.atleast_2d(np.asarray(values))
    rows = values[:: 1 + int(np.prod(values.shape, dtype=float) // _MAX_VALUES_INSPECTED)]
    return as_array(rows, np.float64)


def _far_out(values: np.ndarray) -> np.ndarray:
    """The few values that cannot be logarithms and lie further from all the others than those spread."""
    large, usual = np.abs(values) > LARGEST_LOG_VALUE, values[np.abs(values) <= LARGEST_LOG_VALUE]
    if len(usual) < max(8, large.sum()) or len(np.unique(values[large])) > max(3, len(values) / 1000):
        return np.zeros_like(large)
    return large & ((values > usual.max() + np.ptp(usual)) | (values < usual.min() - np.ptp(usual)))


def _whole_share(sample: np.ndarray) -> float:
    return np.count_nonzero((sample == np.round(sample)) & (sample != 0)) / (np.count_nonzero(sample) or 1)


def all_whole(values: Matrix) -> bool:
    """Whether the values could be counts, however low."""
    rows = inspected(values)
    # The first row mostly decides.
    return all(np.array_equal(part, np.abs(part.round())) for part in map(np.nan_to_num, (rows[:1], rows)))


def like_cycles(values: Matrix) -> bool:
    """Whether the numbers are of the size of Ct values. Nothing in them alone tells that they are."""
    known = inspected(values)
    known = known[np.isfinite(known)]
    return bool(known.size and np.median(known) >= 15 and np.mean(known > 50) < 0.1)


def _from_cycles(cycles: np.ndarray) -> np.ndarray:
    """Cycles before the last. What was not detected is as low as anything in its sample."""
    # Instruments also write 0 or 999 for that. Among differences of cycles, 0 is a value.
    codes = (cycles >= 99) | ((cycles == 0) & (np.fmax.reduce(cycles, axis=1, keepdims=True) >= 20))
    undetected = codes | (cycles == LAST_CYCLE)
    last = np.fmax.reduce(np.where(undetected, LAST_CYCLE, cycles), axis=1, keepdims=True)
    return LAST_CYCLE - np.where(undetected, last, cycles)


def appearance(values: Matrix) -> Scale:
    """The scale that the numbers suggest by themselves, without comparing samples."""
    sample = inspected(values)
    # Such values fit no other scale, and need not be sorted.
    is_small = not ((sample > LARGEST_LOG_VALUE) | (sample < -20)).any()
    if is_small and np.count_nonzero(sample == 0) < np.count_nonzero(sample > 0):
        return "log"
    sample = sample[np.isfinite(sample)]
    sample = sample[~_far_out(sample)]
    # Beside a floor of zeros, a negative value is what a correction left of a zero, or a code.
    negative = np.unique(sample[sample <= -1], return_counts=True)[1]
    n_codes = negative.max(initial=0) if sample.size > 50 else 0
    if 4 * (negative.sum() - n_codes) <= np.count_nonzero(sample == 0):
        sample = sample[sample >= 0]
    if not sample.size:
        return "log"
    low, quartile, median, percentile_99 = np.quantile(sample, [0, 0.25, 0.5, 0.99])
    high = np.partition(sample, -5)[-5] if sample.size > 1000 else sample.max()
    whole = _whole_share(sample)
    if low >= 0 and ((whole >= 0.5 and high > LARGEST_LOG_VALUE) or (whole >= 0.95 and median == 0 and high > 2)):
        return "counts"
    if low == 0 and high > 50:
        return "abundance"
    return "linear" if percentile_99 > 100 or (high - low > 50 and quartile > 0) else "log"


def differ_in_depth(rows: np.ndarray, fold: float) -> bool:
    """Whether both the totals and the typical gene vary between samples, as they do not in normalised data."""
    rows = np.nan_to_num(rows[np.nansum(rows, axis=1) > 0])
    levels = np.median(rows, axis=0)
    well = levels >= max(np.median(levels), 1)
    sizes = [rows.sum(axis=1)]
    if well.any():
        sizes.append(np.median(rows[:, well] / levels[well], axis=1))
    return all(np.quantile(size, 0.9) > fold * np.quantile(size, 0.1) for size in sizes)


def detect_scale(values: Matrix) -> Scale:
    """Tell from the values alone whether they still need a logarithm. A few impossible values do not count.

    Values from 0 that are mostly whole, and exceed 30 or are mostly 0, are `"counts"`. Otherwise GEO2R's rule
    decides: values are linear if their 99th percentile exceeds 100, or their range exceeds 50 and their lower
    quartile is positive. Values from 0 to beyond 50 are linear too, and are `"abundance"` if some are
    exactly 0. All else is `"log"`. Linear values are estimated `"counts"`, such as Salmon's, if a fifth are whole
    or the samples differ in depth.

    Examples
    --------
    >>> nb.stats.detect_scale(np.array([[7.1, 9.4], [6.2, 11.0]]))
    'log'
    >>> nb.stats.detect_scale(np.array([[0, 250], [12, 3000]]))
    'counts'
    """
    found = appearance(values)
    if found == "log" and all_whole(values) and {0, 1, 2, 3} <= set(np.unique(inspected(values))):
        return "counts"
    if found not in ("linear", "abundance"):
        return found
    rows = inspected(values)
    # TPM sum to a million at most, and go far below one. The totals of few genes vary by chance.
    millions = np.nansum(rows, axis=1).max() > 1.1e6
    if (rows.shape[1] < 50 and not millions) or (found == "linear" and np.mean(rows < 0) > 0.001):
        return found
    unlike_tpm = millions or (rows.shape[1] >= 150 and not ((rows > 0) & (rows < 0.4)).any())
    partly_whole = found == "abundance" and _whole_share(rows[rows > 0]) >= 0.2
    fold = 1.4 if found == "abundance" and unlike_tpm else 1.9
    return "counts" if partly_whole or differ_in_depth(rows, fold) else found


def without_impossible(values: Matrix, scale: str) -> tuple[Matrix, np.ndarray]:
    """The values with the impossible ones missing, and the row and column of each. A sample is judged alone."""
    stored = values.data if is_sparse(values) else values
    if scale == "log":
        suspect = (stored > LARGEST_LOG_VALUE) | (stored < -LARGEST_LOG_VALUE)
    else:
        suspect = (stored < 0) & (scale in ("abundance", "counts"))
    if not suspect.any():
        return values, np.empty((0, 2), dtype=int)
    values = values.astype(np.float64)
    stored = values.data if is_sparse(values) else values
    rows = values.tocoo().row[suspect] if is_sparse(values) else suspect.nonzero()[0]
    if scale == "log":
        for row in np.unique(rows):
            cells = slice(*values.indptr[row : row + 2]) if is_sparse(values) else row
            suspect[cells] = _far_out(stored[cells])
    else:
        if len(np.unique(stored[suspect])) > max(3, np.prod(values.shape, dtype=float) / 10):
            raise ScaleError(
                f"The values go down to {np.nanmin(stored):g}, so they are not {SCALE_WORDS[scale]}. "
                "Give the right `scale`: 'log' leaves values as they are."
            )
        stored[suspect & (stored > -1)] = 0
        suspect = stored < 0
    stored[suspect] = np.nan
    return values, np.column_stack(values.tocoo().coords)[suspect] if is_sparse(values) else np.argwhere(suspect)


def below_background(values: Matrix) -> np.ndarray:
    """Where intensities are below 0, and no code for a missing value."""
    values = as_array(values)
    below = values < 0
    below[below] = ~np.isin(values[below], _MISSING_CODES)
    return below


def floored(values: Matrix, floor: float) -> np.ndarray:
    """Intensities raised to the `floor`. Without one, those below 0 become their sample's lowest, or 1 if less."""
    values = as_array(values, np.float64)
    below = below_background(values)
    if floor:
        return np.where(below | (values >= 0), np.maximum(values, floor), np.nan)
    if not below.any():
        return values
    return np.where(below, values.min(axis=1, keepdims=True, initial=1, where=values > 0), values)


def to_log(values: Matrix, scale: str) -> Matrix:
    """log2 of intensities (missing where they are not positive), log2(x + 1) of abundances, log2(CPM + 1), 40 - Ct.

    Each sample is transformed without regard to the others.
    """
    if scale == "log":
        return values
    if scale == "ct":
        return _from_cycles(as_array(values, np.float64))
    if scale == "linear":
        values = as_array(values, np.float64)
        return np.log2(np.where(values > 0, values, np.nan))
    values = values.astype(np.float64)
    stored = values.data if is_sparse(values) else values
    if scale == "counts":
        if is_sparse(values):
            sample = values.tocoo().row
            depth = np.bincount(sample, np.nan_to_num(stored), values.shape[0])[sample]
        else:
            depth = np.nansum(values, axis=1, keepdims=True)
        stored *= 1e6 / np.where(depth > 0, depth, np.nan)  # a library without reads measures nothing
    np.log2(stored + 1, out=stored)
    return values
