import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli._app import app

QUICK = ["--target", "event", "--jobs", "1"]


@pytest.fixture(scope="module")
def tumours():
    adata = nb.datasets.example()[:, :400].copy()
    del adata.varp["network"]
    return adata


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), *QUICK], catch_exceptions=False)


def test_all_but_the_network_test_works_without_a_network(tumours, tmp_path):
    adata = nb.pp.add_network(tumours, nb.datasets.example_network(), copy=True)[:60].copy()
    adata.write_h5ad(tmp_path / "data.h5ad")
    pd.DataFrame({"gene": adata.var_names[:30], "weight": 1.0}).to_csv(tmp_path / "loan.csv", index=False)
    options = ["--covariates", "time", "--controls", "--signature-size", 5, "--borrow", tmp_path / "loan.csv"]
    done = run(
        "analyze", tmp_path / "data.h5ad", "--network", "none", "--repeats", 1, *options, "--out", tmp_path / "o"
    )
    assert done.exit_code == 0, done.output
    results = json.loads((tmp_path / "o/results.json").read_text())
    assert not {"verdict", "network_p", "auc_nick", "network_test"} & set(results)
    assert {"auc", "controls", "stability", "short_signature", "borrowing"} <= set(results)
    assert len(pd.read_csv(tmp_path / "o/genes.csv")) == 400


@pytest.mark.parametrize("held", ["built-in", "own", "none"])
def test_cohorts_use_their_own_network_or_the_built_in_one(tumours, tmp_path, held):
    chain = nb.Network.from_edges(pd.DataFrame({"a": tumours.var_names[:99], "b": tumours.var_names[1:100]}))
    adata = tumours if held == "built-in" else nb.pp.add_network(tumours, chain, copy=True)
    files = [tmp_path / "a.h5ad", tmp_path / "b.h5ad"]
    for start, path in enumerate(files):
        adata[start::2].copy().write_h5ad(path)
    options = ["--network", "none"] if held == "none" else []
    done = run("cohorts", *files, *options, "--permutations", 2, "--out", tmp_path / "o")
    assert done.exit_code == 0, done.output
    results = json.loads((tmp_path / "o/cohorts.json").read_text())
    string = nb.datasets.example_network().translated(adata.var_names).subgraph(adata.var_names)
    expected = {"built-in": string.n_edges, "own": 99, "none": None}[held]
    assert results.get("network_test", {}).get("n_edges") == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--network", "none", "--model", "nick"], "needs a gene network"),
        (["--network", "none", "--network", "example"], "Keep one"),
        (["--network", "example"], "matches almost no gene"),
    ],
)
def test_what_cannot_be_done_as_asked_is_refused(tmp_path, options, message):
    adata = nb.datasets.simulate(n_genes=100)
    adata.obs["event"] = adata.obs["outcome"]
    adata.write_h5ad(tmp_path / "data.h5ad")
    done = run("analyze", tmp_path / "data.h5ad", *options, "--out", tmp_path / "o")
    assert done.exit_code != 0
    assert message in " ".join(done.output.split())
