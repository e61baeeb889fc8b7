"""The SVM's dual problem for many samples, from their features, with no samples x samples matrix."""

import numpy as np

from ..._jit import njit
from ._svm import optimise, warn_unfinished

_WORKING_SET = 1024
_MAX_WORKING_SET = 4096
_MAX_ROUNDS = 500
_TOLERANCE = 1e-7
_ROUGH_TOLERANCE = 0.02
_MAX_EPOCHS = 1000


@njit(cache=True, nogil=True, fastmath=True)
def project(features: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """features[rows] @ weights in float64, without a copy of the rows."""
    result = np.zeros(len(rows))
    for i in range(len(rows)):
        line, total = features[rows[i]], 0.0
        for k in range(len(weights)):
            total += line[k] * weights[k]
        result[i] = total
    return result


@njit(cache=True, nogil=True, fastmath=True)
def combine(features: np.ndarray, rows: np.ndarray, dual: np.ndarray) -> np.ndarray:
    """dual @ features[rows] in float64, without a copy of the rows."""
    result = np.zeros(features.shape[1])
    for i in range(len(rows)):
        if dual[i] != 0:
            line, factor = features[rows[i]], dual[i]
            for k in range(len(result)):
                result[k] += factor * line[k]
    return result


@njit(cache=True, nogil=True, fastmath=True)
def _coordinate_descent(
    features: np.ndarray,
    rows: np.ndarray,
    scale: float,
    signs: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dual: np.ndarray,
) -> None:
    """Get near the optimum one sample at a time (Hsieh et al. 2008), with a multiplier for Σa = 0."""
    np.random.seed(0)  # noqa: NPY002  (numba's own generator, one a thread)
    weights = combine(features, rows, dual) / scale
    lengths = np.array([np.sum(features[row] ** 2) / scale for row in rows])
    stiffness = 0.01 * lengths.mean() + 1e-300
    active, n_active = np.arange(len(rows)), len(rows)
    offset, total, limit = 0.0, 0.0, 1e300
    for _ in range(_MAX_EPOCHS):
        np.random.shuffle(active[:n_active])  # noqa: NPY002
        worst, kept = 0.0, 0
        for i in active[:n_active]:
            line, score = features[rows[i]], offset + stiffness * total
            for k in range(len(weights)):
                score += line[k] * weights[k]
            gradient = signs[i] - score
            stuck = dual[i] == (high[i] if gradient > 0 else low[i])
            if not stuck:
                worst = max(worst, abs(gradient))
                value = min(max(dual[i] + gradient / (lengths[i] + stiffness), low[i]), high[i])
                step, dual[i] = value - dual[i], value
                total += step
                for k in range(len(weights)):
                    weights[k] += step / scale * line[k]
            # Samples well outside the margin sit out the coming epochs.
            if not stuck or abs(gradient) <= limit:
                active[kept] = i
                kept += 1
        offset += stiffness * total
        n_active, limit = kept, worst
        if worst < _ROUGH_TOLERANCE:
            return


def solve(
    features: np.ndarray,
    rows: np.ndarray,
    scale: float,
    signs: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dual: np.ndarray,
) -> np.ndarray:
    """Optimise `dual` in place for the kernel FFᵀ / scale, and return its gradient."""
    _coordinate_descent(features, rows, scale, signs, low, high, dual)
    _restore_balance(dual)
    for _ in range(_MAX_ROUNDS):
        gradient = signs - project(features, rows, combine(features, rows, dual) / scale)
        rising, falling = np.where(dual < high, gradient, -np.inf), np.where(dual > low, gradient, np.inf)
        if rising.max() - falling.min() <= _TOLERANCE:
            return gradient
        # Solve exactly for the samples on the margin and those that most want to move.
        free = np.flatnonzero((low < dual) & (dual < high))
        keenest = np.argsort(-rising)[: _WORKING_SET // 2], np.argsort(falling)[: _WORKING_SET // 2]
        chosen = np.unique(np.concatenate([*keenest, free[: _MAX_WORKING_SET - _WORKING_SET]]))
        block, part = features[rows[chosen]].astype(np.float64), dual[chosen]
        optimise(block @ block.T / scale, low[chosen], high[chosen], part, gradient[chosen])
        dual[chosen] = part
    warn_unfinished()
    return gradient


def _restore_balance(dual: np.ndarray) -> None:
    """Make Σa = 0 by shrinking the smallest entries on the heavier side."""
    side = np.sign(dual.sum())
    heavy = np.flatnonzero(dual * side > 0)
    heavy = heavy[np.argsort(np.abs(dual[heavy]))]
    sizes = np.abs(dual[heavy])
    dual[heavy] -= side * np.clip(abs(dual.sum()) - (np.cumsum(sizes) - sizes), 0, sizes)
