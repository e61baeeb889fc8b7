"""Clinical variables inside an expression table must never become genes: they would give the outcome away."""

import numpy as np
import pandas as pd
import pytest

import nickbio as nb


@pytest.mark.parametrize("with_sample_table", [False, True])
@pytest.mark.parametrize("clinical_first", [False, True])
@pytest.mark.parametrize("transposed", [False, True])
def test_the_targets_neighbours_are_not_genes(adata, tmp_path, transposed, clinical_first, with_sample_table):
    genes, time = adata.to_df().rename(columns={"G1": "PID1"}), adata.obs["time"]
    clinical = pd.DataFrame({"t.dmfs": time, "met5y": adata.obs["outcome"], "size": time / 2, "TIMErecurrence": time})
    clinical = clinical.iloc[:, ::-1] if clinical_first else clinical
    table = clinical.join(genes) if clinical_first else genes.join(clinical)
    (table.T if transposed else table).to_csv(tmp_path / "table.csv")
    samples = clinical[["met5y"]] if with_sample_table else None
    found = nb.io.read_expression(tmp_path / "table.csv", samples, obs_columns=["met5y"])
    assert found.var_names.tolist() == genes.columns.tolist()
    assert found.obs["met5y"].tolist() == clinical["met5y"].tolist()


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_counts_with_thousands_points_are_counts(tmp_path, separator):
    counts = pd.DataFrame(np.round(2 ** np.random.default_rng(0).uniform(0, 21, (40, 3))).astype(int))
    counts = counts.add_prefix("Sample").add_prefix("G", axis=0).rename_axis("Sample")
    counts.map(lambda count: f"{count:,}".replace(",", ".")).to_csv(tmp_path / "counts.csv", sep=separator)
    np.testing.assert_array_equal(nb.io.read_expression(tmp_path / "counts.csv").X, counts.T)


def test_counts_without_ids_are_refused(tmp_path):
    (tmp_path / "counts.csv").write_text("a,b,c\n0,1,2\n7,0,3\n0,5,5\n")
    with pytest.raises(ValueError, match="Add a first column"):
        nb.io.read_expression(tmp_path / "counts.csv")
