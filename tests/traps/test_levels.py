import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import nickbio as nb
from nickbio.evaluation._engine._power import detectable_gain


def saved(name="results.json"):
    return nb.evaluation.Result.from_json(Path("out", name).read_text())


def test_noise_is_neither_a_hazard_nor_a_protection(trap):
    trap("noise_hazards")
    adata, errors = nb.io.read_expression("a.csv"), []
    for k in range(30):
        adata.obs = pd.read_csv(f"samples{k}.csv", index_col="id")
        nb.tl.cross_validate(adata, "event", time="months", n_repeats=2, n_jobs=1)
        found = nb.get.result(adata, "cross_validate")
        ratio, group, area = found.hazard_ratios.iloc[0], found.risk_groups.iloc[1], found.time_auc.iloc[1]
        errors.append(
            [
                np.log(ratio.hazard_ratio) / np.log(ratio.high / ratio.hazard_ratio),
                np.log(group.hazard_ratio) / np.log(group.ratio_high / group.hazard_ratio),
                (area.auc - 0.5) / ((area.high - area.low) / 2),
            ]
        )
    # In standard errors, which tell more in a few runs than a count of misses does.
    errors = 1.96 * np.array(errors)
    assert np.abs(errors.mean(axis=0)).max() < 0.4
    assert 0.5 < np.sqrt(np.mean(errors**2)) < 1.1


def test_a_real_hazard_stays_clear():
    adata = nb.datasets.example()
    risk = adata.X[:, adata.X.var(axis=0).argsort()[-1]]
    rng = np.random.default_rng(0)
    adata.obs = adata.obs[[]].assign(event=1, months=rng.exponential(np.exp(-1.5 * (risk - risk.mean()) / risk.std())))
    adata.obs.loc[adata.obs_names[::10], "event"] = 0
    nb.tl.cross_validate(adata, "event", time="months", n_repeats=1, n_jobs=1)
    low, high = nb.get.result(adata, "cross_validate").hazard_ratio_ci
    assert 1.3 < low < high < 2.5 * low


def test_expression_gets_no_credit_for_a_covariates_gaps(trap, run):
    trap("missing_covariate")
    said = run("analyze A --target y --covariates size_gaps N --repeats 2 --out out")
    both = saved().controls.covariates.iloc[2]
    assert both.difference == pytest.approx(0, abs=0.015)
    assert f"leaves out {both.n_incomplete} samples with a missing covariate" in said


def mirrored(seed, gaps):
    """Expression that mirrors a size, and tells nothing more."""
    rng, genes = np.random.default_rng(seed), [f"G{i}" for i in range(60)]
    size, grade = rng.normal(size=(2, 400))
    risk = 1.5 * size + 0.5 * grade
    y, months = rng.logistic(size=400) < risk, rng.exponential(40 * np.exp(-risk))
    missing = rng.random(400) < (0.4 if gaps == "at random" else np.where(y | (months < 20), 0.55, 0.15))
    columns = {"y": 1 * y, "event": 1 * (months < 90), "months": months.clip(max=90), "grade": grade}
    samples = pd.DataFrame(columns | {"size": np.where(missing, np.nan, size)}).rename(index=f"{seed}_{{}}".format)
    values = np.linspace(5, 12, 60) + rng.normal(size=(400, 60)) + 0.6 * np.outer(size, np.arange(60) < 20)
    adata = AnnData(values, samples, pd.DataFrame(index=genes))
    nb.pp.add_network(adata, nb.Network.from_edges(pd.DataFrame({"a": genes[:-1], "b": genes[1:]})))
    return adata


@pytest.mark.parametrize(
    ("outcome", "gaps"),
    [
        ({"target": "y"}, "by outcome"),
        ({"target": "event", "time": "months"}, "at random"),
        ({"target": "event", "time": "months", "horizon": 30}, "by outcome"),
    ],
)
def test_nor_in_other_outcomes_or_a_validation(outcome, gaps):
    adata, new = mirrored(0, gaps), mirrored(1, gaps)
    nb.tl.analyze(adata, **outcome, covariates=["size", "grade"], n_repeats=1, n_permutations=1, n_jobs=1)
    nb.tl.validate(new, **outcome, training=adata)
    for result in (nb.get.result(adata).controls, nb.get.result(new, "validate")):
        assert result.covariates["difference"][2] < 0.01


def test_a_covariate_that_only_cases_have_is_refused():
    adata = mirrored(0, "at random")
    adata.obs.loc[adata.obs["y"] == 0, "size"] = np.nan
    with pytest.raises(ValueError, match="'size' is missing for"):
        nb.tl.controls(adata, "y", covariates=["grade", "size"], n_repeats=1, n_permutations=1, n_jobs=1)


@pytest.mark.parametrize(("cohort", "reason"), [("A", "room left"), ("B", "none was clear")])
def test_no_gain_is_claimed_that_could_not_be_shown(trap, run, cohort, reason):
    trap("impossible_gain")
    said = run(f"analyze {cohort} --target y N --out out")
    assert reason in Path("out/report.html").read_text("utf-8")
    assert "could have shown" not in said + Path("out/report.html").read_text()
    assert "detectable_gain" not in json.loads(Path("out/results.json").read_text())["network_test"]


def test_a_detectable_gain_lies_above_the_planted_ones_that_were_missed():
    gains = np.array([0.02, 0.11, 0.12, 0.2, 0.21])
    assert detectable_gain(0.1, gains, gains > 0.1, room=0.5) == 0.1
    assert detectable_gain(0.1, gains, gains > 0.15, room=0.5) == 0.2
    assert detectable_gain(0.1, gains, gains > 0.15, room=0.15) is None


def test_the_papers_protocol_keeps_the_variable_genes_of_several_cohorts(trap, run):
    trap("alphabetical_genes")
    run("cohorts a.csv b.csv --samples a_samples.csv --samples b_samples.csv --target y --protocol paper N --out out")
    assert saved("cohorts.json").score > 0.95
