"""Names that R, Enrichr and GEO's submitters respell, and clinical tables as registries give them."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import nickbio as nb
from nickbio._errors import TargetError
from nickbio.genes import match_ids, translate_ids
from nickbio.samples._target import Target

TABLES = Path(__file__).parents[1] / "tables"
EXPECTED = json.loads((TABLES / "expected.json").read_text("utf-8"))


def test_r_names_find_every_node():
    genes = nb.io.read_expression(TABLES / "make_names/expression.csv").var_names
    nodes = nb.io.read_network(TABLES / "make_names/network.tsv").genes
    assert match_ids(nodes, genes, merge=True) == {node: node.replace("-", ".") for node in nodes}


@pytest.mark.parametrize(
    "pairs",
    [
        {"H2.K1": "H2-K1", "mt.Co1": "mt-Co1", "X2610528A11Rik": "2610528A11Rik", "H2.M10.1": "H2-M10.1"},
        {"X1007_s_at": "1007_s_at", "AFFX.BioB.5_at": "AFFX-BioB-5_at", "hsa.miR.21": "hsa-miR-21"},
        {"HLA.A": "ENSG00000206503", "TP53": "ENSG00000141510"},
        {"X7157": "TP53", "X4609": "MYC", "X1956": "EGFR"},
    ],
)
def test_r_names_match_both_ways(pairs):
    assert match_ids(pairs, pairs.values()) == pairs
    assert match_ids(pairs.values(), pairs) == {theirs: ours for ours, theirs in pairs.items()}


def test_a_numbered_repeat_or_an_ambiguous_name_is_not_matched():
    assert match_ids(["SNORD116", "SNORD116.1", "MYC"], ["SNORD116-1", "MYC"]) == {"MYC": "MYC"}
    assert match_ids(["a.b"], ["a-b", "a b"]) == {}


def test_retired_mouse_symbols_stay_mouse_genes():
    adata = nb.io.read_expression(TABLES / "mouse_retired_symbols/expression.tsv")
    assert {"Ccn2", "Septin9", "H2az1", "Selenop"} < set(nb.pp.translate_genes(adata).var_names)
    assert nb.pp.translate_genes(adata, to="ensembl").var_names.str.startswith("ENSMUSG").all()
    assert translate_ids(["Trp53", "Myc", "Egfr", "CTGF", "TP53"])["CTGF"] == "CCN2"


def test_enrichr_degrees_are_no_part_of_a_name():
    edges = nb.io.read_network(TABLES / "enrichr_gmt/library.gmt").edges()
    found = {(frozenset([a, b]), weight) for a, b, weight in edges.to_numpy()}
    assert found == {(frozenset([a, b]), weight) for a, b, weight in EXPECTED["enrichr_gmt"]["expect"]["edges"]}


@pytest.mark.parametrize("label", ["Library name: ", ""])
def test_geo_counts_named_by_description(label, tmp_path):
    counts, series = TABLES / "geo_description/GSE1_raw_counts.tsv", tmp_path / "series.txt"
    series.write_text(counts.with_name("GSE1_series_matrix.txt").read_text().replace("Library name: ", label))
    expected = pd.read_table(counts, index_col=0)[["L07", "L02", "L11", "L05", "L09", "L01"]]
    np.testing.assert_array_equal(nb.io.read_geo(series, counts=counts).X, expected.T)


def test_gdc_gives_the_primary_diagnosis():
    expect = EXPECTED["gdc_diagnoses"]["expect"]
    obs = nb.io.read_expression(TABLES / "gdc_diagnoses/expression.tsv", TABLES / "gdc_diagnoses/clinical.tsv").obs
    for name, cells in expect["any_of"][0]["obs"].items():
        assert obs.loc[expect["obs_names"], name].tolist() == cells


def test_a_recurrence_lends_its_last_visit_but_not_its_stage(tmp_path):
    (tmp_path / "clinical.tsv").write_text(
        "case_submitter_id\tclassification_of_tumor\tstage\tdays_to_last_follow_up\n"
        "a\trecurrence\tIV\t900\na\tprimary\t'--\t'--\nb\tmetastasis\tIII\t40\n"
    )
    obs = nb.io.read_samples(tmp_path / "clinical.tsv")
    assert obs["stage"].dropna().to_dict() == {"b": "III"}
    assert obs["days_to_last_follow_up"].tolist() == [900, 40]


def test_pooled_samples_keep_their_outcome():
    obs = nb.io.read_expression(TABLES / "gdc_sheet_lists/download", TABLES / "gdc_sheet_lists/clinical.tsv").obs
    tumours = obs[obs["Sample Type"] == "Primary Tumor"].sort_index()
    assert tumours["vital_status"].tolist() == ["Dead", "Alive", "Dead", "Alive"]
    assert obs["vital_status"].isna().sum() == 1


@pytest.fixture
def followed():
    obs = nb.io.read_samples(TABLES / "dates_as_times/samples.tsv")
    dates = pd.to_datetime(obs["last_contact_ymd"].astype(str))
    others = {"stamp": dates, "written": dates.dt.strftime("%d/%m/%Y"), "last_year": dates.dt.year}
    return AnnData(obs=obs.assign(**others, dmy=dates.dt.strftime("%d%m%Y").astype(int)))


@pytest.mark.parametrize(
    "time", ["last_contact", "last_contact_ymd", "os_days,last_contact", "stamp", "written", "last_year", "dmy"]
)
def test_dates_are_refused_as_times(followed, time):
    with pytest.raises(TargetError, match=r"holds dates.*Subtract"):
        Target("dead", time=time).read(followed)


@pytest.mark.parametrize("per_day", [1 / 365, 1, 24, 1440, 86_400])
def test_durations_pass_in_any_unit(followed, per_day):
    followed.obs["time"] = followed.obs["os_days"] * per_day
    np.testing.assert_allclose(Target("dead", time="time").read(followed)[1].time, followed.obs["time"])


def test_a_stated_unit_settles_numbers_that_look_like_dates(followed):
    assert Target("dead", time="last_contact", time_unit="hours").read(followed)[1].time[0] == 44044


def test_a_wide_sample_table_joins_without_warnings():
    adata = AnnData(obs=pd.DataFrame({"c1": 0, "own": 1}, index=list("abc")))
    table = pd.DataFrame(np.random.default_rng(0).random((3, 400)), index=list("cba")).add_prefix("c")
    with warnings.catch_warnings(action="error"):
        nb.io.join_samples(adata, table)
        adata.obs["later"] = 1.0
    pd.testing.assert_frame_equal(adata.obs[table.columns], table.iloc[::-1])
