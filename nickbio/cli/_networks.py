"""The networks that a command names."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from .._errors import ArgumentError, NetworkError
from .._progress import logger
from ..io._networks._read import InapplicableOption
from ..network import Network
from ._options import Networks
from ._sources import load_network

_ENDINGS = re.compile(r"(\.(gz|bz2|xz|zst|zip|txt|tsv|csv|tab|xlsx|sif|graphml|gmt|rds|mitab))+$", re.I)


def network_keys(sources: Sequence[str]) -> list[str]:
    """Distinct keys of `.varp`, from the file names; where those repeat, with the folder or else a number."""
    if len(sources) == 1:
        return ["network"]
    paths = [Path(source) for source in sources]
    stems = [_ENDINGS.sub("", path.name) for path in paths]
    keys: list[str] = []
    for stem, path in zip(stems, paths, strict=True):
        folders = {other.parent for other_stem, other in zip(stems, paths, strict=True) if other_stem == stem}
        name = f"{path.parent.name} {stem}" if len(folders) > 1 else stem
        key = name = re.sub(r"[^\w.-]+", "_", name).strip("_.") or "network"
        for number in range(2, len(sources) + 1):
            key = f"{name}_{number}" if key in keys else key
        keys.append(key)
    return keys


def _is_refused(options: Networks) -> bool:
    """Whether the network is `none`. A file of that name is ./none."""
    sources = {source.strip().lower() for source in options.network or []}
    if "none" in sources and len(sources) > 1:
        raise ArgumentError("--network is given as none, and as a network too. Keep one.")
    return "none" in sources


def chosen_key(options: Networks, keys: Sequence[str] = ()) -> list[str] | Literal[False] | None:
    """The verbs' `network_key`. With `None` they choose: an .h5ad file's own network, or the built-in one."""
    return False if _is_refused(options) else list(keys) or None


def _scored_sources(options: Networks) -> list[tuple[str, float | None]]:
    sources = [] if _is_refused(options) else options.network or []
    scores: list[float | None] = [*options.min_score] if options.min_score else [None]
    if len(set(scores)) == 1:
        scores = scores[:1] * len(sources)
    if sources and len(scores) != len(sources):
        raise ArgumentError(
            f"--min-score is given {len(scores)} times and --network {len(sources)}. Give it once for all networks, "
            "or once for each in their order, with 0 for one without scores."
        )
    return list(dict.fromkeys(zip(sources, scores, strict=False)))


def _load(source: str, settings: dict[str, Any], *, alone: bool) -> tuple[Network, list[str]]:
    """The network, and the options that do not apply to it."""
    try:
        return load_network(source, **settings), []
    except InapplicableOption as error:
        if alone or error.option not in settings:
            raise
        network, unused = _load(source, {k: v for k, v in settings.items() if k != error.option}, alone=False)
        return network, [error.option, *unused]


def load_networks(options: Networks) -> dict[str, Network]:
    """Each network under its key. An option goes to the networks that it applies to, and must apply to one."""
    sources = _scored_sources(options)
    given = {name: value for name, value in options.keywords("network").items() if value}
    if given and not sources:
        raise ArgumentError(f"`{next(iter(given))}` describes a network. Give one with --network.")
    networks, n_unused = {}, Counter[str]()
    for key, (source, score) in zip(network_keys([source for source, _ in sources]), sources, strict=True):
        networks[key], unused = _load(source, given | {"min_score": score}, alone=len(sources) == 1)
        n_unused.update(unused)
        for option in unused:
            logger.info("`%s` does not apply to %s, which is read without it.", option, source)
    for option, count in n_unused.items():
        if count == len(sources):
            raise ArgumentError(f"`{option}` applies to none of the networks. Leave it out.")
    return networks


def one_network(options: Networks) -> Network | None:
    if len(sources := _scored_sources(options)) > 1:
        listed = " and ".join(source for source, _ in sources)
        raise ArgumentError(f"--network is given as {listed}, but only `nickbio analyze` takes several. Keep one.")
    return load_networks(options).get("network")


def required_network(options: Networks) -> Network:
    if (network := one_network(options)) is None:
        raise NetworkError(
            "This needs a network. Give --network a file, or one of string, biogrid, intact and example."
        )
    return network
