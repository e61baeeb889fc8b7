import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app

INPUTS = "'my counts.csv' --samples samples.csv --target 'the group'"


def run(command):
    return CliRunner().invoke(app, shlex.split(command))


def table_of(command):
    result = run(command)
    assert result.exit_code == 0, result.output or result.exception
    return pd.read_csv("differential.csv", index_col="gene").drop(columns="lineage")


@pytest.fixture
def counts(tmp_path, monkeypatch):
    """Three against three, with the first 20 genes 8 times higher in the treated."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    means = np.exp(rng.normal(6, 1, 400)) * rng.uniform(0.5, 2, (6, 1))
    means[3:, :20] *= 8
    obs = pd.DataFrame({"the group": ["control"] * 3 + ["treated"] * 3}, pd.Index(list("abcdef"), name="sample"))
    adata = AnnData(
        rng.negative_binomial(30, 30 / (30 + means)), obs, pd.DataFrame(index=[f"G{i}" for i in range(400)])
    )
    save(adata)
    return adata


def save(adata):
    adata.to_df().T.rename_axis("gene").to_csv("my counts.csv")
    adata.obs.to_csv("samples.csv")


def test_three_against_three_is_pointed_to_a_command_that_runs(counts):
    Path("edges.csv").write_text("".join(f"G{i},G{i + 1}\n" for i in range(300)))
    refusal = run(f"analyze {INPUTS} --network edges.csv --positive control --out out")
    assert refusal.exit_code == 1
    table = table_of(refusal.output.splitlines()[-1].removeprefix("  nickbio "))
    assert set(table.index[:20]) == set(counts.var_names[:20])
    assert_allclose(table["logFC"][:20].mean(), -3, atol=0.2)


@pytest.mark.parametrize(
    ("column", "labels", "option", "design"),
    [
        ("patient_id", [11, 12, 13] * 2, "", "C(patient_id) +"),
        ("patient_id", [11, 12, 13] * 2, "--groups none", ""),
        ("batch", [1, 1, 2, 1, 2, 2], "", "C(batch) +"),
        ("age", [30, 52, 41, 66, 35, 47], "--covariates age", "age +"),
    ],
)
def test_the_table_is_that_of_the_design(counts, column, labels, option, design):
    counts.obs[column] = labels
    save(counts)
    table = table_of(f"differential {INPUTS} {option} --out differential.csv")
    nb.tl.differential_expression(counts, f"~ {design} `the group`")
    expected = nb.get.result(counts, "differential_expression").table
    assert_allclose(table.loc[expected.index], expected, rtol=1e-6)


def test_repeats_of_a_donor_are_no_further_evidence(counts):
    expected = table_of(f"differential {INPUTS} --out differential.csv")
    halves = np.random.default_rng(0).binomial(counts.X, 0.5)
    obs = pd.concat([counts.obs.assign(donor_id=[f"D{i}" for i in range(6)])] * 2)
    save(AnnData(np.r_[halves, counts.X - halves], obs.set_axis([f"s{i}" for i in range(12)]), counts.var))
    pd.testing.assert_frame_equal(table_of(f"differential {INPUTS} --out differential.csv"), expected)


def test_a_batch_that_is_the_class_is_refused(counts):
    counts.obs["plate"] = list("AAABBB")
    save(counts)
    assert "give --batch none" in run(f"differential {INPUTS} --out differential.csv").output
