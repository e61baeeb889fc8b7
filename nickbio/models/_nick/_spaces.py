"""One training set under the network's inner product, centred and scaled: as a kernel, features or XᵀX.

Every model here has weights Q Xᵀa / scale for one number a sample, its dual coefficient a.
The spaces all find the same a.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy import linalg

from ..._jit import njit
from . import _svm

Curvature = Callable[[np.ndarray], np.ndarray]

Solved = tuple[np.ndarray, np.ndarray]
"""The dual coefficients (samples x scores) and the intercepts."""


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


class Space(ABC):
    scale: float
    _last_ridge: tuple[np.ndarray, float, tuple[np.ndarray, float]] | None = None

    @abstractmethod
    def fitted(self, dual: np.ndarray) -> np.ndarray:
        """Ka for the training samples."""

    @abstractmethod
    def predicted(self, dual: np.ndarray) -> np.ndarray:
        """Ka for the test samples."""

    @abstractmethod
    def _ridge(self, response: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        """(K + I / C)⁻¹ response, and log det(I + CK)."""

    def _kept_ridge(self, response: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        """The averaged model asks for the evidence and then for the fit, which are one solve."""
        last = self._last_ridge
        if last is None or last[1] != C or not np.array_equal(last[0], response):
            last = self._last_ridge = response, C, self._ridge(response, C)
        return last[2]

    def ridge(self, response: np.ndarray, C: float) -> np.ndarray:
        """The dual of ridge regression on the centred columns of `response`."""
        return self._kept_ridge(response, C)[0]

    def evidence(self, response: np.ndarray) -> float:
        """The log marginal likelihood of ridge regression with C = 1 and the best noise level, but for a constant."""
        dual, log_determinant = self._kept_ridge(response, 1.0)
        misfit = np.maximum(np.sum(dual * response, axis=0), 1e-300)
        return float(-(log_determinant + (len(dual) - 1) * np.log(misfit)).sum() / 2)

    def svm(self, signs: np.ndarray, low: np.ndarray, high: np.ndarray, dual: np.ndarray) -> float:
        """Optimise the feasible `dual` in place, and return the intercept."""
        raise NotImplementedError

    def least_squares(self, curvature: Curvature, response: np.ndarray, C: float) -> np.ndarray:
        """The dual of the f = Ka that minimises ½ aᵀKa / C + ½ fᵀHf - responseᵀf."""
        raise NotImplementedError


def regularised_solve(matrix: np.ndarray, right: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """(matrix + I / C)⁻¹ right and log det(I + C matrix), for a matrix with no negative eigenvalue."""
    system = C * matrix
    system.flat[:: len(system) + 1] += 1
    factors, _, solution, _ = linalg.lapack.dgesv(system, right, overwrite_a=True)
    return C * solution, float(np.log(np.abs(factors.diagonal())).sum())


class KernelSpace(Space):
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
        gradient = signs - self._train @ dual
        if not _svm.optimise(self._train, low, high, dual, gradient):
            _svm.warn_unfinished()
        return _svm.intercept(low, high, dual, gradient)

    def least_squares(self, curvature: Curvature, response: np.ndarray, C: float) -> np.ndarray:
        return np.linalg.solve(curvature(self._train) + np.eye(len(response)) / C, response)

    def _ridge(self, response: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        return regularised_solve(self._train, response, C)
