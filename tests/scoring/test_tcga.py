"""On an invented table of the form that `tcga_prior` gives, so that nothing is downloaded."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

import nickbio as nb
from nickbio._errors import SignatureError, TargetError
from nickbio.scoring._borrow import borrowed
from nickbio.scoring._tcga import tcga_weights
from nickbio.tl._study import Request, make_study


def cohort(seed=0):
    adata = nb.datasets.simulate(n_samples=60, n_genes=200, n_modules=2, effect=0.6, rng=seed)
    adata.obs["relapse"] = np.where(adata.obs["outcome"].astype(int), "yes", "no")
    return adata


def barcodes(n, form="TCGA-A1-{:04d}-01A"):
    return [form.format(number) for number in range(n)]


@pytest.fixture(scope="module")
def prior():
    z = np.random.default_rng(0).normal(size=(2, 200))
    return pd.DataFrame({"gene": cohort().var_names, "pooled_z": z[0], "cancer_z": z[1], "cancer": "BRCA"})


def loans(adata, prior, target="relapse", **options):
    return borrowed(make_study(Request(adata, target, network_key=False, **options)), prior, adata.obs)[1]


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
def test_the_weights_are_those_of_a_dense_solve(shape):
    rng = np.random.default_rng(1)
    values = (rng.standard_t(2, shape) + rng.normal(size=(shape[0], 1))) * rng.uniform(0.2, 2, shape[1])
    z, scores, spread = rng.normal(size=(shape[1], 2)), stats.zscore(values), values.std(axis=0)
    covariance = np.cov(scores.clip(-3, 3).T)
    ridge = 3 * np.linalg.eigvalsh(covariance)[-min(shape) :].mean()
    raw = z * np.abs(z) * (spread / (spread + np.median(spread)))[:, None]
    each = np.linalg.solve(covariance + ridge * np.eye(shape[1]), raw)
    expected = (each / (scores @ each).std(axis=0)).sum(axis=1)
    for given in (values, sparse.csr_array(values)):
        assert_allclose(tcga_weights(z, given), expected, atol=1e-8)


def test_the_weights_do_not_see_the_outcome_and_turn_round_for_a_good_one(prior):
    adata = cohort()
    adata.obs["alive"] = np.random.default_rng(0).permutation(adata.obs["relapse"])
    harm, good = loans(adata, prior), loans(adata, prior, "alive", positive="yes")
    assert_allclose(good.weights, -harm.weights)
    assert [one.sources["reversed"][0] for one in (harm, good)] == [False, True]
    assert_allclose(good.tcga_z[prior["gene"]], prior["cancer_z"])


def test_another_outcome_is_asked_about(prior):
    adata = cohort()
    adata.obs["subtype"] = adata.obs["relapse"].map({"yes": "basal", "no": "luminal"})
    with pytest.raises(TargetError, match=r"risk of 'death'.*not clear"):
        loans(adata, prior, "subtype")


@pytest.mark.parametrize("form", ["TCGA-A1-{:04d}-01A", "TCGA.AF.{:04d}", "rna_tcga_a1_{:04d}.bam"])
@pytest.mark.parametrize("in_column", [False, True])
def test_tcga_does_not_borrow_from_itself(prior, form, in_column):
    adata = cohort()
    if in_column:
        adata.obs["submitter"] = pd.Categorical(barcodes(60, form))
    else:
        adata.obs_names = barcodes(60, form)
    with pytest.raises(SignatureError, match="their barcodes"):
        loans(adata, prior)


def test_a_few_patients_of_tcga_are_left_out(prior):
    adata = cohort()
    adata.obs_names = [*barcodes(7), *adata.obs_names[7:]]
    assert loans(adata, prior).overlap["sample"].tolist() == barcodes(7)


def test_a_model_that_borrowed_is_not_validated_on_tcga(prior):
    adata, new = cohort(), cohort(1)
    nb.tl.analyze(adata, "relapse", borrow=prior, network_key=False, n_repeats=1, n_jobs=1)
    signature = nb.models.Signature.from_json(nb.get.result(adata, "analyze").signature.to_json())
    nb.tl.validate(new, "relapse", signature)
    new.obs_names = barcodes(60)
    with pytest.raises(SignatureError, match="their barcodes"):
        nb.tl.validate(new, "relapse", signature)
    with pytest.raises(SignatureError, match="their barcodes"):
        loans(new, signature)


def test_close_agreement_with_tcga_is_not_taken_for_a_table_of_this_cohort():
    adata = cohort()
    ill = adata.obs["relapse"] == "yes"
    t = stats.ttest_ind(adata[ill].X, adata[~ill].X).statistic
    with pytest.raises(SignatureError, match="chance variation"):
        loans(adata, pd.DataFrame({"gene": adata.var_names, "weight": t * np.abs(t)}))
    found = loans(adata, pd.DataFrame({"gene": adata.var_names, "pooled_z": t}))
    assert not found.sources["overlap_checked"][0]
