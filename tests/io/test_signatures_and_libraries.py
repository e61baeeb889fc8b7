"""Published tables of weights, and data as other libraries keep it."""

import subprocess
import sys
from pathlib import Path

import anndata
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

import nickbio as nb
from nickbio.io._annotation._outside import read_each
from nickbio.io._write._h5ad import check_writable

TABLES = Path(__file__).parent / "tables"


def cohort(case):
    return nb.io.read_expression(TABLES / case / "expression.tsv", TABLES / case / "samples.tsv")


@pytest.mark.parametrize("column", ["signature", "class", "Kohorte"])
def test_signatures_in_one_table_are_scored_one_by_one_and_not_borrowed_together(column):
    adata, table = cohort("several_signatures"), pd.read_csv(TABLES / "several_signatures/signatures.csv")
    table = table.rename(columns={"signature": column})
    nb.tl.validate(adata, "relapse", table)
    found = nb.get.result(adata, "validate").comparison.set_index("signature")["score"]
    z = (adata.to_df() - adata.to_df().mean()) / adata.to_df().std()
    for name, rows in table.groupby(column):
        scores = z[rows["gene"]] @ rows["weight"].to_numpy()
        assert found[name] == pytest.approx(roc_auc_score(adata.obs["relapse"], scores))
    with pytest.raises(ValueError, match=f"{column}.*proliferation.*immune"):
        nb.tl.analyze(adata, "relapse", borrow=table, network_key=None)


@pytest.mark.parametrize(
    ("genes", "columns", "labels"),
    [
        ("ABCD", {"Model name": ["x", "", "y", ""]}, ["x", "y"]),
        ("ABCD", {"pathway": list("xxyy")}, [""]),
        ("AACD", {"chromosome": list("1122")}, [""]),
        ("ABAD", {"probe": list("pqrs"), "chip": list("xxyy")}, [""]),
        ("ABAD", {"change": ["up", "up", "down", "down"]}, [""]),
        ("ABAD", {"fdr": [0.1, 0.1, 0.2, 0.2]}, [""]),
    ],
)
def test_a_column_that_describes_genes_splits_nothing(genes, columns, labels):
    table = pd.DataFrame({"gene": list(genes), "weight": [1, 2, 3, 4], **columns})
    assert [one.label for one in read_each(table, name="table", analysis_key="")] == labels


def test_without_harmonising_coefficients_apply_to_the_values():
    adata, path = cohort("raw_coefficients"), TABLES / "raw_coefficients/cox.csv"
    weights = pd.read_csv(path, index_col="gene")["coefficient"]
    nb.tl.validate(adata, "relapse", path, harmonize="none")
    result, expected = nb.get.result(adata, "validate"), adata.to_df()[weights.index] @ weights
    assert_allclose(result.predictions["score"], expected)
    assert_allclose(result.recalibrated.scores(adata.to_df())[:, 0], expected)
    assert result.auc > 0.99
    assert "value_sum" in [note.kind for note in nb.notes.notes_of(result.notes)]


def test_nullable_strings_are_analysed_and_written(tmp_path):
    folder = TABLES / "h5ad_nullable_strings"
    adata = anndata.read_h5ad(folder / "cohort.h5ad")
    for table in (adata.obs, adata.var):
        table["remark"] = pd.array([None, *table.index[1:]], dtype="string")
        table["site"] = pd.array([None, *["a"] * (len(table) - 1)], dtype="string")
        table.index = table.index.astype("string")
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(tmp_path / "in.h5ad", convert_strings_to_categoricals=False)
    options = ["--target", "relapse", "--network", folder / "network.tsv", "--permutations", "2", "--jobs", "1"]
    command = [sys.executable, "-m", "nickbio", "analyze", tmp_path / "in.h5ad", *options, "--out", tmp_path / "out"]
    subprocess.run(command, check=True)
    assert anndata.read_h5ad(tmp_path / "out/data.h5ad").obs["remark"].isna().sum() == 1


def test_what_an_h5ad_cannot_hold_is_named_beforehand():
    adata = cohort("raw_coefficients")
    adata.obs["mixed"] = [1, "a"] * 20
    with pytest.raises(ValueError, match="mixed"):
        check_writable(adata)


def test_the_lasso_does_not_depend_on_metadata_routing():
    adata, scores = cohort("raw_coefficients"), []
    for routing in (False, True):
        with sklearn.config_context(enable_metadata_routing=routing):
            nb.tl.cross_validate(adata, "relapse", "lasso", n_repeats=1, n_jobs=1)
        scores.append(nb.get.result(adata, "cross_validate").predictions["score"])
    assert_allclose(*scores)


@pytest.mark.filterwarnings("ignore:.*zarr")
def test_a_zarr_store_is_read_or_called_what_it_is(tmp_path):
    adata = cohort("raw_coefficients")
    adata.write_zarr(tmp_path / "store")
    pd.testing.assert_frame_equal(nb.io.read_expression(tmp_path / "store").to_df(), adata.to_df())
    with pytest.raises(ValueError, match="zarr store without"):
        nb.io.read_expression(tmp_path / "store/obs")


def test_logged_counts_are_tested_as_their_counts():
    folder = TABLES / "xena_log_counts"
    logs = nb.io.read_expression(folder / "TCGA-DEMO.htseq_counts.tsv", folder / "samples.tsv")
    counts = anndata.AnnData((2 ** logs.to_df() - 1).round(), obs=logs.obs)
    for adata in (logs, counts):
        nb.tl.differential_expression(adata, "~ group")
    assert_allclose(*(nb.get.result(one, "differential_expression").table["logFC"] for one in (logs, counts)))


def test_classes_that_share_no_gene_are_not_added_up():
    adata = cohort("several_signatures")
    table = pd.DataFrame({"class": ["basal"] * 3 + ["luminal"] * 3, "gene": adata.var_names[:6], "weight": 1.0})
    nb.tl.validate(adata, "relapse", table)
    assert set(nb.get.result(adata, "validate").comparison["signature"]) == {"basal", "luminal"}
