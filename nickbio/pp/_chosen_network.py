"""Which network a verb uses: one of `.varp`, the built-in STRING, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd
from anndata import AnnData

from .. import get, io
from .._errors import ArgumentError, NetworkError
from .._params import Params
from ..datasets._example import BUILT_IN, example_network
from ..genes import id_kind
from ..get._steps import step_params
from ..network import Network
from ..network._checks import examples
from ..notes import Note
from ..notes._verbs import BUILT_IN_NETWORK, BY_ORTHOLOGUES, LINKED_GENES, NO_NETWORK, UNKNOWN_FEATURES
from ..preparation._probes import KINDS

NetworkKey: TypeAlias = str | Sequence[str] | Literal[False] | None
# Numbered features are genes by chance: nine of F1 to F12 are linked clotting factors.
_FEWEST_LINKED = 10


@dataclass(frozen=True)
class Choice:
    """The networks on the genes used, by name, and what a result says of them."""

    networks: dict[str, Network] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    params: Params = field(default_factory=Params)


def given_keys(adata: AnnData, key: NetworkKey) -> list[str]:
    """The keys of `.varp` that are asked for."""
    if key is None:
        return ["network"] if "network" in adata.varp else []
    if key is False:
        return []
    if key is True or not len(key):
        raise ArgumentError(f"`network_key` is {key!r}. Give a key of .varp, or `network_key=False` for no network.")
    return [key] if isinstance(key, str) else list(dict.fromkeys(key))


def gene_annotation(adata: AnnData) -> pd.Series | None:
    """The gene of each feature by `.var`, if the features' own names are not genes, as with probes."""
    columns = [genes for kind in KINDS if (genes := io.probe_genes(adata.var, kind)) is not None]
    if not columns or id_kind(adata.var_names):
        return None
    return next((genes for genes in columns if id_kind(genes[genes != ""])), None)


def _built_in(features: pd.Index, genes: pd.Index) -> Choice:
    """All `features` tell what kind of id they are. The network is cut down to the `genes` used."""
    features, whole = features.unique(), example_network()
    named, kind = whole.translated(features), id_kind(features)
    # Many features that are no genes may stand beside a whole genome.
    are_genes = kind is not None or 3 * features.isin(named.genes).sum() >= len(whole.genes)
    network = named.subgraph(genes)
    if not are_genes or (network.degrees > 0).sum() < _FEWEST_LINKED:
        return Choice(notes=[UNKNOWN_FEATURES(examples=list(genes[:3]))])
    notes = [BUILT_IN_NETWORK(name=BUILT_IN, n_named=genes.isin(named.genes).sum(), n_genes=len(genes))]
    if kind and kind.startswith("mouse"):
        notes.append(BY_ORTHOLOGUES())
    return Choice({"network": network}, [*notes, _linked(network)], {"network": BUILT_IN})


def _linked(network: Network) -> Note:
    return LINKED_GENES(n_genes=len(network.genes), n_linked=(network.degrees > 0).sum(), n_edges=network.n_edges)


def _given(networks: dict[str, Network]) -> Choice:
    notes = [_linked(network).of(key) if len(networks) > 1 else _linked(network) for key, network in networks.items()]
    return Choice(networks, notes)


def choose_networks(
    adata: AnnData, key: NetworkKey, genes: pd.Index, *, wanted: bool = True, own: Network | None = None
) -> Choice:
    """What `key` names; or else a model's `own` network; or else, if one is `wanted`, the built-in one."""
    if key is False:
        return Choice(notes=[NO_NETWORK()])
    if keys := given_keys(adata, key):
        return _given({name: get.network(adata, key=name).subgraph(genes) for name in keys})
    if own is not None:
        return _given({"network": own.match(genes)})
    if not wanted:
        return Choice()
    if added := sorted({step["key"] for step in step_params(adata, "add_network")} & set(adata.varp)):
        raise NetworkError(
            f"The data holds networks under other names than 'network': {examples(added)}. Give the `network` "
            "again, or in Python and R choose among them by their network_key."
        )
    return _built_in(adata.var_names, genes)


def needed_network(adata: AnnData, key: str | None) -> tuple[Network, Params]:
    """For a verb that cannot do without one: the network on all genes, and what its result says of it."""
    choice = choose_networks(adata, key, adata.var_names)
    if not choice.networks:
        raise NetworkError(f"This needs a gene network. {choice.notes[0]} Add one with `pp.add_network`.")
    return next(iter(choice.networks.values())), choice.params | {"network_key": key or "network"}
