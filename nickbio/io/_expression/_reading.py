"""What every reader of expression is given, and what it gives back."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from ..._typing import Matrix
from ...notes import Note
from .._annotation._samples import SampleTable
from .._text._bytes import read_start
from .._text._table import Table, table_text

Rows = Literal["genes", "samples"]


@dataclass
class Source:
    """A file or folder, and what the caller knows of its data. Its content is read once, when first asked for."""

    path: Path
    samples: SampleTable | None = None
    orientation: Rows | None = None
    features: Collection[str] = frozenset()
    obs_columns: Collection[str] = frozenset()

    @cached_property
    def start(self) -> bytes:
        return read_start(self.path)

    @cached_property
    def text(self) -> str:
        return table_text(self.path)

    @cached_property
    def table(self) -> Table:
        table = Table(self.path, self.text)
        del self.text  # the table keeps its own copy
        return table


@dataclass
class Reading:
    """Expression, with the layout that it was found in."""

    adata: AnnData
    layout: str
    """Follows "Read 6 samples and 8 features from"."""
    rows: Rows = "genes"
    scale: str | None = None
    """The scale of the values, where the format fixes it."""
    notes: list[Note] = field(default_factory=list)
    has_sample_table: bool = False
    """Whether the reader has joined the caller's sample table itself."""


def new_anndata(values: Matrix, obs: pd.DataFrame, var: pd.DataFrame) -> AnnData:
    with warnings.catch_warnings():
        # Repeated features are legitimate, and the readers report them in their own words.
        warnings.filterwarnings("ignore", "Variable names are not unique")
        return AnnData(
            values if sparse.issparse(values) else np.ascontiguousarray(values),
            obs=obs.set_axis(obs.index.astype(str)),
            var=var.set_axis(var.index.astype(str)),
        )
