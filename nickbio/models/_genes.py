"""An estimator's network, and matching it to the columns that it is fitted on."""

from typing import Any, Literal

from .._errors import InputError
from ..network import Network

NetworkArgument = Network | Literal["auto"] | None
"""`None` is no network. `"auto"` is the AnnData's in the functions of `tl`, and elsewhere none."""


def own_network(estimator: Any) -> Network | None:
    network = estimator.network
    if network is None or (isinstance(network, str) and network == "auto"):
        return None
    if not isinstance(network, Network):
        raise InputError(
            f"network is a {type(network).__name__}. Pass a nickbio.Network, made for instance "
            "by Network.from_edges, Network.from_networkx or io.read_network."
        )
    return network


def induced_network(estimator: Any) -> Network | None:
    """The estimator's `network` over its columns, in their order. Call it after `validate_data`."""
    if (network := own_network(estimator)) is None:
        return None
    if not hasattr(estimator, "feature_names_in_"):
        raise InputError(
            "The columns of X have no names, so they cannot be matched to the network. Pass a DataFrame "
            "with gene names as text; in a Pipeline, call `set_output(transform='pandas')`."
        )
    return network.match(estimator.feature_names_in_)
