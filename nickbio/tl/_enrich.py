"""Gene sets that are over-represented in a signature or in gene clusters."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from anndata import AnnData

from .. import get
from .._typing import GeneMask
from ..differential._enrichment import over_representation
from ..differential._gene_sets import GeneSets
from ..evaluation._engine._study import Study
from ..get._column import matching_columns
from ._store import stored
from ._study import Request, make_study


def _study_of(adata: AnnData, key: str) -> Study | None:
    """The study of an analysis, made again. There is none if the data lacks its columns, as when R gave vectors."""
    if key not in adata.uns:
        return None
    result = get.result(adata, key)
    params = result.params
    stated = {one["column"]: one["role"] for one in params.get("design", []) if one["basis"] == "option"}
    if not all(matching_columns(adata, name) for name in [params["target"], *params.get("batch_columns", []), *stated]):
        return None
    options: dict[str, Any] = {item.name: params[item.name] for item in fields(Request) if item.name in params}
    options |= {"network_key": False, "mask_var": adata.var_names.isin(result.universe["gene"])}
    options["biology"] = [name for name, role in stated.items() if role == "biology"]
    batches = params.get("batch_columns")
    options["batch"] = next((name for name in batches if name in stated), None) if batches else False
    return make_study(Request(adata, **options), models=(), covariates=params.get("covariates"))


def enrich(
    adata: AnnData,
    gene_sets: GeneSets | None = None,
    genes: Iterable[str] | str | None = None,
    *,
    n_top: int = 100,
    analysis_key: str = "analyze",
    min_size: int = 2,
    max_size: int | None = None,
    mask_var: GeneMask = None,
    key_added: str = "enrich",
    copy: bool = False,
) -> AnnData | None:
    """Test a signature, or each gene cluster, against gene sets; see :func:`nickbio.stats.enrichment`.

    The universe is the measured genes, which have a value in some sample. For a `.var` column it is narrowed
    to the genes with an entry there, such as those that were clustered.

    Correlated genes get similar weights, and so fall into pathways even on noise. For a model's top genes the p-values
    therefore test each set's score against the outcome, as `analyze` does. For a list of yours they say only that it
    is no random draw of genes, which holds for any list of correlated ones.

    Parameters
    ----------
    gene_sets
        A mapping from the name of each set to its genes, the path of a GMT file, or the built-in `"hallmark"` or
        `"reactome"`; by default both. Human and mouse ids are translated to the data's, here and in `genes`.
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
    result = over_representation(
        adata,
        gene_sets,
        genes,
        n_top=n_top,
        analysis_key=analysis_key,
        min_size=min_size,
        max_size=max_size,
        mask_var=mask_var,
        study=_study_of(adata, analysis_key) if genes is None else None,
    )
    return stored(adata, key_added, result, copy=copy)
