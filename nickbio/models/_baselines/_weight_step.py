"""The quadratic programme of HyperGene's weight step, by a primal-dual interior-point method."""

import warnings

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu
from sklearn.exceptions import ConvergenceWarning

_TOLERANCE = 1e-9
_MAX_STEPS = 80


class WeightStep:
    """Minimises wᵀPw - cᵀw over w ≥ 0 with Hw = H1, for one sparse P and H and any c.

    scipy's general solvers are too slow here: they cannot use that P is sparse and that H has few rows.
    """

    def __init__(self, penalty: sparse.sparray, incidence: np.ndarray) -> None:
        self._hessian = sparse.csc_array(2 * penalty)
        # With fewer genes than samples, most rows of H repeat what the others demand.
        self._basis = linalg.orth(incidence.T, rcond=1e-9)

    def solve(self, gains: np.ndarray) -> np.ndarray:
        """Give the best weights for c = `gains`, by Mehrotra's predictor and corrector."""
        scale = max(np.abs(gains).max(), self._hessian.diagonal().max(), 1e-300)
        hessian, gains, basis = self._hessian / scale, gains / scale, self._basis
        weights, slack, multipliers = np.ones(len(gains)), np.ones(len(gains)), np.zeros(basis.shape[1])
        for _ in range(_MAX_STEPS):
            gradient = hessian @ weights - gains - basis @ multipliers
            gap = weights @ slack / len(gains)
            if gap < _TOLERANCE and np.abs(gradient - slack).max() < 100 * _TOLERANCE:
                break
            newton = _NewtonSystem(hessian, basis, weights, slack)
            dw, ds, _ = newton.direction(gradient, 0.0)
            step = min(1.0, _room(weights, dw), _room(slack, ds))
            reachable = (weights + step * dw) @ (slack + step * ds) / len(gains)
            dw, ds, dm = newton.direction(gradient, reachable**3 / gap**2 - step * dw * ds)
            step = min(1.0, 0.99 * _room(weights, dw), 0.99 * _room(slack, ds))
            weights, slack, multipliers = weights + step * dw, slack + step * ds, multipliers + step * dm
        else:
            warnings.warn(
                f"HyperGene's weight step stopped {gap:.1e} short of the optimum. Try another rho.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return weights


class _NewtonSystem:
    """The optimality conditions, linearised at one point and factorised."""

    def __init__(self, hessian: sparse.sparray, basis: np.ndarray, weights: np.ndarray, slack: np.ndarray) -> None:
        self._basis, self._weights, self._slack = basis, weights, slack
        # The small ridge caps the condition number where a free weight has no curvature.
        matrix = sparse.csc_array(hessian + sparse.diags_array(slack / weights + 1e-8))
        self._factor = splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)
        self._solved_basis = self._factor.solve(basis)
        schur = basis.T @ self._solved_basis
        self._schur = linalg.cho_factor(schur + 1e-14 * np.trace(schur) * np.eye(len(schur)))

    def direction(
        self, gradient: np.ndarray, products: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the changes in weights, slack and multipliers that aim at weights ∘ slack = `products`."""
        free = self._factor.solve(products / self._weights - gradient)
        dm = linalg.cho_solve(self._schur, self._basis.T @ (1 - self._weights - free))
        dw = free + self._solved_basis @ dm
        return dw, (products - self._slack * (self._weights + dw)) / self._weights, dm


def _room(values: np.ndarray, change: np.ndarray) -> float:
    """Give the longest step that keeps `values` from falling below 0."""
    return float(np.min(-values[change < 0] / change[change < 0], initial=np.inf))
