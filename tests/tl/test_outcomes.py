"""An outcome means the same in every verb, however its columns spell it."""

import numpy as np
import pytest

import nickbio as nb

QUICK = {"n_permutations": 1, "n_repeats": 1}
TWO_TIMES = "days_to_death,days_to_last_follow_up"


@pytest.fixture(scope="module")
def cohort():
    adata = nb.datasets.simulate(n_samples=100, n_genes=100, n_modules=2, effect=0.8)
    dead, time = adata.obs["event"] == 1, adata.obs["time"]
    adata.obs = adata.obs.assign(
        vital_status=np.where(dead, "Dead", "Alive"),
        survived=(~dead).astype(int),
        days_to_death=time.where(dead),
        days_to_last_follow_up=time.where(~dead, time / 2),
    )
    return adata


def validated(cohort, training, target, **options):
    return nb.get.result(nb.tl.validate(cohort[50:], target, training, copy=True, **options), "validate")


def test_two_time_columns_validate_as_one(cohort):
    training = nb.tl.analyze(cohort[:50], "vital_status", time=TWO_TIMES, copy=True, **QUICK)
    one = validated(cohort, training, "event", time="time")
    assert validated(cohort, training, "vital_status", time=TWO_TIMES).score == one.score
    assert validated(cohort, training, "survived").score == validated(cohort, training, "event").score > 0.5


def test_a_column_of_survivors_validates_a_model_of_events_by_those_who_died(cohort):
    training = nb.tl.analyze(cohort[:50], "event", copy=True, **QUICK)
    with pytest.raises(ValueError, match="the opposite"):
        validated(cohort, training, "survived", positive=1)
    assert validated(cohort, training, "survived", positive=0).score == validated(cohort, training, "event").score


def test_neither_time_column_may_be_a_covariate(cohort):
    with pytest.raises(ValueError, match="give the answer away"):
        nb.tl.analyze(cohort, "vital_status", time=TWO_TIMES, covariates=["days_to_death"], copy=True, **QUICK)
