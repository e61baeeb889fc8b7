"""Each small awkward file in cases/ gives the answer that cases/expected.json holds."""

import contextlib
import json
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

import nickbio as nb

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
del EXPECTED["_about"]
ERRORS = {
    "GSE_no_end_series_matrix.txt": "truncated: at line 14 .*!series_matrix_table_end",
    "GSE_text_value_series_matrix.txt": "line 13, row 'p1', column 'GSM1': '1,5' is not a number",
    "GSE_cut_series_matrix.txt.gz": "truncated.*gzip",
    "GSE_cut_family.soft.gz": "truncated.*gzip",
    "GSE_html_family.soft.gz": "HTML page",
    "GPL_html.txt": "HTML page",
    "GSE_zero_family.soft.gz": "empty file",
    "GSE_two_platforms_family.soft": "GPL1 .* and GPL2",
    "GSE_lost_sample_family.soft": "lists GSM2, but .* absent",
}


def named(*prefixes):
    return [name for name, case in EXPECTED.items() if name.startswith(prefixes) and "error" not in case]


def warning_of(case):
    return pytest.warns(UserWarning, match=case["warning"]) if "warning" in case else contextlib.nullcontext()


def edges_of(network):
    return sorted([*sorted([a, b]), weight] for a, b, weight in network.edges().to_numpy().tolist())


def assert_matches(adata, case):
    assert list(adata.shape) == case["shape"]
    for sample, feature, value in case.get("values", []):
        np.testing.assert_equal(adata.to_df().loc[sample, feature], np.nan if value is None else value)
    columns = case.get("obs", {}) | {f"{key}_ch2": cells for key, cells in case.get("obs_ch2", {}).items()}
    for key, cells in columns.items():
        found = [None if pd.isna(c) else c if isinstance(c, str) else f"{c:g}" for c in adata.obs[key]]
        assert found == cells
    for key in case.get("numeric_obs", []):
        assert pd.api.types.is_float_dtype(adata.obs[key])
    for probe, genes in case.get("genes", {}).items():
        assert adata.var.loc[probe, "symbol"] == "///".join(genes)
    assert adata.var_names.tolist() == case.get("var_names", adata.var_names.tolist())
    assert np.isnan(adata.X).sum() == case.get("n_nan", 0)


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
@pytest.mark.parametrize("name", named("GSE", "GDS"))
def test_geo_file_gives_its_answer_and_survives_h5ad(name, tmp_path):
    case = EXPECTED[name]
    with warning_of(case):
        adata = nb.io.read_geo(CASES / name)
    adata.write_h5ad(tmp_path / "copy.h5ad")
    for version in (adata, anndata.read_h5ad(tmp_path / "copy.h5ad")):
        assert_matches(version, case)
        assert list(version.uns["geo"].get("series_tables", [])) == case.get("series_tables", [])
    if "geo2r_would_log" in case:
        assert (nb.stats.detect_scale(adata.X) != "log") == case["geo2r_would_log"]
    if "after_geo2r_log" in case:
        nb.pp.log_transform(adata)
        assert_matches(adata, case["after_geo2r_log"] | {"shape": case["shape"]})


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "error" in case])
def test_bad_file_is_refused_by_name_and_cause(name):
    read = nb.io.read_platform if name.startswith("GPL") else nb.io.read_geo
    with pytest.raises(ValueError, match=f"{name}.*{ERRORS[name]}"):
        read(CASES / name)


@pytest.mark.parametrize("platform", ["GPL1", "GPL2"])
def test_a_chosen_platform_is_read_alone(platform):
    name = "GSE_two_platforms_family.soft"
    assert_matches(nb.io.read_geo(CASES / name, platform), EXPECTED[name]["by_platform"][platform])


@pytest.mark.parametrize("name", named("GPL"))
def test_platform_gives_its_genes(name):
    platform, case = nb.io.read_platform(CASES / name), EXPECTED[name]
    assert len(platform) == case["n_rows"]
    for probe, genes in case.get("genes", {}).items():
        assert platform.loc[probe, "symbol"] == "///".join(genes)
    for probe, column, cell in case.get("cells", []):
        assert platform.loc[probe, column] == cell


def test_counts_join_the_series_by_accession():
    case = EXPECTED["ncbi_counts_subset.tsv"]
    with warning_of(case):
        adata = nb.io.read_geo(CASES / "GSE_empty_table_series_matrix.txt", counts=CASES / "ncbi_counts_subset.tsv")
    assert_matches(adata, case)
    assert adata.var["entrez"].tolist() == ["11", "12"]


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("string_links.txt", r"1 unmapped protein.*1\.X"),
        ("biogrid.tab3.txt", None),
        ("intact.mitab27.txt", None),
        ("biogrid.mitab25.txt", "1 row.* without an Entrez ID"),
        ("tabs.sif", None),
        ("spaces.sif", None),
    ],
)
def test_network_gives_its_edges(name, warning):
    case = EXPECTED[name]
    weighted = len(case["edges"][0]) == 3
    with warning_of({"warning": warning} if warning else {}):
        network = nb.io.read_network(CASES / name, weighted=weighted)
    assert edges_of(network) == [edge if weighted else [*edge, 1] for edge in case["edges"]]
    assert set(network.genes) == set(case.get("nodes", [gene for edge in case["edges"] for gene in edge[:2]]))


def test_string_info_and_gene_sets():
    names = nb.io.read_string_names(CASES / "string_info.txt")
    assert names["symbol"].to_dict() == EXPECTED["string_info.txt"]["names"]
    assert nb.io.read_gene_sets(CASES / "ragged.gmt") == EXPECTED["ragged.gmt"]["sets"]
