"""Making one feature of each gene."""

from typing import Literal

from anndata import AnnData

from ..preparation._ids import translated
from ..preparation._probes import ProbeMapping, collapsed


def collapse_probes(
    adata: AnnData,
    mapping: ProbeMapping | None = None,
    *,
    method: Literal["mean", "median", "sum", "max_mean", "max_variance"] = "mean",
    ids: Literal["symbol", "entrez", "ensembl"] | None = None,
    multi_gene: Literal["drop", "first", "all"] = "drop",
) -> AnnData:
    """Turn probes into genes. Take logs first.

    Missing values are skipped. A sample gets the same values alone as in a batch, but for the two `"max_"`
    methods, which choose one probe for the whole cohort, without seeing any outcome.

    Parameters
    ----------
    adata
        Samples x probes. Layers are collapsed in the same way as `.X`.
    mapping
        A file for :func:`nickbio.io.read_platform`, such a frame, or a series or dict from probe to gene.
        By default the annotation in `.var`.
    method
        The mean, median or (for raw counts) sum of a gene's probes, or its probe with the highest mean or variance.
    ids
        The gene ids to take from a table that has several kinds; by default the first kind that it has.
    multi_gene
        Whether a probe with several genes is dropped, or counts for the first or for all of them.

    Returns
    -------
    A new AnnData of samples x genes. `.var["probes"]` holds the probes used, joined by `///`.

    Examples
    --------
    >>> from anndata import AnnData
    >>> probes = AnnData(pd.DataFrame({"p1": [1.0], "p2": [3.0], "p3": [5.0]}, index=["s1"]))
    >>> nb.pp.collapse_probes(probes, {"p1": "TP53", "p2": "TP53", "p3": "MYC"}).to_df()
        MYC  TP53
    s1  5.0   2.0
    """
    return collapsed(adata, mapping, method=method, ids=ids, multi_gene=multi_gene)


def translate_genes(
    adata: AnnData,
    mapping: ProbeMapping | None = None,
    *,
    to: Literal["symbol", "entrez", "ensembl"] = "symbol",
    method: Literal["mean", "median", "max_mean", "max_variance"] = "mean",
) -> AnnData:
    """Rename genes between symbols, Entrez ids and Ensembl ids. Take logs first.

    An id with no translation, or with several, is dropped. The history
    (:func:`nickbio.get.steps`) gives the counts.

    Parameters
    ----------
    adata
        Samples x genes. Ensembl ids may carry a version.
    mapping
        A file for :func:`nickbio.io.read_gene_table` (a table of ids, or STRING's aliases), such a frame,
        or a series or dict from the old id to the new. The column that holds most of the present ids is taken
        as their kind. By default, the built-in table of human and mouse genes, which also updates old symbols.
    to
        The kind of id wanted.
    method
        How ids that become one gene are merged, as in :func:`collapse_probes`.

    Returns
    -------
    A new AnnData. `.var["probes"]` holds each gene's former ids.

    Examples
    --------
    >>> from anndata import AnnData
    >>> adata = AnnData(pd.DataFrame({"7157": [1.0], "4609": [3.0]}, index=["s1"]))
    >>> nb.pp.translate_genes(adata).var_names.tolist()
    ['MYC', 'TP53']
    """
    return translated(adata, mapping, to=to, method=method)
