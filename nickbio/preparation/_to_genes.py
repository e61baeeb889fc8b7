"""Giving the features whichever kind of gene id a network or a signature uses."""

import os
from collections.abc import Iterable

import pandas as pd
from anndata import AnnData

from .. import io
from ._ids import plain_ids, translated
from ._probes import KINDS, IdKind, ProbeMapping, collapsed


def _best_kind(table: pd.DataFrame, wanted: set[str]) -> tuple[IdKind | None, int]:
    """Give the kind of id in a table that names most of the wanted genes, and how many it names."""
    columns = {kind: io.probe_genes(table, kind) for kind in KINDS}
    matches = {kind: len(wanted & set(genes)) for kind, genes in columns.items() if genes is not None}
    return max(matches.items(), key=lambda item: item[1], default=(None, 0))


def _by_annotation(adata: AnnData, wanted: set[str], method: str) -> AnnData:
    kind, n_matched = _best_kind(adata.var, wanted)
    n_as_named = len(wanted & set(adata.var_names))
    # With nothing to match, only a GEO platform or a column of symbols is a reason to rename.
    by_default = not n_as_named and (kind == "symbol" or "geo" in adata.uns)
    if kind is None or not (n_matched > n_as_named or by_default):
        return adata
    return collapsed(adata, None, method=method, ids=kind)


def _by_table(adata: AnnData, table: pd.DataFrame, wanted: set[str], method: str) -> AnnData:
    kind = _best_kind(table, wanted)[0]
    if isinstance(table.index, pd.RangeIndex):
        table = table.set_index(table.iloc[:, 0].astype(str).to_numpy())
    # A table of gene ids may have ours in any column, and Ensembl's without their version.
    ours = plain_ids(pd.Series(adata.var_names))
    n_anywhere = max(ours.isin(cells).sum() for cells in (table.index, *(cells for _, cells in table.items())))
    if kind and n_anywhere > 2 * adata.var_names.isin(table.index).sum():
        return translated(adata, table, to=kind, method=method)
    return collapsed(adata, table, method=method, ids=kind)


def to_genes(
    adata: AnnData, table: ProbeMapping | None, *, wanted: Iterable[str] = (), method: str = "mean"
) -> AnnData:
    """Collapse or translate by a `ProbeMapping`, or else by `.var`; give `adata` itself if it needs neither."""
    wanted = set(wanted)
    if table is None:
        return _by_annotation(adata, wanted, method)
    if isinstance(table, str | os.PathLike):
        table = io.read_string_names(table) if io.is_string_names(table) else io.read_platform(table)
    if not isinstance(table, pd.DataFrame):
        return collapsed(adata, table, method=method)
    return _by_table(adata, table, wanted, method)
