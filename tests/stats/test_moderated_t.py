"""tests/r/test_limma.py holds these statistics equal to limma's; the tests here need no R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from nickbio.stats import moderated_t

GROUP = np.arange(12) % 3
DESIGN = np.column_stack([np.ones(12), GROUP == 1, GROUP == 2])


@pytest.fixture
def values():
    rng = np.random.default_rng(0)
    return rng.normal(size=(12, 3000)) / np.sqrt(rng.chisquare(5, 3000) / 5)


def test_p_values_are_uniform_under_the_model(values):
    assert stats.kstest(moderated_t(values, DESIGN, [0, 1, 0])["P.Value"], "uniform").pvalue > 0.01


def test_one_gene_gets_the_ordinary_t(values):
    a, b = values[:5, 0], values[5:, 0]
    table = moderated_t(values[:, :1], np.column_stack([np.ones(12), np.arange(12) >= 5]), [0, 1])
    assert_allclose(table.loc[0, ["t", "P.Value"]], stats.ttest_ind(b, a)[:2])


def test_the_unit_of_a_covariate_does_not_matter(values):
    assert_allclose(
        moderated_t(values, DESIGN * [1, 1e9, 1e-9], [0, 1, 0])["t"],
        moderated_t(values, DESIGN, [0, 1, 0])["t"],
    )


def test_a_gene_that_lacks_the_reference_group_gets_no_estimate(values):
    values[GROUP == 0, 0] = values[GROUP == 2, 1] = np.nan
    table = moderated_t(values, DESIGN, [0, 1, 0])
    assert table.loc[0].drop("AveExpr").isna().all()
    assert table.loc[1, "logFC"] == pytest.approx(values[GROUP == 1, 1].mean() - values[GROUP == 0, 1].mean())


@pytest.mark.parametrize(
    ("values", "design", "contrast", "message"),
    [
        (np.ones((5, 12)), DESIGN, [0, 1, 0], "one row for each sample"),
        (np.ones((12, 5)), DESIGN, [0, 1], "must hold 3 finite weights"),
        (np.ones((12, 5)), DESIGN[:, [0, 1, 1]], [0, 1, 0], r"columns \[1, 2\] are confounded"),
        (np.full((12, 5), -np.inf), DESIGN, [0, 1, 0], "60 values are infinite"),
        (np.full((12, 5), np.nan), DESIGN, [0, 1, 0], "No gene has more observed values"),
    ],
)
def test_bad_input_names_the_cause(values, design, contrast, message):
    with pytest.raises(ValueError, match=message):
        moderated_t(values, design, contrast)
