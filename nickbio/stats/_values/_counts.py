"""Counts that come in another form: as logarithms, or beside the lengths of their transcripts."""

import numpy as np

from ..._typing import Matrix
from ._dense import as_array, is_sparse
from ._scale import LARGEST_LOG_VALUE, differ_in_depth, inspected

LENGTHS = "effective_length"
"""The layer of each feature's length in each sample, as its isoforms were mixed there. Missing without reads."""
_TWO_DECIMALS = 0.0051


def _from_whole(logs: np.ndarray) -> np.ndarray:
    return abs(logs - np.log2(np.exp2(logs).round()))


def _are_logs_of_whole(values: Matrix) -> bool:
    """Whether most of 2^x are whole, far beyond chance."""
    logs = as_array(values[:: 1 + values.shape[0] // 8], np.float64).ravel()
    logs = logs[np.isfinite(logs)]
    if not logs.size or logs.min() < 0 or logs.max() > LARGEST_LOG_VALUE:
        return False
    logs = logs[logs != logs.round()][:20_000]
    # Six decimals are all that single precision keeps.
    decimals = next((n for n in range(2, 6) if (abs(logs - logs.round(n)) < 1e-6).all()), 6)
    error = 0.5 * 10.0**-decimals + 1e-6
    levels, repeats = np.unique(logs, return_counts=True)
    chance = 2 * error * np.log(2) * np.exp2(levels)
    # The commonest value may be an array's floor.
    telling = (chance < 0.1) & (np.arange(len(levels)) != (repeats.argmax() if len(levels) else 0))
    whole = telling & (_from_whole(levels) <= error)
    return bool(2 * repeats[whole].sum() > repeats[telling].sum() and np.log10(chance[whole]).sum() < -6)


def are_logged_counts(values: Matrix, *, expected: bool = False) -> bool:
    """Whether the values are log2(count + 1), as Xena's are.

    Arrays' intensities may be whole too. So unless counts are `expected`, they must have zeros or differ in depth.
    """
    if not _are_logs_of_whole(values):
        return False
    rows = inspected(values)
    return bool(expected or np.mean(rows == 0) > 0.01 or differ_in_depth(np.exp2(rows) - 1, 1.4))


def unlogged_counts(values: Matrix) -> Matrix:
    """2^x - 1, whole where only rounding kept it from that. Estimated counts keep their fractions."""
    values = values.astype(np.float64)
    logs = values.data if is_sparse(values) else values
    counts = np.exp2(logs) - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        logs[...] = np.where(_from_whole(logs) <= _TWO_DECIMALS, counts.round(), counts)
    return values


def typical_lengths(lengths: np.ndarray) -> np.ndarray:
    """Each feature's mean over the samples that have one."""
    n_known = (lengths > 0).sum(axis=0)
    return np.nansum(lengths, axis=0) / np.where(n_known > 0, n_known, np.nan)


def at_lengths(counts: Matrix, lengths: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """The counts that the same molecules would give at the `typical` lengths.

    They are tximport's lengthScaledTPM but for one factor a sample, which the correction for depth removes.
    """
    factors = typical / np.where(lengths > 0, lengths, np.nan)
    return as_array(counts, np.float64) * np.where(np.isnan(factors), 1, factors)
