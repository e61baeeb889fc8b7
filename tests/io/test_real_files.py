"""Real GEO and network files give the answers of an independent reading."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import nickbio as nb


@pytest.fixture(scope="module")
def real(shared):
    return shared / "formats" / "real"


@pytest.fixture(scope="module")
def answers(real):
    return json.loads((real / "expected.json").read_text("utf-8"))


def assert_matches(adata, expected):
    assert list(adata.shape) == expected["shape"]
    assert np.isnan(adata.X).sum() == expected["n_nan"]
    assert np.nansum(adata.X) == pytest.approx(expected["sum"], rel=1e-6)
    assert adata.obs_names[:3].tolist() == expected["first_samples"]
    assert adata.var_names[:3].tolist() == expected["first_features"]
    for sample, feature, value in expected.get("values", []):
        assert adata.X[adata.obs_names.get_loc(sample), adata.var_names.get_loc(feature)] == value
    for key, cells in expected.get("characteristics", {}).items():
        assert [None if pd.isna(cell) else str(cell) for cell in adata.obs[key]] == cells
    if "geo2r_would_log" in expected:
        assert (nb.stats.detect_scale(adata.X) != "log") == expected["geo2r_would_log"]


@pytest.mark.parametrize("name", ["gse201926_series_matrix.txt.gz", "geo_dnam_test_file", "GDS100.soft.txt.gz"])
def test_matrix_or_dataset(name, real, answers):
    assert_matches(nb.io.read_geo(real / name), answers[name]["expected"])


@pytest.mark.parametrize("name", ["GSE14520-GPL571_series_matrix.txt.gz", "GDS507.soft.gz"])
def test_from_probes_to_genes(name, real, answers):
    expected = answers[name]["end_to_end"]
    adata = nb.io.read_geo(real / name, real / expected["platform_file"])
    assert_matches(adata, answers[name]["expected"])
    nb.pp.log_transform(adata)
    genes = nb.pp.collapse_probes(adata)
    assert genes.n_vars == expected["n_genes"]
    assert genes.X.sum() == pytest.approx(expected["gene_matrix_sum"], rel=1e-6)


@pytest.mark.parametrize(
    "name",
    [
        "GSE3434_family.soft.gz",
        "GSE13949.soft.gz",
        "GSE14618.soft.gz",
        "GSE30_family.soft.gz",
        "GSE235534_family.soft.gz",
    ],
)
def test_family(name, real, answers, tmp_path):
    for platform, expected in answers[name]["expected"]["platforms"].items():
        adata = nb.io.read_geo(real / name, platform)
        assert_matches(adata, expected)
        adata.write_h5ad(tmp_path / "family.h5ad")


def test_sequencing_series_takes_its_counts(real, answers):
    adata = nb.io.read_geo(real / "gse201926_series_matrix.txt.gz", counts=real / "gse201926_raw_counts.tsv.gz")
    assert_matches(adata, answers["gse201926_raw_counts.tsv.gz"]["expected"])
    assert adata.obs["phenotype"].value_counts().tolist() == [6, 6]


@pytest.mark.parametrize("name", ["GPL96.txt.gz", "GPL97.annot.gz"])
def test_platform(name, real, answers):
    platform, expected = nb.io.read_platform(real / name), answers[name]["expected"]
    symbols = platform["symbol"]
    several = symbols.str.contains("///")
    assert platform.shape == (expected["n_rows"], len(expected["columns"]) + 1)
    assert (symbols == "").sum() == expected["n_without_symbol"]
    assert several.sum() == expected["n_multi_gene"]
    assert symbols[~several & (symbols != "")].nunique() == expected["n_distinct_symbols_single_gene_probes"]
    assert symbols[symbols != ""].str.split("///").explode().nunique() == expected["n_distinct_symbols_all"]


def test_string(real, answers):
    links = real / "4932.protein.physical.links.v12.0.txt.gz"
    expected = answers[links.name]["expected"]
    network = nb.io.read_network(links, min_score=0, weighted=True)
    assert (len(network.genes), network.n_edges) == (
        expected["n_nodes"],
        expected["n_undirected_edges_no_loops"],
    )
    weights = network.edges()["weight"]
    assert {score: (weights >= int(score) / 1000).sum() for score in ("400", "700", "900")} == expected[
        "undirected_edges_at_least"
    ]
    assert nb.io.read_network(links).n_edges == expected["undirected_edges_at_least"]["700"]


def test_string_names(real, answers):
    for name in ("4932.protein.info.v12.0.txt.gz", "9606.protein.info.v12.0.txt.gz"):
        symbols, expected = nb.io.read_string_names(real / name)["symbol"], answers[name]["expected"]
        assert (len(symbols), symbols.nunique()) == (expected["n_rows"], expected["n_distinct_names"])
        assert list(next(iter(symbols.items()))) == expected["first"]
    aliases = nb.io.read_string_names(real / "4932.protein.aliases.v12.0.txt.gz")
    assert aliases.loc["4932.YFL039C", ["symbol", "entrez"]].tolist() == ["ACT1", "850504"]


def test_biogrid(real, answers, tmp_path):
    name = "BIOGRID-GENE-111808-4.4.214.tab3.txt"
    expected = answers[name]["expected"]
    zipped = shutil.make_archive(tmp_path / "biogrid", "zip", real, name)
    for key, network in {
        "human_physical_by_symbol": nb.io.read_network(zipped),
        "all_by_symbol": nb.io.read_network(real / name, organism="all", evidence="all"),
    }.items():
        assert len(network.genes) == expected[key]["n_nodes"]
        assert network.n_edges == expected[key]["n_undirected_edges_no_loops"]


@pytest.mark.parametrize(
    ("name", "symbols"),
    [("10075675.txt", {"SEC23A", "SEC24B", "SEC24C"}), ("mitab28.txt", {"FLNA", "ITGB1"})],
)
def test_mitab(name, symbols, real, answers):
    expected = answers[name]["expected"]["positive_by_id"]
    network = nb.io.read_network(real / name, organism="all", ids="uniprot")
    assert (len(network.genes), network.n_edges) == (
        expected["n_nodes"],
        expected["n_undirected_edges_no_loops"],
    )
    assert set(nb.io.read_network(real / name).genes) == symbols


def test_sif_and_gmt(real, answers):
    network, expected = nb.io.read_network(real / "galFiltered.sif"), answers["galFiltered.sif"]["expected"]
    assert (len(network.genes), network.n_edges) == (
        expected["n_nodes"],
        expected["n_undirected_edges_no_loops"],
    )
    sets, expected = (
        nb.io.read_gene_sets(real / "h.all.v6.2.symbols.gmt"),
        answers["h.all.v6.2.symbols.gmt"]["expected"],
    )
    assert (len(sets), sum(map(len, sets.values()))) == (expected["n_sets"], expected["n_memberships"])


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize(
    ("name", "platform"),
    [("GSE3434_family.soft.gz", None), ("GSE14618.soft.gz", "GPL570")],
)
def test_geoparse_agrees_on_clean_files(name, platform, real):
    import GEOparse

    record = GEOparse.get_GEO(filepath=str(real / name), silent=True)
    theirs, ours = nb.io.from_geoparse(record, platform), nb.io.read_geo(real / name, platform)
    pd.testing.assert_frame_equal(theirs.to_df(), ours.to_df())
    pd.testing.assert_frame_equal(theirs.obs, ours.obs)
    pd.testing.assert_frame_equal(theirs.var[["symbol", "entrez"]], ours.var[["symbol", "entrez"]])


def test_ids_of_a_real_cohort_stay_text(shared):
    folder = shared / "data" / "cohorts" / "all_chiaretti"
    adata = nb.io.read_expression(folder / "expression.tsv.gz", folder / "samples.tsv")
    assert adata.shape == (128, 12625)
    assert adata.obs.loc["01005", "mol.biol"] == "BCR/ABL"
    assert adata.X[0, 0] == 7.5973
