"""One training set under the network's inner product, centred and scaled: as a kernel, features or XᵀX.

Every model here has weights Q Xᵀa / scale for one number a sample, its dual coefficient a.
The spaces all find the same a.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import linalg

from ...stats._survival._curves import Slots
from . import _svm
from ._descent import descend

Curvature = Callable[[np.ndarray], np.ndarray]

Solved = tuple[np.ndarray, np.ndarray]
"""The dual coefficients (samples x scores) and the intercepts."""

_NO_SLOTS = np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp)
FINEST_TOLERANCE = 1e-11
# One factorisation serves any number of classes, while each needs its own descent.
_MOST_DESCENTS = 3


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

    def descend(self, response: np.ndarray, slots: Slots, C: float, dual: np.ndarray) -> bool:  # noqa: ARG002
        """Improve `dual` in place by cheap steps, if this space has any. Returns whether they reached the optimum."""
        return False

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
    """For up to a few thousand samples, or more genes than samples. `matrix` is the whole cohort's kernel."""

    _is_kernel = True

    def __init__(
        self, matrix: np.ndarray, train: np.ndarray, test: np.ndarray, *, normalize: bool, tolerance: float
    ) -> None:
        self._matrix, self._rows, self._test_rows = np.ascontiguousarray(matrix), np.array(train, dtype=np.intp), test
        self._tolerance = max(tolerance, FINEST_TOLERANCE)
        self._shares = np.bincount(train, minlength=matrix.shape[1]) / len(train)
        self._means = self._times(self._shares)
        squares = self._shares @ self._diagonal()
        variance = squares - self._shares @ self._means
        self.scale = variance if normalize and variance > 1e-14 * squares else 1.0

    def _times(self, columns: np.ndarray) -> np.ndarray:
        return self._matrix @ columns

    def _diagonal(self) -> np.ndarray:
        return self._matrix.diagonal()

    def _among(self, rows: np.ndarray) -> np.ndarray:
        return self._matrix.take(rows, axis=0).take(rows, axis=1)

    @cached_property
    def _train(self) -> np.ndarray:
        """The training samples' own kernel."""
        block, means = self._among(self._rows), self._means[self._rows]
        block -= means
        block -= (means - means.mean())[:, None]
        block /= self.scale
        return block

    def _scores(self, rows: np.ndarray, dual: np.ndarray) -> np.ndarray:
        spread = np.zeros((len(self._shares), *dual.shape[1:]))
        np.add.at(spread, self._rows, dual - dual.sum(axis=0) / len(dual))
        scores = self._times(spread)
        return (scores[rows] - self._shares @ scores) / self.scale

    def fitted(self, dual: np.ndarray) -> np.ndarray:
        return self._scores(self._rows, dual)

    def predicted(self, dual: np.ndarray) -> np.ndarray:
        return self._scores(self._test_rows, dual)

    def descend(self, response: np.ndarray, slots: Slots, C: float, dual: np.ndarray) -> bool:
        return descend(self._matrix, self._is_kernel, self._rows, self.scale, response, slots, C, self._tolerance, dual)

    def ridge(self, response: np.ndarray, C: float) -> np.ndarray:
        duals = np.zeros(response.T.shape)
        reached = (self.descend(column, _NO_SLOTS, C, dual) for column, dual in zip(response.T, duals, strict=True))
        if self._last_ridge is None and len(duals) <= _MOST_DESCENTS and all(reached):
            return duals.T
        return super().ridge(response, C)

    def svm(self, signs: np.ndarray, low: np.ndarray, high: np.ndarray, dual: np.ndarray) -> float:
        gradient = signs - self._train @ dual
        if not _svm.optimise(self._train, low, high, dual, gradient):
            _svm.warn_unfinished()
        return _svm.intercept(low, high, dual, gradient)

    def least_squares(self, curvature: Curvature, response: np.ndarray, C: float) -> np.ndarray:
        return np.linalg.solve(curvature(self._train) + np.eye(len(response)) / C, response)

    def _ridge(self, response: np.ndarray, C: float) -> tuple[np.ndarray, float]:
        system = C * self._train
        system.flat[:: len(system) + 1] += 1
        factor, solution, failed = linalg.lapack.dposv(system.T, response, lower=True, overwrite_a=True)
        if failed:  # with a huge C, the kernel's rounding outweighs the ridge
            return regularised_solve(self._train, response, C)
        return C * solution, 2 * float(np.log(factor.diagonal()).sum())


class FactoredSpace(KernelSpace):
    """For a kernel FᵀF that serves one fit, which costs less than forming it. `matrix` is F, features x samples."""

    _is_kernel = False

    def _times(self, columns: np.ndarray) -> np.ndarray:
        return self._matrix.T @ (self._matrix @ columns)

    def _diagonal(self) -> np.ndarray:
        return np.einsum("ij,ij->j", self._matrix, self._matrix)

    def _among(self, rows: np.ndarray) -> np.ndarray:
        features = self._matrix.take(rows, axis=1)
        return features.T @ features
