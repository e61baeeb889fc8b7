"""Missing values in dense and sparse matrices."""

import numpy as np
import pandas as pd

from ..._typing import Matrix
from ._dense import is_sparse

MAX_MISSING = 0.2
"""A gene that lacks more than this share of its values is left out."""


def missing_share(values: Matrix) -> np.ndarray:
    """The share of each column that is missing. A sparse matrix is in CSR form."""
    if is_sparse(values):
        return np.bincount(values.indices[np.isnan(values.data)], minlength=values.shape[1]) / values.shape[0]
    return np.isnan(values).mean(axis=0)


def unmeasured(values: Matrix) -> np.ndarray:
    """The rows that have no value. A sparse row's zeros do not count if all that it stores is missing."""
    gaps = (values != values).sum(axis=1)  # NaN differs from itself, in sparse data too
    return (gaps == np.diff(values.indptr)) & (gaps > 0) if is_sparse(values) else gaps == values.shape[1]


def filled(values: Matrix) -> Matrix:
    """Float64 values with each column's mean in place of its missing ones; the input is not changed."""
    values = values.astype(np.float64, copy=False)
    present = (1 - missing_share(values)) * values.shape[0]
    if (present == values.shape[0]).all():
        return values
    values = values.copy()
    stored = values.data if is_sparse(values) else values
    gaps = np.nonzero(np.isnan(stored))
    stored[gaps] = 0
    columns = values.indices[gaps] if is_sparse(values) else gaps[1]
    stored[gaps] = (values.sum(axis=0) / np.maximum(present, 1))[columns]
    return values


def row_medians(values: np.ndarray) -> np.ndarray:
    """Over the values that each row has. numpy's `nanmedian` takes one row at a time."""
    if not values.shape[1]:
        return np.full(len(values), np.nan)
    ordered, rows = np.sort(values, axis=1), np.arange(len(values))
    n_known = np.count_nonzero(~np.isnan(values), axis=1)
    return (ordered[rows, (n_known - 1) // 2] + ordered[rows, n_known // 2]) / 2


def standardised(expression: pd.DataFrame, *, scale: bool = True) -> pd.DataFrame:
    """Each column centred and scaled over the values that it has. A constant column becomes 0."""
    centred, spread = expression - expression.mean(), expression.std(ddof=0)
    return centred / spread.where(spread > 1e-9, np.inf) if scale else centred
