import re

import pandas as pd
import pytest
from scipy.stats import false_discovery_control
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli._app import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command on two cohorts: `vantveer` has signal and probes, `larsen` neither."""
    monkeypatch.setenv("NICKBIO_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for name, effect, prefix in [("vantveer", 1.0, "probe_"), ("Larsen", 0.0, "")]:
        adata = nb.datasets.simulate(n_samples=40, n_genes=40, n_modules=1, effect=effect)
        (folder := tmp_path / "cohorts" / name).mkdir(parents=True)
        adata.to_df().add_prefix(prefix).T.to_csv(folder / "expression.tsv", sep="\t", index_label="id")
        adata.obs[["outcome"]].to_csv(folder / "samples.tsv", sep="\t", index_label="sample")
    pd.DataFrame({"id": "probe_" + adata.var_names, "symbol": adata.var_names}).to_csv("probes.csv", index=False)
    nb.get.network(adata).edges().iloc[:, :2].to_csv("network.csv", index=False)
    common = "--network network.csv --out out --permutations 3 --other-permutations 1 --jobs 1"
    return lambda arguments: CliRunner().invoke(app, f"reproduce {arguments} {common}", catch_exceptions=False)


def test_every_table_is_written_beside_the_published_figures(run, tmp_path):
    result = run("cohorts --probes probes.csv --cohorts vantveer")

    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    assert set(tables) == {"cohorts", "table1", "table3", "table4", "figure2", "figure4"}
    assert tables["table1"].loc[0, ["population", "paper_mean_abs_r"]].tolist() == ["adjacent", 0.12302]
    nick = tables["table3"].iloc[0]
    assert nick[["paper_auc", "n_networks"]].tolist() == [0.687, 4]
    assert nick["auc"] > 0.8
    # All three select every gene here, so they are one model on the same folds.
    table4 = tables["table4"].set_index(["model", "n_genes"])
    assert table4.loc[("nick", 500), "auc"] == nick["auc"] == tables["figure4"].set_index("beta")["auc"][1]
    assert table4.loc[("hypergene", 500), "paper_auc"] == 0.869
    assert {path.stem.split("_")[1][-1] for path in (tmp_path / "out").glob("vantveer_*.png")} == set("124567")
    assert "(0.869)" in result.stdout


def test_a_cohort_that_the_paper_left_out_is_reported(run):
    run("cohorts --probes probes.csv --only figure4")
    table = pd.read_csv("out/figure4.csv").query("beta > 0")
    assert table.groupby("cohort")["paper"].first()["larsen"] == "excluded: AUC below 0.5"
    assert table["fdr"].tolist() == pytest.approx(false_discovery_control(table["p_value"]))
    assert pd.read_csv("out/cohorts.csv")["status"].value_counts().to_dict() == {"not at hand": 7, "run": 2}


def test_a_faulty_cohort_is_named_and_does_not_cost_the_others(run):
    result = run("cohorts --only table3")
    assert result.exit_code == 1
    assert re.search("Error: vantveer: .*probe_G", result.output)
    assert pd.read_csv("out/table3.csv")["cohort"].tolist() == ["larsen"]
    assert pd.read_csv("out/cohorts.csv", index_col=0).loc["vantveer", "status"] == "failed"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "None of the paper's cohorts is at hand"),
        ("cohorts --only table9", "Choose from: table1"),
        ("cohorts --cohorts golub", "Choose from: chin"),
    ],
)
def test_bad_input_is_refused(run, arguments, message):
    result = run(arguments)
    assert result.exit_code == 1
    assert message in result.output
