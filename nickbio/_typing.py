"""The types that several packages share."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_array
"""Samples x genes."""
Seed: TypeAlias = int | np.random.Generator | None
Level: TypeAlias = str | float | None
"""A level of a column, as the user names it."""
GeneMask: TypeAlias = str | Sequence[bool] | np.ndarray | pd.Series | None
"""One boolean a gene, or the name of such a column of `.var`."""
