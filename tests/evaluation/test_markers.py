import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import nickbio as nb
from nickbio.io._annotation._outside import read_outside


@pytest.fixture(scope="module")
def analysed():
    adata = nb.datasets.simulate(n_samples=60, n_genes=300, effect=0.6)
    adata.X = 8 + (adata.X - adata.X.mean(axis=0)) * np.random.default_rng(0).uniform(0.2, 1.5, adata.n_vars)
    nb.tl.analyze(adata, "outcome", n_permutations=1, n_repeats=1, n_jobs=1)
    return adata


def test_markers_have_students_test_and_come_by_their_damped_t(analysed):
    genes = nb.get.result(analysed).genes
    values, is_case = analysed.to_df()[genes["gene"]], analysed.obs["outcome"].astype(bool)
    expected = stats.ttest_ind(values[is_case], values[~is_case])

    assert_allclose(genes["statistic"], expected.statistic, atol=1e-3)
    assert_allclose(genes["fdr"], stats.false_discovery_control(expected.pvalue), rtol=1e-2)
    damped = np.abs(expected.statistic) * values.std() / (values.std() + values.std().median())
    assert damped.diff().max() < 1e-3
    assert not genes["statistic"].abs().is_monotonic_decreasing


def test_modules_and_the_table_as_a_signature_follow_the_effects(analysed, tmp_path):
    genes = nb.get.result(analysed).genes
    effects = genes.set_index("gene")["effect"]
    strongest = effects[genes["degree"].to_numpy() > 0].abs().nlargest(100).index
    assert set(genes.loc[genes["module"] > 0, "gene"]) <= set(strongest)

    nb.io.write_table(genes, tmp_path / "genes.csv")
    signature = read_outside(tmp_path / "genes.csv").signature
    assert_allclose(pd.Series(signature.weights[0], signature.genes)[effects.index], effects, rtol=1e-4)
