"""Expression as the solvers want it, and the sums over a training set that need no network."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from ..._memory import require_memory
from ..._typing import Matrix
from ...network import Smoother
from ...stats._values._dense import as_array, is_sparse

MAX_KERNEL_SAMPLES = 4_000
"""Beyond this, a cohort with more samples than genes is handled in gene space."""

_CHUNK = 2048
_KEPT_SCATTERS = 5


class Cohort:
    """Centred on all samples, unless it is in gene space, so that no digits are lost later."""

    def __init__(self, values: Matrix) -> None:
        self.n_samples, self.n_genes = values.shape
        self.in_gene_space = self.n_samples > max(MAX_KERNEL_SAMPLES, self.n_genes)
        self.mean = np.asarray(values.mean(axis=0, dtype=np.float64)).ravel()
        self._scatters: dict[bytes, np.ndarray] = {}
        if self.in_gene_space:
            self.values = sparse.csr_array(values, dtype=np.float64) if sparse.issparse(values) else values
            return
        self.require(n_copies=1)
        self.values = values.toarray(order="F") if is_sparse(values) else np.array(values, order="F")
        self.values = self.values.astype(np.float64, copy=False)
        self.values -= self.mean

    def require(self, *, n_copies: int, n_workers: int = 1) -> None:
        """Refuse to hold `n_copies` geometries, with `n_workers` at work on them, if memory is short."""
        n, p = float(self.n_samples), float(self.n_genes)
        needed = n * p * (4 * n_copies + 2)
        if not self.in_gene_space:
            needed = 8 * n * p * (1 + 2 * n_workers) + 8 * n * n * (n_copies + 3 * n_workers)
        require_memory(
            needed,
            f"Fitting {self.n_samples:,} samples x {self.n_genes:,} genes",
            "Choose fewer genes (`mask_var`), fewer samples or fewer jobs.",
        )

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

    @cached_property
    def _squares(self) -> Matrix:
        return self.values**2

    def correlations(self, train: np.ndarray, response: np.ndarray) -> np.ndarray:
        """Of each centred column of `response` with each gene; 0 for a constant gene."""
        evenly = np.full((len(train), 1), 1 / len(train))
        sums = self.mixed(train, np.c_[evenly, evenly * response / np.maximum(response.std(axis=0), 1e-150)])
        (shares,) = self._by_sample(train, evenly)
        if self.in_gene_space and not sparse.issparse(self.values):  # too large to keep twice
            squares = np.einsum("i,ij,ij->j", shares, self.values, self.values)
        else:
            squares = shares @ self._squares
        variance = squares - sums[0] ** 2
        return sums[1:] / np.sqrt(np.where(variance > 1e-12 * squares + 1e-24 * self.mean**2, variance, np.inf))

    def _chunks(self, rows: np.ndarray, columns: np.ndarray | slice) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, len(rows), _CHUNK):
            where = slice(start, start + _CHUNK)
            yield where, as_array(self.values[rows[where]][:, columns]) - self.mean[columns]

    def _scatter_about_mean(self, times: np.ndarray) -> np.ndarray:
        rows, scatter = np.flatnonzero(times), np.zeros((self.n_genes, self.n_genes))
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
            self._scatters = dict([*list(self._scatters.items())[1 - _KEPT_SCATTERS :], (key, scatter)])
        return scatter

    def product(
        self, columns: np.ndarray | slice, basis: np.ndarray | None, smoother: Smoother | None = None
    ) -> np.ndarray:
        """In gene space, float32 features: X[:, columns] @ basis, or else X times the smoother's root."""
        features = np.empty((self.n_samples, self.n_genes if basis is None else basis.shape[1]), np.float32)
        for where, chunk in self._chunks(np.arange(self.n_samples), columns):
            features[where] = smoother.root(chunk) if smoother else chunk @ basis
        return features
