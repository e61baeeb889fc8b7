import json
from pathlib import Path

import pandas as pd
import pytest

import nickbio as nb

QUICK = "--network network.csv --permutations 1 --jobs 1"
BOTH = "cohorts a.csv b.csv --samples a_samples.csv --samples b_samples.csv"


def figure(path, name):
    return json.loads(Path(path).read_text(encoding="utf-8"))[name]


def rename(cohort, **names):
    pd.read_csv(f"{cohort}_samples.csv").rename(columns=names).to_csv(f"{cohort}_samples.csv", index=False)


@pytest.mark.parametrize("targets", ["--target relapse --target remission", "--target state"])
def test_cohorts_with_opposite_outcomes_are_pooled_the_right_way(trap, run, targets):
    trap("opposite_outcomes")
    run(f"{BOTH} {targets} {QUICK} --out out")
    assert figure("out/cohorts.json", "score") > 0.99


@pytest.mark.parametrize(("trained", "new"), [("relapse", "remission"), ("state", "state")])
def test_an_opposite_outcome_validates_the_right_way(trap, run, trained, new):
    trap("opposite_outcomes")
    run(f"analyze A --target {trained} {QUICK} --repeats 1 --out out")
    run(f"validate out B --target {new} --out v")
    assert figure("v/results.json", "auc") > 0.99
    assert figure("v/results.json", "sensitivity") > 0.9
    cohort = nb.io.read_expression("b.csv", "b_samples.csv")
    nb.tl.validate(cohort, new, "out")
    assert nb.get.result(cohort, "validate").auc == figure("v/results.json", "auc")


def test_names_that_are_not_understood_are_asked_about(trap, run):
    trap("opposite_outcomes")
    rename("a", relapse="rechute")
    rename("b", remission="guérison")
    run(f"analyze A --target rechute {QUICK} --repeats 1 --out out")
    for command in (
        "validate out B --target guérison",
        f"analyze B --target guérison --borrow out {QUICK}",
        f"{BOTH} --target rechute --target guérison {QUICK}",
    ):
        assert "--positive" in run(f"{command} --out v", refused=True)
    run("validate out B --target guérison --positive 0 --out v")
    assert figure("v/results.json", "auc") > 0.99


def test_a_signature_that_fails_is_not_turned_round(trap, run):
    trap("opposite_outcomes")
    rename("b", remission="relapse")
    run(f"analyze A --target relapse {QUICK} --repeats 1 --out out")
    run("validate out B --target relapse --out v")
    assert figure("v/results.json", "auc") < 0.01


def test_being_alive_is_not_the_event(trap, run):
    trap("alive_as_event")
    options = f"--time months {QUICK} --repeats 1 --out out"
    assert "there was none" in run(f"analyze A --target status --positive alive {options}", refused=True)
    assert "--positive" in run(f"analyze A --target vivo {options}", refused=True)
    run(f"analyze A --target vivo --positive no {options}")
    assert figure("out/results.json", "c_index") > 0.7
