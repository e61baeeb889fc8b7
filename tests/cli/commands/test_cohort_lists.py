"""Several cohorts from one list, on the command line and in Python."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio._errors import ArgumentError, TargetError
from nickbio.cli._app import app
from nickbio.evaluation import Result

HEADER = "cohort,expression,samples,target,time,time_unit\n"
ROWS = "Oslo,data/a.csv,data/a_samples.csv,,,years\nLeiden,data/b.csv,data/b_samples.csv,died,months,months\n"
LEIDEN = {"target": "died", "time": "months", "time_unit": "months"}


def run(*words):
    return CliRunner().invoke(app, [str(word) for word in words])


@pytest.fixture(scope="module")
def cohorts():
    whole = nb.datasets.simulate(n_samples=220, n_genes=120)
    whole.obs["age"] = np.random.default_rng(0).normal(60, 8, whole.n_obs)
    training, oslo, leiden = whole[:80].copy(), whole[80:150].copy(), whole[150:].copy()
    nb.tl.analyze(training, "event", time="time", time_unit="years", network_key=False, n_repeats=1, n_jobs=1)
    leiden.obs = pd.DataFrame({"died": leiden.obs["event"], "months": leiden.obs["time"] * 12})
    return training, oslo, leiden


@pytest.fixture(scope="module")
def folder(cohorts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "data").mkdir()
    for name, adata in zip("ab", cohorts[1:], strict=True):
        adata.to_df().T.to_csv(folder / f"data/{name}.csv")
        adata.obs.to_csv(folder / f"data/{name}_samples.csv", index_label="sample")
    (folder / "model.json").write_text(nb.get.result(cohorts[0]).signature.to_json())
    (folder / "list.csv").write_text(HEADER + ROWS)
    return folder


def validate(folder, listed, out, *more):
    outcome = ["--target", "event", "--time", "time"]
    return run("validate", folder / "model.json", "--cohorts", listed, *outcome, "--out", out, *more)


def test_each_row_has_the_figures_of_its_own_validation(folder, tmp_path):
    done = validate(folder, folder / "list.csv", tmp_path / "all")
    assert done.exit_code == 0, done.output
    data = [folder / "data/b.csv", "--samples", folder / "data/b_samples.csv"]
    outcome = ["--target", "died", "--time", "months", "--time-unit", "months"]
    assert run("validate", folder / "model.json", *data, *outcome, "--out", tmp_path / "b").exit_code == 0
    pooled, lone = (Result.from_json((tmp_path / name / "results.json").read_text()) for name in ("all", "b"))
    own = pooled.measures.query("cohort == 'Leiden'").drop(columns="cohort").reset_index(drop=True)
    pd.testing.assert_frame_equal(own, lone.measures)
    assert pooled.cohorts[["cohort", "n_samples"]].to_numpy().tolist() == [["Oslo", 70], ["Leiden", 70]]
    for name in ("c_index", "hazard_ratio"):
        assert pooled.cohorts[name].min() < getattr(pooled, name) < pooled.cohorts[name].max()
    page = (tmp_path / "all/report.html").read_text()
    assert all(words in page for words in ("Kaplan-Meier curves in Oslo", "Kaplan-Meier curves in Leiden", "Knapp G"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEADER + ROWS.replace("b.csv", "c.csv"), "Cohort 'Leiden': There is no file"),
        (HEADER + ROWS.replace("died", "dead"), "Cohort 'Leiden': The samples have no column 'dead'"),
        (HEADER + ROWS.replace("Leiden", "oslo"), "Cohort 'oslo'"),
        (HEADER.replace("time_unit", "unit") + ROWS, "the column 'unit', which is no option"),
        (HEADER.replace("time_unit", "horizon") + ROWS, "Cohort 'Oslo': Its horizon is 'years'"),
        (HEADER + ROWS.replace("Leiden", ""), "line 3: the cohort has no name"),
    ],
)
def test_a_bad_row_is_refused_by_name_before_any_cohort_is_scored(folder, tmp_path, monkeypatch, text, said):
    monkeypatch.delattr("nickbio.scoring._validation.applied")
    (folder / "bad.csv").write_text(text)
    done = validate(folder, folder / "bad.csv", tmp_path / "out")
    assert done.exit_code == 1
    assert said in done.output
    assert not (tmp_path / "out").exists()


def test_the_list_is_never_overwritten(folder):
    for name, command in [("predictions.csv", ["validate", folder / "model.json"]), ("cohorts.csv", ["cohorts"])]:
        (folder / name).write_text(HEADER + ROWS)
        done = run(*command, "--cohorts", folder / name, "--target", "event", "--out", folder, "--force")
        assert done.exit_code == 1
        assert "input" in done.output
        assert (folder / name).read_text() == HEADER + ROWS


def test_training_across_cohorts_takes_the_list_or_a_dictionary_and_converts_times(cohorts, folder, tmp_path):
    options = ["--target", "event", "--time", "time", "--network", "none", "--jobs", 1]
    done = run("cohorts", "--cohorts", folder / "list.csv", *options, "--out", tmp_path)
    assert done.exit_code == 0, done.output
    named, before = {"Oslo": cohorts[1], "Leiden": cohorts[2]}, cohorts[2].obs.copy()
    joined = nb.tl.leave_one_cohort_out(
        named, "event", time="time", time_unit="years", per_cohort={"Leiden": LEIDEN}, network_key=False, n_jobs=1
    )
    found = json.loads((tmp_path / "cohorts.json").read_text())["table"]["columns"]["score"]
    assert nb.get.result(joined, "leave_one_cohort_out").table["score"].tolist() == pytest.approx(found, abs=1e-3)
    assert joined.obs["time"][70:].tolist() == pytest.approx((before["months"] / 12).tolist())
    pd.testing.assert_frame_equal(cohorts[2].obs, before)


def test_shared_patients_count_once_and_signatures_are_tabled_by_cohort(cohorts, tmp_path):
    training, oslo, _ = cohorts
    first, second = oslo[:40].copy(), oslo[25:].copy()
    second.obs_names = [f"other{number}" for number in range(second.n_obs)]
    second.X = second.X + np.random.default_rng(0).normal(1, 0.2, second.shape)
    models = {"ours": training, "theirs": pd.DataFrame({"gene": oslo.var_names[:9], "weight": 1.0})}
    held = nb.tl.validate({"A": first, "B": second}, "event", models, time="time", time_unit="years")
    held.write_h5ad(tmp_path / "pooled.h5ad")
    result = nb.get.result(held, "validate")
    assert result.cohorts[["n_samples", "n_shared"]].to_numpy().tolist() == [[40, 0], [30, 15]]
    assert set(result.shared["match"]) == set(oslo.obs_names[25:40])
    assert (result.n_samples, len(result.predictions)) == (70, 70)
    assert result.comparison[["cohort", "signature"]].sum(axis=1).tolist() == ["Aours", "Atheirs", "Bours", "Btheirs"]
    assert result.signatures["score"][0] == pytest.approx(result.c_index)
    with pytest.raises(ValueError, match="Cohort 'B': 40 of its 40 samples"):
        nb.tl.validate({"A": first, "B": first}, "event", training, time="time")


def test_cohorts_that_cannot_be_pooled_and_misspelt_settings_are_refused(cohorts):
    training, oslo, leiden = cohorts
    named = {"Oslo": oslo, "Leiden": leiden}
    with pytest.raises(TargetError, match="'Oslo' by its AUC and 'Leiden' by its C-index"):
        nb.tl.validate(named, "event", training, per_cohort={"Leiden": LEIDEN})
    with pytest.raises(ArgumentError, match="Cohort 'Oslo': It cannot have its own 'unit'"):
        nb.tl.validate(named, "event", training, per_cohort={"Oslo": {"unit": "years"}})
    with pytest.raises(ArgumentError, match="names 'Olso'"):
        nb.tl.validate(named, "event", training, per_cohort={"Olso": {}})
