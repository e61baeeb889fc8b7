"""Q = (I + βB)⁻¹ and its relatives, on arrays whose columns are a network's genes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ._laplacian import Penalty

KERNEL_TOLERANCE = 1e-7
_SOLVE_TOLERANCE = 1e-21


@dataclass(frozen=True)
class Smoother:
    """Q for one naming of a graph. Genes without an edge pass through unchanged."""

    penalty: Penalty | None
    """M over the linked genes; `None` when Q = I."""
    members: np.ndarray
    """The column of each node of `penalty`."""
    n_jobs: int = 1

    def kernel(self, values: np.ndarray, *, tolerance: float = KERNEL_TOLERANCE) -> np.ndarray:
        """X Q Xᵀ."""
        if self.penalty is None:
            return values @ values.T
        linked = self._linked(values)
        product = self.penalty.solve(linked, tolerance=tolerance, n_jobs=self.n_jobs).T @ linked
        isolated = values.T[self._nodes(values.shape[1]) < 0]
        return (product + product.T) / 2 + isolated.T @ isolated

    def smooth(self, values: np.ndarray) -> np.ndarray:
        """X Q."""
        return self._replace(values, lambda m, x: m.solve(x, tolerance=_SOLVE_TOLERANCE, n_jobs=self.n_jobs))

    def root(self, values: np.ndarray) -> np.ndarray:
        """X Q^½."""
        return self._replace(values, lambda m, x: m.filter(x, lambda e: (1 + e) ** -0.5, n_jobs=self.n_jobs))

    def diffuse(self, values: np.ndarray) -> np.ndarray:
        """X exp(-βB)."""
        return self._replace(values, lambda m, x: m.filter(x, lambda e: np.exp(-e), n_jobs=self.n_jobs))

    def cholesky(self, n_genes: int) -> tuple[np.ndarray, np.ndarray]:
        """The linked columns in rising order, and the lower Cholesky factor of Q over them."""
        if self.penalty is None:
            return np.empty(0, dtype=int), np.empty((0, 0))
        nodes = self._nodes(n_genes)
        return np.flatnonzero(nodes >= 0), self.penalty.cholesky_root(nodes[nodes >= 0])

    def block(self, columns: np.ndarray, n_genes: int) -> np.ndarray:
        """Q[columns][:, columns], read from the dense inverse."""
        nodes = self._nodes(n_genes)[columns]
        if self.penalty is None:
            return np.eye(len(nodes))
        block = self.penalty.inverse.take(nodes, axis=0).take(nodes, axis=1)
        isolated = np.flatnonzero(nodes < 0)
        block[isolated] = block[:, isolated] = 0
        block[isolated, isolated] = 1
        return block

    def _nodes(self, n_genes: int) -> np.ndarray:
        nodes = np.full(n_genes, -1)
        nodes[self.members] = np.arange(len(self.members))
        return nodes

    def _linked(self, values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(values.T[self.members], dtype=np.float64)

    def _replace(self, values: np.ndarray, apply: Callable[[Penalty, np.ndarray], np.ndarray]) -> np.ndarray:
        result = np.array(values, dtype=np.float64, order="F")
        if self.penalty is not None:
            result.T[self.members] = apply(self.penalty, self._linked(values))
        return result
