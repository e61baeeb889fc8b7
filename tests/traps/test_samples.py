import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import nickbio as nb

SURVIVAL = "--target event --time months"


def stored(path):
    return json.loads(Path(path).read_text("utf-8"))


def test_odd_samples_get_a_reason_and_the_rest_are_scored(trap, run):
    trap("odd_samples")
    run("analyze A --target y N --out out")
    run("analyze A --target y N --scale ranks --out ranks")

    def predicted(model, name):
        run(f"predict {model} {name}.csv --out {model}_{name}.csv")
        return pd.read_csv(f"{model}_{name}.csv")

    for name in ("zeros", "scrambled", "tissue"):
        table = predicted("ranks", name)
        assert table["probability"].isna().all()
        assert table["reason"].notna().all()
    for model in ("out", "ranks"):
        whole = predicted(model, "ordinary")["probability"]
        assert np.abs(predicted(model, "zero_filled")["probability"] - whole).mean(skipna=False) < 0.15
        assert predicted(model, "gaps")["probability"].isna().tolist() == [k == 1 for k in range(20)]


def test_another_case_mix_is_no_other_platform(trap, run):
    trap("case_mix")
    run("analyze A --target y N --out out")
    values = pd.read_csv("b.csv", index_col=0).assign(b_1=0.0)
    values.to_csv("b.csv")
    assert "not harmonised" in run("validate out B --target y --verbose --out same")
    result = stored("same/results.json")
    assert (result["n_unscored"], result["n_samples"]) == (1, 119)
    assert result["specificity"] > 0.95
    values.add(np.random.default_rng(0).normal(size=300), axis="index").to_csv("b.csv")
    run("validate out B --target y --out other")
    assert stored("other/results.json")["params"]["harmonize"] == "zscore"


def test_no_risks_until_the_unit_is_stated(trap, run):
    trap("time_unit")
    run(f"analyze A {SURVIVAL} --time-unit months --at 12 N --out out")
    run("validate out B --target event --time days --out unstated")
    assert "mean_predicted" not in stored("unstated/results.json")
    run("validate out B --target event --time days --time-unit days --out stated")
    assert stored("stated/results.json")["mean_predicted"] == pytest.approx(0.34, abs=0.03)


def test_a_gene_is_not_taken_for_a_covariate(trap, run):
    trap("gene_as_covariate")
    run("analyze A --target y --covariates ESR1 N --out out")
    run("validate out B --target y --out v")
    assert "joint" not in stored("v/results.json")
    assert stored("v/results.json")["n_missing_genes"] == 0


def test_a_signature_that_fails_is_not_recalibrated(trap, run):
    trap("negative_slope")
    run(f"analyze A {SURVIVAL} N --out out")
    run(f"validate out B {SURVIVAL} --out v")
    assert not Path("v/recalibrated_signature.json").exists()


def test_estimators_refuse_raw_counts(trap):
    trap("raw_counts")
    with pytest.raises(ValueError, match="raw counts"):
        nb.models.NICKClassifier().fit(pd.read_csv("a.csv", index_col=0).T, np.arange(100) % 2)


def test_a_signature_holds_no_event_time_or_rare_level(trap, run):
    trap("private_values")
    run(f"analyze A {SURVIVAL} --covariates histology N --out out")
    assert "angiosarcoma" not in Path("out/signature.json").read_text("utf-8")
    signature = stored("out/signature.json")
    for baseline in (signature["baseline"], signature["joint"]["baseline"]):
        assert np.ptp(np.diff(baseline["times"])) == 0
    run("predict out A --at 36 --out risks.csv")
    assert pd.read_csv("risks.csv")["risk"].between(0, 1).all()


def test_a_model_of_one_cell_type_scores_no_other():
    rng = np.random.default_rng(0)
    levels = rng.lognormal(2, 1, (2, 300))
    levels[1, 40:] = levels[0, 40:]
    kind, donor = np.repeat([0, 1], 150), np.tile(np.arange(30), 10)
    obs = pd.DataFrame({"donor": donor, "type": np.where(kind, "T", "B"), "y": donor % 2}).rename(index=str)
    cells = AnnData(rng.poisson(levels[kind]), obs, pd.DataFrame(index=[f"G{k}" for k in range(300)]))
    sums = nb.pp.pseudobulk(cells, ["donor", "type"])
    is_b = (sums.obs["type"] == "B").to_numpy()
    training = sums[is_b].copy()
    nb.tl.short_signature(training, "y", 10, n_repeats=1, n_jobs=1)
    for new in (sums, AnnData(sums.to_df())):
        nb.tl.predict(new, nb.get.result(training, "short_signature"))
        assert nb.get.result(new, "predict").table["score"].notna().tolist() == is_b.tolist()
