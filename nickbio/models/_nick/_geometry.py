"""A cohort under one prior on the weights, such as a network's Q: the work that is done once for all folds."""

from copy import copy
from typing import Any, Self

import numpy as np
from scipy import sparse

from ...network import Smoother
from ...network._laplacian import MAX_DENSE_GENES
from ._cohort import Cohort, ShiftedCohort
from ._gene_spaces import GeneSpace, Prior, ScatterSpace
from ._spaces import FactoredSpace, KernelSpace, Space

Selected = np.ndarray | None
"""The positions of the selected genes; `None` is all."""

NO_SMOOTHING = Smoother(None, np.empty(0, dtype=int))


class Geometry:
    """All genes: one matrix, used for every fold.

    It is the kernel; or in gene space the features, or for a squared loss the prior itself.
    """

    _kernel_space = KernelSpace

    def __init__(self, cohort: Cohort, smoother: Smoother, *, squared_loss: bool) -> None:
        self.cohort, self.smoother = cohort, smoother
        self._by_scatter = cohort.in_gene_space and squared_loss and cohort.n_genes <= MAX_DENSE_GENES
        self._share()

    def _share(self) -> None:
        cohort, smoother = self.cohort, self.smoother
        if not cohort.in_gene_space:
            self._matrix = cohort.kernel(smoother)
        elif self._by_scatter:
            n_genes = cohort.n_genes
            self._whole_prior = Prior(np.arange(n_genes), smoother.matrix(n_genes), *smoother.precision(n_genes))
        elif smoother.penalty is not None and cohort.n_genes <= MAX_DENSE_GENES:
            self._matrix = cohort.product(slice(None), smoother.root(np.eye(cohort.n_genes)))
        else:
            self._matrix = cohort.product(slice(None), None, smoother)

    def shifted(self, cohort: ShiftedCohort) -> Self:
        """The same prior for the shifted copy of its cohort, whose kernel differs by a matrix of rank two."""
        other = copy(self)
        other.cohort = cohort
        if not cohort.in_gene_space:
            (smoothed,) = self.smoother.smooth(cohort.shift[None])
            overlap = self.cohort.values @ smoothed + cohort.signal * (cohort.shift @ smoothed) / 2
            change = np.outer(cohort.signal, overlap)
            other._matrix = self._matrix + (change + change.T)
        elif not self._by_scatter:
            other._share()
        return other

    def space(self, train: np.ndarray, test: np.ndarray, selected: Selected, *, normalize: bool) -> Space:
        if self._by_scatter:
            return ScatterSpace(self.cohort, self._prior(selected), train, test, normalize=normalize)
        kind = GeneSpace if self.cohort.in_gene_space else self._kernel_space
        return kind(self._restricted(selected), train, test, normalize=normalize, tolerance=self.smoother.tolerance)

    def _restricted(self, _selected: Any) -> np.ndarray:
        return self._matrix

    def _prior(self, _selected: Any) -> Prior:
        return self._whole_prior

    def weights(self, direction: np.ndarray, _selected: Any) -> np.ndarray:
        """Turn rows of Xᵀa into weights on the genes."""
        return self.smoother.smooth(direction)


class SelectedGenes(Geometry):
    """The kernel X_S Q_SS X_Sᵀ of the selected genes S, with Q from the whole graph."""

    def _share(self) -> None:
        """Each fold has its own genes."""

    def _restricted(self, selected: np.ndarray) -> np.ndarray:
        cohort = self.cohort
        if cohort.in_gene_space:
            return cohort.product(selected, self.smoother.root_of(selected, cohort.n_genes))
        return self.smoother.kernel_of(selected, cohort.values[:, selected], cohort.n_genes)

    def _prior(self, selected: np.ndarray) -> Prior:
        covariance = self.smoother.kernel_of(selected, np.eye(len(selected)), self.cohort.n_genes)
        return Prior(selected, covariance, np.linalg.inv(covariance), -np.linalg.slogdet(covariance)[1])

    def weights(self, direction: np.ndarray, selected: np.ndarray) -> np.ndarray:
        chosen = np.isin(np.arange(self.cohort.n_genes), selected)
        return self.smoother.smooth(direction * chosen) * chosen


class ScaledGenes(SelectedGenes):
    """The selected genes, each with its own prior standard deviation."""

    _kernel_space = FactoredSpace

    def __init__(self, cohort: Cohort, smoother: Smoother, scaling: np.ndarray, *, squared_loss: bool) -> None:
        super().__init__(cohort, smoother, squared_loss=squared_loss)
        self._scaling = scaling / max(scaling.max(), 1e-300)

    def _restricted(self, selected: np.ndarray) -> np.ndarray:
        if self.cohort.in_gene_space:
            return self.cohort.product(selected, sparse.diags_array(self._scaling[selected]))
        features = self.cohort.values.T.take(selected, axis=0)
        features *= self._scaling[selected, None]
        return features

    def weights(self, direction: np.ndarray, selected: np.ndarray) -> np.ndarray:
        return super().weights(direction, selected) * self._scaling**2

    def _prior(self, selected: np.ndarray) -> Prior:
        genes = np.sort(selected)
        variances = np.maximum(self._scaling[genes] ** 2, 1e-200)
        return Prior(genes, sparse.diags_array(variances), sparse.diags_array(1 / variances), -np.log(variances).sum())


class SelectedPivots(Geometry):
    """The meta-features X L[:, S] whose pivots are the selected genes, L being the Cholesky factor of Q."""

    def _share(self) -> None:
        self._by_scatter = False  # this prior has no inverse
        self._linked, self._factor = self.smoother.cholesky(self.cohort.n_genes)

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
