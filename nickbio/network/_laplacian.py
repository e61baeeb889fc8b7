"""Functions of a graph's Laplacian B, applied to nodes x samples arrays."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

import numpy as np
from joblib import cpu_count
from scipy import fft, linalg, sparse

from .._errors import ArgumentError, NetworkError
from .._parallel import single_threaded_blas
from ._lanes import WIDTH
from ._sweeps import Rows, chebyshev_block, rough_block, solve_block

Output = TypeVar("Output")

MAX_DENSE_GENES = 6_000
"""The most linked genes for which a dense genes x genes matrix is ever formed."""

_CACHE_LINE = 64
_PANEL = 4 * WIDTH
_GUARANTEED_ERROR = 1e-6
_MAX_FLOAT32_DIAGONAL = 1e5
_MAX_CHEBYSHEV_DEGREE = 2**16


def _rows(matrix: sparse.sparray, dtype: type = np.float64) -> Rows:
    matrix = sparse.csr_array(matrix)
    # Unsigned indices spare numba the check for negative ones.
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data.astype(dtype)


def _scratch(n_blocks: int, n_nodes: int, dtype: type | np.dtype) -> np.ndarray:
    """Blocks whose rows start on cache lines. One set serves a thread: fresh pages cost as much as a solve."""
    size = n_blocks * n_nodes * WIDTH
    buffer: np.ndarray = np.empty(size + WIDTH, dtype)
    offset = -buffer.ctypes.data % _CACHE_LINE // buffer.itemsize
    return buffer[offset : offset + size].reshape(n_blocks, n_nodes, WIDTH)


def _share_blocks(work: Callable[[range], Output], n_samples: int, n_jobs: int) -> list[Output]:
    # The blocks write into one array, so they must stay in this process whatever joblib's backend is.
    starts = range(0, n_samples, WIDTH)
    n_cores = 1 if n_jobs == 1 else cpu_count()
    n_threads = min(len(starts), n_cores, n_jobs if n_jobs > 0 else n_cores + 1 + n_jobs)
    if n_threads <= 1:
        return [work(starts)]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, [starts[k::n_threads] for k in range(n_threads)]))


def laplacian_matrix(adjacency: sparse.csr_array, kind: str) -> sparse.csr_array:
    """D - A, or I - D^-½ A D^-½, for a graph with no isolated node."""
    strength = adjacency.sum(axis=1)
    matrix = sparse.diags_array(strength) - adjacency
    if kind == "combinatorial":
        return sparse.csr_array(matrix)
    if kind == "normalized":
        scaling = sparse.diags_array(strength**-0.5)
        return sparse.csr_array(scaling @ matrix @ scaling)
    raise ArgumentError(f"laplacian is {kind!r}. Use 'combinatorial', 'normalized' or 'equalized'.")


class Penalty:
    """The matrix M = I + βB, with all that can be reused between solves."""

    def __init__(self, adjacency: sparse.csr_array, beta: float, laplacian: str) -> None:
        self._scaled_laplacian = beta * laplacian_matrix(adjacency, laplacian)
        self._identity = sparse.eye_array(adjacency.shape[0], format="csr")
        self.matrix = self._identity + self._scaled_laplacian

    @cached_property
    def suits_float32(self) -> bool:
        return bool(self.matrix.diagonal().max() < _MAX_FLOAT32_DIAGONAL)

    @cached_property
    def _system(self) -> tuple[Rows, Rows, Rows, np.ndarray]:
        diagonal = self.matrix.diagonal()
        scaling = sparse.diags_array(diagonal**-0.5)
        lower = -sparse.tril(scaling @ self.matrix @ scaling, k=-1)
        dtype = np.float32 if self.suits_float32 else np.float64
        return _rows(self.matrix), _rows(lower, dtype), _rows(lower.T, dtype), diagonal**-0.5

    def solve(self, values: np.ndarray, *, tolerance: float, n_jobs: int) -> np.ndarray:
        """Z ≈ M⁻¹X. Overwrites `values`, X, with X + R, where R = X - MZ.

        Zᵀ(X + R) then differs from XᵀM⁻¹X by RᵀM⁻¹R and an antisymmetric part. As M ⪰ I, each
        entry of the former is at most `tolerance` times √(K_ii K_jj).
        """
        solutions = np.empty_like(values)
        system = self._system

        def solve_blocks(starts: range) -> float:
            scratch = _scratch(3, len(values), np.float64), _scratch(5, len(values), system[1][2].dtype)
            errors = [solve_block(*system, values, solutions, *scratch, start, tolerance) for start in starts]
            return max(errors, default=0.0)

        if not max(_share_blocks(solve_blocks, values.shape[1], n_jobs)) <= _GUARANTEED_ERROR:
            raise self._too_stiff()
        return solutions

    def rough_kernel(self, values: np.ndarray, rows: np.ndarray, scaling: np.ndarray, tolerance: float) -> np.ndarray:
        """XᵀSM⁻¹SX in float32, where X is `values[rows]`, a multiple of `WIDTH` wide, and S is diag(`scaling`)."""
        _, lower, upper, to_unit_diagonal = self._system
        n_samples = values.shape[1]
        kernel, work = np.zeros((n_samples, n_samples), np.float32), _scratch(5, len(rows), np.float32)
        solutions = _scratch(_PANEL // WIDTH, len(rows), np.float32).reshape(len(rows), _PANEL)
        # The stiffer the system, the more error a residual hides.
        scaling, reduction = scaling * to_unit_diagonal, 0.01 * tolerance / np.mean(to_unit_diagonal**-2)
        for first in range(0, n_samples, _PANEL):
            end = min(first + _PANEL, n_samples)
            for start in range(first, end, WIDTH):
                rough_block(lower, upper, scaling, rows, values, solutions, work, start, reduction)
            kernel[first:end, :end] = solutions[:, : end - first].T @ values[:, :end]
        return np.where(np.tri(n_samples, dtype=bool), kernel, kernel.T)

    def filter(self, values: np.ndarray, response: Callable[[np.ndarray], np.ndarray], *, n_jobs: int) -> np.ndarray:
        """Overwrite `values` with response(βB) X, by a Chebyshev series exact to about 1e-12."""
        # Both Laplacians have their eigenvalues within twice the largest diagonal entry.
        half_range = self._scaled_laplacian.diagonal().max()
        n_points = 64 + int(32 * np.sqrt(half_range))
        if n_points > _MAX_CHEBYSHEV_DEGREE:
            raise self._too_stiff()
        points = np.cos(np.pi * (np.arange(n_points) + 0.5) / n_points)
        coefficients = fft.dct(response(half_range * (points + 1))) / n_points
        coefficients[0] /= 2
        needed = np.flatnonzero(np.abs(coefficients) > 1e-13)[-1] + 1
        matrix = _rows(self._scaled_laplacian / half_range - self._identity)

        def filter_blocks(starts: range) -> None:
            scratch = _scratch(3, len(values), np.float64)
            for start in starts:
                chebyshev_block(matrix, coefficients[:needed], values, scratch, start)

        _share_blocks(filter_blocks, values.shape[1], n_jobs)
        return values

    @cached_property
    def inverse(self) -> np.ndarray:
        """Q = M⁻¹ as a dense matrix, which shuffled copies of a small network share."""
        with single_threaded_blas():
            return np.ascontiguousarray(linalg.inv(self._dense()))

    @cached_property
    def log_determinant(self) -> float:
        with single_threaded_blas():
            return float(2 * np.log(np.linalg.cholesky(self._dense()).diagonal()).sum())

    def cholesky_root(self, order: np.ndarray) -> np.ndarray:
        """The lower triangular L with LLᵀ = Q, for the nodes taken in `order`."""
        # If M in reversed order is UUᵀ, then U⁻ᵀ reversed again is L: Q itself is not needed.
        reverse = order[::-1]
        factor = linalg.cholesky(self._dense()[np.ix_(reverse, reverse)], lower=True, overwrite_a=True)
        return linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0].T[::-1, ::-1]

    def _dense(self) -> np.ndarray:
        if self.matrix.shape[0] > MAX_DENSE_GENES:
            raise NetworkError(
                f"The Cholesky root is a dense matrix, and {self.matrix.shape[0]:,} linked genes are past its "
                f"limit of {MAX_DENSE_GENES:,}. Use fewer genes, or root='symmetric' and restrict='genes'."
            )
        return self.matrix.toarray()

    def _too_stiff(self) -> NetworkError:
        return NetworkError(
            f"beta times a gene's summed edge weights reaches {self._scaled_laplacian.diagonal().max():.3g}, "
            "too large to solve accurately. Use a smaller beta, or scale the weights to about 1."
        )
