import json
import os
import signal
import subprocess
import sys

import anndata
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app

QUICK = "--permutations 19 --repeats 1"
INPUTS = "expression.csv --samples samples.csv --network network.csv"


def run(command):
    return CliRunner().invoke(app, command.split())


def succeed(command):
    result = run(command)
    assert result.exit_code == 0, result.output or result.exception
    return result.output


def write_inputs(folder):
    adata = nb.datasets.simulate(n_samples=100, n_genes=200, n_modules=2, effect=0.5)
    adata.obs_names = ["=1+1", "<script>", *adata.obs_names[2:]]
    adata.obs["status"] = adata.obs["outcome"].map({0: "control", 1: "case"})
    adata.obs["stage"] = ["I", "II"] * 49 + ["IV"] * 2
    (2 ** adata[:60].to_df().T).rename_axis("gene").to_csv(folder / "expression.csv")
    (2 ** adata[60:].to_df().T).rename_axis("gene").to_csv(folder / "new.csv")
    adata.obs.loc["sample3", "status"] = None
    adata.obs.rename_axis("sample").assign(site="Oslo").to_csv(folder / "samples.csv")
    nb.get.network(adata).edges().to_csv(folder / "network.csv", index=False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis")
    write_inputs(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        output = succeed(f"analyze {INPUTS} --target status --out out --signature-size 10 --verbose {QUICK}")
    return folder / "out", output


def test_analyze_says_what_it_did_and_writes_files_that_agree(analysis):
    out, output = analysis
    results = json.loads((out / "results.json").read_text())
    assert {"format_version", "n_genes", "n_edges", "auc_ci", "auc_nick", "auc_no_network", "network_p"} <= set(results)
    assert results["n_samples"] == 59
    for phrase in (
        "linear intensities",
        "Left out 1 unlabelled sample,",
        "positive class is 'case'",
        f"AUC {results['auc']:.3f}",
        f"p = {results['network_p']:.2g} against random networks",
    ):
        assert phrase in output
    stored = nb.get.result(anndata.read_h5ad(out / "data.h5ad"), "analyze")
    assert stored.to_json() == (out / "results.json").read_text()
    assert pd.read_csv(out / "predictions.csv")["sample"].tolist()[:2] == ["'=1+1", "<script>"]
    assert nx.read_graphml(out / "modules.graphml").number_of_edges() == len(stored.edges) > 0
    assert len(nb.models.Signature.load(out / "short_signature.json").genes) == 10


def test_predict_scores_a_sample_alone_as_in_a_batch(analysis, folder):
    out, _ = analysis
    pd.read_csv("new.csv").iloc[::-1, [0, 5]].to_csv("one.csv", index=False)
    succeed(f"predict {out}/signature.json new.csv --out all.csv")
    succeed(f"predict {out} one.csv --out alone.csv")
    succeed(f"predict {out} new.csv --explain sample65 --out parts.csv")
    together, alone = pd.read_csv("all.csv"), pd.read_csv("alone.csv")
    assert together.columns.tolist() == ["sample", "score", "probability", "prediction"]
    pd.testing.assert_series_equal(alone.iloc[0], together.iloc[4], check_names=False)
    truth = pd.read_csv("samples.csv")["status"][60:].to_numpy()
    assert (together["prediction"] == truth).mean() > 0.7
    intercept = nb.models.Signature.load(out).intercept
    assert_allclose(pd.read_csv("parts.csv")["contribution"].sum() + intercept, alone["score"])


def test_validate(analysis, folder):
    out, _ = analysis
    succeed(f"validate {out} new.csv --samples samples.csv --target status --out checked")
    results = json.loads((folder / "checked/results.json").read_text())
    assert (results["n_samples"], results["n_overlap"]) == (40, 0)
    assert 0.7 < results["auc_ci"][0] <= results["auc"]
    assert "would be lost" in run(f"validate {out} new.csv --samples samples.csv --target status --out {out}").output


def test_compare_and_cohorts(folder):
    succeed(f"compare {INPUTS} --target status --models svm,nick --repeats 1 --out out")
    succeed("cohorts expression.csv new.csv --samples samples.csv --network network.csv --target status --out out")
    assert (pd.read_csv("out/comparison.csv").set_index("model").loc[["svm", "nick"], "auc"] > 0.85).all()
    assert pd.read_csv("out/cohorts.csv")["n_samples"].tolist() == [59, 40]


def test_survival_names_its_scores_after_the_c_index(folder):
    succeed(f"analyze {INPUTS} --target event --time time --covariates stage --out out {QUICK}")
    results = json.loads((folder / "out/results.json").read_text())
    assert {"c_index", "c_index_ci", "c_index_nick", "c_index_no_network", "controls"} <= set(results)
    assert "auc" not in results


def test_the_demo(tmp_path):
    succeed(f"demo --out {tmp_path} {QUICK}")
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["n_samples"] == 158
    assert results["auc"] > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target relapse", "'outcome', 'time'"),
        ("--target site", "one class only"),
        ("--target sample", "no column"),
        ("--target status --positive tumour", "'control' ("),
        ("--target status --groups site", "groups that must stay whole"),
        ("--target status --covariates outcome", "is the target"),
        ("--target status --network foreign.csv", "almost no gene"),
        ("--target status --network absent.csv", "no file absent.csv"),
        ("--target status --out samples.csv/out", "is a file"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(folder, options, message):
    (folder / "foreign.csv").write_text("gene_a,gene_b\nYAL1,YAL2\n")
    usual = " ".join(given for given in ("--network network.csv", "--out out") if given.split()[0] not in options)
    result = run(f"analyze expression.csv --samples samples.csv {usual} {options}")
    assert result.exit_code == 1
    assert isinstance(result.exception, SystemExit)
    assert result.output.count("Error:") == 1
    assert message in result.output
    assert not (folder / "out").exists()


def test_no_input_is_overwritten(analysis, folder):
    out, _ = analysis
    for command in (
        f"predict {out} new.csv --out new.csv",
        f"predict {out} new.csv --out {out}/signature.json",
        f"analyze {out}/data.h5ad --target status --out {out}",
    ):
        assert "would overwrite the input" in run(command).output


def test_ctrl_c_stops_the_run_and_leaves_nothing(folder):
    command = f"-m nickbio analyze {INPUTS} --target status --verbose --out out --permutations 1000000 --no-early-stop"
    settings = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(
        [sys.executable, *command.split()], **settings, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert "Random networks" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "Stopped. Nothing was written.\n"
    assert process.returncode == 130
    assert not (folder / "out").exists()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_help_loads_no_numerical_library():
    script = "import sys, nickbio.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not np.isin(["numpy", "pandas", "sklearn", "matplotlib"], loaded).any()
