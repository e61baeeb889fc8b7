from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, read_h5ad

import nickbio as nb

QUICK = {"n_repeats": 1, "n_jobs": 1}
PUBLISHED = pd.DataFrame({"gene": [f"G{k}" for k in range(1, 21)], "weight": 1.0})


@pytest.fixture(scope="package")
def analysed():
    """A confounded cohort, whose names would be markup, maths or formulas unless kept as text."""
    adata = nb.datasets.simulate(n_samples=60, n_genes=300, effect=0.8)
    names = ["<script>alert(1)</script>", "=1+1", "$x^$", "遺伝子", "bell\a", "{{ 7 * 7 }}", "-1+1", "+e1"]
    adata.var_names = [*names, *adata.var_names[len(names) :]]
    adata.obs["<b>state"] = np.where(adata.obs["outcome"], '"><img src=x>', "健康")
    adata.obs["plate"] = np.where(adata.obs["outcome"] | (np.arange(60) < 10), "A", "B")
    adata.obs["<u>age"] = np.random.default_rng(0).normal(60, 9, 60).round()
    options = {"positive": '"><img src=x>', "batch": "plate", "covariates": ["<u>age"], "n_permutations": 19}
    nb.tl.analyze(adata, "<b>state", **options, **QUICK)
    result = nb.get.result(adata)
    nb.get.store(adata, "analyze", replace(result, params=result.params | {"checksums": {"<i>.tsv": "ab" * 32}}))
    return adata


def holding(result):
    adata = AnnData()
    nb.get.store(adata, "result", result)
    return adata


def cohort(rng=0):
    adata = nb.datasets.simulate(n_samples=60, n_genes=60, effect=1.0, rng=rng)
    adata.obs["kind"], adata.obs["site"] = list("abc" * 20), ["north", "south"] * 30
    adata.obs["age"] = np.random.default_rng(rng).normal(60, 9, 60).round()
    return adata


def after(verb, *arguments, **options):
    adata = cohort()
    verb(adata, *arguments, **options)
    return adata


def with_verdict(analysed, verdict, gain):
    test = nb.get.result(analysed).network_test
    changes = {"verdict": verdict, "difference": gain, "difference_ci": gain + np.array([-0.02, 0.02])}
    return holding(replace(test, **changes, planted_gains=None, detectable_gain=None))


def several_networks():
    adata = cohort()
    nb.pp.add_network(adata, nb.get.network(adata).shuffled(0), key_added="shuffled")
    nb.tl.permutation_test(adata, "outcome", network_key=["network", "shuffled"], n_permutations=3, **QUICK)
    return adata


def without_network():
    """With real genes under several kinds of name."""
    adata = cohort()
    adata.var_names = ["ERBB2", "cd274", "SEPT2", "ENSG00000141510", *(f"KRT{k}" for k in range(1, 57))]
    nb.tl.analyze(adata, "outcome", network_key=False, signature_size=20, **QUICK)
    return adata


def borrowing():
    return after(nb.tl.analyze, "outcome", borrow=[PUBLISHED], covariates=["age"], n_permutations=1, **QUICK)


def validation():
    """On a cohort in which the positive class is much rarer than in training."""
    training = after(nb.tl.analyze, "outcome", n_permutations=1, protocol="paper", **QUICK)
    new = nb.datasets.simulate(n_samples=200, n_genes=60, effect=0.3, rng=1)
    new = new[(new.obs["outcome"] == 0) | (new.obs["outcome"].cumsum() <= 12)].copy()
    nb.tl.validate(new, "outcome", training)
    return new


@pytest.fixture(scope="package")
def example(analysed, tmp_path_factory):
    """For the name of a kind of page, the data and the file. Each is made once."""
    tl, paper, folder = nb.tl, QUICK | {"protocol": "paper"}, tmp_path_factory.mktemp("pages")
    median = float(cohort().obs["time"].median())
    timed = {"time": "time", "time_unit": "months"}

    def survival_validation():
        new = cohort(rng=1)[:, :-2].copy()
        tl.validate(new, "event", [made("survival")[0], PUBLISHED], cohort_name="<i>second", time="time")
        return new

    makers = {
        "two classes": lambda: analysed,
        "helps": lambda: with_verdict(analysed, "helps", 0.05),
        "no evidence": lambda: with_verdict(analysed, "no evidence", 0.0),
        "hurts": lambda: with_verdict(analysed, "hurts", -0.05),
        "several networks": several_networks,
        "survival": lambda: after(tl.analyze, "event", covariates=["age"], n_permutations=1, **timed, **paper),
        "continuous": lambda: after(tl.analyze, "time", continuous=True, n_permutations=1, **paper),
        "three classes": lambda: after(tl.analyze, "kind", n_permutations=1, **paper),
        "no signature": lambda: after(tl.analyze, "outcome", "naive_bayes", n_permutations=1, **paper),
        "no network": without_network,
        "validation": validation,
        "survival validation": survival_validation,
        "published list": lambda: after(tl.validate, "outcome", PUBLISHED),
        "horizon": lambda: after(tl.cross_validate, "event", time="time", horizon=median, **QUICK),
        "comparison": lambda: after(tl.compare, "outcome", ["svm", "nick", "knn"], **paper),
        "cohorts": lambda: after(tl.leave_one_cohort_out, "outcome", "site", n_permutations=3, n_jobs=1),
        "borrowing": borrowing,
        "format 1": lambda: read_h5ad(Path(__file__).parents[1] / "evaluation/stored/format-1/data.h5ad"),
    }

    @cache
    def made(kind):
        adata, path = makers[kind](), folder / f"{kind}.html"
        nb.report.write(adata, path)
        return adata, path

    made.kinds = list(makers)
    return made


@pytest.fixture(scope="package")
def report(example):
    return example("two classes")[1]
