"""Conjugate gradients for the squared loss and for Cox's, without the GIL.

They minimise ½ aᵀKa / C + loss(Ka). A normalised kernel is well conditioned, so some twenty products with it do
the work of a factorisation. Each product runs on the whole cohort's kernel, so no training set is copied out.
"""

import numpy as np

from ..._jit import njit
from ...stats._survival._curves import Slots, expected_events

Operator = tuple[np.ndarray, np.ndarray, np.ndarray, float]
"""K as a kernel or as float32 features x samples, the other having no rows; the training samples; and its scale."""

_MAX_STEPS = 100
_MAX_TRIALS = 8
_FLOAT32_ERROR = 1e-7
_FAST = {"contract", "reassoc", "nsz"}


# Compiled apart, its sums would be ordered in one way by the run that compiles it and in another by later runs.
@njit(inline="always")
def _product(operator: Operator, dual: np.ndarray) -> np.ndarray:
    """K `dual`, centred on the training samples."""
    kernel, features, train, scale = operator
    n, width = len(train), max(len(kernel), features.shape[1])
    spread, total, used = np.zeros(width), np.zeros(width), np.zeros(width)
    mean = 0.0
    for k in range(n):
        mean += dual[k] / n
    for k in range(n):
        spread[train[k]] += dual[k] - mean
        used[train[k]] = 1
    for i in range(len(features)):
        feature, along = features[i], 0.0
        for j in range(width):
            along += feature[j] * spread[j]
        for j in range(width):
            total[j] += feature[j] * along
    for i in range(len(kernel)):
        if used[i]:
            line, own, along = kernel[i], spread[i], 0.0
            for j in range(i):
                along += line[j] * spread[j]
                total[j] += line[j] * own
            total[i] += along + line[i] * own
    product, mean = np.empty(n), 0.0
    for k in range(n):
        mean += total[train[k]] / n
    for k in range(n):
        product[k] = (total[train[k]] - mean) / scale
    return product


@njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def _conjugate_gradients(
    operator: Operator, response: np.ndarray, slots: Slots, C: float, tolerance: float, dual: np.ndarray
) -> bool:
    n = len(dual)
    fitted = _product(operator, dual)
    direction, change, trial = np.zeros(n), np.zeros(n), np.empty(n)
    residual, earlier = np.empty(n), np.zeros(n)
    length, slope, last_norm = C, 0.0, np.inf
    for step in range(_MAX_STEPS):
        # The secant method finds where the slope along `direction` is 0. The first round has no direction yet.
        tried, tried_slope = 0.0, slope
        for attempt in range(_MAX_TRIALS):
            for k in range(n):
                trial[k] = fitted[k] + length * change[k]
            expected = expected_events(slots, response, trial)[0] if len(slots[0]) else trial
            left = 0.0
            for k in range(n):
                residual[k] = response[k] - expected[k] - (dual[k] + length * direction[k]) / C
                left += residual[k] * change[k]
            if abs(left) <= (0.01 if attempt else 0.0) * slope:
                break
            tried, tried_slope, length = length, left, length + left * (length - tried) / (tried_slope - left)
        else:
            return False
        pull = _product(operator, residual)
        size, norm, overlap, squares = 0.0, 0.0, 0.0, 0.0
        for k in range(n):
            dual[k] += length * direction[k]
            fitted[k] = trial[k]
            size += dual[k] * fitted[k]
            norm += residual[k] * pull[k]
            overlap += earlier[k] * pull[k]
            squares += pull[k] * pull[k]
        if abs(norm) * C**2 <= tolerance**2 * size:
            return True
        # Polak and Ribière's direction.
        momentum, slope = max((norm - overlap) / last_norm, 0.0), 0.0
        for k in range(n):
            direction[k] = residual[k] + momentum * direction[k]
            change[k] = pull[k] + momentum * change[k]
            slope += residual[k] * change[k]
            earlier[k] = residual[k]
        if not (norm > 0 and slope > 0):  # rounding has taken over
            return False
        if step == 0:
            length = 1 / (1 / C + squares / norm)
        last_norm = norm
    return False


def descend(
    matrix: np.ndarray,
    is_kernel: bool,
    train: np.ndarray,
    scale: float,
    response: np.ndarray,
    slots: Slots,
    C: float,
    tolerance: float,
    dual: np.ndarray,
) -> bool:
    """Improve `dual` in place. Returns whether the weights' relative error is within `tolerance`.

    `matrix` is a kernel, or features x samples. With `slots`, the loss is Cox's and `response` holds the events.
    With empty ones it is the squared loss.
    """
    if is_kernel:
        operator = matrix, np.empty((0, 0), np.float32), train, float(scale)
    elif tolerance < _FLOAT32_ERROR:
        return False
    else:
        # A step is as quick as the features can be read.
        features = matrix.astype(np.float32, order="C").take(train, axis=1)
        operator = np.empty((0, 0)), features, np.arange(len(train)), float(scale)
    return _conjugate_gradients(operator, np.array(response, dtype=np.float64), slots, float(C), tolerance, dual)
