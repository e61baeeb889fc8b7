"""A cohort under one network and β: the work that needs no outcome, done once for all folds."""

from typing import Any

import numpy as np
from scipy import sparse

from .._memory import require_memory
from ..network import Smoother
from ..network._laplacian import MAX_DENSE_GENES
from ._spaces import GeneSpace, KernelSpace, Space

MAX_KERNEL_SAMPLES = 4_000
"""Beyond this, a cohort with more samples than genes is handled in gene space."""

_CHUNK = 2048


class Cohort:
    """Expression as the solvers want it, centred on all samples so that no digits are lost later."""

    def __init__(self, values: Any) -> None:
        self.n_samples, self.n_genes = values.shape
        self.in_gene_space = self.n_samples > max(MAX_KERNEL_SAMPLES, self.n_genes)
        self.mean = np.asarray(values.mean(axis=0, dtype=np.float64)).ravel()
        if self.in_gene_space:
            self.values = sparse.csr_array(values, dtype=np.float64) if sparse.issparse(values) else values
            return
        self.require(n_copies=1)
        self.values = values.toarray(order="F") if sparse.issparse(values) else np.array(values, order="F")
        self.values = self.values.astype(np.float64, copy=False)
        self.values -= self.mean

    def require(self, *, n_copies: int, n_workers: int = 1) -> None:
        """Refuse to hold `n_copies` geometries, with `n_workers` at work on them, if memory is short."""
        n, p = float(self.n_samples), float(self.n_genes)
        needed = n * p * (4 * n_copies + 2)
        if not self.in_gene_space:
            needed = 8 * n * p * (1 + 2 * n_workers) + 8 * n * n * (n_copies + 3 * n_workers)
        require_memory(
            needed,
            f"Fitting {self.n_samples:,} samples x {self.n_genes:,} genes",
            "Choose fewer genes (mask_var), fewer samples or fewer jobs.",
        )

    def product(self, columns: Any, basis: np.ndarray | None, smoother: Smoother | None = None) -> np.ndarray:
        """Float32 features, a few rows at a time: X[:, columns] @ basis, or else X times the smoother's root."""
        features = np.empty((self.n_samples, self.n_genes if basis is None else basis.shape[1]), np.float32)
        for start in range(0, self.n_samples, _CHUNK):
            rows = self.values[start : start + _CHUNK][:, columns]
            rows = (rows.toarray() if sparse.issparse(rows) else rows) - self.mean[columns]
            features[start : start + _CHUNK] = smoother.root(rows) if smoother else rows @ basis
        return features


class Geometry:
    """All genes: one kernel or feature matrix, sliced for every fold."""

    def __init__(self, cohort: Cohort, smoother: Smoother) -> None:
        self.cohort, self.smoother = cohort, smoother
        if not cohort.in_gene_space:
            self._matrix = smoother.kernel(cohort.values)
        elif smoother.penalty is not None and cohort.n_genes <= MAX_DENSE_GENES:
            self._matrix = cohort.product(slice(None), smoother.root(np.eye(cohort.n_genes)))
        else:
            self._matrix = cohort.product(slice(None), None, smoother)

    def space(self, train: np.ndarray, test: np.ndarray, selected: Any, *, normalize: bool) -> Space:
        kind = GeneSpace if self.cohort.in_gene_space else KernelSpace
        return kind(self._restricted(selected), train, test, normalize=normalize)

    def _restricted(self, _selected: np.ndarray) -> np.ndarray:
        return self._matrix

    def weights(self, direction: np.ndarray, _selected: Any) -> np.ndarray:
        """Turn rows of Xᵀa into weights on the genes."""
        return self.smoother.smooth(direction)


class SelectedGenes(Geometry):
    """The kernel X_S Q_SS X_Sᵀ of the selected genes S, with Q from the whole graph."""

    def __init__(self, cohort: Cohort, smoother: Smoother) -> None:
        self.cohort, self.smoother = cohort, smoother

    def _restricted(self, selected: np.ndarray) -> np.ndarray:
        cohort = self.cohort
        if cohort.in_gene_space:
            return cohort.product(selected, self.smoother.root_of(selected, cohort.n_genes))
        return self.smoother.kernel_of(selected, cohort.values[:, selected], cohort.n_genes)

    def weights(self, direction: np.ndarray, selected: np.ndarray) -> np.ndarray:
        chosen = np.isin(np.arange(self.cohort.n_genes), selected)
        return self.smoother.smooth(direction * chosen) * chosen


class SelectedPivots(Geometry):
    """The meta-features X L[:, S] whose pivots are the selected genes, L being the Cholesky factor of Q."""

    def __init__(self, cohort: Cohort, smoother: Smoother) -> None:
        self.cohort, self.smoother = cohort, smoother
        self._linked, self._factor = smoother.cholesky(cohort.n_genes)

    def _basis(self, selected: np.ndarray) -> np.ndarray:
        basis = np.zeros((self.cohort.n_genes, len(selected)))
        basis[selected, np.arange(len(selected))] = 1
        is_linked = np.isin(selected, self._linked)
        basis[np.ix_(self._linked, is_linked)] = self._factor[:, self._linked.searchsorted(selected[is_linked])]
        return basis

    def _restricted(self, selected: np.ndarray) -> np.ndarray:
        if self.cohort.in_gene_space:
            return self.cohort.product(slice(None), self._basis(selected))
        features = self.cohort.values @ self._basis(selected)
        return features @ features.T

    def weights(self, direction: np.ndarray, selected: np.ndarray) -> np.ndarray:
        basis = self._basis(selected)
        return direction @ basis @ basis.T
