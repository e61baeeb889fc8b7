import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nickbio as nb
from nickbio.cli._sources import load_expression


@pytest.fixture
def cells():
    rng = np.random.default_rng(0)
    donors = rng.integers(6, size=300)
    obs = pd.DataFrame(
        {
            "donor": pd.Categorical([f"D{i}" for i in donors]),
            "disease": pd.Categorical(np.where(donors < 3, "yes", "no")),
            "age": 40 + donors,
            "type": pd.Categorical(rng.choice(["B", "CD4-positive, T"], 300)),
            "quality": rng.random(300),
        },
        index=[str(i) for i in range(300)],
    )
    counts = sparse.csr_matrix(rng.poisson(rng.gamma(0.5, 3, 40), (300, 40)).astype("float32"))
    return anndata.AnnData(counts, obs=obs, var=pd.DataFrame(index=[f"G{j}" for j in range(40)]))


def sums(cells, by="donor"):
    return cells.to_df().groupby(cells.obs[by].astype(str)).sum().astype(float).rename_axis(None)


def logged(cells, base=np.e):
    values = cells.X.toarray()
    return sparse.csr_matrix(np.log1p(1e4 * values / values.sum(axis=1, keepdims=True)) / np.log(base))


def test_counts_are_summed_and_constant_columns_kept(cells, tmp_path):
    nb.pp.pseudobulk(cells, by="donor").write_h5ad(tmp_path / "bulk.h5ad")
    bulk = anndata.read_h5ad(tmp_path / "bulk.h5ad")
    pd.testing.assert_frame_equal(bulk.to_df(), sums(cells))
    assert bulk.obs.columns.tolist() == ["donor", "disease", "age", "n_cells"]
    assert bulk.obs["age"].tolist() == [40, 41, 42, 43, 44, 45]
    assert bulk.obs["n_cells"].to_dict() == cells.obs["donor"].value_counts().to_dict()


def test_each_cell_type_has_rows_of_its_own(cells):
    bulk = nb.pp.pseudobulk(cells, ["donor", "type"])
    assert bulk.n_obs == 12
    np.testing.assert_equal(bulk[bulk.obs["type"] == "B"].X.toarray(), sums(cells[cells.obs["type"] == "B"]).to_numpy())
    assert bulk.obs_names[0] == "D0_B"


def test_unlabelled_cells_and_small_groups_are_left_out(cells):
    cells.obs["donor"] = cells.obs["donor"].mask(cells.obs["donor"] == "D1")
    sizes = cells.obs["donor"].value_counts()
    assert set(nb.pp.pseudobulk(cells, "donor", min_cells=50).obs_names) == set(sizes.index[sizes >= 50])
    assert "D1" not in nb.pp.pseudobulk(cells, "donor").obs_names


@pytest.mark.parametrize("kept_in", ["layer", "raw", "log_transform"])
def test_the_counts_behind_logged_values_are_found(cells, kept_in):
    expected = sums(cells)
    if kept_in == "log_transform":
        nb.pp.log_transform(cells)
    elif kept_in == "layer":
        cells.layers["counts"], cells.X = cells.X.copy(), logged(cells)
    else:
        cells.raw = cells.copy()
        cells.X = logged(cells)
        cells = cells[:, :10]
    bulk = nb.pp.pseudobulk(cells, "donor")
    pd.testing.assert_frame_equal(bulk.to_df(), expected)
    nb.pp.log_transform(bulk)
    np.testing.assert_allclose((2**bulk.X - 1).sum(axis=1), 1e6)


@pytest.mark.parametrize("base", [np.e, 2])
def test_logs_are_undone_and_never_summed(cells, base):
    cells.X = logged(cells, base)
    bulk = nb.pp.pseudobulk(cells, "donor")
    np.testing.assert_allclose(bulk.X.sum(axis=1), 1e4 * bulk.obs["n_cells"], rtol=1e-4)


def test_scaled_values_are_refused(cells):
    cells.X = cells.X.toarray() - cells.X.toarray().mean(axis=0)
    with pytest.raises(ValueError, match="logged or scaled"):
        nb.pp.pseudobulk(cells, "donor")


def test_the_commands_join_a_table_of_donors_and_choose_a_cell_type(cells, tmp_path):
    cells.obs["donor"] = cells.obs["age"] - 39  # numbered, as the cells are
    cells.write_h5ad(tmp_path / "cells.h5ad")
    pd.DataFrame({"id": range(6, 0, -1), "outcome": list("fedcba")}).to_csv(tmp_path / "donors.csv", index=False)
    source = {"source": tmp_path / "cells.h5ad", "samples": tmp_path / "donors.csv"}
    bulk = load_expression(**source, pseudobulk="donor,type=CD4-positive, T")
    pd.testing.assert_frame_equal(bulk.to_df(), sums(cells[cells.obs["type"] != "B"]))
    assert bulk.obs["outcome"].tolist() == list("abcdef")
    with pytest.raises(ValueError, match="'type' differs among the cells of one donor"):
        load_expression(**source, pseudobulk="donor", obs_columns=["type"])
    with pytest.raises(ValueError, match="No cell has the type 'NK'"):
        load_expression(**source, pseudobulk="donor,type=NK")
