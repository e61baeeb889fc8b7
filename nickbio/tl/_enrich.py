"""Gene sets that are over-represented in a signature or in gene clusters."""

from collections.abc import Iterable

from anndata import AnnData

from .._typing import GeneMask
from ..differential._enrichment import over_representation
from ..differential._gene_sets import GeneSets
from ._store import stored


def enrich(
    adata: AnnData,
    gene_sets: GeneSets,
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
    result = over_representation(
        adata,
        gene_sets,
        genes,
        n_top=n_top,
        analysis_key=analysis_key,
        min_size=min_size,
        max_size=max_size,
        mask_var=mask_var,
    )
    return stored(adata, key_added, result, copy=copy)
