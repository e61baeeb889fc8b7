"""limma's tests of gene sets, and of the network's modules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, io
from .._errors import InputError
from ..differential._contrast import Coefficient, Contrast
from ..differential._linear_model import LinearModel, linear_model
from ..evaluation import GeneSetTest
from ..network import Network
from ..r._limma import ask_limma
from ..samples._design._design import Column
from ..stats._enrichment import membership
from ._enrich import named_as
from ._store import stored

GeneSets = Mapping[str, Iterable[str]] | str | PathLike[str] | None


def camera(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    gene_sets: GeneSets = None,
    *,
    coef: Coefficient | None = None,
    contrast: Contrast | None = None,
    inter_gene_correlation: float | None = None,
    trend: bool = False,
    min_size: int = 2,
    max_size: int | None = None,
    resolution: float = 4.0,
    groups: Column = None,
    biology: Sequence[str] | None = None,
    weights: Any = None,
    voom: bool | None = None,
    library_size: str | None = None,
    network_key: str = "network",
    layer: str | None = None,
    mask_var: Any = None,
    rng: Any = 0,
    key_added: str = "camera",
    copy: bool = False,
) -> AnnData | None:
    """Test whether the genes of each set change more than the others, with limma's `camera` (Wu and Smyth 2012).

    It needs R, limma and the `r` extra. Genes with a missing value are left out. The model is given as to
    :func:`~nickbio.tl.limma`.

    Parameters
    ----------
    gene_sets
        A mapping from the name of each set to its genes, or the path of a GMT file. By default the modules of
        the network among the tested genes: its Louvain communities, which are found without the expression.
    inter_gene_correlation
        The correlation that is assumed between the genes of a set. `None` or NaN estimates it for each set.
        limma's own default, 0.01, ranks sets well, but finds co-expressed ones significant on noise.
    min_size, max_size
        Test only sets with this many tested genes.
    resolution, rng
        For the modules. A higher resolution gives smaller ones.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a :class:`~nickbio.evaluation.GeneSetTest`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=200)
    >>> nb.tl.camera(adata, "~ outcome")
    >>> list(nb.get.result(adata, "camera").table)
    ['NGenes', 'Correlation', 'Direction', 'PValue', 'FDR', 'genes']
    """
    model = linear_model(
        adata, design, coef=coef, contrast=contrast, weights=weights, voom=voom, library_size=library_size,
        layer=layer, mask_var=mask_var, groups=groups, biology=biology,
    )  # fmt: skip
    choice = {"min_size": min_size, "max_size": max_size, "resolution": resolution, "rng": rng}
    correlation = np.nan if inter_gene_correlation is None else float(inter_gene_correlation)
    options = {"trend": bool(trend), "inter_gene_correlation": correlation}
    return stored(adata, key_added, _test("camera", adata, model, gene_sets, network_key, choice, options), copy=copy)


def fry(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    gene_sets: GeneSets = None,
    *,
    coef: Coefficient | None = None,
    contrast: Contrast | None = None,
    block: str | None = None,
    trend: bool = False,
    min_size: int = 2,
    max_size: int | None = None,
    resolution: float = 4.0,
    groups: Column = None,
    biology: Sequence[str] | None = None,
    weights: Any = None,
    voom: bool | None = None,
    library_size: str | None = None,
    network_key: str = "network",
    layer: str | None = None,
    mask_var: Any = None,
    rng: Any = 0,
    key_added: str = "fry",
    copy: bool = False,
) -> AnnData | None:
    """Test whether the genes of each set change at all, with limma's `fry`, the limit of ROAST (Wu et al. 2010).

    It needs R, limma and the `r` extra. The parameters are those of :func:`~nickbio.tl.camera` and
    :func:`~nickbio.tl.limma`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a :class:`~nickbio.evaluation.GeneSetTest`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=200, effect=2)
    >>> nb.tl.fry(adata, "~ outcome", {"planted": adata.var_names[adata.var["module"] == 0]})
    >>> bool(nb.get.result(adata, "fry").table.loc["planted", "PValue"] < 0.001)
    True
    """
    model = linear_model(
        adata, design, coef=coef, contrast=contrast, weights=weights, voom=voom, library_size=library_size,
        layer=layer, mask_var=mask_var, groups=groups, biology=biology, block=block,
    )  # fmt: skip
    choice = {"min_size": min_size, "max_size": max_size, "resolution": resolution, "rng": rng}
    result = _test("fry", adata, model, gene_sets, network_key, choice, {"trend": bool(trend)})
    return stored(adata, key_added, replace(result, params=result.params | {"block": block}), copy=copy)


def _test(
    test: str,
    adata: AnnData,
    model: LinearModel,
    gene_sets: GeneSets,
    network_key: str,
    choice: dict[str, Any],
    options: dict[str, Any],
) -> GeneSetTest:
    if model.contrasts.shape[1] > 1:
        raise InputError(f"Gene sets are tested for one contrast at a time. Give one of {list(model.contrasts)}.")
    if (complete := model.values.notna().all().to_numpy()).sum() < 3:
        raise InputError(f"Only {complete.sum()} genes have no missing value. Fill them in with `pp.impute`.")
    weights = model.weights if model.weights is None or model.weights.ndim == 1 else model.weights[:, complete]
    model = replace(model, values=model.values.loc[:, complete], weights=weights)
    codes, genes = model.values.columns.factorize()
    if gene_sets is None:
        sets = _modules(get.network(adata, key=network_key).subgraph(genes), choice["resolution"], choice["rng"])
    else:
        sets = named_as(gene_sets if isinstance(gene_sets, Mapping) else io.read_gene_sets(gene_sets), adata)
    members = membership(sets, genes, "genes of the gene sets")[:, codes].sorted_indices()
    low, high = max(choice["min_size"], 1), choice["max_size"] or len(codes)
    rows = zip(sets, np.split(members.indices, members.indptr[1:-1]), strict=True)
    if not (index := {name: row for name, row in rows if low <= len(row) <= high}):
        raise InputError(f"No gene set has between {low} and {high} tested genes. Change `min_size` or `max_size`.")

    reply = ask_limma(test, model, index=[row + 1 for row in index.values()], **options)
    table = reply["table"].set_axis(list(index))
    table["genes"] = [", ".join(model.values.columns[row]) for row in index.values()]
    return GeneSetTest(
        **model.record,
        method=f"{test}, limma {reply['version']}",
        source="the network's modules" if gene_sets is None else "gene sets",
        table=table.sort_values("PValue", kind="stable"),
        params=model.params | choice | options,
    )


def _modules(network: Network, resolution: float, rng: Any) -> dict[str, list[str]]:
    """The communities of two genes or more, largest first, each named for its best-connected gene."""
    if not network.n_edges:
        raise InputError("The network links none of the tested genes, so it has no modules. Give `gene_sets`.")
    # Numbered nodes make the search independent of the hashes of text, which change with each process.
    graph = nx.from_scipy_sparse_array(network.adjacency)
    seed = int(np.random.default_rng(rng).integers(2**31))
    found = [sorted(nodes) for nodes in nx.community.louvain_communities(graph, resolution=resolution, seed=seed)]
    ranked = sorted((nodes for nodes in found if len(nodes) > 1), key=lambda nodes: (-len(nodes), nodes))
    degrees = network.degrees
    return {f"module {n} ({degrees.iloc[at].idxmax()})": list(network.genes[at]) for n, at in enumerate(ranked, 1)}
