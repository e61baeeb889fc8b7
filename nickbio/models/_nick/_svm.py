"""The SVM's dual problem on a kernel, solved to rounding error without the GIL.

With a = α∘y it reads: maximise yᵀa - ½ aᵀKa, with Σa = 0 and low ≤ a ≤ high. Pairwise steps (Fan, Chen and
Lin 2005) find which bounds hold, and Newton steps on the other samples finish the job.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..._jit import njit

TOLERANCE = 1e-9
_MAX_PAIRWISE_STEPS = 3_000_000
_RIDGE = 1e-8
_FAST = {"contract", "reassoc", "nsz", "arcp"}


@njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def _dot(left: np.ndarray, right: np.ndarray, length: int) -> float:
    total = 0.0
    for k in range(length):
        total += left[k] * right[k]
    return total


@njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def _subtract(target: np.ndarray, factor: float, source: np.ndarray, length: int) -> None:
    for k in range(length):
        target[k] -= factor * source[k]


@njit(cache=True, nogil=True, error_model="numpy")
def _factor(kernel: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Cholesky of K + c11ᵀ + εI on the free samples, with its diagonal inverted.

    With more free samples than genes K is singular. The ε then gives long steps along its null space,
    which push the surplus samples to their bounds.
    """
    size = len(free)
    # Steps sum to 0, so the constant changes nothing, but it removes a centred kernel's null direction.
    constant = kernel[free[0], free[0]]
    factor = np.empty((size, size))
    for i in range(size):
        line, source = factor[i], kernel[free[i]]
        for j in range(i):
            line[j] = (source[free[j]] + constant - _dot(line, factor[j], j)) * factor[j, j]
        pivot = (source[free[i]] + constant) * (1 + _RIDGE) - _dot(line, line, i)
        line[i] = 1 / np.sqrt(pivot) if pivot > 0 else 0.0
    return factor


@njit(cache=True, nogil=True, error_model="numpy")
def _substitute(factor: np.ndarray, vector: np.ndarray) -> None:
    for i in range(len(vector)):
        vector[i] = (vector[i] - _dot(factor[i], vector, i)) * factor[i, i]
    for i in range(len(vector) - 1, -1, -1):
        vector[i] *= factor[i, i]
        _subtract(vector, vector[i], factor[i], i)


@njit(cache=True, nogil=True, error_model="numpy")
def _newton_steps(
    kernel: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dual: np.ndarray,
    gradient: np.ndarray,
    free: np.ndarray,
) -> None:
    """Head for the optimum over the free samples. Each that meets a bound on the way stays there."""
    size = len(free)
    factor = _factor(kernel, free)
    direction, change, normal = np.empty(size), np.zeros(size), np.ones(size)
    for k in range(size):
        direction[k] = gradient[free[k]]
    _substitute(factor, direction)
    # Each constraint, first Σa = 0 and then a held sample, is one projection in the factor's metric.
    basis = np.empty((size // 2 + 2, size))
    held = np.zeros(size, np.bool_)
    for constraint in range(len(basis)):
        vector = basis[constraint]
        for k in range(size):
            vector[k] = normal[k]
        _substitute(factor, vector)
        for earlier in range(constraint):
            _subtract(vector, _dot(normal, basis[earlier], size), basis[earlier], size)
        length = _dot(normal, vector, size)
        if not length > 0:
            break
        for k in range(size):
            vector[k] /= np.sqrt(length)
        _subtract(direction, _dot(normal, direction, size) / np.sqrt(length), vector, size)
        step, blocked = 1.0, -1
        for k in range(size):
            normal[k] = 0.0
            if not held[k] and direction[k] != 0:
                bound = high[free[k]] if direction[k] > 0 else low[free[k]]
                room = (bound - dual[free[k]] - change[k]) / direction[k]
                if room < step:
                    step, blocked = max(room, 0.0), k
        for k in range(size):
            change[k] += 0.0 if held[k] else step * direction[k]
        if blocked < 0:
            break
        change[blocked] = (high if direction[blocked] > 0 else low)[free[blocked]] - dual[free[blocked]]
        held[blocked], normal[blocked] = True, 1.0
        for k in range(size):
            direction[k] *= 1 - step

    _accept_if_better(kernel, low, high, dual, gradient, free, change, held)


@njit(cache=True, nogil=True, error_model="numpy")
def _accept_if_better(
    kernel: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    dual: np.ndarray,
    gradient: np.ndarray,
    free: np.ndarray,
    change: np.ndarray,
    held: np.ndarray,
) -> None:
    """Rounding can spoil a Newton step on a nearly singular kernel. Pairwise steps then carry on alone."""
    proposal, drift, roomiest, most_room = np.empty(len(free)), 0.0, 0, 0.0
    for k, i in enumerate(free):
        value = dual[i] + change[k]
        room = min(high[i] - value, value - low[i])
        proposal[k] = value if room > 0 and not held[k] else high[i] if 2 * value > high[i] + low[i] else low[i]
        drift += proposal[k] - dual[i]
        if room > most_room and not held[k]:
            roomiest, most_room = k, room
    if not abs(drift) <= most_room:
        return
    proposal[roomiest] -= drift
    moved = gradient.copy()
    for k, i in enumerate(free):
        _subtract(moved, proposal[k] - dual[i], kernel[i], len(moved))
    gain, level = 0.0, gradient[free[0]] + moved[free[0]]
    for k, i in enumerate(free):
        gain += (proposal[k] - dual[i]) * (gradient[i] + moved[i] - level)
    if gain > 0:
        for k in range(len(moved)):
            gradient[k] = moved[k]
        for k, i in enumerate(free):
            dual[i] = proposal[k]


@njit(cache=True, nogil=True, error_model="numpy")
def optimise(kernel: np.ndarray, low: np.ndarray, high: np.ndarray, dual: np.ndarray, gradient: np.ndarray) -> bool:
    """Improve a feasible `dual` and its `gradient`, y - Ka, in place. Returns whether they are optimal."""
    n = len(dual)
    diagonal, gains, free = np.empty(n), np.empty(n), np.empty(n, np.int64)
    for k in range(n):
        diagonal[k] = kernel[k, k]
    last_newton = 0
    for iteration in range(_MAX_PAIRWISE_STEPS):
        if iteration - last_newton > n // 2 and iteration % 16 == 0:
            size = 0
            for k in range(n):
                if low[k] < dual[k] < high[k]:
                    free[size] = k
                    size += 1
            # Spend about as long on Newton steps as on pairwise ones.
            if size > 2 and size**3 < 60 * n * (iteration - last_newton):
                _newton_steps(kernel, low, high, dual, gradient, free[:size])
                last_newton = iteration

        i, highest, lowest = 0, -np.inf, np.inf
        for k in range(n):
            rising = gradient[k] if dual[k] < high[k] else -np.inf
            if rising > highest:
                i, highest = k, rising
            lowest = min(lowest, gradient[k] if dual[k] > low[k] else np.inf)
        if highest - lowest <= TOLERANCE:
            return True
        row, floor = kernel[i], 1e-12 * diagonal[i] + 1e-300
        for k in range(n):
            gap = max(highest - gradient[k], 0.0) if dual[k] > low[k] else 0.0
            gains[k] = gap * gap / max(diagonal[i] + diagonal[k] - 2 * row[k], floor)
        j, best = 0, -1.0
        for k in range(n):
            if gains[k] > best:
                j, best = k, gains[k]
        other = kernel[j]
        room_i, room_j = high[i] - dual[i], dual[j] - low[j]
        step = min((highest - gradient[j]) / max(diagonal[i] + diagonal[j] - 2 * row[j], floor), room_i, room_j)
        dual[i] = high[i] if step == room_i else dual[i] + step
        dual[j] = low[j] if step == room_j else dual[j] - step
        for k in range(n):
            gradient[k] -= step * (row[k] - other[k])
    return False


def warn_unfinished() -> None:
    warnings.warn(
        "The SVM stopped before its optimum. Use normalize=True, log-scale values or a smaller C.",
        ConvergenceWarning,
        stacklevel=2,
    )


def intercept(low: np.ndarray, high: np.ndarray, dual: np.ndarray, gradient: np.ndarray) -> float:
    """The middle of the optimal range, which is one point if any sample lies on the margin."""
    slack = 1e-10 * np.abs(dual).max()
    return float(gradient[dual < high - slack].max() + gradient[dual > low + slack].min()) / 2
