import json

import numpy as np
import pandas as pd
import pytest

import nickbio as nb
from nickbio.samples._design._names import batch_columns, donor_columns, donor_labels

IDS = [f"P{k // 2}" for k in range(24)]

DONOR_NAMES = """patient_id, Patient ID:ch1, PatientID, patientid, PATIENT, patient #, Patient No., individual, mouse,
    Mouse.ID, case_submitter_id, cases.submitter_id, case_id, bcr_patient_barcode, donor, donor_uuid, Subject, USUBJID,
    Characteristics[individual], participant code, animal number, subject id (anonymised), blood donor, pt_id,
    unique_patient_ID, id_patient, submitted_subject_id, Case"""
BATCH_NAMES = """batch, Batch ID, batch:ch1, RNA extraction batch, seqBatch, plate, Sample_Plate, plate_number, lane,
    flowcell, Flow Cell ID, flowcell_lane, sequencing run, hyb date, ScanDate, scan_date, date of hybridization,
    Sentrix_ID, processing date, library prep date"""
OTHER_NAMES = """patient_age, patient status, donor_sex, platelet count, platelets, subject group, animal model,
    date of diagnosis, submission_date, last_update_date, number of patients, patient_sample_id, mouse strain,
    outpatient, patient weight, growth plate, plate position, position in plate, batch corrected, batch_size, plane,
    template, CT scan date, surgery date, date, hybridization time, experiment day, cells per donor, donor type,
    case_control, platform_id, chip antibody, ratio, rate, separation, treatment, prune"""


def names(text):
    return [name.strip() for name in text.split(",")]


def found(name, values):
    obs = pd.DataFrame({name: values})
    return donor_columns(obs), list(batch_columns(obs))


@pytest.mark.parametrize("values", [IDS, [k // 2 + 101 for k in range(24)], pd.Categorical(IDS)])
def test_names_decide_what_a_column_is(values):
    obs = pd.DataFrame(dict.fromkeys(names(f"{DONOR_NAMES},{BATCH_NAMES},{OTHER_NAMES}"), values))
    assert donor_columns(obs) == names(DONOR_NAMES)
    assert list(batch_columns(obs)) == names(BATCH_NAMES)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient", ["yes", "no"]),
        ("patient", [0, 1]),
        ("case", [1, 2]),
        ("case", ["case", "control"]),
        ("subject", ["healthy", "T1D", "T2D"]),
        ("mouse", ["WT", "KO"]),
        ("mouse", ["C57BL/6", "129S1"]),
        ("animal", ["mouse", "rat", "pig"]),
        ("donor", ["M", "F"]),
        ("donor", ["living", "deceased"]),
        ("donor_id", ["D1"]),
        ("donor_id", [None]),
        ("individual", [0.25, 0.5, 1.75]),
        ("plate", ["A"]),
        ("plate", [True, False]),
        ("scan date", [None]),
        ("Run", ["SRR1", "SRR2"]),
    ],
)
def test_values_that_name_nobody_are_not_taken(name, values):
    assert found(name, values * 12) == ([], [])


@pytest.mark.parametrize("values", [["D1", "D2"], list("ABC"), ["donor A", "donor B"], [1, 2, 3, 4], ["HC1", "AD1"]])
def test_a_few_donors_are_donors(values):
    assert found("donor", values * 12) == (["donor"], [])


def test_gaps_and_placeholders_are_no_repeats():
    values = ["P1", "P2", "P3", "control", "control", "n/a", "n/a", None, None]
    assert found("patient_id", values) == ([], [])
    assert donor_labels(pd.Series(values)).notna().sum() == 3
    assert found("batch", list(range(9))) == ([], [])


@pytest.mark.parametrize(
    "form", ["%m/%d/%y %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M", "%a %b %d %H:%M:%S %Y", "%x %I:%M %p", None]
)
def test_a_scan_time_becomes_its_day(form):
    days = np.repeat([0, 1, 11, 31], 5)
    stamps = pd.Timestamp("2004-01-02 09:00") + pd.to_timedelta(days * 1440 + np.arange(20) * 17, unit="min")
    column = pd.Series(stamps if form is None else stamps.strftime(form)).mask(np.arange(20) == 19)
    labels = batch_columns(pd.DataFrame({"Scan Date": column}))["Scan Date"]
    assert pd.factorize(labels)[0].tolist() == [*pd.factorize(days)[0][:19], -1]


def test_of_the_real_cohorts_only_the_single_cells_have_donors(shared):
    tables = {path.parent.name: nb.io.read_samples(path) for path in shared.glob("data/*/*/samples.tsv")}
    assert len(tables) > 25
    assert {name: columns for name, obs in tables.items() if (columns := donor_columns(obs))} == {
        "sc_melanoma_sadefeldman": ["donor"]
    }
    assert not any(map(batch_columns, tables.values()))


def test_of_the_real_geo_files_only_the_paired_tissues_have_donors(shared):
    folder, donors = shared / "formats/real", {}
    for name, answer in json.loads((folder / "expected.json").read_text("utf-8")).items():
        if name.lower().startswith(("gse", "gds", "geo")) and "counts" not in name:
            for platform in answer["expected"].get("platforms", [None]):
                obs = nb.io.read_geo(folder / name, platform).obs
                assert not batch_columns(obs)
                donors |= dict.fromkeys(donor_columns(obs), name)
    # GSE14520's `Individual` gives each tissue an id of its own.
    assert donors == {"individual": "GDS507.soft.gz"}
