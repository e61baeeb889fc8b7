"""Matching an estimator's network to the columns that it is fitted on."""

from typing import Any

from ..network import Network


def induced_network(estimator: Any) -> Network | None:
    """The estimator's `network` over its columns, in their order. Call it after `validate_data`."""
    network = estimator.network
    if network is None:
        return None
    if not isinstance(network, Network):
        raise ValueError(
            f"network is a {type(network).__name__}. Pass a nickbio.Network, made for instance "
            "by Network.from_edges, Network.from_networkx or io.read_network."
        )
    if not hasattr(estimator, "feature_names_in_"):
        raise ValueError(
            "The columns of X have no names, so they cannot be matched to the network. Pass a DataFrame "
            "with gene names as text; in a Pipeline, call `set_output(transform='pandas')`."
        )
    return network.match(estimator.feature_names_in_)
