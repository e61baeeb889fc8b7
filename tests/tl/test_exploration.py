import anndata
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import KernelPCA
from sklearn.metrics import adjusted_rand_score

import nickbio as nb

FIRST_GENES = [f"G{k + 1}" for k in range(20)]
VERBS = {
    "coexpression": {"n_pairs": 200, "n_permutations": 9},
    "pca": {"n_comps": 3, "beta": 1.0},
    "cluster": {},
    "enrich": {"gene_sets": {"ER+/HER2-": FIRST_GENES}, "genes": FIRST_GENES[:5]},
    "reveal": {"mask_var": np.arange(100) < 5},
}


@pytest.fixture
def adata():
    return nb.datasets.simulate(n_samples=40, n_genes=100, n_modules=2, effect=4)


@pytest.mark.parametrize("verb", VERBS)
def test_verbs_take_sparse_data_with_gaps_and_their_results_survive_a_file(adata, verb, tmp_path):
    adata.X[3, 2] = adata.X[:, 50] = np.nan
    thin = adata.copy()
    thin.X = sparse.csr_matrix(thin.X)

    dense = getattr(nb.tl, verb)(adata, copy=True, **VERBS[verb])
    assert getattr(nb.tl, verb)(thin, key_added="other", **VERBS[verb]) is None
    thin.write_h5ad(tmp_path / "data.h5ad")

    assert verb not in adata.uns
    restored = nb.get.result(anndata.read_h5ad(tmp_path / "data.h5ad"), "other")
    pd.testing.assert_frame_equal(restored.table, nb.get.result(dense, verb).table, check_dtype=False)


def test_plain_pca_has_the_eigenvalues_of_the_covariance(adata):
    nb.tl.pca(adata)
    eigenvalues = np.linalg.eigvalsh(np.cov(adata.X.T))[::-1][:39]
    table = nb.get.result(adata, "pca").table
    assert_allclose(table["variance"], eigenvalues)
    assert_allclose(adata.uns["pca"]["variance_ratio"], eigenvalues / eigenvalues.sum())
    assert table["cumulative_ratio"].iloc[-1] == pytest.approx(1)


def test_network_pca_is_kernel_pca_and_its_loadings_give_its_scores(adata):
    links = adata.varp["network"].toarray()
    kernel = adata.X @ np.linalg.solve(np.eye(100) + 2 * (np.diag(links.sum(axis=1)) - links), adata.X.T)
    nb.tl.pca(adata, 4, beta=2)
    expected = KernelPCA(4, kernel="precomputed").fit_transform(kernel)
    assert_allclose(abs(adata.obsm["X_pca"]), abs(expected), atol=1e-3)
    assert_allclose((adata.X - adata.X.mean(axis=0)) @ adata.varm["PCs"], adata.obsm["X_pca"], atol=1e-3)


def test_linear_intensities_are_logged_first(adata):
    linear = AnnData(2**adata.X, obs=adata.obs, var=adata.var)
    scores = [nb.tl.pca(data, 2, copy=True).obsm["X_pca"] for data in (adata, linear)]
    assert_allclose(*scores, atol=1e-8)


def test_sample_clusters_recover_the_classes_and_use_the_network_if_there_is_one(adata):
    nb.tl.cluster(adata)
    assert adjusted_rand_score(adata.obs["outcome"], adata.obs["cluster"]) == 1
    del adata.varp["network"]
    nb.tl.cluster(adata, key_added="plain")
    smooth, plain = nb.get.result(adata, "cluster"), nb.get.result(adata, "plain")
    assert (smooth.beta, plain.beta) == (1, 0)
    assert smooth.silhouette > plain.silhouette


def test_gene_clusters_are_enriched_for_the_planted_modules(adata, tmp_path):
    adata.X[:, -1] = 7.0
    modules = adata.var.groupby("module").groups
    path = tmp_path / "sets.gmt"
    path.write_text("".join(f"module{k}\tna\t" + "\t".join(genes) + "\n" for k, genes in modules.items()))

    nb.tl.cluster(adata, 5, axis="genes")
    nb.tl.enrich(adata, path, "cluster")

    result = nb.get.result(adata, "enrich")
    assert set(result.table.query("fdr < 1e-6")["gene_set"]) == {"module0", "module1"}
    assert result.n_universe == 99  # the constant gene could not have joined a cluster


def test_the_top_genes_of_the_analysis_are_tested_by_default(adata):
    nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=1, n_jobs=1)
    nb.tl.enrich(adata, {"planted": adata.var_names[:40], "rest": adata.var_names[40:]}, n_top=30)
    result = nb.get.result(adata, "enrich")
    assert result.table[["gene_set", "overlap"]].to_numpy().tolist() == [["planted", 30], ["rest", 0]]
    assert result.n_universe == 100


def test_a_boolean_column_is_a_list_of_genes(adata):
    nb.tl.enrich(adata, {"first": FIRST_GENES}, "planted")
    table = nb.get.result(adata, "enrich").table
    assert table[["overlap", "group_size", "expected"]].to_numpy().tolist() == [[20, 40, 8]]


@pytest.fixture
def courses():
    """Noisy courses of A' = NOT C, B' = A, C' = A AND B from every start, with the rows shuffled."""
    rows = []
    for start in range(8):
        a, b, c = (start >> k & 1 for k in range(3))
        for hour in (0, 2, 10):
            rows.append((f"run{start}", hour, a, b, c))
            a, b, c = 1 - c, a, a & b
    table = pd.DataFrame(rows, columns=["run", "hour", *"ABC"]).sample(frac=1, random_state=0).rename(index=str)
    values = 4 + 3 * table[[*"ABC"]] + np.random.default_rng(0).normal(scale=0.3, size=(24, 3))
    return AnnData(values, obs=table[["run", "hour"]])


@pytest.mark.parametrize("threshold", ["kmeans", "mean", 5.5])
def test_rules_come_from_noisy_courses_and_become_a_network(courses, threshold):
    courses.obs["hour"] = courses.obs["hour"].astype(str).astype("category")
    nb.tl.reveal(courses, "hour", series="run", threshold=threshold)
    result = nb.get.result(courses, "reveal")
    assert result.table["rule"].tolist() == ["NOT C", "A", "A AND B"]
    assert result.n_transitions == 16
    graph = result.to_networkx()
    assert set(graph.edges(data="sign")) == {("C", "A", -1), ("A", "B", 1), ("A", "C", 1), ("B", "C", 1)}
    assert nb.Network.from_networkx(graph).n_edges == 3


def test_a_table_of_transitions_skips_gaps_and_draws_twins_only_on_request():
    before = pd.DataFrame({"A": [0, 1, 0, 1, np.nan], "B": [0, 1, 0, 1, 1], "C": [0, 0, 1, 1, 0]}).rename(index=str)
    adata = AnnData(before.astype(float), layers={"next": before[[*"CCB"]].to_numpy()})
    nb.tl.reveal(adata, next_layer="next")
    result = nb.get.result(adata, "reveal")
    assert (result.n_transitions, result.n_incomplete) == (4, 1)
    assert list(result.to_networkx().predecessors("C")) == []
    assert list(result.to_networkx(ambiguous=True).predecessors("C")) == ["A", "B"]


def test_times_that_cannot_be_ordered_are_refused(courses):
    with pytest.raises(ValueError, match="have the same 'hour'"):
        nb.tl.reveal(courses, "hour")
    courses.obs["hour"] = courses.obs["hour"].astype(str) + "h"
    with pytest.raises(ValueError, match="h' in 'hour' is not a number"):
        nb.tl.reveal(courses, "hour", series="run")


@pytest.mark.parametrize(
    ("verb", "arguments", "message"),
    [
        ("pca", {"n_comps": 40}, "from 1 to 39"),
        ("pca", {"beta": 1, "network_key": "other"}, "no network 'other'"),
        ("cluster", {"network_key": "other"}, "no network 'other'"),
        ("cluster", {"n_clusters": 41}, "With 40 samples"),
        ("cluster", {"key_added": "outcome"}, "already have a column 'outcome'"),
        ("cluster", {"axis": "cells"}, "'samples' or 'genes'"),
        ("reveal", {"max_inputs": 6}, "too large"),
        ("reveal", {"threshold": "otsu"}, "kmeans, median, mean"),
        ("enrich", {"gene_sets": {"s": FIRST_GENES}}, "Run `tl.analyze`"),
        ("enrich", {"gene_sets": {"s": FIRST_GENES}, "genes": "G1"}, ".var has the columns"),
    ],
)
def test_bad_input_is_refused(adata, verb, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(nb.tl, verb)(adata, **arguments)
