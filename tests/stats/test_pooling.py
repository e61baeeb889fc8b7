import numpy as np
import pytest
from numpy.testing import assert_allclose

from nickbio.stats._pooling import random_effects


def test_pooling_agrees_with_a_worked_example():
    # By hand: Q is 1 for the three cohorts, which leaves the fixed weights, and 8 for the two.
    alike = random_effects(np.array([0.6, 0.7, 0.8]), np.array([0.1, 0.1, 0.2]))
    assert alike["pooled"] == pytest.approx(2 / 3)
    assert_allclose(alike["pooled_ci"], 2 / 3 + np.array([-1.96, 1.96]) * np.sqrt(2 / 225), atol=1e-4)
    found = random_effects(np.array([0.5, 0.9]), np.array([0.1, 0.1]))
    assert (found["tau"] ** 2, found["i_squared"]) == pytest.approx((0.07, 7 / 8))


@pytest.mark.parametrize("n_cohorts", [3, 6])
def test_the_interval_holds_the_mean_of_a_few_cohorts_that_differ(n_cohorts):
    scores = np.random.default_rng(0).normal(0.7, np.hypot(0.06, 0.04), (600, n_cohorts))
    low, high = np.transpose([random_effects(row, np.full(n_cohorts, 0.04))["pooled_ci"] for row in scores])
    assert np.mean((low > 0.7) | (high < 0.7)) <= 0.075
