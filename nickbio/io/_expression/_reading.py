"""What every reader of expression is given, and what it gives back."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._annotation._samples import SampleTable

Rows = Literal["genes", "samples"]


@dataclass(frozen=True)
class Hints:
    """What the caller knows of the data."""

    samples: SampleTable | None = None
    orientation: Rows | None = None
    features: Collection[str] = frozenset()
    obs_columns: Collection[str] = frozenset()


@dataclass
class Reading:
    """Expression, with the layout that it was found in."""

    adata: AnnData
    layout: str
    """Follows "Read 6 samples and 8 features from"."""
    rows: Rows = "genes"
    scale: str | None = None
    """The scale of the values, where the format fixes it."""
    notes: list[str] = field(default_factory=list)
    has_sample_table: bool = False
    """Whether the reader has joined the caller's sample table itself."""


def new_anndata(values: Any, obs: pd.DataFrame, var: pd.DataFrame) -> AnnData:
    with warnings.catch_warnings():
        # Repeated features are legitimate, and the readers report them in their own words.
        warnings.filterwarnings("ignore", "Variable names are not unique")
        return AnnData(
            values if sparse.issparse(values) else np.ascontiguousarray(values),
            obs=obs.set_axis(obs.index.astype(str)),
            var=var.set_axis(var.index.astype(str)),
        )
