"""Over-representation: which genes are tested, and against which universe."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, stats
from .._errors import ArgumentError
from .._params import Params
from .._typing import GeneMask
from ..evaluation import Enrichment
from ..evaluation._engine._study import Study
from ..evaluation._pathways import matched_sets, tested_pathways
from ..genes import built_in_gene_sets
from ..get._matrices import gene_mask, matrix
from ._gene_sets import GeneSets, named_as


def over_representation(
    adata: AnnData,
    gene_sets: GeneSets | None,
    genes: Iterable[str] | str | None,
    *,
    n_top: int,
    analysis_key: str,
    min_size: int,
    max_size: int | None,
    mask_var: GeneMask,
    study: Study | None,
) -> Enrichment:
    """`study` is that of the analysis whose top genes are taken, if the data still holds its outcome."""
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

    if gene_sets is None:
        gene_sets = {name: members for sets in built_in_gene_sets().values() for name, members in sets.items()}
    sets = named_as(gene_sets, adata)
    table = stats.enrichment(tested, sets, universe, min_size=min_size, max_size=max_size)
    params: Params = {"min_size": min_size, "max_size": max_size}
    if genes is None:
        table = table.assign(p_value=np.nan, fdr=np.nan)
    if study is not None:
        kept = matched_sets({"": {name: sets[name] for name in table["gene_set"]}}, study.genes, 1)
        found = tested_pathways(study, kept)[0].set_index("pathway")
        table = table.assign(**{name: table["gene_set"].map(found[name]) for name in ("p_value", "fdr")})
        params["target"] = study.params["target"]
    return Enrichment(table=table, n_universe=universe.nunique(), source=source, params=params)


def _has_values(adata: AnnData) -> np.ndarray:
    if adata.X is None or not adata.n_obs:
        return np.ones(adata.n_vars, dtype=bool)
    values = matrix(adata, None)
    return (values != values).sum(axis=0) < adata.n_obs  # NaN differs from itself, in sparse data too


def _analysis_strengths(adata: AnnData, key: str) -> pd.Series:
    if key not in adata.uns:
        raise ArgumentError(f"There is no result {key!r} to take genes from. Run `tl.analyze`, or give `genes`.")
    return get.result(adata, key).genes.set_index("gene")["effect"].abs().groupby(level=0).max()
