"""Whether samples that share a label resemble one another, beyond what their outcome explains."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from ..._typing import Matrix
from .._outcomes._association import column_moments, top_columns
from .._outcomes._folds import as_splits, assign_folds
from .._outcomes._outcome import Outcome
from .._values._dense import as_array
from .._values._missing import filled

_MAX_SAMPLES, _MAX_GENES = 1_200, 5_000
_MIN_CELLS, _MIN_UNDETECTED = 100, 0.25
_DAMPING = 3.0
_N_FOLDS, _N_REPEATS = 5, 3


class Likeness(NamedTuple):
    correlation: float
    """The intraclass correlation: the share of the genes' variance that samples of one level have in common."""
    p_value: float


def _basis(columns: np.ndarray) -> np.ndarray:
    variances, vectors = np.linalg.eigh(columns.T @ columns)
    kept = variances > 1e-8 * max(variances[-1], 1)
    return columns @ (vectors[:, kept] / np.sqrt(variances[kept]))


class Resemblance:
    """The similarities of a study's samples, computed when first needed. Of a large study, a random part is used."""

    def __init__(self, values: Matrix, explained: np.ndarray) -> None:
        self._values, n_samples = values, values.shape[0]
        self.rows = np.sort(np.random.default_rng(0).permutation(n_samples)[:_MAX_SAMPLES])
        self._explained = linalg.orth(np.c_[np.ones(len(self.rows)), explained[self.rows]])

    @cached_property
    def _profiles(self) -> np.ndarray:
        values = self._values if len(self.rows) == self._values.shape[0] else self._values[self.rows]
        values = filled(values)
        variance = column_moments(values)[1]
        genes = top_columns(variance, _MAX_GENES)
        return as_array(values[:, genes[variance[genes] > 1e-12]], np.float64)

    @cached_property
    def are_cells(self) -> bool:
        """Single cells are many, and most genes go undetected in some of them."""
        if len(self.rows) < _MIN_CELLS or not self._profiles.size:
            return False
        return bool((self._profiles == self._profiles.min(axis=0)).mean() > _MIN_UNDETECTED)

    @cached_property
    def _kernel(self) -> np.ndarray:
        scaled = ((self._profiles - self._profiles.mean(axis=0)) / self._profiles.std(axis=0)).astype(np.float32)
        return (scaled @ scaled.T).astype(float) / max(scaled.shape[1], 1)

    def _unexplained(self, columns: np.ndarray) -> np.ndarray:
        return columns - self._explained @ (self._explained.T @ columns)

    def _at_one_length(self, kernel: np.ndarray) -> np.ndarray:
        """So that a few noisy samples do not pass for a level that differs."""
        lengths = np.sqrt(np.maximum(np.diag(kernel), 1e-12))
        return self._unexplained(self._unexplained(kernel / np.outer(lengths, lengths)).T)

    @cached_property
    def _residual(self) -> np.ndarray:
        return self._at_one_length(self._unexplained(self._unexplained(self._kernel).T))

    @cached_property
    def _damped(self) -> np.ndarray:
        """As a ridge sees the samples. Otherwise chance along the strongest pattern would hide all the others."""
        return self._at_one_length(np.linalg.solve(self._residual + _DAMPING * np.eye(len(self.rows)), self._residual))

    @cached_property
    def _moments(self) -> tuple[int, float, float, float]:
        """The residual dimensions, and the mean, variance and third central moment of their eigenvalues."""
        kernel, size = self._damped, len(self.rows) - self._explained.shape[1]
        first = np.trace(kernel) / size
        second = (kernel**2).sum() / size
        third = (kernel @ kernel * kernel).sum() / size
        return size, first, second - first**2, third - 3 * first * second + 2 * first**3

    def within(self, codes: np.ndarray, *, trend: np.ndarray | None = None) -> Likeness:
        """How alike the samples of one code are; -1 is no code. A smooth `trend` along a number does not count.

        The variance between levels is compared with that along as many random directions, by its first three moments.
        """
        codes = codes[self.rows]
        found, sizes = np.unique(codes[codes >= 0], return_counts=True)
        if not (sizes > 1).any():
            return Likeness(0.0, 1.0)
        members = self._unexplained((codes[:, None] == found[sizes > 1]).astype(float))
        if trend is not None:
            smooth = _basis(self._unexplained(np.vander(trend[self.rows], 4)))
            members -= smooth @ (smooth.T @ members)
        basis = _basis(members)
        rank = basis.shape[1]
        if not rank or len(self.rows) - self._explained.shape[1] - rank < 2:
            return Likeness(0.0, 1.0)
        size, mean, variance, third = self._moments
        if variance < 1e-12:
            return Likeness(0.0, 1.0)
        shared = (basis * (self._residual @ basis)).sum()
        between, inside = shared / rank, (np.trace(self._residual) - shared) / (size - rank)
        correlation = (between - inside) / (between + (sizes[sizes > 1].mean() - 1) * inside)
        total = (basis * (self._damped @ basis)).sum()
        z = (total - rank * mean) / np.sqrt(2 * rank * (size - rank) * variance / ((size - 1) * (size + 2)))
        skewness = max(np.sqrt(8 / (rank * size)) * third / variance**1.5 * (1 - rank / size), 0.05)
        shape = 4 / skewness**2
        return Likeness(float(correlation), float(special.gammaincc(shape, max(shape + z * np.sqrt(shape), 0))))

    def trial_scores(self, outcome: Outcome, groups: np.ndarray) -> np.ndarray:
        """Out-of-fold scores of a plain ridge for `rows`, which show what a model would make of these samples."""
        outcome, groups, kernel = outcome[self.rows], groups[self.rows], self._kernel
        scores, rng = np.zeros((len(outcome), outcome.n_scores)), np.random.default_rng(0)
        for _ in range(_N_REPEATS):
            for train, test in as_splits(assign_folds(outcome, groups, _N_FOLDS, rng)):
                if len(train) and len(test):
                    response = outcome.response[train] - outcome.response[train].mean(axis=0)
                    weights = np.linalg.solve(kernel[np.ix_(train, train)] + np.eye(len(train)), response)
                    scores[test] += kernel[np.ix_(test, train)] @ weights / _N_REPEATS
        if outcome.judged_by_rank:
            return scores
        return scores * outcome.shrinkage(scores) + outcome.values.mean()
