"""limma's tests of gene sets, and of the network's modules."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Literal, TypeAlias

import networkx as nx
import numpy as np
from anndata import AnnData

from .. import io
from .._errors import DataError, DesignError, GeneError, NetworkError
from .._params import Params
from .._typing import Seed
from ..evaluation import GeneSetTest
from ..genes import built_in_gene_sets, match_ids
from ..network import Network
from ..pp._chosen_network import needed_network
from ..stats._enrichment import as_lists, membership
from ._limma import ask_limma
from ._linear_model import LinearModel

GeneSets: TypeAlias = Mapping[str, Iterable[str]] | str | PathLike[str]


def named_as(lists: GeneSets, adata: AnnData) -> dict[str, list[str]]:
    """Give the genes of each list the data's ids. `"hallmark"` and `"reactome"` are built in."""
    if isinstance(lists, str):
        lists = built_in_gene_sets().get(lists, lists)
    listed = as_lists(lists if isinstance(lists, Mapping) else io.read_gene_sets(lists))
    ids = match_ids((gene for members in listed.values() for gene in members), adata.var_names, merge=True)
    return {name: [ids.get(str(gene), gene) for gene in members] for name, members in listed.items()}


def gene_set_test(
    test: Literal["camera", "fry"],
    adata: AnnData,
    model: LinearModel,
    gene_sets: GeneSets | None,
    network_key: str | None,
    choice: Params,
    options: Params,
) -> GeneSetTest:
    """`choice` has the sizes of the sets and the settings of the search for modules. `options` go to limma."""
    if model.contrasts.shape[1] > 1:
        raise DesignError(f"Gene sets are tested for one contrast at a time. Give one of {list(model.contrasts)}.")
    if (complete := model.values.notna().all().to_numpy()).sum() < 3:
        raise DataError(f"Only {complete.sum()} genes have no missing value. Fill them in with `pp.impute`.")
    weights = model.weights if model.weights is None or model.weights.ndim == 1 else model.weights[:, complete]
    model = replace(model, values=model.values.loc[:, complete], weights=weights)
    codes, genes = model.values.columns.factorize()
    if gene_sets is None:
        network, of_network = needed_network(adata, network_key)
        choice = choice | of_network
        sets = _modules(network.subgraph(genes), choice["resolution"], choice["rng"])
    else:
        sets = named_as(gene_sets, adata)
    members = membership(sets, genes, "genes of the gene sets")[:, codes].sorted_indices()
    low, high = max(choice["min_size"], 1), choice["max_size"] or len(codes)
    rows = zip(sets, np.split(members.indices, members.indptr[1:-1]), strict=True)
    if not (index := {name: row for name, row in rows if low <= len(row) <= high}):
        raise GeneError(f"No gene set has between {low} and {high} tested genes. Change `min_size` or `max_size`.")

    reply = ask_limma(test, model, {"index": [row + 1 for row in index.values()], **options})
    table = reply["table"].set_axis(list(index))
    table["genes"] = [", ".join(model.values.columns[row]) for row in index.values()]
    return GeneSetTest(
        **model.record,
        method=f"{test}, limma {reply['version']}",
        source="the network's modules" if gene_sets is None else "gene sets",
        table=table.sort_values("PValue", kind="stable"),
        params=model.params | choice | options,
    )


def _modules(network: Network, resolution: float, rng: Seed) -> dict[str, list[str]]:
    """The communities of two genes or more, largest first, each named for its best-connected gene."""
    if not network.n_edges:
        raise NetworkError("The network links none of the tested genes, so it has no modules. Give `gene_sets`.")
    # Numbered nodes make the search independent of the hashes of text, which change with each process.
    graph = nx.from_scipy_sparse_array(network.adjacency)
    seed = int(np.random.default_rng(rng).integers(2**31))
    found = [sorted(nodes) for nodes in nx.community.louvain_communities(graph, resolution=resolution, seed=seed)]
    ranked = sorted((nodes for nodes in found if len(nodes) > 1), key=lambda nodes: (-len(nodes), nodes))
    degrees = network.degrees
    return {f"module {n} ({degrees.iloc[at].idxmax()})": list(network.genes[at]) for n, at in enumerate(ranked, 1)}
