"""Ranking genes by their association with an outcome."""

import numpy as np
import pandas as pd

from ..._typing import Matrix
from .._values._dense import is_sparse
from ._outcome import Outcome


def column_moments(values: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each column of a dense or sparse matrix."""
    if not is_sparse(values):
        # In blocks, since `var` would copy the whole matrix.
        blocks = np.array_split(values, 1 + values.size // 2**24, axis=1)
        return values.mean(axis=0), np.concatenate([block.var(axis=0) for block in blocks])
    mean = values.mean(axis=0)
    return mean, np.maximum(values.power(2).mean(axis=0) - mean**2, 0)


def explained_variance(values: Matrix, outcome: Outcome) -> np.ndarray:
    """Each gene's R² on the outcome: it ranks genes as Student's t does, or F beyond two classes."""
    design = outcome.design
    design = design / np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    mean, variance = column_moments(values)
    explained = ((values.T @ design - np.outer(mean, design.sum(axis=0))) ** 2).sum(axis=1)
    # A constant gene's variance is rounding error, not 0.
    varies = variance > 1e-14 * mean**2
    return np.divide(explained, len(outcome) * variance, out=np.zeros_like(explained), where=varies)


def top_columns(strength: np.ndarray, k: int, names: pd.Index | None = None) -> np.ndarray:
    """The positions of the `k` largest, in rising order. Names break ties, so column order does not."""
    keys = np.nan_to_num(-strength, nan=np.inf).astype(np.float32)
    if k >= len(keys):
        return np.arange(len(keys))
    cut = np.partition(keys, k - 1)[k - 1]
    above, tied = np.flatnonzero(keys < cut), np.flatnonzero(keys == cut)
    if names is not None:
        tied = tied[np.argsort(np.asarray(names[tied]))]
    return np.sort(np.concatenate([above, tied[: k - len(above)]]))
