"""Values that may be sparse."""

from typing import TypeGuard

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from ..._typing import Matrix


def is_sparse(values: object) -> TypeGuard[sparse.csr_array]:
    """scipy's test, in a form that a type checker follows."""
    return sparse.issparse(values)


def row_blocks(values: Matrix) -> list[slice]:
    """Rows of about a million values at a time, for work whose copies of the whole would fill the memory."""
    step = 1 + 2**20 // max(values.shape[1], 1)
    return [slice(start, start + step) for start in range(0, values.shape[0], step)]


def as_array(values: Matrix, dtype: DTypeLike | None = None) -> np.ndarray:
    return np.asarray(values.toarray() if is_sparse(values) else values, dtype)
