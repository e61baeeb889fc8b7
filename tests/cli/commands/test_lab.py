import shlex

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli._app import app


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.output


def printed(output, command):
    [line] = [line for line in output.splitlines() if line.startswith(f"  nickbio {command} ")]
    return shlex.split(line)[1:]


@pytest.fixture
def new(tmp_path, monkeypatch):
    """Trains a panel in a folder with an awkward name, and gives other patients' values."""
    monkeypatch.chdir(tmp_path)
    rng, outcome = np.random.default_rng(0), np.arange(120) % 2
    values = rng.normal(0, 0.7, (120, 60)) + rng.uniform(5, 12, 60)
    values[:, :20] += np.outer(outcome, np.resize([1, -1], 20))
    values = pd.DataFrame(values, [f"s{i}" for i in range(120)], [f"G{i}" for i in range(60)])
    pd.Series(outcome, values.index, name="relapse").rename_axis("sample").to_csv("samples.csv")
    values[:60].T.to_csv("training.csv")
    options = ["--network", "none", "--jobs", "1", "--repeats", "1", "--signature-size", "8", "--reference-genes", "3"]
    run("analyze", "training.csv", "--samples", "samples.csv", "--target", "relapse", *options, "--out", "it's $mine")
    return values[60:]


def test_the_commands_that_validate_prints_can_be_pasted(new):
    validate = ["validate", "--samples", "samples.csv", "--target", "relapse", "--out", "checked"]
    cycles = (35 - new + np.random.default_rng(1).normal(0, 2, 60)).iloc[:, np.r_[10:60]]
    cycles.add_suffix("_at").T.to_csv("a cohort.csv")
    pd.DataFrame({"probe": new.columns + "_at", "symbol": new.columns}).to_csv("probes.csv", index=False)
    cohort = ["a cohort.csv", "--probes", "probes.csv", "--scale", "ct"]
    panel = "it's $mine/short_signature.json"
    output = run(*validate, panel, *cohort)

    (cycles[:1] + 1.5).add_suffix("_at").T.to_csv("PATIENT.csv")
    assert "still needs recalibration" in run(*printed(output, "predict"))
    assert pd.read_csv("score.csv")["score"][0] == pytest.approx(pd.read_csv("checked/predictions.csv")["score"][0])

    run(*printed(output, "analyze"), "--jobs", 1, "--repeats", 1)
    assert set(nb.models.Signature.load("it's $mine-shared-genes").genes) == set(cycles)

    training = pd.read_csv("training.csv", index_col=0).loc[nb.models.Signature.load(panel).genes]
    (35 - training + np.arange(60) % 3).to_csv("again.csv")
    result = CliRunner().invoke(app, [*validate, panel, "again.csv", "--scale", "ct"])
    assert "trained on this very data" in result.output + str(result.exception)
