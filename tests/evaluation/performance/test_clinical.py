import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics

import nickbio as nb
from nickbio.models import Signature

COXPH = """
library(survival)
d <- read.csv(commandArgs(TRUE)[1], na.strings = "")
y <- Surv(d$time, d$observed)
ratio <- function(fit) summary(fit)$conf.int[1, c(1, 3, 4)]
cat(format(c(ratio(coxph(y ~ scale(score), d)), ratio(coxph(y ~ scale(score) + age + stage, d))), digits = 15))
"""
QUICK = {"n_repeats": 1, "n_jobs": 1}
SURVIVAL = {"target": "event", "time": "time"}


def patients(rng=0, n_samples=100):
    adata = nb.datasets.simulate(n_samples=n_samples, n_genes=200, n_modules=2, effect=0.3, rng=rng)
    draw = np.random.default_rng(rng)
    adata.obs["age"] = 50 + 20 * adata.obs["outcome"] + draw.normal(0, 10, n_samples)
    adata.obs["stage"] = draw.choice(["I", "II", "III"], n_samples)
    return adata


def run(verb, adata, *args, **options):
    getattr(nb.tl, verb)(adata, *args, **options)
    return nb.get.result(adata, verb)


def trained(**options):
    adata = patients()
    nb.tl.analyze(adata, covariates=["age", "stage"], n_permutations=1, **QUICK, **options)
    return adata


@pytest.fixture(scope="module")
def prognostic():
    return trained(**SURVIVAL, time_unit="years", risk_groups=3)


@pytest.fixture(scope="module")
def diagnostic():
    return trained(target="outcome", sensitivity=0.9, signature_size=10)


def saved(adata):
    return Signature.from_json(nb.get.result(adata, "analyze").signature.to_json())


def test_hazard_ratios_in_a_new_cohort_are_coxphs(prognostic, rscript, tmp_path):
    new = patients(1)
    new.obs["time"] = np.ceil(new.obs["time"] * 4) / 4
    new.obs.loc["sample7", "age"] = np.nan
    result = run("validate", new, training=prognostic, **SURVIVAL)
    result.predictions.join(new.obs[["age", "stage"]], on="sample").to_csv(tmp_path / "scored.csv")
    (tmp_path / "cox.R").write_text(COXPH)
    expected = subprocess.check_output([rscript, tmp_path / "cox.R", tmp_path / "scored.csv"], text=True).split()
    found = [
        result.hazard_ratio,
        *result.hazard_ratio_ci,
        result.adjusted_hazard_ratio,
        *result.adjusted_hazard_ratio_ci,
    ]
    assert_allclose(found, np.array(expected, dtype=float), atol=1e-6)
    assert result.hazard_ratios["n"].tolist() == [100, 99, 99, 99, 99]


def test_yes_no_figures_are_scikit_learns_at_the_stored_threshold(diagnostic):
    analysis = nb.get.result(diagnostic, "analyze")
    assert 0.9 <= analysis.sensitivity < 0.93
    validation = run("validate", patients(1), "outcome", diagnostic)
    for result, table in [(analysis, analysis.cross_validation.predictions), (validation, validation.predictions)]:
        happened, called = table["observed"] == "1", table["probability"] > saved(diagnostic).threshold
        assert_allclose([result.specificity, result.sensitivity], metrics.recall_score(happened, called, average=None))
        assert result.brier == pytest.approx(metrics.brier_score_loss(happened, table["probability"]))
        assert_allclose([result.mean_predicted, result.observed_rate], [table["probability"].mean(), happened.mean()])


@pytest.mark.parametrize("options", [{"horizon": 96}, {"horizon": 96, "model": "svm"}, {}])
def test_the_risk_by_eight_years_in_a_real_cohort_is_kaplan_meiers(options):
    adata = nb.datasets.example()[:, ::8].copy()
    lasting = stats.CensoredData.right_censored(adata.obs["time"], adata.obs["event"] == 0)
    expected = stats.ecdf(lasting).cdf.evaluate(96)
    if options:
        result = run("cross_validate", adata, **SURVIVAL, **QUICK, **options)
    else:
        result = run("analyze", adata, **SURVIVAL, **QUICK, at=96, n_permutations=1)
    assert (result.n_samples, result.observed_rate) == (158, pytest.approx(expected))
    assert result.mean_predicted == pytest.approx(expected, abs=0.05)


def half_censored(rng, n_samples):
    """A cohort in which one programme of 20 genes sets the hazard, and each patient's true risk by time 1."""
    activity = rng.normal(size=n_samples)
    values = 8 + rng.normal(size=(n_samples, 40)) + np.outer(activity, np.arange(40) < 20)
    hazard = 0.6 * np.exp(0.8 * activity)
    due, seen = rng.exponential(1 / hazard), rng.uniform(0, 2.6, n_samples)
    adata = AnnData(pd.DataFrame(values, [f"s{k}" for k in range(n_samples)], [f"G{k + 1}" for k in range(40)]))
    adata.obs["time"], adata.obs["event"] = np.minimum(due, seen), (due < seen).astype(int)
    return adata, -np.expm1(-hazard)


@pytest.mark.parametrize("options", [{}, {"horizon": 1}, {"horizon": 1, "model": "naive_bayes"}])
def test_risks_are_right_with_half_of_the_patients_censored(options):
    adata, truth = half_censored(np.random.default_rng(0), 1000)
    assert adata.obs["event"].mean() == pytest.approx(0.5, abs=0.04)
    result = run("cross_validate", adata, **SURVIVAL, **QUICK, **options)
    truth = 1 - (1 - truth) ** result.at
    risk = result.predictions["probability" if options else "risk"]
    assert abs(np.mean(risk - truth)) < 0.03
    assert np.corrcoef(risk, truth)[0, 1] > 0.8


def test_risk_groups_keep_the_cut_offs_of_training(prognostic):
    new = patients(1, 200)
    table = run("predict", new, saved(prognostic), at=2, expression_only=True).table.sort_values("score")
    assert table["risk"].is_monotonic_increasing
    assert table.groupby("risk_group")["percentile"].max().between(0, 100).all()
    assert table.query("risk_group == 'high risk'")["percentile"].min() > 66
    worst = table.tail(40)
    result = run("validate", new[worst["sample"]].copy(), training=prognostic, harmonize="none", at=2, **SURVIVAL)
    assert result.risk_groups["group"].tolist() == ["high risk"]
    assert_allclose(result.predictions["risk"], worst["risk"])


def test_risks_follow_the_unit_of_time_or_are_withheld(prognostic):
    new = patients(1)
    in_years = run("validate", new, training=prognostic, **SURVIVAL)
    new.obs["time"] *= 12
    in_months = run("validate", new, training=prognostic, time_unit="months", **SURVIVAL)
    assert (in_months.at, in_months.brier) == pytest.approx((12 * in_years.at, in_years.brier))
    unstated = run("validate", new, training=prognostic, **SURVIVAL)
    assert unstated.mean_predicted is None
    assert unstated.notes["note"].str.contains("another unit").any()


def test_the_joint_model_is_saved_and_gains_from_a_telling_covariate(diagnostic):
    new = patients(1)
    result = run("validate", new, "outcome", saved(diagnostic), harmonize="none")
    alone, expression, both = result.covariates["score"]
    assert (expression, both) == (result.auc, result.joint.score)
    assert min(alone, both) > expression
    new.obs["stage"] = new.obs["stage"].str.lower()
    table = run("predict", new, saved(diagnostic)).table
    assert_allclose(table["probability"], result.predictions["joint_probability"])
    assert_allclose(table["expression_score"], result.predictions["score"])
    assert run("predict", new[3:4].copy(), saved(diagnostic)).table["score"][0] == table["score"][3]
    bare = run("predict", AnnData(new.to_df()), saved(diagnostic))
    assert_allclose(bare.table["score"], result.predictions["score"])
    assert "expression alone" in bare.notes["note"][0]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda obs: obs.drop(columns="stage"), {}, "needs the covariate 'stage'"),
        (lambda obs: obs.assign(stage="IV"), {}, "'stage' has the level 'IV' in sample 'sample1'.*'I', 'II', 'III'"),
        (lambda obs: obs.assign(age=obs["age"][1:]), {}, "'age' is missing for 1 sample, such as 'sample1'"),
        (lambda obs: obs.assign(age="old"), {}, "'age' must hold numbers"),
        (lambda obs: obs.assign(age=obs["age"] * 12), {"allow_missing": True}, "'age' lies far outside .* 20 samples"),
        (lambda obs: obs.assign(age=[-999, *obs["age"][1:]]), {}, r"'age' lies far outside .*'sample1' \(-999\)"),
        (lambda obs: obs, {"at": 500}, r"500 lies beyond the training cohort's follow-up, which ends at [\d.]+ years"),
        (lambda obs: obs, {"at": -1}, "above 0"),
    ],
)
def test_prediction_names_what_the_model_does_not_know(prognostic, change, options, message):
    new = patients(1, 20)
    new.obs = change(new.obs)
    with pytest.raises(ValueError, match=message):
        nb.tl.predict(new, saved(prognostic), **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": ["marker"]}, "'marker' separates the classes completely"),
        ({"sensitivity": 90}, "such as 0.9"),
        ({"at": 5}, "needs follow-up times"),
        (SURVIVAL | {"at": 500}, "beyond this cohort's follow-up"),
        (SURVIVAL | {"sensitivity": 0.9}, "needs two classes"),
    ],
)
def test_an_analysis_refuses_what_its_outcome_cannot_answer(options, message):
    adata = patients()
    adata.obs["marker"] = adata.obs["outcome"] + np.linspace(0, 0.9, 100)
    with pytest.raises(ValueError, match=message):
        nb.tl.analyze(adata, **{"target": "outcome"} | options)


def test_a_recalibrated_signature_scores_one_patient_as_the_cohort_did(diagnostic):
    new = patients(1, 200)
    new = new[(new.obs["outcome"] == 0) | (np.arange(200) % 3 == 0), 5:].copy()
    new.X = 2 * new.X + 3
    result = run("validate", new, "outcome", diagnostic)
    assert result.cohort_wide
    assert result.mean_predicted > result.observed_rate + 0.15
    signature = Signature.from_json(result.recalibrated.to_json())
    assert run("predict", new[:1].copy(), signature).table["score"][0] == pytest.approx(result.predictions["score"][0])
    again = run("validate", new, "outcome", signature, harmonize="none", keep_overlap=True)
    assert (again.auc, again.mean_predicted, again.calibration_slope) == pytest.approx(
        (result.auc, result.observed_rate, 1)
    )


def test_signatures_of_every_kind_are_compared_on_the_same_patients(diagnostic):
    new, analysis = patients(1), nb.get.result(diagnostic, "analyze")
    published = pd.DataFrame({"gene": ["G1", "G2", "G150"], "weight": [2, 1, -1]})
    sources = {
        "full": diagnostic,
        "short": analysis.short_signature,
        "published": published,
        "again": saved(diagnostic),
    }
    result = run("validate", new, "outcome", sources)
    table = result.comparison.set_index("signature")
    by_hand = stats.zscore(new.to_df()[published["gene"]]) @ published["weight"].to_numpy()
    assert table.loc["published", "score"] == pytest.approx(metrics.roc_auc_score(new.obs["outcome"], by_hand))
    assert table.loc["again", ["difference_low", "difference_high", "p_value"]].tolist() == [0, 0, 1]
    assert (result.overlap_checked, result.training_score) == (False, analysis.auc)
    alone = run("validate", new, "outcome", published)
    assert_allclose(alone.predictions["score"], by_hand)
    assert (alone.sensitivity, alone.confusion, alone.training_score) == (None, None, None)
    assert run("validate", new, "outcome", analysis.short_signature).training_score == analysis.short_signature.score


def test_counts_and_flow_are_of_the_patients_scored(diagnostic):
    new = patients(1)
    new.X[:20], new.obs.loc[["sample30", "sample31"], "outcome"] = diagnostic.X[:20], np.nan
    result = run("validate", new, "outcome", diagnostic)
    assert result.flow["n"].tolist() == [100, 98, 78]
    negative, positive = new.obs["outcome"][20:].value_counts().sort_index()
    assert result.counts["n"].tolist() == [negative, positive]
    assert result.notes["note"].str.contains(rf"\({positive} samples\), against '0' \({negative}\)").any()
    age = result.characteristics.set_index("variable").loc["age"]
    assert age["median"] == pytest.approx(new.obs["age"][result.predictions["sample"]].median())


def test_a_training_patients_other_samples_are_not_scored(diagnostic):
    new = patients(1).copy()
    new.X[:10], new.obs["patient_id"], new.obs["stage"] = diagnostic.X[:10], np.arange(100) % 50, "IV"
    result = run("validate", new, "outcome", diagnostic)
    assert set(new.obs["patient_id"][result.predictions["sample"]]) == set(range(10, 50))
    assert "'stage' has the level 'IV'" in result.summary()


def test_the_risk_by_one_horizon_is_not_taken_for_that_by_another():
    training, new = patients(), patients(1, 60)
    run("analyze", training, **SURVIVAL, horizon=5, time_unit="years", n_permutations=1, **QUICK)
    new.obs["time"] *= 12
    assert run("validate", new, training=training, **SURVIVAL, horizon=60).mean_predicted > 0
    other = run("validate", new, training=training, **SURVIVAL, horizon=5, time_unit="months")
    assert (other.mean_predicted, other.sensitivity) == (None, None)
    assert not {"probability", "prediction"} & set(other.predictions)


def test_a_covariate_that_separates_several_classes_is_refused():
    adata = patients()
    adata.obs["size"] = adata.obs["stage"].str.len() + np.linspace(0, 0.9, 100)
    with pytest.raises(ValueError, match="'size' separates the classes completely"):
        nb.tl.analyze(adata, "stage", covariates=["size"])


def test_a_bare_signature_is_not_validated_on_its_own_cohort(diagnostic):
    with pytest.raises(ValueError, match="was trained on"):
        nb.tl.validate(patients(), "outcome", saved(diagnostic))


def test_validation_finds_donors_and_a_batch_that_tracks_the_outcome(diagnostic):
    new, signature = patients(1, 60), replace(saved(diagnostic), joint=None)
    once = run("validate", new, "outcome", signature)
    rows = np.repeat(np.arange(60), 4)
    noise = np.random.default_rng(0).normal(0, 0.01, (240, 200))
    copies = AnnData(
        new.X[rows] + noise,
        pd.DataFrame({"outcome": new.obs["outcome"].to_numpy()[rows], "donor": rows}, index=np.arange(240).astype(str)),
        new.var,
    )
    result = run("validate", copies, "outcome", signature)
    assert result.params["group_columns"] == ["donor"]
    assert_allclose(result.auc_ci, once.auc_ci, atol=0.02)

    new = patients(2, 200)
    new.obs["batch"] = np.where(np.random.default_rng(0).random(200) < 0.85, new.obs["outcome"], 1 - new.obs["outcome"])
    new.X = np.random.default_rng(1).normal(size=new.shape) + np.outer(new.obs["batch"], np.sign(signature.weights[0]))
    assert run("validate", new, "outcome", signature, batch=False).auc > 0.75
    assert run("validate", new, "outcome", signature).auc < 0.65


def test_several_classes_are_validated_on_a_cohort_that_lacks_one():
    training, new = patients(), patients(1)
    for adata in (training, new):
        adata.obs["subtype"] = np.tile(["basal", "her2", "luminal", "her2"], 25)
        adata.X[:, 100:130] += np.repeat(pd.get_dummies(adata.obs["subtype"]).to_numpy(), 10, axis=1) * 1.5
    signature = run("short_signature", training, "subtype", 30, **QUICK)
    result = run("validate", new[new.obs["subtype"] != "basal"].copy(), "subtype", signature, harmonize="none")
    assert result.auc > 0.95
    assert result.roc["class"].unique().tolist() == ["her2", "luminal"]
    assert result.counts["n"].tolist() == [0, 50, 25]
    assert result.confusion.query("observed == prediction")["count"].sum() > 70
