"""Telling on which scale expression values are, and taking their logarithm."""

from typing import Any, Literal

import numpy as np
from scipy import sparse

Scale = Literal["log", "linear", "abundance", "counts"]

SCALE_WORDS: dict[str, str] = {
    "log": "log-scale values",
    "linear": "linear intensities",
    "abundance": "linear abundances with zeros, such as TPM",
    "counts": "counts",
}
_LARGEST_LOG_VALUE = 30
_MAX_VALUES_INSPECTED = 5_000_000


def detect_scale(values: Any) -> Scale:
    """Tell from the values alone whether they still need a logarithm.

    Values from 0 that are mostly whole, and exceed 30 or are mostly 0, are `"counts"`. Otherwise GEO2R's rule
    decides: values are linear if their 99th percentile exceeds 100, or their range exceeds 50 and their lower
    quartile is positive. Values from 0 to beyond 50 are linear too, and are `"abundance"` if some are
    exactly 0. All else is `"log"`.

    Examples
    --------
    >>> nb.stats.detect_scale(np.array([[7.1, 9.4], [6.2, 11.0]]))
    'log'
    >>> nb.stats.detect_scale(np.array([[0, 250], [12, 3000]]))
    'counts'
    """
    if not sparse.issparse(values):
        values = np.atleast_2d(np.asarray(values))
    rows = values[:: 1 + int(np.prod(values.shape, dtype=float) // _MAX_VALUES_INSPECTED)]
    sample = np.asarray(rows.toarray() if sparse.issparse(rows) else rows, dtype=np.float64)
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return "log"
    low, quartile, median, percentile_99 = np.quantile(sample, [0, 0.25, 0.5, 0.99])
    # A stray code such as 99 must not decide. Merged or estimated counts are not all whole.
    high = np.partition(sample, -5)[-5] if sample.size > 1000 else sample.max()
    whole = np.count_nonzero((sample == np.round(sample)) & (sample != 0)) / (np.count_nonzero(sample) or 1)
    if low >= 0 and ((whole >= 0.5 and high > _LARGEST_LOG_VALUE) or (whole >= 0.95 and median == 0 and high > 2)):
        return "counts"
    if low == 0 and high > 50:
        return "abundance"
    return "linear" if percentile_99 > 100 or (high - low > 50 and quartile > 0) else "log"


def to_log(values: Any, scale: str) -> Any:
    """log2 of intensities (missing where they are not positive), log2(x + 1) of abundances, log2(CPM + 1).

    Each sample is transformed without regard to the others.
    """
    if scale not in SCALE_WORDS:
        raise ValueError(f"scale is {scale!r}. Use 'auto', {', '.join(map(repr, SCALE_WORDS))}.")
    if scale == "log":
        return values
    if scale == "linear":
        values = np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=np.float64)
        return np.log2(np.where(values > 0, values, np.nan))
    values = values.astype(np.float64)
    stored = values.data if sparse.issparse(values) else values
    if (stored < 0).any():
        raise ValueError(
            f"The values go down to {np.nanmin(stored):g}, so they are not {SCALE_WORDS[scale]}. "
            "Give the right scale: 'log' leaves values as they are."
        )
    if scale == "counts":
        if sparse.issparse(values):
            sample = values.tocoo().row
            depth = np.bincount(sample, np.nan_to_num(stored), values.shape[0])[sample]
        else:
            depth = np.nansum(values, axis=1, keepdims=True)
        stored *= 1e6 / np.where(depth > 0, depth, np.nan)  # a library without reads measures nothing
    np.log2(stored + 1, out=stored)
    return values
