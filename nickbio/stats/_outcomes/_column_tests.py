"""Testing each column of a matrix against the outcome, allowing for donors and batches."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.stats import false_discovery_control

from ..._typing import Matrix
from .._patients._batches import crossed, level_means
from ._association import column_moments
from ._outcome import Outcome


class ColumnTests(NamedTuple):
    """Each is scores x columns: one row, or beyond two classes a row for each class against the rest."""

    statistic: np.ndarray
    """Student's t, positive with the class, a higher risk or a larger number. It is 0 where nothing can be tested."""
    p_value: np.ndarray
    fdr: np.ndarray
    """Benjamini and Hochberg's, over all rows and columns."""


def _by_donor(weights: np.ndarray, donors: np.ndarray) -> sparse.csr_array:
    """What sums each donor's samples with these weights."""
    return sparse.csr_array((weights, (donors, np.arange(len(donors)))))


def _between_donors(
    values: Matrix, response: np.ndarray, donors: np.ndarray, batches: np.ndarray
) -> tuple[np.ndarray, int]:
    """The partial correlation of the donors' means, given their batches, and its degrees of freedom."""
    mean_of = _by_donor(1 / np.bincount(donors)[donors], donors)
    shares = (mean_of @ _by_donor(np.ones(len(batches)), batches).T).toarray()
    if len(shares) < len(donors):
        values, response = mean_of @ values, mean_of @ response
    else:
        shares = shares[donors]
    basis, lengths, _ = np.linalg.svd(shares - shares.mean(axis=0), full_matrices=False)
    basis = basis[:, lengths > 1e-8]
    response = response - response.mean(axis=0) - basis @ (basis.T @ response)
    mean, variance = column_moments(values)
    left = len(shares) * variance - ((values.T @ basis) ** 2).sum(axis=1)
    # What is constant within each batch has rounding error left, not 0.
    left[left <= len(shares) * (1e-6 * variance + 1e-12 * mean**2)] = np.inf
    spread = (response**2).sum(axis=0)
    spread[spread < 1e-20 * spread.max(initial=1e-200)] = np.inf
    return (values.T @ response).T / np.sqrt(np.outer(spread, left)), len(shares) - basis.shape[1] - 2


def _within_donors(values: Matrix, response: np.ndarray, donors: np.ndarray) -> tuple[np.ndarray, int]:
    """The paired test, as a correlation: each donor whose outcome varies gives one contrast."""
    spread = np.bincount(donors, response**2)
    varies = spread > 1e-12 * spread.max()
    contrasts = _by_donor(response / np.sqrt(np.where(varies, spread, np.inf))[donors], donors)[varies] @ values
    mean, variance = column_moments(contrasts)
    size = np.sqrt(variance + mean**2)
    is_rounding = size <= 1e-9 * np.abs(values.mean(axis=0))
    return mean / np.where(is_rounding, np.inf, size), int(varies.sum()) - 1


def column_tests(values: Matrix, outcome: Outcome, groups: np.ndarray) -> ColumnTests:
    """Test each column of samples x columns. The donor, coded in `groups`, is the unit, however many samples it gave.

    For two classes this is Student's t-test, within the outcome's batches. Survival enters as martingale residuals,
    as in Cox's score test. If the outcome varies mostly within donors, each donor is compared with itself.
    """
    donors, response = crossed(groups), outcome.response
    batches = np.zeros(len(donors), dtype=int) if outcome.batches is None else crossed(outcome.batches)
    inside = response - level_means(response, crossed(donors, batches))
    if (inside**2).sum() > (response**2).sum() / 2:
        found = [_within_donors(values, column, donors) for column in inside.T]
        correlation, freedom = np.array([row for row, _ in found]), np.array([[count] for _, count in found])
    else:
        correlation, count = _between_donors(values, response, donors, batches)
        freedom = np.array([[count]])
    statistic = correlation * np.sqrt(np.maximum(freedom, 0) / np.maximum(1 - correlation**2, 1e-12))
    p_value = 2 * special.stdtr(np.maximum(freedom, 1), -np.abs(statistic))
    return ColumnTests(statistic, p_value, false_discovery_control(p_value, axis=None).reshape(p_value.shape))
