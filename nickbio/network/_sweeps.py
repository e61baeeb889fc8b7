"""The compiled inner loops. Each works on one block of `WIDTH` samples and releases the GIL."""

from typing import Any

import numpy as np

from .._jit import njit
from ._lanes import WIDTH, convert, put, row

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A CSR matrix: row pointers, column indices, values."""

_MAX_ITERATIONS = 20_000
_MAX_REFINEMENTS = 8


@njit(inline="always")
def _add_product(total: Any, matrix: Rows, index: int, block: np.ndarray) -> Any:
    pointers, columns, values = matrix
    for entry in range(pointers[index], pointers[index + 1]):
        total = total + convert(values[entry], block) * row(block, columns[entry])
    return total


@njit(inline="always")
def _load(values: np.ndarray, start: int, block: np.ndarray) -> None:
    width = min(WIDTH, values.shape[1] - start)
    for i in range(len(values)):
        put(block, i, convert(0, block))
        for k in range(width):
            block[i, k] = values[i, np.uint64(start + k)]


@njit(inline="always")
def _save(block: np.ndarray, values: np.ndarray, start: int) -> None:
    width = min(WIDTH, values.shape[1] - start)
    for i in range(len(values)):
        for k in range(width):
            values[i, np.uint64(start + k)] = block[i, k]


@njit(cache=True, nogil=True)
def _conjugate_gradients(lower: Rows, upper: Rows, work: np.ndarray, reduction: float) -> np.ndarray:
    """Solve (I - L - Lᵀ) z = b, given b in `work[0]`, with a symmetric Gauss-Seidel preconditioner.

    Eisenstat's (1981) form gets the preconditioner and the product from the same two triangular
    sweeps, so an iteration costs what Jacobi's does and goes more than twice as far.
    """
    residual, solution, direction, back, forward = work[0], work[1], work[2], work[3], work[4]
    n_nodes = len(residual)
    scalars = np.zeros((6, WIDTH), residual.dtype)
    norm, new_norm, curvature, step, momentum, goal = range(6)
    zero = convert(0, residual)

    total = zero
    for i in range(n_nodes):
        value = _add_product(row(residual, i), lower, i, residual)
        put(residual, i, value)
        put(solution, i, zero)
        put(direction, i, zero)
        total = total + value * value
    put(scalars, norm, total)
    put(scalars, goal, total * convert(reduction, residual))

    for _ in range(_MAX_ITERATIONS):
        for i in range(n_nodes - 1, -1, -1):
            value = row(residual, i) + row(scalars, momentum) * row(direction, i)
            put(direction, i, value)
            put(back, i, _add_product(value, upper, i, back))
        total = zero
        for i in range(n_nodes):
            value = _add_product(row(direction, i) - row(back, i), lower, i, forward)
            put(forward, i, value)
            total = total + row(direction, i) * (value + row(back, i))
        put(scalars, curvature, total)
        # A sample that has converged stands still, so its result does not depend on its block.
        for k in range(WIDTH):
            moving = scalars[norm, k] > scalars[goal, k] and scalars[curvature, k] > 0
            scalars[step, k] = scalars[norm, k] / scalars[curvature, k] if moving else 0
        total = zero
        for i in range(n_nodes):
            put(solution, i, row(solution, i) + row(scalars, step) * row(back, i))
            value = row(residual, i) - row(scalars, step) * (row(back, i) + row(forward, i))
            put(residual, i, value)
            total = total + value * value
        put(scalars, new_norm, total)
        finished = True
        for k in range(WIDTH):
            moving = scalars[step, k] > 0 and scalars[new_norm, k] > scalars[goal, k]
            scalars[momentum, k] = scalars[new_norm, k] / scalars[norm, k] if moving else 0
            scalars[norm, k] = scalars[new_norm, k]
            finished = finished and not moving
        if finished:
            break
    return solution


@njit(cache=True, nogil=True)
def solve_block(
    matrix: Rows,
    lower: Rows,
    upper: Rows,
    scaling: np.ndarray,
    values: np.ndarray,
    solutions: np.ndarray,
    exact: np.ndarray,
    work: np.ndarray,
    start: int,
    tolerance: float,
) -> float:
    """Solve M z = x for the columns of `values` from `start`, until ‖r‖² ≤ tolerance · xᵀz.

    The iterations use five scratch blocks, `work`, in the precision of `lower`. The residual
    r = x - M z uses three of float64, `exact`.
    Writes z to `solutions`, replaces x by x + r, and returns the largest ‖r‖² / xᵀz.
    """
    n_nodes = len(values)
    target, solution, residual, right_side = exact[0], exact[1], exact[2], work[0]
    _load(values, start, target)
    scalars = np.zeros((4, WIDTH))
    norm, energy, shrink, grow = range(4)
    zero = convert(0, target)

    total = zero
    for i in range(n_nodes):
        put(solution, i, zero)
        put(residual, i, row(target, i))
        total = total + row(target, i) * row(target, i)
    put(scalars, norm, total)
    error = 1.0
    for _ in range(_MAX_REFINEMENTS):
        # Unit length keeps float32 clear of overflow and underflow.
        for k in range(WIDTH):
            length = np.sqrt(scalars[norm, k])
            unsolved = scalars[norm, k] > tolerance * scalars[energy, k]
            scalars[grow, k], scalars[shrink, k] = length, 1 / length if unsolved else 0.0
        for i in range(n_nodes):
            scaled = row(residual, i) * row(scalars, shrink) * convert(scaling[i], target)
            put(right_side, i, convert(scaled, right_side))
        change = _conjugate_gradients(lower, upper, work, max(0.02 * tolerance / error, 1e-11))
        for i in range(n_nodes):
            scaled = convert(row(change, i), target) * row(scalars, grow) * convert(scaling[i], target)
            put(solution, i, row(solution, i) + scaled)
        total, overlap = zero, zero
        for i in range(n_nodes):
            value = row(target, i) - _add_product(zero, matrix, i, solution)
            put(residual, i, value)
            total = total + value * value
            overlap = overlap + row(target, i) * row(solution, i)
        put(scalars, norm, total)
        put(scalars, energy, overlap)
        error = 0.0
        for k in range(WIDTH):
            error = max(error, scalars[norm, k] / max(scalars[energy, k], 1e-300))
        if error <= tolerance:
            break

    for i in range(n_nodes):
        put(target, i, row(target, i) + row(residual, i))
    _save(solution, solutions, start)
    _save(target, values, start)
    return error


@njit(cache=True, nogil=True)
def rough_block(
    lower: Rows,
    upper: Rows,
    scaling: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    solutions: np.ndarray,
    work: np.ndarray,
    start: int,
    reduction: float,
) -> None:
    """One unrefined solve for the columns of `values` from `start`. Node i has the row `rows[i]` of both arrays.

    Their widths are multiples of `WIDTH`, and `solutions` is filled round and round.
    """
    right_side = work[0]
    stride, block = values.shape[1] // WIDTH, start // WIDTH
    for i in range(len(rows)):
        put(right_side, i, row(values, rows[i] * stride + block) * convert(scaling[i], values))
    solution = _conjugate_gradients(lower, upper, work, reduction)
    stride = solutions.shape[1] // WIDTH
    for i in range(len(rows)):
        put(solutions, rows[i] * stride + block % stride, row(solution, i) * convert(scaling[i], values))


@njit(cache=True, nogil=True)
def chebyshev_block(matrix: Rows, coefficients: np.ndarray, values: np.ndarray, work: np.ndarray, start: int) -> None:
    """Replace the columns of `values` from `start` by Σ c_k T_k(matrix) x (Clenshaw's recurrence)."""
    block, current, previous = work[0], work[1], work[2]
    _load(values, start, block)
    zero = convert(0, block)
    for i in range(len(block)):
        put(current, i, zero)
        put(previous, i, zero)
    for k in range(len(coefficients) - 1, -1, -1):
        factor, coefficient = convert(2.0 if k else 1.0, block), convert(coefficients[k], block)
        for i in range(len(block)):
            product = _add_product(zero, matrix, i, current)
            put(previous, i, coefficient * row(block, i) + factor * product - row(previous, i))
        current, previous = previous, current
    _save(current, values, start)
