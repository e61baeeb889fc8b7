"""The networks that a command names."""

from ..network import Network
from ._options import Networks
from ._sources import load_network


def one_network(options: Networks) -> Network | None:
    sources, settings = list(dict.fromkeys(options.network or ())), options.keywords("network")
    if len(sources) > 1:
        raise ValueError(f"--network is given as {' and '.join(sources)}, but this command takes one. Keep one.")
    if sources:
        return load_network(sources[0], **settings)
    for name, value in settings.items():
        if value is not False:
            raise ValueError(f"`{name}` describes a network. Give one with --network.")
    return None


def required_network(options: Networks) -> Network:
    if (network := one_network(options)) is None:
        raise ValueError("There is no network. Give --network a file, or one of string, biogrid and intact.")
    return network
