from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app
from nickbio.evaluation import Result
from nickbio.evaluation._summary import against_chance, drivers, grade, standing
from nickbio.report._answer import cards

QUICK = "--repeats 1 --jobs 1"


def run(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def lines_of(text):
    return {label: words.strip() for label, _, words in (line.partition(":") for line in text.splitlines())}


@pytest.fixture(scope="module")
def cohort():
    adata, rng = nb.datasets.simulate(n_samples=90, n_genes=60, n_modules=1, effect=0.8), np.random.default_rng(0)
    obs = adata.obs
    obs["status"] = obs["outcome"].map({0: "control", 1: "case"}).where(np.arange(90) > 2)
    obs["subtype"] = np.where(obs["outcome"] == 1, "basal", rng.choice(["luminal", "normal-like"], 90))
    obs["size"] = obs["outcome"].astype(float) + rng.normal(0, 0.3, 90)
    obs["months"], obs["died"] = rng.exponential(30 / (1 + 5 * obs["outcome"].astype(float))), rng.random(90) < 0.8
    return adata


@pytest.fixture(scope="module")
def analysis(cohort):
    adata = cohort.copy()
    adata.obs = adata.obs[["status"]]
    nb.tl.analyze(adata, "status", n_repeats=1, n_permutations=19, n_jobs=1)
    return nb.get.result(adata, "analyze")


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ("--target status", "Left out 3 unlabelled samples. The positive class is 'case'"),
        ("--target subtype --network none", "3 classes"),
        ("--target size --continuous", ""),
        ("--target died --time months", "are censored"),
    ],
)
def test_all_that_analyze_prints_is_the_summary_in_150_words(cohort, tmp_path, monkeypatch, options, note):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nickbio.report._write.render", lambda *_, **options: "")
    adata = cohort.copy()
    adata.obs = adata.obs[[name for name in adata.obs if name in options.split()]]
    adata.write_h5ad("data.h5ad")
    output = run(f"analyze data.h5ad {options} {QUICK} --permutations 19 --out out")
    lines = lines_of(output)
    assert len(output.split()) <= 150
    assert [label for label in lines if label != "Note"] == ["Prediction", "Drivers", "Network", "Report"]
    assert note in lines.get("Note", "")
    assert output.startswith(Result.from_json(Path("out/results.json").read_text("utf-8")).summary())


@pytest.mark.parametrize(
    ("metric", "score", "ci", "word"),
    [
        ("auc", 0.6, (0.55, 0.65), "Weak"),
        ("c_index", 0.749, (0.7, 0.8), "Good"),
        ("auc", 0.92, (0.49, 1.0), "Uncertain"),
        ("auc", 0.52, (0.4, 0.64), "No clear signal"),
        ("r2", 0.2, (0.1, 0.3), "Moderate"),
    ],
)
def test_a_score_earns_no_grade_while_its_interval_includes_chance(metric, score, ci, word):
    assert grade(metric, score, ci) == word
    assert ("includes chance" in against_chance(metric, ci)) == (word in ("Uncertain", "No clear signal"))


@pytest.mark.parametrize(("gain", "is_slight"), [(0.002, True), (0.05, False)])
def test_a_clear_gain_may_be_too_small_to_matter(analysis, gain, is_slight):
    test = replace(analysis.network_test, verdict="helps", difference=gain, difference_ci=np.array([0.5, 1.5]) * gain)
    result = replace(analysis, network_test=test)
    assert ("too small to matter" in lines_of(result.summary())["Network"]) == is_slight
    assert (cards(result)[2].answer == "Yes, it helps") != is_slight


def test_the_drivers_point_the_way_of_their_class(cohort, analysis):
    means = cohort.to_df().groupby(cohort.obs["status"], observed=True).mean()
    named = {gene: side for side, genes in drivers(analysis.signature).items() for gene in genes}
    assert set(named) == set(analysis.genes.set_index("gene")["effect"].abs().nlargest(6).index)
    assert named == {gene: repr(means[gene].idxmax()) for gene in named}


def test_a_model_that_lost_to_two_others_is_said_to_have_lost():
    difference = np.array([0, 0.1, 0.11, 0.01])
    width = np.array([0, 0.05, 0.05, 0.06])
    table = pd.DataFrame({"model": ["nick", "lasso", "knn", "svm"], "auc": 0.7 + difference, "ci_low": 0.6})
    table = table.assign(ci_high=0.9, difference=difference, fdr=[np.nan, 0.01, 0.01, 0.7])
    table = table.assign(difference_low=difference - width, difference_high=difference + width)
    assert standing(table, table["model"].tolist()) == (["knn", "lasso", "svm"], {"nick": ["knn", "lasso"]})
    sizes = {"n_samples": 90, "n_genes": 60, "notes": pd.DataFrame({"note": []})}
    result = nb.evaluation.Comparison(metric="auc", reference="nick", table=table, params={"target": "y"}, **sizes)
    assert lines_of(result.summary())["Ranking"] == "nick clearly lost to knn, lasso."
    assert "clearly behind" in cards(result)[0].answer


def test_the_help_explains_the_usual_options_and_names_the_rest():
    short, whole = run("analyze --help"), run("analyze --help-all")
    assert len(short.splitlines()) <= 45
    assert short.index("--target") < short.index("--out") < short.index("--permutations")
    assert "The most random networks" in " ".join(whole.split())
    assert "The most random networks" not in " ".join(short.split())
