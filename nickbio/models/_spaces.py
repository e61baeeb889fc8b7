"""One training set under the network's inner product, centred and scaled: as a kernel, or as features.

Every model here has weights Q Xᵀa / scale for one number a sample, its dual coefficient a.
The two spaces find the same a.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numba import njit
from scipy import linalg

from . import _linear_svm, _svm

Curvature = Callable[[np.ndarray], np.ndarray]
_CHUNK = 256


@njit(cache=True, nogil=True)
def _centred_rows(kernel: np.ndarray, rows: np.ndarray, train: np.ndarray, normalize: bool) -> tuple[np.ndarray, float]:
    """kernel[rows][:, train] as if genes were centred on `train`, with which `rows` begins; and its scale."""
    n = len(train)
    block, means = np.empty((len(rows), n)), np.empty(len(rows))
    for i in range(len(rows)):
        source, total = kernel[rows[i]], 0.0
        for j in range(n):
            block[i, j] = source[train[j]]
            total += block[i, j]
        means[i] = total / n
    grand, diagonal = 0.0, 0.0
    for i in range(n):
        grand += means[i] / n
        diagonal += block[i, i] / n
    scale = diagonal - grand if normalize and diagonal - grand > 1e-14 * diagonal else 1.0
    for i in range(len(rows)):
        shift, factor = grand - means[i], 1 / scale
        for j in range(n):
            block[i, j] = (block[i, j] - means[j] + shift) * factor
    return block, scale


class KernelSpace:
    """For up to a few thousand samples, or more genes than samples."""

    def __init__(self, kernel: np.ndarray, train: np.ndarray, test: np.ndarray, *, normalize: bool) -> None:
        rows = np.concatenate([train, test]).astype(np.uint32)
        block, self.scale = _centred_rows(kernel, rows, rows[: len(train)], normalize)
        self._train, self._test = block[: len(train)], block[len(train) :]

    def fitted(self, dual: np.ndarray) -> np.ndarray:
        return self._train @ dual

    def predicted(self, dual: np.ndarray) -> np.ndarray:
        return self._test @ dual

    def svm(self, signs: np.ndarray, low: np.ndarray, high: np.ndarray, dual: np.ndarray) -> float:
        """Optimise the feasible `dual` in place, and return the intercept."""
        gradient = signs - self._train @ dual
        if not _svm.optimise(self._train, low, high, dual, gradient):
            _svm.warn_unfinished()
        return _svm.intercept(low, high, dual, gradient)

    def least_squares(self, curvature: Curvature, response: np.ndarray, C: float) -> np.ndarray:
        """The dual of the f = Ka that minimises ½ aᵀKa / C + ½ fᵀHf - responseᵀf."""
        return np.linalg.solve(curvature(self._train) + np.eye(len(response)) / C, response)


class GeneSpace:
    """For more samples than a kernel can hold."""

    def __init__(self, features: np.ndarray, train: np.ndarray, test: np.ndarray, *, normalize: bool) -> None:
        self._features, self._train, self._test = features, train, test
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
        centred = self._features[self._train] - self._mean
        centred /= np.sqrt(self.scale)
        return centred

    def least_squares(self, curvature: Curvature, response: np.ndarray, C: float) -> np.ndarray:
        features = self._centred
        starts = range(0, features.shape[1], _CHUNK)
        hessian = np.hstack([features.T @ curvature(features[:, k : k + _CHUNK]) for k in starts])
        weights = linalg.solve(hessian + np.eye(len(hessian)) / C, features.T @ response)
        return C * (response - curvature(features @ weights[:, None])[:, 0])


Space = KernelSpace | GeneSpace
