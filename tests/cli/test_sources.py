import json
from pathlib import Path

import anndata
import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli._app import app
from nickbio.cli._sources import load_expression, load_network, probe_table
from nickbio.preparation._to_genes import to_genes

CASES = Path(__file__).parents[1] / "io" / "cases"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def network_of(*genes):
    return nb.Network.from_edges(pd.DataFrame([genes], columns=["a", "b"]))


def test_a_sample_table_joins_a_geo_file(tmp_path):
    (tmp_path / "samples.csv").write_text("patient,array,response\n1,GSM3,yes\n2,GSM1,no\n")
    adata = load_expression(CASES / "GSE_gzipped_series_matrix.txt", samples=tmp_path / "samples.csv")
    assert adata.obs["response"].dropna().to_dict() == {"GSM1": "no", "GSM3": "yes"}
    assert "group" in adata.obs


@pytest.mark.parametrize(
    ("load", "message"),
    [
        (
            lambda: load_expression(CASES / "GSE_empty_table_series_matrix.txt"),
            "supplementary files or in NCBI's counts",
        ),
        (
            lambda: load_expression(CASES / "ncbi_counts_subset.tsv", platform="GPL1"),
            "`platform` does not apply",
        ),
        (lambda: load_expression(CASES / "GPL_quotes.txt"), "describes no samples"),
        (lambda: load_expression("missing.csv"), "no file missing.csv.*wang"),
        (lambda: load_network("strong"), "no file strong.*string"),
        (lambda: load_network("example", min_score=700), "`min_score` does not apply"),
    ],
)
def test_a_source_that_cannot_serve_is_explained(load, message):
    with pytest.raises((ValueError, OSError), match=message):
        load()


@pytest.mark.parametrize("genes", [["GENEA", "GENEB"], ["11", "12"], ["p1", "p2"]])
def test_features_take_the_ids_that_the_network_uses(genes):
    adata = load_expression(CASES / "GDS_full.soft")
    assert to_genes(adata, None, wanted=genes).var_names.tolist() == genes


def test_symbols_beside_entrez_ids_are_left_alone():
    adata = anndata.AnnData(pd.DataFrame({"TP53": [1.0], "MYC": [2.0]}, index=["s"]))
    adata.var["entrez"] = ["7157", "4609"]
    assert to_genes(adata, None) is adata


@pytest.mark.parametrize(
    "table",
    [
        "hgnc_symbol,affy_hg_u133a\nA,11\nB,12\n",
        "symbol,entrez\nA,11\nB,12\n",
        "#string_protein_id\talias\tsource\n"
        "1.P\tA\tUniProt_GN_Name\n1.P\t11\tKEGG_GENEID\n1.Q\tB\tUniProt_GN_Name\n1.Q\t12\tKEGG_GENEID\n",
    ],
)
def test_probes_may_be_any_table_of_ids(table, tmp_path):
    (tmp_path / "ids.txt").write_text(table)
    adata = to_genes(load_expression(CASES / "ncbi_counts_subset.tsv"), probe_table(tmp_path / "ids.txt"), wanted="AB")
    assert adata.to_df().loc["GSM1"].to_dict() == {"A": 5, "B": 9}


def test_inspect_lists_outcomes_even_without_values():
    output = run("inspect", CASES / "GSE_empty_table_series_matrix.txt").output
    for fact in ("GPL1", "3 (GSM1", "--counts", "'group'  case (2), control (1)"):
        assert fact in output
    assert "linear intensities" in run("inspect", CASES / "GSE_linear_with_negatives_series_matrix.txt").output


def test_convert_writes_genes_and_network_but_never_over_its_input(tmp_path):
    out = tmp_path / "data.h5ad"
    result = run("convert", CASES / "GDS_full.soft", "--network", CASES / "biogrid.tab3.txt", "--out", out)
    assert result.exit_code == 0, result.output
    adata, before = anndata.read_h5ad(out), out.read_bytes()
    assert (adata.var_names.tolist(), adata.varp["network"][0, 1]) == (["GENEA", "GENEB"], 1)
    assert run("convert", out, "--out", out).exit_code != 0
    assert run("convert", CASES / "GSE_no_end_series_matrix.txt", "--out", out).exit_code != 0
    assert [path.read_bytes() for path in tmp_path.glob("*.h5ad")] == [before]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (
            "GSE14520-GPL571_series_matrix.txt.gz",
            ["--positive", "Liver Tumor Tissue", "--negative", "Liver Non-Tumor Tissue"],
        ),
        ("GDS507.soft.gz", ["--positive", "RCC", "--groups", "individual"]),
    ],
)
def test_analyze_runs_offline_on_real_geo_files(name, options, shared, tmp_path):
    real = shared / "formats" / "real"
    expected = json.loads((real / "expected.json").read_text("utf-8"))[name]["end_to_end"]
    result = run(
        *(
            "analyze",
            real / name,
            "--probes",
            real / expected["platform_file"],
            "--target",
            expected["label"],
        ),
        *("--network", shared / "data" / "networks" / "hprd_2006.tsv.gz", "--out", tmp_path, *options),
        *("--permutations", 19, "--repeats", 1, "--jobs", 1),
    )
    assert result.exit_code == 0, result.output
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["n_samples"], results["n_genes"]) == (
        sum(expected["classes"].values()),
        expected["n_genes"],
    )
    assert results["auc"] > 0.9
