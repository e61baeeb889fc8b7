"""Expression as the solvers want it, and the sums over a training set that need no network."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._jit import njit
from ..._memory import require_memory
from ..._typing import Matrix
from ...network import Smoother
from ...network._laplacian import MAX_DENSE_GENES
from ...network._smoother import SplitValues
from ...stats._values._dense import as_array, is_sparse

MAX_KERNEL_SAMPLES = 4_000
"""Beyond this, a cohort with more samples than genes is handled in gene space."""

_CHUNK = 2048
_SMALL_KERNEL = 300
_KEPT_SCATTERS = (5, 25)
_SPARE_VALUES = 2**25
_MAX_SPARSE_SHARE = 0.15


def _is_cheaper_in_gene_space(n_samples: int, n_genes: int, *, squared_loss: bool) -> bool:
    """A fit costs a multiple of n² from a kernel, p³ from XᵀX, and np² a step from features."""
    if n_samples > MAX_KERNEL_SAMPLES:
        return n_samples > n_genes
    return n_samples > max(_SMALL_KERNEL, n_genes * (3 if squared_loss else 8))


@njit(cache=True, nogil=True)
def _add_half_scatter(
    pointers: np.ndarray, columns: np.ndarray, values: np.ndarray, times: np.ndarray, half: np.ndarray
) -> None:
    """Add to `half` what, with its transpose, makes Xᵀ diag(`times`) X for a CSR matrix X."""
    for row in np.flatnonzero(times):
        first, end = pointers[row], pointers[row + 1]
        genes, levels = columns[first:end].astype(np.uint32), values[first:end]
        for j in range(len(genes)):
            line, factor = half[genes[j]], times[row] * levels[j]
            for k in range(j):
                line[genes[k]] += factor * levels[k]
            line[genes[j]] += factor * levels[j] / 2


class Moments(NamedTuple):
    """Of each gene in one training set."""

    mean: np.ndarray
    spread: np.ndarray
    correlations: np.ndarray
    """A row for each centred column of the response; 0 for a constant gene."""


class Cohort:
    """Centred on all samples, unless it is in gene space, so that no digits are lost later."""

    def __init__(self, values: Matrix, *, squared_loss: bool) -> None:
        self.n_samples, self.n_genes = values.shape
        self.in_gene_space = _is_cheaper_in_gene_space(*values.shape, squared_loss=squared_loss)
        self._squared_loss = squared_loss
        self.mean = np.asarray(values.mean(axis=0, dtype=np.float64)).ravel()
        self._scatters: dict[bytes, np.ndarray] = {}
        self._n_scatters = int(np.clip(_SPARE_VALUES // self.n_genes**2, *_KEPT_SCATTERS))
        self._split: SplitValues | None = None
        if self.in_gene_space:
            self.values = sparse.csr_array(values, dtype=np.float64) if sparse.issparse(values) else values
            return
        self.require(n_copies=1, n_tables=1)
        self.values = values.toarray(order="F") if is_sparse(values) else np.array(values, order="F")
        self.values = self.values.astype(np.float64, copy=False)
        self.values -= self.mean

    def require(self, *, n_copies: int, n_workers: int = 1, n_tables: int = 0) -> None:
        """Refuse `n_copies` geometries, `n_workers` at work and `n_tables` copies of the values, if memory is short."""
        n, p = float(self.n_samples), float(self.n_genes)
        if not self.in_gene_space:
            needed = 16 * n * p * n_workers + 8 * n * n * (n_copies + 3 * n_workers)
        elif self._squared_loss and p <= MAX_DENSE_GENES:
            needed = 8 * p * p * (1 + self._n_scatters - len(self._scatters) + 2 * n_copies + 4 * n_workers)
        else:
            needed = n * p * (4 * n_copies + 2)
        require_memory(
            needed + 8 * n * p * n_tables,
            f"Fitting {self.n_samples:,} samples x {self.n_genes:,} genes",
            "Choose fewer genes (`mask_var`), fewer samples or fewer jobs.",
        )

    def kernel(self, smoother: Smoother) -> np.ndarray:
        if smoother.penalty is None:
            return smoother.kernel(self.values)
        split, is_linked = self._split, smoother.is_linked(self.n_genes)
        if split is None or not np.array_equal(split.is_linked, is_linked):
            split = self._split = SplitValues(self.values, is_linked)
        return smoother.kernel(self.values, split)

    def _by_sample(self, train: np.ndarray, columns: np.ndarray) -> np.ndarray:
        # Added up, since a bootstrap repeats samples.
        return np.array([np.bincount(train, column, self.n_samples) for column in columns.T])

    def mixed(self, train: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """columnsᵀ X[train], without a copy of the rows."""
        return np.asarray(self._by_sample(train, columns) @ self.values)

    def center(self, train: np.ndarray) -> np.ndarray:
        """Each gene's mean."""
        mean = self.mixed(train, np.full((len(train), 1), 1 / len(train)))[0]
        return mean if self.in_gene_space else mean + self.mean

    def _mean_squares(self, shares: np.ndarray) -> np.ndarray:
        """`shares` times the squared values, which are squared in blocks that the processor's cache holds."""
        values = self.values
        if sparse.issparse(values):
            return shares @ values**2
        count = 1 + values.size // 2**16
        if values.flags.f_contiguous:
            return np.hstack(
                [shares @ np.square(block, dtype=np.float64) for block in np.array_split(values, count, axis=1)]
            )
        blocks = zip(np.array_split(shares, count, axis=1), np.array_split(values, count), strict=True)
        return np.asarray(sum(part @ np.square(block, dtype=np.float64) for part, block in blocks))

    def moments(self, trains: list[np.ndarray], responses: list[np.ndarray]) -> list[Moments]:
        """Of each training set, in one pass over the values."""
        by_sample = []
        for train, response in zip(trains, responses, strict=True):
            standard = response / np.maximum(response.std(axis=0), 1e-150)
            by_sample.append(self._by_sample(train, np.c_[np.ones(len(train)), standard]) / len(train))
        sums = np.asarray(np.concatenate(by_sample) @ self.values).reshape(len(trains), -1, self.n_genes)
        squares = self._mean_squares(np.array(by_sample)[:, 0])[:, None]
        variance = squares - sums[:, :1] ** 2
        spreads = np.sqrt(np.where(variance > 1e-12 * squares + 1e-24 * self.mean**2, variance, 0))
        means = sums[:, 0] if self.in_gene_space else sums[:, 0] + self.mean
        return list(map(Moments, means, spreads[:, 0], sums[:, 1:] / np.where(spreads > 0, spreads, np.inf)))

    def _chunks(self, rows: np.ndarray, columns: np.ndarray | slice) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, len(rows), _CHUNK):
            where = slice(start, start + _CHUNK)
            yield where, as_array(self.values[rows[where]][:, columns]) - self.mean[columns]

    def _scatter_about_mean(self, times: np.ndarray) -> np.ndarray:
        rows, scatter = np.flatnonzero(times), np.zeros((self.n_genes, self.n_genes))
        if is_sparse(values := self.values) and values.nnz < _MAX_SPARSE_SHARE * self.n_samples * self.n_genes:
            _add_half_scatter(values.indptr, values.indices, values.data, times.astype(np.float64), scatter)
            scatter -= np.outer(self.mean, times @ values - times.sum() * self.mean / 2)
            return scatter + scatter.T
        for where, chunk in self._chunks(rows, slice(None)):
            chunk *= np.sqrt(times[rows[where], None])
            scatter += chunk.T @ chunk
        return scatter

    @cached_property
    def _whole_scatter(self) -> np.ndarray:
        return self._scatter_about_mean(np.ones(self.n_samples))

    def scatter(self, train: np.ndarray) -> np.ndarray:
        """In gene space, XᵀX of the centred training samples. It is kept, since every network needs it."""
        key = train.tobytes()
        if (scatter := self._scatters.get(key)) is None:
            times, offset = np.bincount(train, minlength=self.n_samples), self.center(train) - self.mean
            # A training fold is all samples less a few.
            if times.max() == 1 and 2 * len(train) > self.n_samples:
                scatter = self._whole_scatter - self._scatter_about_mean(1 - times)
            else:
                scatter = self._scatter_about_mean(times)
            scatter -= len(train) * np.outer(offset, offset)
            self._scatters = dict([*list(self._scatters.items())[1 - self._n_scatters :], (key, scatter)])
        return scatter

    def product(
        self, columns: np.ndarray | slice, basis: np.ndarray | None, smoother: Smoother | None = None
    ) -> np.ndarray:
        """In gene space, the features X[:, columns] @ basis, or else X times the smoother's root."""
        dtype = np.float32 if self.n_samples > MAX_KERNEL_SAMPLES else np.float64
        features = np.empty((self.n_samples, self.n_genes if basis is None else basis.shape[1]), dtype)
        for where, chunk in self._chunks(np.arange(self.n_samples), columns):
            features[where] = smoother.root(chunk) if smoother else chunk @ basis
        return features


class ShiftedCohort(Cohort):
    """A cohort plus the outer product of `signal` and `shift`. Its values are only worked out if they are needed."""

    def __init__(self, base: Cohort, signal: np.ndarray, shift: np.ndarray) -> None:
        self.n_samples, self.n_genes, self.in_gene_space = base.n_samples, base.n_genes, base.in_gene_space
        self._squared_loss, self._n_scatters = base._squared_loss, base._n_scatters
        self._scatters, self._split = {}, None
        self._base, self._uncentred_signal, self.signal, self.shift = base, signal, signal - signal.mean(), shift
        self.mean = base.mean + signal.mean() * shift

    @cached_property
    def values(self) -> Matrix:  # type: ignore[override]
        signal = self._uncentred_signal if self.in_gene_space else self.signal
        return self._base.values + sparse.csr_array(signal[:, None]) @ sparse.csr_array(self.shift[None])

    @cached_property
    def _whole_scatter(self) -> np.ndarray:
        change = np.outer(self.shift, self.signal @ self._base.values + self.shift * (self.signal @ self.signal) / 2)
        return self._base._whole_scatter + (change + change.T)
