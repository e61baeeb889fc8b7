"""Putting networks into `.varp`."""

from collections.abc import Mapping

from anndata import AnnData
from scipy import sparse

from .. import get
from .._errors import NetworkError
from ..genes import id_kind
from ..network import Network
from ..notes._values import NAMED_NETWORK_MATCHED, NETWORK_MATCHED, NETWORK_RENAMED, NETWORK_TRANSLATED


def add_network(adata: AnnData, network: Network, *, key_added: str = "network", copy: bool = False) -> AnnData | None:
    """Match a network to the genes by name, and keep the edges among them.

    Where the two name a human or mouse gene differently, the network takes the data's id.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.varp[key_added]`, and records how many genes matched.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_genes=100)
    >>> nb.pp.add_network(adata, nb.Network.from_edges(pd.DataFrame({"a": ["G1"], "b": ["G2"]})))
    >>> nb.get.network(adata)
    Network(100 genes, 1 edges)
    """
    if not isinstance(network, Network):
        raise NetworkError(
            f"network is a {type(network).__name__}. Pass a nickbio.Network, made for instance "
            "by io.read_network, Network.from_edges or Network.from_networkx."
        )
    translated = network.translated(adata.var_names)
    matched = translated.match(adata.var_names)
    adata = adata.copy() if copy else adata
    adata.varp[key_added] = sparse.csr_matrix(matched.adjacency)
    is_named = adata.var_names.isin(translated.genes)
    kind = NETWORK_MATCHED if key_added == "network" else NAMED_NETWORK_MATCHED
    size = {"n_nodes": len(network.genes), "n_edges": network.n_edges}
    notes = [kind(key=key_added, n_named=is_named.sum(), n_genes=adata.n_vars, n_kept=matched.n_edges, **size)]
    if n_translated := (is_named & ~adata.var_names.isin(network.genes)).sum():
        theirs, ours = id_kind(network.genes), id_kind(adata.var_names)
        kind = NETWORK_TRANSLATED if theirs and ours and theirs != ours else NETWORK_RENAMED
        notes.append(kind(n=n_translated, theirs=theirs, ours=ours))
    get.record_step(adata, "add_network", notes, params={"key": key_added})
    return adata if copy else None


def combine_networks(
    adata: AnnData, betas: Mapping[str, float], *, key_added: str = "network", copy: bool = False
) -> AnnData | None:
    """Use several networks at once, each with its own β (the paper's equation 9).

    A model with `beta=1` on the result has the penalty I + Σ β_s B_s.

    Parameters
    ----------
    betas
        The β for each key of `.varp`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.varp[key_added]`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_genes=100)
    >>> nb.pp.add_network(adata, nb.get.network(adata).shuffled(0), key_added="other")
    >>> nb.pp.combine_networks(adata, {"network": 1.0, "other": 0.1}, key_added="both")
    >>> sorted(adata.varp)
    ['both', 'network', 'other']
    """
    networks = [get.network(adata, key=key) for key in betas]
    return add_network(adata, Network.combine(networks, list(betas.values())), key_added=key_added, copy=copy)
