import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nickbio as nb

METHODS = ["mean", "median", "max_mean", "max_variance"]
MAPPING = {f"p{i}": f"G{i % 7}" for i in range(24)}


@pytest.fixture
def values():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(10, 24)), columns=list(MAPPING)).rename(index="s{}".format)
    frame[frame < -0.5] = 0
    frame.iloc[0, [0, 1, 7, 14, 21]] = np.nan
    return frame


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_agrees_with_pandas(method, container, values):
    adata = anndata.AnnData(values)
    adata.X, adata.layers["filled"] = container(values.to_numpy()), container(values.fillna(0).to_numpy())
    collapsed = nb.pp.collapse_probes(adata, MAPPING, method=method)
    for layer, frame in {None: values, "filled": values.fillna(0)}.items():
        if method in {"mean", "median"}:
            expected = frame.T.groupby(MAPPING).agg(method).T
        else:
            best = (values.mean() if method == "max_mean" else values.var(ddof=0)).groupby(MAPPING).idxmax()
            expected = frame[best].set_axis(best.index, axis=1)
            assert collapsed.var["probes"].tolist() == best.tolist()
        pd.testing.assert_frame_equal(nb.get.expression(collapsed, layer=layer), expected)


@pytest.mark.parametrize("method", ["mean", "median"])
def test_a_sample_is_the_same_alone_as_in_a_batch(method, values):
    adata = anndata.AnnData(values)
    batch = nb.pp.collapse_probes(adata, MAPPING, method=method)
    for i in (0, 3):
        np.testing.assert_array_equal(nb.pp.collapse_probes(adata[[i]], MAPPING, method=method).X[0], batch.X[i])


def test_every_form_of_mapping_gives_the_same(values, tmp_path):
    adata, series = anndata.AnnData(values), pd.Series(MAPPING)
    table = pd.DataFrame({"ID": series.index, "Title": "x", "Gene Symbol": series.to_numpy()})
    table.to_csv(tmp_path / "table.csv")
    series.to_csv(tmp_path / "bare.tsv", sep="\t", header=False)
    expected = nb.pp.collapse_probes(adata, MAPPING).to_df()
    adata.var["symbol"] = series.astype("category")
    for mapping in (
        None,
        series,
        series.set_axis(adata.var_names),
        series.rename(str.upper),
        table,
        tmp_path / "table.csv",
        tmp_path / "bare.tsv",
    ):
        pd.testing.assert_frame_equal(nb.pp.collapse_probes(adata, mapping).to_df(), expected)


@pytest.mark.parametrize(
    ("multi_gene", "expected"),
    [("drop", {"A": 1}), ("first", {"A": 1.5, "C": 4}), ("all", {"A": 1.5, "B": 2, "C": 4, "D": 4})],
)
def test_probes_of_several_genes(multi_gene, expected):
    adata = anndata.AnnData(pd.DataFrame([np.arange(1.0, 6)], index=["s"], columns=list("pqrst")))
    mapping = pd.Series(["A /// A", "A /// B", None, "C", "D"], index=list("pqrss"))
    collapsed = nb.pp.collapse_probes(adata, mapping, multi_gene=multi_gene)
    assert collapsed.to_df().iloc[0].to_dict() == expected
    detail = nb.get.steps(collapsed)["detail"].iloc[-1]
    assert "1 probe that the probe table does not list. Left out 1 probe without a gene" in detail
    assert ("2 probes with several genes" in detail) == (multi_gene == "drop")
    assert nb.get.steps(adata).empty


def test_a_missing_or_wrong_table_is_explained(values):
    adata = anndata.AnnData(values)
    with pytest.raises(ValueError, match="Give a probe table"):
        nb.pp.collapse_probes(adata)
    with pytest.raises(ValueError, match=r"data have p0.*table has 1007_s_at"):
        nb.pp.collapse_probes(adata, {"1007_s_at": "DDR1"})
    with pytest.raises(ValueError, match="method is 'mode'"):
        nb.pp.collapse_probes(adata, MAPPING, method="mode")
    adata.var["chromosome"] = "X"
    with pytest.raises(ValueError, match="Give a probe table"):
        nb.pp.collapse_probes(adata)
