import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import nickbio as nb


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_array])
def test_the_meta_features_gram_matrix_is_the_kernel(adata, form):
    q = np.linalg.inv(np.eye(200) + 2 * sparse.csgraph.laplacian(adata.varp["network"].toarray()))
    expected = adata.X @ q @ adata.X.T
    adata.layers["values"], adata.X = form(adata.X), np.zeros(adata.shape)
    features = nb.tl.nick(adata, 2.0, layer="values", copy=True).obsm["X_nick"]
    assert "X_nick" not in adata.obsm
    assert_allclose(features @ features.T, expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_logs_are_taken_once_even_of_integers_or_a_view(form):
    counts = np.random.default_rng(0).poisson(80, (4, 50))
    whole = anndata.AnnData(form(counts.copy()))
    view = whole[:2]
    with pytest.warns(anndata.ImplicitModificationWarning):
        nb.pp.log_transform(view)
    nb.pp.log_transform(view)
    assert_allclose(view.to_df(), np.log2(1 + 1e6 * counts / counts.sum(axis=1, keepdims=True))[:2])
    assert_allclose(whole.to_df(), counts)
    assert len(nb.get.steps(view)) == 1


def test_an_analysis_takes_its_own_logs_and_leaves_the_data_alone(adata):
    linear = adata.copy()
    linear.X = 2**linear.X
    for one in (adata, linear):
        nb.tl.cross_validate(one, "outcome", n_repeats=1)
    scores = [nb.get.result(one, "cross_validate").predictions["score"] for one in (adata, linear)]
    assert_allclose(*scores, atol=1e-6)
    assert_allclose(linear.X, 2**adata.X)


def test_a_stated_log_scale_is_believed():
    percentages = anndata.AnnData(np.random.default_rng(0).uniform(1, 100, (5, 20)))
    stated = nb.pp.log_transform(percentages, scale="log", copy=True)
    nb.pp.log_transform(stated)
    assert_allclose(stated.X, percentages.X)


def test_an_infinite_value_is_named(adata):
    adata.X[2, 4] = -np.inf
    with pytest.raises(ValueError, match="'G5' in sample 'sample3' is infinite"):
        nb.tl.cross_validate(adata, "outcome")


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_impute_equals_pandas(adata, form):
    adata.X[np.random.default_rng(0).random(adata.shape) < 0.15] = np.nan
    expected = adata.to_df().dropna(axis="columns", thresh=48)
    adata.X = form(adata.X)
    pd.testing.assert_frame_equal(nb.get.expression(nb.pp.impute(adata)), expected.fillna(expected.mean()))


def test_a_network_is_matched_by_name(adata):
    shuffled = adata[:, np.random.default_rng(0).permutation(200)[:150]].copy()
    expected = shuffled.varp.pop("network")
    nb.pp.add_network(shuffled, nb.get.network(adata))
    assert (shuffled.varp["network"] != expected).nnz == 0


def test_merged_counts_are_still_counts_and_a_stray_code_is_not_a_scale(adata):
    counts = np.round(2**adata.X)
    counts[:, :10] += 0.5
    adata.X[0, 0] = 99
    assert (nb.stats.detect_scale(counts), nb.stats.detect_scale(adata.X)) == ("counts", "log")


def test_linear_values_that_were_put_back_are_logged(adata):
    expected = adata.X.copy()
    nb.pp.log_transform(adata)
    adata.X = 2**adata.X
    nb.pp.log_transform(adata)
    assert_allclose(adata.X, expected)


def test_a_backed_file_is_not_overwritten(adata, tmp_path):
    adata.X = 2**adata.X
    adata.write_h5ad(tmp_path / "data.h5ad")
    backed = anndata.read_h5ad(tmp_path / "data.h5ad", backed="r+")
    with pytest.raises(ValueError, match="to_memory"):
        nb.pp.log_transform(backed)
    assert_allclose(backed.X[:], adata.X)
    backed.file.close()


def test_a_design_takes_spellings_of_a_level_as_one(adata):
    adata.obs["clean"] = adata.obs["outcome"].map({0: "No", 1: "Yes"})
    adata.obs["typed"] = adata.obs["clean"].mask(np.arange(60) < 9, adata.obs["clean"].str.lower() + " ")
    clean, typed = (nb.tl.differential_expression(adata, f"~ {name}", copy=True) for name in ("clean", "typed"))
    assert_allclose(*(nb.get.result(one, "differential_expression").table["t"] for one in (clean, typed)))
