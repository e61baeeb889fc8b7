"""Cohorts that spell their outcome differently."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app


@pytest.fixture
def cohorts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata = nb.datasets.simulate(n_samples=80, n_genes=100, n_modules=2, effect=0.8)
    dead, time = adata.obs["event"] == 1, adata.obs["time"]
    adata.obs.assign(
        vital_status=np.where(dead, "Dead", "Alive"),
        survived=(~dead).astype(int),
        death=time.where(dead),
        seen=time.where(~dead, time / 2),
    ).to_csv("samples.csv")
    for name, part in {"a": adata[:40], "b": adata[40:]}.items():
        part.to_df().T.rename_axis("gene").to_csv(f"{name}.csv")
    nb.get.network(adata).edges().to_csv("network.csv", index=False)
    return lambda options: CliRunner().invoke(
        app, f"cohorts a.csv b.csv --samples samples.csv --network network.csv --jobs 1 {options}".split()
    )


def test_each_cohort_has_its_own_event_and_time_columns(cohorts):
    cohorts("--target event --time time --out same")
    cohorts("--target vital_status --target event --time death,seen --time time --out own")
    pd.testing.assert_frame_equal(pd.read_csv("own/cohorts.csv"), pd.read_csv("same/cohorts.csv"))


@pytest.mark.parametrize(("option", "message"), [("--time time", "not clear which"), ("--positive 1", "the opposite")])
def test_survivors_of_one_cohort_are_not_the_events_of_another(cohorts, option, message):
    result = cohorts(f"--target event --target survived {option} --out out")
    assert result.exit_code == 1
    assert message in " ".join(result.output.split())


def test_each_cohort_has_its_donors_and_batches(cohorts):
    samples = pd.read_csv("samples.csv", index_col=0)
    tray = np.where(np.arange(80) % 10, samples["event"], 1 - samples["event"])
    samples.assign(plate=tray, who=np.arange(80) % 40 // 2).to_csv("samples.csv")
    assert cohorts("--target event --groups who --permutations 1 --out out").exit_code == 0
    result = nb.evaluation.Result.from_json(Path("out/cohorts.json").read_text(encoding="utf-8"))
    notes = " ".join(result.notes["note"])
    assert "b: The batch 'plate' tracks the outcome" in notes
    assert "(40 groups)" in notes
    assert result.params["batch_columns"]
    assert result.table["n_samples"].tolist() == [40, 40]


def test_follow_up_in_years_is_not_pooled_with_months(cohorts):
    samples = pd.read_csv("samples.csv", index_col=0)
    samples.assign(months=12 * samples["time"]).to_csv("samples.csv")
    assert "another unit" in " ".join(cohorts("--target event --time time --time months --out out").output.split())


def test_two_levels_under_other_names_are_matched_by_their_meaning(cohorts):
    cohorts("--target event --permutations 1 --out same")
    cohorts("--target event --target vital_status --permutations 1 --out own")
    same, own = (nb.models.Signature.load(folder) for folder in ("same", "own"))
    np.testing.assert_allclose(own.weights, same.weights)
