import numpy as np
import pytest
from numpy.testing import assert_allclose

from nickbio.stats._pooling import random_effects


def test_pooling_agrees_with_a_worked_example():
    # By hand: Q is 1 for the three cohorts, which leaves the fixed weights, and 8 for the two.
    alike = random_effects(np.array([0.6, 0.7, 0.8]), np.array([0.1, 0.1, 0.2]), cross_trained=True)
    assert alike.value == pytest.approx(2 / 3)
    assert_allclose([alike.low, alike.high], 2 / 3 + np.array([-1.96, 1.96]) * np.sqrt(2 / 225), atol=1e-4)
    found = random_effects(np.array([0.5, 0.9]), np.array([0.1, 0.1]))
    assert (found.tau**2, found.i_squared) == pytest.approx((0.07, 7 / 8))


@pytest.mark.parametrize("n_cohorts", [3, 6])
def test_the_interval_holds_the_mean_of_a_few_cohorts_that_differ(n_cohorts):
    scores = np.random.default_rng(0).normal(0.7, np.hypot(0.06, 0.04), (600, n_cohorts))
    errors = np.full(n_cohorts, 0.04)
    low, high = np.transpose([random_effects(row, errors, cross_trained=True)[1:3] for row in scores])
    assert np.mean((low > 0.7) | (high < 0.7)) <= 0.075


@pytest.mark.parametrize("tau", [0, 0.06])
@pytest.mark.parametrize("n_cohorts", [2, 3, 5])
def test_the_interval_holds_the_mean_of_independent_cohorts_of_unequal_sizes(n_cohorts, tau):
    errors = np.linspace(0.02, 0.07, n_cohorts)
    scores = np.random.default_rng(0).normal(0.7, np.hypot(tau, errors), (1000, n_cohorts))
    low, high = np.transpose([random_effects(row, errors)[1:3] for row in scores])
    assert np.mean((low > 0.7) | (high < 0.7)) <= 0.075


# From metafor's rma(yi, sei=sei, method="DL", test="adhoc"): b, ci.lb, ci.ub, sqrt(tau2), I2 / 100 and QEp.
@pytest.mark.parametrize(
    ("values", "errors", "expected"),
    [
        ([0.61, 0.78], [0.03, 0.05], [0.6902941, -0.3880768, 1.768665, 0.1129159, 0.8823529, 0.003551465]),
        ([0.7, 0.69, 0.72], [0.03, 0.06, 0.04], [0.7048276, 0.6089497, 0.8007055, 0, 0, 0.8909906]),
        (
            [0.9, 0.1, 0.55, 0.3, 1.2],
            [0.12, 0.3, 0.15, 0.2, 0.25],
            [0.6320782, 0.1139742, 1.150182, 0.3144341, 0.7462768, 0.003350956],
        ),
    ],
)
def test_pooling_agrees_with_metafor(values, errors, expected):
    assert_allclose(random_effects(np.array(values), np.array(errors)), expected, rtol=1e-6, atol=1e-9)
