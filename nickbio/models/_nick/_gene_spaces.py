"""The spaces for more samples than genes: one training set as features, or as XᵀX."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from ...stats._survival._curves import Slots
from . import _linear_svm, _svm
from ._cohort import Cohort
from ._descent import descend
from ._spaces import FINEST_TOLERANCE, Curvature, Space, regularised_solve

_CHUNK = 256


class GeneSpace(Space):
    """For many more samples than genes."""

    def __init__(
        self, features: np.ndarray, train: np.ndarray, test: np.ndarray, *, normalize: bool, tolerance: float
    ) -> None:
        self._features, self._train, self._test = features, train, test
        self._tolerance = max(tolerance, FINEST_TOLERANCE)
        self._mean = _linear_svm.combine(features, train, np.full(len(train), 1 / len(train)))
        squares = np.einsum("ij,ij->i", features, features, dtype=np.float64)[train].mean()
        variance = squares - self._mean @ self._mean
        self.scale = variance if normalize and variance > 1e-14 * squares else 1.0

    def _weights(self, dual: np.ndarray) -> np.ndarray:
        return _linear_svm.combine(self._features, self._train, dual - dual.mean()) / self.scale

    def _scores(self, rows: np.ndarray, dual: np.ndarray) -> np.ndarray:
        weights = map(self._weights, dual.reshape(len(dual), -1).T)
        columns = [_linear_svm.project(self._features, rows, w) - self._mean @ w for w in weights]
        return np.column_stack(columns).reshape(len(rows), *dual.shape[1:])

    def fitted(self, dual: np.ndarray) -> np.ndarray:
        return self._scores(self._train, dual)

    def predicted(self, dual: np.ndarray) -> np.ndarray:
        return self._scores(self._test, dual)

    def svm(self, signs: np.ndarray, low: np.ndarray, high: np.ndarray, dual: np.ndarray) -> float:
        gradient = _linear_svm.solve(self._features, self._train, self.scale, signs, low, high, dual)
        return _svm.intercept(low, high, dual, gradient) + self._mean @ self._weights(dual)

    @cached_property
    def _centred(self) -> np.ndarray:
        centred = np.subtract(self._features[self._train], self._mean, order="F")
        centred /= np.sqrt(self.scale)
        return centred

    def descend(self, response: np.ndarray, slots: Slots, C: float, dual: np.ndarray) -> bool:
        rows, response = np.arange(len(dual)), np.array(response, dtype=np.float64)
        return descend(self._centred.T, False, rows, 1.0, response, slots, float(C), self._tolerance, dual)

    def least_squares(self, curvature: Curvature, response: np.ndarray, C: float) -> np.ndarray:
        features = self._centred
        starts = range(0, features.shape[1], _CHUNK)
        hessian = np.hstack([features.T @ curvature(features[:, k : k + _CHUNK]) for k in starts])
        weights = linalg.solve(hessian + np.eye(len(hessian)) / C, features.T @ response)
        return C * (response - curvature(features @ weights[:, None])[:, 0])

    def _ridge(self, response: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        features = self._centred
        weights, log_determinant = regularised_solve(features.T @ features, features.T @ response, C)
        return C * (response - features @ weights), log_determinant


@dataclass(frozen=True, eq=False)
class Prior:
    """Q among the genes that may have a weight."""

    genes: np.ndarray
    """Their columns, in any order."""
    covariance: np.ndarray | sparse.sparray
    precision: np.ndarray | sparse.sparray
    log_determinant: float
    """Of the precision."""


class ScatterSpace(Space):
    """For a squared loss in gene space. The samples enter only through XᵀX, which all networks share."""

    def __init__(self, cohort: Cohort, prior: Prior, train: np.ndarray, test: np.ndarray, *, normalize: bool) -> None:
        self._cohort, self._prior, self._train, self._test = cohort, prior, train, test
        self._center, self._scatter = cohort.center(train), cohort.scatter(train)
        if not np.array_equal(prior.genes, np.arange(cohort.n_genes)):
            self._scatter = self._scatter[np.ix_(prior.genes, prior.genes)]
        self.scale = (float((prior.covariance * self._scatter).sum()) / len(train) if normalize else 0.0) or 1.0

    def _direction(self, dual: np.ndarray) -> np.ndarray:
        return self._cohort.mixed(self._train, dual - dual.mean(axis=0)).T[self._prior.genes] / self.scale

    def _scores(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        on_all = np.zeros((self._cohort.n_genes, weights.shape[1]))
        on_all[self._prior.genes] = weights
        return (self._cohort.values @ on_all)[rows] - self._center @ on_all

    def fitted(self, dual: np.ndarray) -> np.ndarray:
        return self._scores(self._train, self._prior.covariance @ self._direction(dual))

    def predicted(self, dual: np.ndarray) -> np.ndarray:
        return self._scores(self._test, self._prior.covariance @ self._direction(dual))

    def _ridge(self, response: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        system = self._scatter * (C / self.scale) + self._prior.precision
        factor = np.linalg.cholesky(system.T)
        weights = C * linalg.cho_solve((factor.T, False), self._direction(response), check_finite=False)
        log_determinant = 2 * np.log(factor.diagonal()).sum() - self._prior.log_determinant
        return C * (response - self._scores(self._train, weights)), log_determinant
