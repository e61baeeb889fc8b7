"""Clinical tables as TCGA, GDC, cBioPortal and spreadsheets write them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import nickbio as nb
from nickbio.samples._design._names import donor_columns
from nickbio.samples._target import Target

FOLDER = Path(__file__).parents[1] / "tables"
CASES = json.loads((FOLDER / "expected.json").read_text("utf-8"))


def read(case):
    call = CASES[case]["call"]
    return nb.io.read_expression(FOLDER / call["read_expression"], FOLDER / call["samples"])


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


def joined(samples, table):
    adata = AnnData(obs=pd.DataFrame(index=samples))
    nb.io.join_samples(adata, table)
    return adata


@pytest.fixture
def sheet(tmp_path):
    def write(*lines):
        (tmp_path / "samples.txt").write_text("\n".join(lines) + "\n", "utf-8")
        return tmp_path / "samples.txt"

    return write


@pytest.mark.parametrize(
    "case",
    [
        "cbioportal_clinical",
        "gdc_clinical",
        "tcga_barcodes",
        "repeated_sample_rows",
        "row_of_types",
        "thousands_in_times",
    ],
)
def test_known_answers(case, tmp_path):
    adata, expected = read(case), CASES[case]["expect"]
    for answer in (expected, *expected.get("any_of", [])[:1]):
        samples = answer.get("obs_names") or expected.get("obs_names", adata.obs_names)
        assert sorted(samples) == sorted(adata.obs_names)
        for name, values in answer.get("obs", {}).items():
            assert cells(adata.obs.loc[samples, name]) == values
        for sample, gene, value in answer.get("values", []):
            assert adata.to_df().loc[sample, gene] == pytest.approx(value)
    adata.write_h5ad(tmp_path / "stored.h5ad")


def test_a_title_before_the_characteristics_hides_no_key():
    obs = nb.io.read_geo(FOLDER / CASES["geo_title_prefix"]["call"]["read_geo"]).obs
    for name, values in CASES["geo_title_prefix"]["expect"]["obs"].items():
        assert cells(obs[name]) == values


def test_gdcs_table_gives_survival_from_a_file_or_a_frame():
    adata, path = read("gdc_clinical"), FOLDER / "gdc_clinical/clinical.tsv"
    for source in (adata, joined(adata.obs_names, pd.read_csv(path, sep="\t"))):
        source = source[sorted(source.obs_names)]
        outcome = Target("vital_status", time="days_to_death,days_to_last_follow_up").read(source)[1]
        assert outcome.time.tolist() == [2258, 3402, 3158, 2259, 1029, 508, 2555, 1393, 2500, 3282, 2634, 1120]
        assert np.flatnonzero(outcome.event).tolist() == [0, 1, 5, 10, 11]
    assert adata.obs["treatment_type"].isna().all()
    assert sorted(nb.io.read_samples(path).index) == sorted(adata.obs_names)


def test_the_patient_of_a_barcode_is_a_donor():
    assert donor_columns(read("tcga_barcodes").obs) == ["patient_barcode"]


@pytest.mark.parametrize(
    ("samples", "rows", "expected"),
    [
        (["TCGA.AB.0001.01A.11R", "TCGA.AB.0001.11A.11R", "TCGA.AB.0001.06A"], ["tcga-ab-0001"], [0, None, 0]),
        (["TCGA-AB-0001-01A-11R", "TCGA-AB-0001-11A-11R"], ["TCGA-AB-0001-11", "TCGA-AB-0001-01"], [1, 0]),
        (["TCGA-AB-0001-01B-11R", "TCGA-AB-0001-06A"], ["TCGA-AB-0001-01A", "TCGA-AB-0001-01B"], [1, None]),
        (["TCGA-AB-0001", "TCGA-AB-0002"], ["TCGA-AB-0001-11", "TCGA-AB-0001-01", "TCGA-AB-0002-11"], [1, None]),
        (["TARGET-30-PZZAXQ-09A", "TARGET-30-PZZAXQ-14A"], ["TARGET-30-PZZAXQ"], [0, None]),
    ],
)
def test_barcodes_meet_at_the_finest_level_that_both_have(samples, rows, expected):
    assert cells(joined(samples, pd.DataFrame({"row": range(len(rows))}, index=rows)).obs["row"]) == expected


def test_normal_tissue_listed_with_its_tumours_outcome_is_left_out():
    samples = ["TCGA-AB-0001-01", "TCGA-AB-0001-11", "TCGA-AB-0002-01", "TCGA-AB-0003-11"]
    adata = joined(samples, pd.DataFrame({"OS": [1, 1, 0, 0], "days": [5, 5, 9, 7]}, index=samples))
    assert Target("OS", time="days").read(adata)[0].tolist() == [0, 2]
    assert Target("OS").read(adata)[0].tolist() == [0, 2]
    assert Target("barcode_tissue").read(adata)[1].values.tolist() == [1, 0, 1, 0]


def test_tcgas_three_header_rows(sheet):
    path = sheet(
        "bcr_patient_uuid\tbcr_patient_barcode\tdeath_days_to",
        "bcr_patient_uuid\tbcr_patient_barcode\tdays_to_death",
        "CDE_ID:\tCDE_ID:2003301\tCDE_ID:3165475",
        "u1\tTCGA-AB-0001\t[Not Applicable]",
        "u2\tTCGA-AB-0002\t385",
    )
    assert cells(joined(["TCGA-AB-0001-01A", "TCGA-AB-0002-01A"], path).obs["death_days_to"]) == [None, 385]


def test_repeated_rows_that_disagree_are_refused(sheet):
    with pytest.raises(ValueError, match=r"repeat.*: a, with different values of group"):
        joined(["a", "b"], sheet("sample,group,age", "a,x,1", "b,x,2", "a,y,1"))


@pytest.mark.parametrize(
    ("lines", "times"),
    [
        (["id;t;size", "a;2.545;1,8", "b;1.200;2"], [2545, 1200]),
        (["id\tt\tsize", "a\t2,545\t1.8", "b\t1,200\t2"], [2545, 1200]),
        (["id\tt\tsize", "a\t2.545\t1.8", "b\t1.200\t2"], [2.545, 1.2]),
        (["id;t", "a;2.545", "b;224", "c;583", "d;90"], [2545, 224, 583, 90]),
        (["id,t", "a,12.545", "b,2", "c,30", "d,9"], [12.545, 2, 30, 9]),
        (["id;t;size", "a;2.545;1,8", "b;>3.000;2", "c;;2"], ["2545", ">3000", None]),
        (["id;t", "a;12,5", "b;>72", "c;-"], ["12.5", ">72", None]),
    ],
)
def test_thousands_are_told_from_decimals(lines, times, sheet):
    assert cells(nb.io.read_samples(sheet(*lines))["t"]) == times


def test_text_becomes_levels_in_the_order_of_r(sheet):
    frame = pd.DataFrame({"arm": ["Treated", "control", "Treated", "treated"], "gene": ["AA", "Aa", "aa", "aa"]})
    frame.index = list("abcd")
    for source in (frame, sheet(frame.to_csv())):
        obs = joined(frame.index, source).obs
        assert obs["arm"].cat.categories.tolist() == ["control", "Treated"]
        assert obs["gene"].tolist() == ["AA", "Aa", "aa", "aa"]
