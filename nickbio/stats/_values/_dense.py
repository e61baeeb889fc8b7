"""Values that may be sparse."""

from typing import TypeGuard

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from ..._typing import Matrix


def is_sparse(values: object) -> TypeGuard[sparse.csr_array]:
    """scipy's test, in a form that a type checker follows."""
    return sparse.issparse(values)


def as_array(values: Matrix, dtype: DTypeLike | None = None) -> np.ndarray:
    return np.asarray(values.toarray() if is_sparse(values) else values, dtype)
