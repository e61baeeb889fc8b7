"""Gene sets that are over-represented in a signature or in gene clusters."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, io, stats
from .._errors import InputError
from ..evaluation import Enrichment
from ..genes import match_ids
from ..get._matrices import gene_mask, matrix
from ..stats._enrichment import as_lists
from ._store import stored


def enrich(
    adata: AnnData,
    gene_sets: Mapping[str, Iterable[str]] | str | PathLike[str],
    genes: Iterable[str] | str | None = None,
    *,
    n_top: int = 100,
    analysis_key: str = "analyze",
    min_size: int = 2,
    max_size: int | None = None,
    mask_var: Any = None,
    key_added: str = "enrich",
    copy: bool = False,
) -> AnnData | None:
    """Test a signature, or each gene cluster, against gene sets; see :func:`nickbio.stats.enrichment`.

    The universe is the measured genes, which have a value in some sample. For a `.var` column it is narrowed
    to the genes with an entry there, such as those that were clustered.

    A model's top genes get overlaps but no p-values. Genes that are correlated, or neighbours in the network, get
    similar weights, and so fall into pathways even on noise. `fry` tests a gene set against the outcome.

    Parameters
    ----------
    gene_sets
        A mapping from the name of each set to its genes, or the path of a GMT file. Human and mouse ids
        are translated to the data's, here and in `genes`.
    genes
        A list of genes, or the name of a `.var` column that holds clusters or marks genes as `True`. By
        default, the `n_top` genes with the largest absolute effect in the result `analysis_key`, against
        the genes that that analysis used.
    min_size, max_size
        Test only sets with this many genes in the universe.
    mask_var
        Narrows the universe.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]` to an
    :class:`~nickbio.evaluation.Enrichment`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_genes=200)
    >>> modules = {f"module {k}": genes for k, genes in adata.var.groupby("module").groups.items()}
    >>> nb.tl.enrich(adata, modules, "planted")
    >>> nb.get.result(adata, "enrich").table.query("fdr < 0.05")["gene_set"].tolist()
    ['module 0', 'module 1', 'module 2']
    """
    universe = adata.var_names[gene_mask(adata, mask_var) & _has_values(adata)]
    tested: Any
    if genes is None:
        strength = _analysis_strengths(adata, analysis_key)
        universe = universe.intersection(get.result(adata, analysis_key).universe["gene"])
        tested = strength[strength.index.isin(universe)].nlargest(n_top).index
        source = f"the top {len(tested)} genes of {analysis_key!r}"
    elif isinstance(genes, str):
        if genes not in adata.var:
            raise InputError(
                f"genes is {genes!r}, but .var has the columns {list(adata.var.columns)}. "
                "Name one of them, or give a list of genes."
            )
        column = adata.var.loc[adata.var_names.isin(universe), genes].dropna()
        if pd.api.types.is_float_dtype(column) and (column % 1).any():
            raise InputError(f"The column {genes!r} holds measurements. Name a column of clusters or of booleans.")
        universe, source = column.index, f"the column {genes!r}"
        is_mark = pd.api.types.infer_dtype(column) == "boolean"
        tested = universe[column.astype(bool)] if is_mark else column.groupby(column, observed=True).groups
    else:
        tested = named_as(genes if isinstance(genes, Mapping) else {"genes": genes}, adata)
        source = "a list of genes"

    sets = named_as(gene_sets if isinstance(gene_sets, Mapping) else io.read_gene_sets(gene_sets), adata)
    table = stats.enrichment(tested, sets, universe, min_size=min_size, max_size=max_size)
    result = Enrichment(
        table=table.assign(p_value=np.nan, fdr=np.nan) if genes is None else table,
        n_universe=universe.nunique(),
        source=source,
        params={"min_size": min_size, "max_size": max_size},
    )
    return stored(adata, key_added, result, copy=copy)


def named_as(lists: Mapping[str, Iterable[str]], adata: AnnData) -> dict[str, list[str]]:
    """Give the genes of each list the data's ids."""
    listed = as_lists(lists)
    ids = match_ids((gene for members in listed.values() for gene in members), adata.var_names, merge=True)
    return {name: [ids.get(str(gene), gene) for gene in members] for name, members in listed.items()}


def _has_values(adata: AnnData) -> Any:
    if adata.X is None or not adata.n_obs:
        return True
    values = matrix(adata, None)
    return (values != values).sum(axis=0) < adata.n_obs  # NaN differs from itself, in sparse data too


def _analysis_strengths(adata: AnnData, key: str) -> pd.Series:
    if key not in adata.uns:
        raise InputError(f"There is no result {key!r} to take genes from. Run `tl.analyze`, or give `genes`.")
    return get.result(adata, key).genes.set_index("gene")["effect"].abs().groupby(level=0).max()
