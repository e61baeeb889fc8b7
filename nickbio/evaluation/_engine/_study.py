"""A cohort that is ready for cross-validation."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ..._errors import ArgumentError, NetworkError
from ..._params import Params
from ..._typing import Matrix, Seed
from ...models._signature._preparation import Preparation
from ...network import Network
from ...notes import Note
from ...notes._verbs import NO_NETWORK, UNKNOWN_FEATURES
from ...stats._outcomes._outcome import Outcome
from ._protocols import Protocol

_MAX_DRAWS = 1_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    """Complete log-scale values of the labelled samples, and what the protocol needs to go with them."""

    values: Matrix
    samples: pd.Index
    genes: pd.Index
    outcome: Outcome
    groups: np.ndarray
    networks: dict[str, Network]
    protocol: Protocol
    seed: int
    notes: list[Note] = field(default_factory=list)
    """What was done to the data."""
    preparation: Preparation = field(default_factory=Preparation)
    """How raw values became these."""
    fingerprints: list[dict[str, Any]] | None = None
    """Of the cohorts that a model of this study learns from, if that is not just these values."""
    params: Params = field(default_factory=Params)

    def rng(self, purpose: str, index: int = 0) -> np.random.Generator:
        """A stream of its own for each purpose and task, so that no result depends on what else is run."""
        return np.random.default_rng([self.seed, index, *purpose.encode()])

    @property
    def network(self) -> Network | None:
        """The first network, for a model that takes one."""
        return next(iter(self.networks.values()), None)

    def required_network(self) -> Network:
        if self.network is None:
            reasons = [str(note) for note in self.notes if note.kind in (NO_NETWORK.name, UNKNOWN_FEATURES.name)]
            remedy = "Give one, or choose a model that needs none, such as 'default' or 'svm'."
            raise NetworkError(" ".join(["The model needs a gene network.", *reasons, remedy]))
        for name, network in self.networks.items():
            if network.n_edges == 0:
                which = f" {name!r}" if len(self.networks) > 1 else ""
                raise NetworkError(
                    f"The network{which} has no edge among the {len(self.genes):,} genes used, so there is nothing to "
                    "test. Use a larger network, or more genes."
                )
        return self.network


def as_seed(rng: Seed) -> int:
    if not isinstance(rng, Integral):
        return int(np.random.default_rng(rng).integers(2**31))
    if int(rng) < 0:
        raise ArgumentError(f"The seed is {rng}. Use a whole number of at least 0.")
    return int(rng)


def checked_count(count: object, what: str, *, default: int | None = None, low: int = 1, high: int = _MAX_DRAWS) -> int:
    count = default if count is None else count
    if not (isinstance(count, Integral) and low <= int(count) <= high):
        raise ArgumentError(f"The number of {what} is {count!r}. Use a whole number from {low} to {high:,}.")
    return int(count)
