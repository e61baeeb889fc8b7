"""One table of several cohorts, each of which has its own names for its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from itertools import pairwise
from typing import Any

import anndata
import pandas as pd
from anndata import AnnData

from .. import get, pp
from .._errors import NetworkError
from ..get._steps import step_notes
from ..network import Network
from ..samples._design._cohorts import share_design
from ..samples._shared_outcome import share_outcome
from ..samples._target import Target

OUTCOME_KEYWORDS = tuple(item.name for item in fields(Target))
DESIGN_KEYWORDS = ("groups", "batch", "biology")


def shared_network(cohorts: Mapping[str, AnnData], genes: pd.Index, key: str = "network") -> Network | None:
    """The network that the cohorts hold, on the `genes` that all have."""
    held = {name: get.network(one, key=key).subgraph(genes) for name, one in cohorts.items() if key in one.varp}
    for (name, network), (other_name, other) in pairwise(held.items()):
        if (network.adjacency != other.adjacency).nnz:
            raise NetworkError(f"{name} and {other_name} hold different networks. Give one `network` for all.")
    return next(iter(held.values()), None)


def joined(
    cohorts: Mapping[str, AnnData], settings: Mapping[str, Mapping[str, Any]], network_keys: Sequence[str]
) -> tuple[AnnData, dict[str, Any]]:
    """From prepared cohorts, whose `.obs` is replaced, and each one's keywords for its outcome and design.

    Gives the joint data with the networks of these keys, and the keywords that describe it.
    """
    targets, notes, designs = [], [], []
    for name, cohort in cohorts.items():
        own = {key: value for key, value in settings[name].items() if value is not None}
        targets.append(target := Target(**{key: own[key] for key in OUTCOME_KEYWORDS if key in own}))
        notes += [note.of(name) for note in step_notes(cohort, without=["add_network"])]
        named = {key: own[key] for key in ("groups", "batch") if key in own}
        designs.append((cohort.obs.copy(), named | {"ignored": [target.target, target.time]}))
    biology = list(dict.fromkeys(column for own in settings.values() for column in own.get("biology") or []))
    shared, decided = share_outcome(cohorts, targets)
    design_keywords, design_notes = share_design(cohorts, shared, designs, biology)
    adata = anndata.concat(cohorts, label="cohort", index_unique="-")
    adata.var = adata.var.join(next(iter(cohorts.values())).var.filter(["on_platform"]))
    for note in [*notes, *decided, *design_notes]:
        get.record_step(adata, "cohort", note)
    for key in network_keys:
        if (network := shared_network(cohorts, adata.var_names, key)) is not None:
            pp.add_network(adata, network, key_added=key)
    return adata, asdict(shared) | design_keywords | {"cohort": "cohort"}
