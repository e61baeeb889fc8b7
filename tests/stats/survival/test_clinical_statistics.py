import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score

from nickbio.stats._outcomes._accuracy import Accuracy
from nickbio.stats._outcomes._outcome import Classes, Survival
from nickbio.stats._survival._baseline import Baseline
from nickbio.stats._survival._cox import cox_regression
from nickbio.stats._survival._curves import kaplan_meier, observed_risk
from nickbio.stats._survival._times import conversion, reporting_time

SCRIPT = """
library(survival)
d <- read.csv(commandArgs(TRUE)[1])
y <- Surv(d$time, d$event)
cox <- function(fit) list(coef(fit), sqrt(diag(vcov(fit))), cox.zph(fit, global = FALSE)$table[, "p"])
curve <- summary(survfit(y ~ 1, conf.type = "log-log"), times = 1:6)
risks <- 1 - summary(survfit(coxph(y ~ score, d), newdata = d[1:5, ]), times = 4)$surv
logistic <- function(fit, term) c(coef(fit)[term], confint.default(fit)[term, ])
cat(jsonlite::toJSON(digits = NA, list(
  plain = cox(coxph(y ~ score + age + treated, d)),
  stratified = cox(coxph(y ~ score + age + treated + strata(site), d)),
  clustered = cox(coxph(y ~ score + age + treated, d, cluster = donor)),
  curve = list(curve$surv, curve$lower, curve$upper),
  risks = c(risks),
  weights = rttright(y ~ 1, times = 4),
  slope = logistic(glm(event ~ score, binomial, d), 2),
  intercept = logistic(glm(event ~ offset(score), binomial, d), 1)
)))
"""


@pytest.fixture(scope="module")
def cohort():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"score": rng.normal(size=200), "age": rng.normal(60, 10, 200)})
    table = table.assign(treated=rng.integers(2, size=200), site=rng.integers(3, size=200), donor=np.arange(200) // 2)
    due, seen = rng.exponential(6 * np.exp(-0.7 * table["score"])), rng.uniform(0, 12, 200)
    return table.assign(time=np.ceil(np.minimum(due, seen) * 3) / 3 + 0.1, event=(due < seen).astype(int))


@pytest.fixture(scope="module")
def outcome(cohort):
    return Survival(cohort[["time", "event"]].to_numpy())


@pytest.fixture(scope="module")
def in_r(cohort, rscript, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survival")
    cohort.to_csv(folder / "cohort.csv", float_format="%.17g")
    (folder / "figures.R").write_text(SCRIPT)
    return json.loads(subprocess.check_output([rscript, folder / "figures.R", folder / "cohort.csv"], text=True))


@pytest.mark.parametrize("model", ["plain", "stratified", "clustered"])
def test_cox_regression_and_its_test_of_proportional_hazards_are_rs(cohort, outcome, in_r, model):
    options = {
        "stratified": {"strata": cohort["site"].to_numpy()},
        "clustered": {"clusters": cohort["donor"].to_numpy()},
    }
    design = cohort[["score", "age", "treated"]].to_numpy()
    fit = cox_regression(outcome.time, outcome.event, design, **options.get(model, {}))
    assert_allclose([fit.coefficients, fit.errors, fit.proportional_p], in_r[model], atol=1e-6)


def test_a_term_without_a_finite_estimate_spoils_no_other(cohort, outcome):
    spared = (~outcome.event & (cohort["site"] == 0)).to_numpy()
    design = np.c_[cohort["score"], spared, 2 * cohort["score"], np.ones(200)]
    fit = cox_regression(outcome.time, outcome.event, design)
    without = cox_regression(outcome.time[~spared], outcome.event[~spared], design[~spared, :1])
    assert_allclose(fit.limits[0], without.limits[0], atol=1e-6)
    assert np.isnan(fit.coefficients[1:]).all()


def test_bands_absolute_risks_and_censoring_weights_are_rs(cohort, outcome, in_r):
    curve = kaplan_meier(outcome.time, outcome.event).set_index("time").reindex(np.arange(1.0, 7), method="ffill")
    assert_allclose(curve[["survival", "low", "high"]].T, in_r["curve"], atol=1e-9)
    scores = cohort[["score"]].to_numpy()
    assert_allclose(Baseline.fit(scores, outcome.time, outcome.event).risk(scores[:5], 4), in_r["risks"], atol=0.01)
    assert_allclose(outcome.by(4).weights / 200, np.divide(in_r["weights"], sum(in_r["weights"])), atol=1e-9)


def test_calibration_is_rs_logistic_regression(cohort, in_r):
    found = Accuracy(Classes(cohort["event"].to_numpy(), (0, 1))).calibration(stats.logistic.cdf(cohort["score"]))
    assert_allclose(list(found.values()), [in_r["slope"], in_r["intercept"]], atol=1e-5)


@pytest.mark.parametrize("horizon", [2, 4.1, 9])
def test_a_horizon_has_kaplan_meiers_risk_and_a_weighted_auc(cohort, outcome, horizon):
    by_then, scores = outcome.by(horizon), cohort[["score"]].round(1).to_numpy()
    assert by_then.threshold == pytest.approx(observed_risk(outcome.time, outcome.event, horizon)[0])
    expected = roc_auc_score(by_then.values, scores[:, 0], sample_weight=by_then.weights)
    assert_allclose([by_then.score(scores), Accuracy(by_then).auc(scores[:, 0])[0]], expected)


def test_a_folds_weights_ignore_the_other_samples(outcome):
    train = np.arange(120)
    assert_allclose(outcome.by(4)[train].weights, outcome[train].by(4).weights)
    assert not np.allclose(outcome.by(4)[train].weights, outcome.by(4).weights[train])


def test_calls_have_wilsons_intervals_and_the_decision_curve_its_definition(cohort):
    happened, probability = cohort["event"].to_numpy() > 0, stats.logistic.cdf(cohort["score"])
    accuracy, called = Accuracy(Classes(happened.astype(int), (0, 1))), probability >= 0.3
    among = {"sensitivity": happened, "specificity": ~happened, "ppv": called, "npv": ~called}
    for name, limits in accuracy.calls(called).items():
        test = stats.binomtest((called == happened)[among[name]].sum(), among[name].sum())
        assert_allclose(limits, [test.statistic, *test.proportion_ci(method="wilson")])
    benefits = [np.mean(treated & happened) - np.mean(treated & ~happened) * 3 / 7 for treated in (called, True)]
    assert_allclose(accuracy.decision_curve(probability).set_index("threshold").loc[0.3], benefits)


def test_copies_of_a_patient_do_not_narrow_an_interval(cohort):
    codes, probability = cohort["event"].to_numpy(), stats.logistic.cdf(cohort["score"])
    once = Accuracy(Classes(codes, (0, 1)), np.arange(200))
    thrice, repeated = Accuracy(Classes(np.tile(codes, 3), (0, 1)), np.tile(np.arange(200), 3)), np.tile(probability, 3)
    for figure in ("brier", "calibration"):
        single, copied = getattr(once, figure)(probability), getattr(thrice, figure)(repeated)
        assert_allclose(list(single.values()), list(copied.values()), atol=1e-7)
    assert_allclose(once.calls(probability > 0.5)["ppv"], thrice.calls(repeated > 0.5)["ppv"])
    assert_allclose(once.auc(probability), thrice.auc(repeated))


def test_the_interval_of_the_auc_over_time_covers():
    rng, covered = np.random.default_rng(0), []
    scores = rng.normal(size=(201, 300))
    due, seen = rng.exponential(np.exp(-scores)), rng.uniform(0, 2.5, scores.shape)
    truth = roc_auc_score(due.ravel() <= 1, scores.ravel())
    for score, event_time, end in zip(scores, due, seen, strict=True):
        _, low, high = Accuracy(Survival(np.c_[np.minimum(event_time, end), event_time < end]).by(1)).auc(score)
        covered.append(low < truth < high)
    assert 0.91 < np.mean(covered) < 0.99


@pytest.mark.parametrize("horizon", [None, 2])
def test_batches_that_differ_only_in_follow_up_raise_no_alarm(horizon):
    rng, batches, alarms = np.random.default_rng(0), np.repeat([0, 1], 80), []
    for risk in [1] * 100 + [3] * 10:
        due, seen = rng.exponential(np.where(batches, 5 / risk, 5)), rng.uniform(0, np.where(batches, 3, 15))
        outcome = Survival(np.c_[np.minimum(due, seen), due < seen])
        alarms.append((outcome.by(horizon) if horizon else outcome).batch_p_value(batches) <= 0.05)
    assert sum(alarms[:100]) <= 10
    assert sum(alarms[100:]) >= 9


def test_times_are_round_in_their_unit_and_unlike_units_are_noticed(outcome):
    in_months = Survival(outcome.values * [12, 1])
    assert reporting_time(in_months, None, "Months") == 12 * reporting_time(outcome, None, "years")
    assert conversion("years", 10, "months", 100) == 12
    assert (conversion(None, 10, None, 18), conversion(None, 10, "months", 130)) == (1, None)
