"""Over-representation: which genes are tested, and against which universe."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, stats
from .._errors import ArgumentError
from .._typing import GeneMask
from ..evaluation import Enrichment
from ..get._matrices import gene_mask, matrix
from ._gene_sets import GeneSets, named_as


def over_representation(
    adata: AnnData,
    gene_sets: GeneSets,
    genes: Iterable[str] | str | None,
    *,
    n_top: int,
    analysis_key: str,
    min_size: int,
    max_size: int | None,
    mask_var: GeneMask,
) -> Enrichment:
    universe = adata.var_names[gene_mask(adata, mask_var) & _has_values(adata)]
    if genes is None:
        strength = _analysis_strengths(adata, analysis_key)
        universe = universe.intersection(get.result(adata, analysis_key).universe["gene"])
        tested = strength[strength.index.isin(universe)].nlargest(n_top).index
        source = f"the top {len(tested)} genes of {analysis_key!r}"
    elif isinstance(genes, str):
        if genes not in adata.var:
            raise ArgumentError(
                f"genes is {genes!r}, but .var has the columns {list(adata.var.columns)}. "
                "Name one of them, or give a list of genes."
            )
        column = adata.var.loc[adata.var_names.isin(universe), genes].dropna()
        if pd.api.types.is_float_dtype(column) and (column % 1).any():
            raise ArgumentError(f"The column {genes!r} holds measurements. Name a column of clusters or of booleans.")
        universe, source = column.index, f"the column {genes!r}"
        is_mark = pd.api.types.infer_dtype(column) == "boolean"
        tested = universe[column.astype(bool)] if is_mark else column.groupby(column, observed=True).groups
    else:
        tested = named_as(genes if isinstance(genes, Mapping) else {"genes": genes}, adata)
        source = "a list of genes"

    table = stats.enrichment(tested, named_as(gene_sets, adata), universe, min_size=min_size, max_size=max_size)
    return Enrichment(
        table=table.assign(p_value=np.nan, fdr=np.nan) if genes is None else table,
        n_universe=universe.nunique(),
        source=source,
        params={"min_size": min_size, "max_size": max_size},
    )


def _has_values(adata: AnnData) -> np.ndarray:
    if adata.X is None or not adata.n_obs:
        return np.ones(adata.n_vars, dtype=bool)
    values = matrix(adata, None)
    return (values != values).sum(axis=0) < adata.n_obs  # NaN differs from itself, in sparse data too


def _analysis_strengths(adata: AnnData, key: str) -> pd.Series:
    if key not in adata.uns:
        raise ArgumentError(f"There is no result {key!r} to take genes from. Run `tl.analyze`, or give `genes`.")
    return get.result(adata, key).genes.set_index("gene")["effect"].abs().groupby(level=0).max()
