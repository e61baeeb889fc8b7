"""Q = (I + βB)⁻¹ and its relatives, on arrays whose columns are a network's genes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .._jit import njit
from ._lanes import WIDTH
from ._laplacian import Penalty

EXACT = 1e-21
"""A tolerance that leaves only rounding error."""

ROUGH = 1e-4
"""A tolerance that allows float32 and no refinement."""

_MAX_GENES_TO_INVERT = 2_500


class SplitValues:
    """Expression split into linked genes and the rest, which is the same for all shuffles of a network and every β."""

    def __init__(self, values: np.ndarray, is_linked: np.ndarray) -> None:
        self.values, self.is_linked = values, is_linked

    @cached_property
    def unlinked_kernel(self) -> np.ndarray:
        unlinked = self.values.T[~self.is_linked]
        return unlinked.T @ unlinked

    @cached_property
    def unit(self) -> float:
        """Dividing by it keeps float32 clear of overflow and underflow."""
        return float(max(self.values.max(), -self.values.min())) or 1.0

    @cached_property
    def linked(self) -> np.ndarray:
        """Genes x samples in float32 and in units of `unit`, padded with zeros to whole blocks."""
        n_samples = len(self.values)
        linked = np.zeros((self.is_linked.sum(), n_samples + -n_samples % WIDTH), np.float32)
        np.divide(self.values.T[self.is_linked], self.unit, out=linked[:, :n_samples])
        return linked


@dataclass(frozen=True)
class Smoother:
    """Q for one naming of a graph. Genes without an edge pass through unchanged."""

    penalty: Penalty | None
    """M over the linked genes; `None` when Q = I."""
    members: np.ndarray
    """The column of each node of `penalty`."""
    n_jobs: int = 1
    tolerance: float = 1e-7
    """A bound on the relative error of kernels."""

    def is_linked(self, n_genes: int) -> np.ndarray:
        return self._nodes(n_genes) >= 0

    def kernel(self, values: np.ndarray, split: SplitValues | None = None) -> np.ndarray:
        """X Q Xᵀ. A `split` of the values saves work when it is used again."""
        if self.penalty is None:
            return values @ values.T
        split, n = split or SplitValues(values, self.is_linked(values.shape[1])), len(values)
        if self.tolerance >= ROUGH and self.penalty.suits_float32:
            rows = (np.cumsum(split.is_linked) - 1)[self.members]
            product = self.penalty.rough_kernel(split.linked, rows, self._scaling, self.tolerance)
            return np.float64(split.unit**2) * product[:n, :n] + split.unlinked_kernel
        linked = self._linked(values)
        tolerance = min(self.tolerance, Smoother.tolerance)
        product = self.penalty.solve(linked, tolerance=tolerance, n_jobs=self.n_jobs).T @ linked
        return (product + product.T) / 2 + split.unlinked_kernel

    def smooth(self, values: np.ndarray) -> np.ndarray:
        """X Q."""
        return self._replace(values, lambda m, x: m.solve(x, tolerance=EXACT, n_jobs=self.n_jobs))

    def root(self, values: np.ndarray) -> np.ndarray:
        """X Q^½."""
        return self._replace(values, lambda m, x: m.filter(x, lambda e: (1 + e) ** -0.5, n_jobs=self.n_jobs))

    def cholesky(self, n_genes: int) -> tuple[np.ndarray, np.ndarray]:
        """The linked columns in rising order, and the lower Cholesky factor of Q over them."""
        if self.penalty is None:
            return np.empty(0, dtype=int), np.empty((0, 0))
        nodes = self._nodes(n_genes)
        return np.flatnonzero(nodes >= 0), self.penalty.cholesky_root(nodes[nodes >= 0])

    def kernel_of(self, columns: np.ndarray, values: np.ndarray, n_genes: int) -> np.ndarray:
        """X_S Q_SS X_Sᵀ, where `values` is X_S, the `columns` of X."""
        if self.penalty is None:
            return values @ values.T
        if len(self.members) > _MAX_GENES_TO_INVERT:
            return self._padded_kernel(columns, values, n_genes)
        return (values @ self._block(columns, n_genes)) @ values.T

    def _block(self, columns: np.ndarray, n_genes: int) -> np.ndarray:
        return _submatrix(self.penalty.inverse, self._nodes(n_genes)[columns])  # type: ignore[union-attr]

    def matrix(self, n_genes: int) -> np.ndarray:
        """Q itself, dense."""
        return np.eye(n_genes) if self.penalty is None else self._block(np.arange(n_genes), n_genes)

    def precision(self, n_genes: int) -> tuple[sparse.sparray, float]:
        """Q⁻¹, which is sparse, and its log determinant."""
        unlinked = sparse.diags_array(np.where(self.is_linked(n_genes), 0.0, 1.0))
        if self.penalty is None:
            return unlinked, 0.0
        n_nodes = len(self.members)
        place = sparse.csr_array((1 / self._scaling, (self.members, np.arange(n_nodes))), shape=(n_genes, n_nodes))
        log_determinant = self.penalty.log_determinant - 2 * np.log(self._scaling).sum()
        return place @ self.penalty.matrix @ place.T + unlinked, log_determinant

    def root_of(self, columns: np.ndarray, n_genes: int) -> np.ndarray:
        """A matrix R with RRᵀ = Q_SS."""
        eigenvalues, vectors = np.linalg.eigh(self.kernel_of(columns, np.eye(len(columns)), n_genes))
        return vectors * np.sqrt(np.maximum(eigenvalues, 0))

    def _padded_kernel(self, columns: np.ndarray, values: np.ndarray, n_genes: int) -> np.ndarray:
        if len(columns) < len(values):  # Q_SS itself takes fewer solves
            return values @ self._padded_kernel(columns, np.eye(len(columns)), n_genes) @ values.T
        padded = np.zeros((len(values), n_genes), order="F")
        padded[:, columns] = values
        return self.kernel(padded)

    @cached_property
    def _scaling(self) -> np.ndarray:
        return np.ones(len(self.members))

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


class EqualizedSmoother(Smoother):
    """D^½ Q D^½ in the place of Q, with D = diag(M). Q alone shrinks a gene in line with its degree."""

    @cached_property
    def _scaling(self) -> np.ndarray:
        return np.sqrt(self.penalty.matrix.diagonal())  # type: ignore[union-attr]

    def _linked(self, values: np.ndarray) -> np.ndarray:
        linked = super()._linked(values)
        linked *= self._scaling[:, None]
        return linked

    def _by_column(self, n_genes: int) -> np.ndarray:
        return np.append(self._scaling, 1.0)[self._nodes(n_genes)]

    def _block(self, columns: np.ndarray, n_genes: int) -> np.ndarray:
        scaling = self._by_column(n_genes)[columns]
        return super()._block(columns, n_genes) * scaling * scaling[:, None]

    def smooth(self, values: np.ndarray) -> np.ndarray:
        return super().smooth(values) * self._by_column(values.shape[1])

    def cholesky(self, n_genes: int) -> tuple[np.ndarray, np.ndarray]:
        linked, factor = super().cholesky(n_genes)
        return linked, self._by_column(n_genes)[linked, None] * factor


class HeatSmoother(Smoother):
    """exp(-2βB) in the place of Q: the spectral filter of Rapaport et al. (2007)."""

    def kernel(self, values: np.ndarray, split: SplitValues | None = None) -> np.ndarray:  # noqa: ARG002
        features = self.root(values)
        return features @ features.T

    def kernel_of(self, columns: np.ndarray, values: np.ndarray, n_genes: int) -> np.ndarray:
        return self._padded_kernel(columns, values, n_genes)

    def smooth(self, values: np.ndarray) -> np.ndarray:
        return self.root(self.root(values))

    def root(self, values: np.ndarray) -> np.ndarray:
        return self._replace(values, lambda m, x: m.filter(x, lambda e: np.exp(-e), n_jobs=self.n_jobs))


@njit(cache=True, nogil=True)
def _submatrix(inverse: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Q among some genes; a node of -1 is a gene without an edge."""
    block = np.zeros((len(nodes), len(nodes)))
    for i in range(len(nodes)):
        if nodes[i] < 0:
            block[i, i] = 1.0
            continue
        for j in range(i + 1):
            if nodes[j] >= 0:
                block[i, j] = block[j, i] = inverse[nodes[i], nodes[j]]
    return block
