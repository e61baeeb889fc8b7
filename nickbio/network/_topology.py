"""A graph without gene names: the part that shuffled copies of a network share."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from .._jit import njit

if TYPE_CHECKING:
    from ._laplacian import Penalty

_MAX_CACHED_PENALTIES = 4
_SWAPS_PER_EDGE = 10
_MIN_BIN_SIZE = 20


class Topology:
    """The linked nodes of a network, in order of rising degree."""

    def __init__(self, adjacency: sparse.csr_array) -> None:
        self.adjacency = adjacency
        self._penalties: dict[tuple[float, str], Penalty] = {}

    def __reduce__(self) -> tuple[type, tuple[sparse.csr_array]]:
        # Workers rebuild the cached factors sooner than they could receive them.
        return Topology, (self.adjacency,)

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.adjacency.indptr)

    @cached_property
    def mean_strength(self) -> float:
        return float(self.adjacency.sum() / self.adjacency.shape[0])

    def penalty(self, beta: float, laplacian: str) -> "Penalty":
        from ._laplacian import Penalty  # the solver loads numba

        key = (float(beta), laplacian)
        penalty = self._penalties.get(key)
        if penalty is None:
            penalty = Penalty(self.adjacency, *key)
            recent = list(self._penalties.items())[1 - _MAX_CACHED_PENALTIES :]
            self._penalties = dict([*recent, (key, penalty)])
        return penalty

    @cached_property
    def degree_bins(self) -> np.ndarray:
        """A bin for each node. Bins hold at least 20 nodes, and never split a degree."""
        bins = np.zeros(len(self.degrees), dtype=int)
        start = 0
        for end in (np.flatnonzero(np.diff(self.degrees)) + 1).tolist():
            if min(end - start, len(bins) - end) >= _MIN_BIN_SIZE:
                bins[end:] += 1
                start = end
        return bins

    def rewired(self, rng: np.random.Generator) -> "Topology":
        """The same degrees on other edges (Maslov and Sneppen 2002). Weights move with their edges."""
        edges = sparse.triu(self.adjacency, format="coo")
        first, second = edges.row.astype(np.int64), edges.col.astype(np.int64)
        for _ in range(_SWAPS_PER_EDGE):
            _swap_edges(first, second, rng.integers(2 * edges.nnz, size=edges.nnz))
        half = sparse.csr_array((edges.data, (first, second)), shape=edges.shape)
        return Topology(half + half.T)


@njit(cache=True, nogil=True)
def _swap_edges(first: np.ndarray, second: np.ndarray, draws: np.ndarray) -> None:
    """Offer each edge a-b one swap with a drawn edge c-d, to a-d and c-b."""
    n_nodes = max(first.max(), second.max()) + 1
    present = set(np.minimum(first, second) * n_nodes + np.maximum(first, second))
    for edge, draw in enumerate(draws):
        other = draw // 2
        a, b = first[edge], second[edge]
        c, d = (first[other], second[other]) if draw % 2 else (second[other], first[other])
        new, other_new = min(a, d) * n_nodes + max(a, d), min(c, b) * n_nodes + max(c, b)
        if a == d or c == b or new in present or other_new in present:
            continue
        present.remove(min(a, b) * n_nodes + max(a, b))
        present.remove(min(c, d) * n_nodes + max(c, d))
        present.add(new)
        present.add(other_new)
        second[edge], first[other], second[other] = d, c, b
