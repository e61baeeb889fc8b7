import subprocess

import numpy as np
import pandas as pd
import pytest

import nickbio as nb
from nickbio.stats._survival._log_rank import log_rank_p

SURVDIFF = """
library(survival)
d <- read.csv(commandArgs(TRUE)[1])
y <- Surv(time, observed) ~ risk_group
tests <- list(survdiff(y, d), survdiff(update(y, . ~ . + strata(site)), d), survdiff(y, d[!duplicated(d$donor), ]))
cat(format(sapply(tests, function(test) pchisq(test$chisq, 2, lower.tail = FALSE)), digits = 15))
"""
SURVIVAL = {"target": "event", "time": "time"}


def patients(rng):
    return nb.datasets.simulate(n_samples=90, n_genes=60, effect=0.5, rng=rng)


def validated(adata, training, **options):
    nb.tl.validate(adata, training=training, **SURVIVAL | options)
    return nb.get.result(adata, "validate")


@pytest.fixture(scope="module")
def training():
    adata = patients(0)
    nb.tl.analyze(adata, **SURVIVAL, time_unit="years", risk_groups=3, n_permutations=1, n_repeats=1, n_jobs=1)
    return adata


def test_the_log_rank_test_is_survdiffs_with_ties_strata_and_repeated_patients(training, rscript, tmp_path):
    new = patients(1)
    new.obs = new.obs.assign(time=np.ceil(new.obs["time"] * 4) / 4, site=[0, 1] * 45, donor=np.arange(90) // 3)
    plain, repeated = validated(new, training, groups=False, batch=False), validated(new, training, groups="donor")
    table = plain.predictions.join(new.obs[["site", "donor"]], on="sample")
    table.to_csv(tmp_path / "scored.csv")
    (tmp_path / "test.R").write_text(SURVDIFF)
    expected = subprocess.check_output([rscript, tmp_path / "test.R", tmp_path / "scored.csv"], text=True).split()
    stratified = log_rank_p(*(table[name].to_numpy() for name in ("time", "observed", "risk_group", "site")))
    assert [plain.log_rank_p, stratified, repeated.log_rank_p] == pytest.approx(list(map(float, expected)), rel=1e-8)
    assert "first sample of each of 30 patients" in " ".join(repeated.notes["note"])


def test_groups_that_were_not_frozen_or_are_alone_have_no_test():
    assert validated(patients(1), pd.DataFrame({"gene": ["G1", "G2"], "weight": 1.0})).log_rank_p is None
    assert np.isnan(log_rank_p(np.arange(1.0, 5), np.ones(4, dtype=bool), np.zeros(4)))


def test_times_get_training_s_unit_only_where_the_risks_rest_on_it(training):
    new = patients(1)
    same = validated(new, training)
    assert same.time_unit == same.params["time_unit"] == "years"
    assert "taken to be in years, as in training" in " ".join(same.notes["note"])
    new.obs["time"] *= 12
    assert validated(new, training, time_unit="months").time_unit == "months"
    new.obs["months"] = new.obs["time"]
    assert validated(new, training, time="months").time_unit is None
