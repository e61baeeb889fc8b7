import numpy as np
import pytest

import nickbio as nb
from nickbio.stats._patients._mirror import mirrors


def top_signs(values, y, size):
    correlations = np.corrcoef(values.T, y)[-1, :-1]
    return np.sign(correlations) * (np.abs(correlations) >= np.sort(np.abs(correlations))[-size])


@pytest.mark.parametrize("size", [5, 10])
def test_the_signs_of_a_few_top_genes_are_a_cohorts_own_only_if_they_come_from_it(size):
    cohort = nb.datasets.example()
    values, rng = np.asarray(cohort.X[:, :2000], dtype=float), np.random.default_rng(0)
    here, there = values[::2], values[1::2]
    for _ in range(5):
        y = rng.permutation(79) % 2 * 1.0
        assert mirrors(here, top_signs(here, y, size), y, np.arange(79))
        signal = np.outer(y, values.std(axis=0) * (np.arange(2000) < 40))
        assert not mirrors(here + signal, top_signs(there + signal, y, size), y, np.arange(79))
