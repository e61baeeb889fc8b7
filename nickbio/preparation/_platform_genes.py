"""Which of the data's genes another platform measures."""

import os
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import GeneError
from ..genes import match_ids
from ..get._matrices import matrix
from ..io._annotation._gene_list import id_lists
from ..io._text._cells import some
from ..stats._values._missing import missing_share

GeneList: TypeAlias = str | os.PathLike[str] | Iterable[str] | pd.DataFrame | AnnData


def _id_lists(genes: GeneList) -> list[list[str]]:
    if isinstance(genes, str | os.PathLike):
        return id_lists(genes)
    if isinstance(genes, AnnData):
        genes = genes.var if genes.X is None else genes.var[missing_share(matrix(genes, None)) < 1]
    if isinstance(genes, pd.DataFrame):
        columns = (genes.index, genes.columns, *(cells for _, cells in genes.select_dtypes(exclude=float).items()))
        return [list(map(str, cells.dropna())) for cells in columns]
    return [list(map(str, genes))]


def listed_probes(genes: GeneList, table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a probe table that `genes` names. A cohort may hold only part of its platform."""
    listed = max((table.index.isin(ids) for ids in _id_lists(genes)), key=np.count_nonzero)
    if not listed.any():
        raise GeneError(f"`genes` has none of the probes of `genes_probes`, such as {some(table.index)}. Check both.")
    return table[listed]


def on_platform(adata: AnnData, genes: GeneList) -> np.ndarray:
    """One boolean a gene: whether `genes` names it, by any kind of id or by a probe that it was made from."""
    probes = adata.var.get("probes", pd.Series(index=adata.var_names, dtype=str)).astype(str).str.split("///").explode()

    def named(ids: list[str]) -> np.ndarray:
        # Counts and row numbers would meet numbered probes by chance.
        found = probes[probes.isin(ids)]
        by_probe = found.index if len(found) > len(ids) / 2 else found.index[~found.str.isdigit()]
        return adata.var_names.isin([*match_ids(adata.var_names, ids, merge=True), *by_probe])

    lists = _id_lists(genes)
    masks = [named(ids) for ids in lists if ids and not _are_values(ids)]
    best = max(masks, key=np.count_nonzero, default=np.zeros(adata.n_vars, dtype=bool))
    if best.sum() < 2:
        raise GeneError(
            f"`genes` names {best.sum()} of the data's genes. It begins {some(lists[0])}; the data has "
            f"{some(adata.var_names)}. Give gene ids, or for probes their table (`genes_probes`)."
        )
    return best


def _are_values(ids: list[str]) -> bool:
    numbers = pd.to_numeric(pd.Series(ids[:500]), errors="coerce").dropna()
    return 2 * len(numbers) > len(ids[:500]) and bool((numbers % 1 != 0).any() or (numbers <= 0).any())
