import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, read_h5ad
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import sparse

import nickbio as nb

CONTAINERS = ["ExpressionSet", "SummarizedExperiment", "SingleCellExperiment"]


@pytest.fixture
def adata():
    obs = pd.DataFrame(
        {
            "tumour grade": pd.Categorical(["high", None, "low"], ["low", "mid", "high"], ordered=True),
            "note": ["NA", None, "Größe"],
            "age": [61.5, np.nan, 40],
            "visits": [1, 2, 3],
            "treated": pd.array([True, None, False], dtype="boolean"),
        },
        index=["1", "patient-2", "患者"],
    )
    var = pd.DataFrame({"kept": [True, False, True, True]}, index=["HLA-A", "NA", "1007_s_at", "TP53"])
    values = np.array([[1, np.nan, 0, 4], [0, 0, 7, -np.pi], [9, 0, 0, 1e-300]])
    data = AnnData(values, obs=obs, var=var, obsm={"X_pca": np.arange(6.0).reshape(3, 2)})
    data.layers["logcounts"] = sparse.csr_matrix(np.nan_to_num(values) * 2)
    data.varp["network"] = sparse.csr_matrix(([0.5, 0.5, 2, 2], ([0, 3, 2, 3], [3, 0, 3, 2])), shape=(4, 4))
    data.uns["study"] = {"title": "Ünï", "size": 3, "one": np.array([1.5]), "empty": np.array([])}
    return data


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_matrix])
def test_a_round_trip_keeps_everything(adata, container, as_matrix):
    adata.X = as_matrix(adata.X)
    back = nb.r.from_bioconductor(nb.r.to_bioconductor(adata, container))

    assert_array_equal(dense(back.X), dense(adata.X))
    assert sparse.issparse(back.X) == (sparse.issparse(adata.X) and container != "ExpressionSet")
    assert_frame_equal(back.obs, adata.obs)
    assert_frame_equal(back.var, adata.var)
    assert_array_equal(dense(back.layers["logcounts"]), dense(adata.layers["logcounts"]))
    assert_array_equal(back.varp["network"].toarray(), adata.varp["network"].toarray())
    assert_array_equal(back.obsm["X_pca"], adata.obsm["X_pca"])
    np.testing.assert_equal(back.uns["study"], adata.uns["study"])


def test_r_sees_its_own_types(adata, r, tmp_path):
    nb.r.write_rds(adata, tmp_path / "x.rds", container="SingleCellExperiment")
    facts = r(
        """x <- readRDS(path); a <- SummarizedExperiment::assay
        as.integer(c(validObject(x), a(x)["TP53", "patient-2"] == -pi, !is.nan(a(x)[2, 1]), is.na(a(x)[2, 1]),
          is(a(x, "logcounts"), "dgCMatrix"), identical(is.na(x$note), c(FALSE, TRUE, FALSE)),
          identical(x$`tumour grade`, ordered(c("high", NA, "low"), c("low", "mid", "high"))),
          SingleCellExperiment::rowPair(x, "network", asSparse = TRUE)[1, 4] == 0.5))""",
        path=str(tmp_path / "x.rds"),
    )
    assert list(facts) == [1] * 8


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_network_follows_genes_that_r_subsets(adata, r, container, tmp_path):
    path = tmp_path / 'it\'s a "file".rds'
    nb.r.write_rds(adata, path, container=container)
    r("saveRDS(readRDS(path)[c(4, 2, 1), 3:2], path)", path=str(path))
    back, expected = nb.r.read_rds(path), adata[[2, 1], [3, 1, 0]]
    assert_array_equal(back.varp["network"].toarray(), expected.varp["network"].toarray())
    assert_array_equal(back.obsm["X_pca"], expected.obsm["X_pca"])


def test_a_container_made_in_r_can_be_saved_as_h5ad(r, tmp_path):
    r(
        """m <- matrix(c(1:5, NA), 2, dimnames = list(c("a", "b"), c("x", "y", "z")))
        samples <- S4Vectors::DataFrame(day = as.Date("2020-01-31") + 0:2,
          kind = addNA(factor(c("u", NA, "v"))),
          pair = I(cbind(time = 1:3, status = 0)), tags = I(list(1:2, "k", NULL)), n = c(1L, NA, 3L))
        assays <- list(counts = m, logcounts = m / 2)
        saveRDS(SummarizedExperiment::SummarizedExperiment(assays, colData = samples), path)""",
        path=str(tmp_path / "x.rds"),
    )
    nb.r.read_rds(tmp_path / "x.rds").write_h5ad(tmp_path / "x.h5ad")
    back = read_h5ad(tmp_path / "x.h5ad")
    assert_array_equal(back.layers["counts"], [[1, 2], [3, 4], [5, np.nan]])
    assert_array_equal(back.X * 2, back.layers["counts"])
    assert back.obs.loc["x"].tolist() == ["2020-01-31", "u", 1, 0, "1 /// 2", 1]
    assert back.obs.loc["y", ["kind", "n"]].isna().all()


def test_gene_ids_may_repeat_where_the_container_allows(adata):
    adata.var_names = ["A", "B", "A", "C"]
    back = nb.r.from_bioconductor(nb.r.to_bioconductor(adata))
    assert_frame_equal(back.var, adata.var)
    assert_array_equal(back.varp["network"].toarray(), adata.varp["network"].toarray())
    with pytest.raises(ValueError, match="gene names repeat: A"):
        nb.r.to_bioconductor(adata, "ExpressionSet")


def test_igraph_keeps_weights_and_lone_genes():
    edges = pd.DataFrame({"a": ["A", "B"], "b": ["B", "C"], "w": [0.5, 2]})
    network = nb.Network.from_edges(edges, weight="w", genes=["alone"])
    back = nb.r.from_igraph(nb.r.to_igraph(network))
    assert set(back.genes) == {"A", "B", "C", "alone"}
    assert (back.subgraph(network.genes).adjacency != network.adjacency).nnz == 0


@pytest.mark.parametrize(
    "network",
    [
        "igraph::make_graph(c('100000', '7', '7', '100000'))",
        "data.frame(from = 1e5, to = 7)",
        "cbind('100000', '7')",
        "matrix(c(1, 0, 0, 1), 2, dimnames = list(c('7', '100000'), c('100000', '7')))",
    ],
)
def test_each_kind_of_network_is_read(r, network, tmp_path):
    r(f"saveRDS({network}, path)", path=str(tmp_path / "n.rds"))
    (edge,) = nb.r.read_rds_network(tmp_path / "n.rds").edges().itertuples(index=False)
    assert set(edge) == {"7", "100000", 1.0}


@pytest.mark.parametrize(
    ("read", "code", "message"),
    [
        ("read_rds", "saveRDS(matrix(1:4, 2), path)", "lacks row names"),
        ("read_rds", "saveRDS(rbind(a = 1:2, b = 1:2), path)", "lacks column names"),
        ("read_rds", "saveRDS(cbind(a = c(x = 1), a = 2), path)", "sample names repeat: a"),
        ("read_rds", "saveRDS(data.frame(gene = 'a', x = 1, y = '2,5'), path)", "not numbers: y"),
        ("read_rds", "saveRDS(sum, path)", "not an object of class function"),
        ("read_rds", "save(path, file = path)", r"saveRDS\(\), not save\(\)"),
        (
            "read_rds",
            "saveRDS(runif(999), path); writeBin(readBin(path, 'raw', 999), path)",
            "truncated",
        ),
        ("read_rds", "file.create(path)", "empty"),
        ("read_rds", "writeBin(serialize(runif(99), NULL)[1:99], path)", "R cannot read"),
        ("read_rds_network", "saveRDS(igraph::make_ring(3), path)", "no vertex names"),
        ("read_rds_network", "saveRDS(diag(2), path)", "without row names"),
    ],
)
def test_bad_files_name_the_cause(r, read, code, message, tmp_path):
    r(code, path=str(tmp_path / "bad.rds"))
    with pytest.raises(ValueError, match=message):
        getattr(nb.r, read)(tmp_path / "bad.rds")


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz"])
def test_a_changed_byte_is_found_before_r_reads_wrong_values(r, compression, tmp_path):
    path = tmp_path / "x.rds"
    code = "saveRDS(matrix(sin(1:900), 30, dimnames = list(1:30, 1:30)), path, compress = compression)"
    r(code, path=str(path), compression=compression)
    assert nb.r.read_rds(path).shape == (30, 30)
    damaged = bytearray(path.read_bytes())
    damaged[3000] ^= 1
    path.write_bytes(damaged)
    with pytest.raises((ValueError, OSError), match=r"corrupt|Invalid data stream"):
        nb.r.read_rds(path)


def test_a_failed_write_leaves_the_old_file(adata, tmp_path):
    (path := tmp_path / "x.rds").write_text("old")
    adata.layers["exprs"] = adata.X
    with pytest.raises(ValueError, match="Rename that layer"):
        nb.r.write_rds(adata, path, container="ExpressionSet")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("x.rds", "old")]
