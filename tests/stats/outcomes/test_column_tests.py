import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from nickbio.stats._outcomes._column_tests import column_tests
from nickbio.stats._outcomes._outcome import Classes, Continuous, Survival

N = 40
RNG = np.random.default_rng(0)
VALUES, ALONE = RNG.normal(5, 1, (N, 6)), RNG.permutation(N)
CODES, NAMES = np.arange(N) % 2, ("a", "b")


def assert_same(found, expected, row=0):
    np.testing.assert_allclose(found.statistic[row], expected.statistic, rtol=1e-7)
    np.testing.assert_allclose(found.p_value[row], expected.pvalue, rtol=1e-7)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_get_students_test(form, n_classes):
    codes = np.arange(N) % n_classes
    found = column_tests(form(VALUES), Classes(codes, tuple("abc"[:n_classes])), ALONE)
    last = codes == n_classes - 1
    assert_same(found, stats.ttest_ind(VALUES[last], VALUES[~last]), row=-1)
    np.testing.assert_allclose(found.fdr.ravel(), stats.false_discovery_control(found.p_value.ravel()))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_donor_counts_once_or_is_its_own_control(form):
    donors = np.arange(N) // 2
    means = pd.DataFrame(VALUES).groupby(donors).mean().to_numpy()
    between = column_tests(form(VALUES), Classes(donors % 2, NAMES), donors)
    assert_same(between, stats.ttest_ind(means[1::2], means[::2]))
    paired = column_tests(form(VALUES), Classes(CODES, NAMES), donors)
    assert_same(paired, stats.ttest_rel(VALUES[1::2], VALUES[::2]))


def test_batches_are_terms_of_a_linear_model():
    batches = np.arange(N) % 3
    amount = np.random.default_rng(1).normal(batches)
    design = np.column_stack([amount, np.eye(3)[batches]])
    slopes, left, *_ = np.linalg.lstsq(design, VALUES, rcond=None)
    expected = slopes[0] / np.sqrt(left / (N - 4) * np.linalg.inv(design.T @ design)[0, 0])
    found = column_tests(VALUES + 9 * batches[:, None], Continuous(amount, batches=batches), ALONE)
    np.testing.assert_allclose(found.statistic[0], expected)


def test_an_early_event_is_a_higher_risk():
    outcome = Survival(np.column_stack([np.exp(-VALUES[:, 0]), np.arange(N) % 4 > 0]))
    assert column_tests(VALUES, outcome, ALONE).statistic[0, 0] > 4


@pytest.mark.parametrize("groups", [ALONE, np.arange(N) // 2])
def test_what_only_the_batch_moves_has_no_evidence(groups):
    batches = np.arange(N) // 14
    found = column_tests(np.column_stack([np.full(N, 0.1), 0.3 * batches]), Classes(CODES, NAMES, batches), groups)
    assert found.p_value.tolist() == [[1, 1]]
