"""How often each p-value and 95% interval is false, on cohorts whose outcome has nothing to do with expression.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/levels.py [--runs 200] [--first 0] [--family NAME]...

Half of the cohorts are made, and half are real tumours on a part of STRING. The figures are found by walking the
results, and one whose true value is not known here stops the run.
"""

import argparse
import re
import time
import warnings
from collections import defaultdict
from dataclasses import fields, replace
from functools import cache, partial

import networkx as nx
import numpy as np
import pandas as pd
from anndata import AnnData
from measuring import cohort, print_table
from scipy import optimize, special

import nickbio as nb
from nickbio.evaluation._engine import _plan, _protocols

N_SAMPLES, N_GENES, RATE, MEAN_TIME = 80, 200, 0.4, 50
OUTCOMES = {
    "classes": {"target": "y"},
    "survival": {"target": "event", "time": "months"},
    "horizon": {"target": "event", "time": "months", "horizon": 30},
    "number": {"target": "amount", "continuous": True},
}
P_VALUE = re.compile(r"(^|_)(p|p_value|fdr)$|^(P\.?Value|adj\.P\.Val|FDR)(\.Mixed)?$")
QUICK = {"n_permutations": 19, "n_jobs": 1}


@cache
def tumours():
    """Real expression, and the communities of STRING among its genes."""
    adata = cohort("bild_breast_gse3143", "string_700")
    graph = nb.get.network(adata)
    found = nx.community.louvain_communities(graph.to_networkx(), resolution=8, seed=0)
    return adata.to_df(), graph, [sorted(genes) for genes in found if len(genes) >= N_GENES // 5]


def null_cohorts(seed, sizes):
    """Cohorts of different patients with the same genes, a network, and five gene sets that are dense in it."""
    rng, (real, graph, communities), n = np.random.default_rng(seed), tumours(), sum(sizes)
    chosen = rng.choice(len(communities), 5, replace=False)
    sets = {f"set {k}": list(rng.choice(communities[k], N_GENES // 5, replace=False)) for k in chosen}
    genes = [gene for members in sets.values() for gene in members]
    if seed % 2:
        values = real[genes].to_numpy()[rng.choice(len(real), n, replace=False)]
    else:
        values = rng.uniform(5, 12, N_GENES) + rng.normal(size=(n, N_GENES))
    event, last_seen = rng.exponential(MEAN_TIME, n), rng.uniform(20, 120, n)
    samples = pd.DataFrame(
        {
            "y": 1 * (rng.random(n) < RATE),
            "event": 1 * (event < last_seen),
            "months": np.minimum(event, last_seen),
            "amount": rng.normal(size=n),
            "age": np.where(rng.random(n) < 0.15, np.nan, rng.normal(60, 10, n)),
            "stage": rng.choice(["I", "II"], n),
            "run": rng.choice(["a", "b", "c"], n),
        },
        index=[f"s{i}" for i in range(n)],
    )
    adata = AnnData(values, samples, pd.DataFrame(index=genes))
    nb.pp.add_network(adata, graph.subgraph(pd.Index(genes)))
    return [adata[rows].copy() for rows in np.split(np.arange(n), np.cumsum(sizes)[:-1])], sets


def risk_by(months):
    return -np.expm1(-np.asarray(months, dtype=float) / MEAN_TIME)


def true_rate(result):
    return RATE if result.at is None else float(risk_by(result.at))


def true_measure(result, name):
    """What these predictions would give with outcomes drawn anew, without end."""
    if name in ("auc", "c_index", "r2"):
        return chance(result)
    if name.endswith("hazard_ratio"):
        return 1
    rate, made = true_rate(result), result.predictions
    if name in ("sensitivity", "specificity"):
        called = np.mean(made["probability"] > result.threshold)
        return called if name == "sensitivity" else 1 - called
    risks = made["probability" if "probability" in made else "risk"].to_numpy()
    if name == "calibration_intercept":
        return optimize.brentq(lambda shift: special.expit(special.logit(risks) + shift).mean() - rate, -20, 20)
    brier = np.mean(rate * (1 - risks) ** 2 + (1 - rate) * risks**2)
    return {"ppv": rate, "npv": 1 - rate, "observed_rate": rate, "calibration_slope": 0, "brier": brier}[name]


def chance(result):
    """A model of noise has an R² of at most 0, and how much less depends on the model."""
    return (-np.inf, 0) if result.metric == "r2" else 0.5


def no_gain(result):
    """Of two models of noise, the one that shrinks more has the higher R², so that difference has no null value."""
    return None if result.metric == "r2" else 0


def true_value(result, name, table):
    """The null value of a field's or a table's interval: a number, one a row, a range, or `None` if there is none."""
    field, _, column = name.partition(".")
    if "difference" in name or field == "gain":
        return no_gain(result)
    if field == "hazard_ratios" or column == "ratio":
        return 1
    if column == "ci" or field in ("ci", "auc", "c_index", "r2", "observed", "pooled", "batch"):
        return chance(result)
    if field in ("calibration", "risk_groups"):
        return true_rate(result)
    if field == "survival":
        return 1 - risk_by(table["time"])
    return {"time_auc": 0.5, "genes": 0}[field]


def misses(truth, low, high):
    least, most = truth if isinstance(truth, tuple) else (truth, truth)
    low, high = np.atleast_1d(low).astype(float), np.atleast_1d(high).astype(float)
    return np.asarray((low > most + 1e-12) | (high < least - 1e-12))[high > low]


def table_figures(result, field, table):
    if field == "measures":
        for row in table.dropna().itertuples():
            yield row.measure, misses(true_measure(result, row.measure), row.low, row.high)
        return
    if field == "hazard_ratios":
        parts = table.groupby(table["model"].where(table["term"] == "score, per SD", "covariates"))
    elif field == "covariates":
        parts = table.groupby("model")
    else:
        parts = [("", table)]
    for part, rows in parts:
        for column in rows:
            name = f"{field}.{column.removesuffix('low').rstrip('_')}"
            if column.endswith("low") and (truth := true_value(result, name, rows)) is not None:
                yield f"{name.rstrip('.')} {part}", misses(truth, rows[column], rows[column[:-3] + "high"])
            elif P_VALUE.search(column) and not ("difference" in rows and no_gain(result) is None):
                small = rows[column].dropna().to_numpy() <= 0.05
                # Where nothing is true, the false discovery rate is the chance of any discovery.
                is_rate = re.search("fdr|adj", column, re.IGNORECASE) and len(small)
                yield f"{field}.{column} {part}", small.any(keepdims=True) if is_rate else small


def figures(result, path=""):
    """Each figure's name, and which of its values are false."""
    for item in fields(result):
        name, value = item.name, getattr(result, item.name)
        repeated = name.startswith("training_") or (name.endswith("_ci") and hasattr(result, "hazard_ratio"))
        if value is None or repeated:
            continue
        if isinstance(value, nb.evaluation.Result):
            yield from figures(value, f"{path}{name}.")
        elif isinstance(value, pd.DataFrame):
            yield from ((path + found.strip(), false) for found, false in table_figures(result, name, value))
        elif name == "ci" or name.endswith("_ci"):
            if (truth := true_value(result, name.removesuffix("_ci"), None)) is not None:
                yield path + name, misses(truth, *value)
        elif P_VALUE.search(name):
            yield path + name, np.array([value <= 0.05])
        elif name == "verdict" and no_gain(result) is not None:
            yield path + name, np.array([value != "no evidence"])


def ran(verb, adata, *arguments, **options):
    verb(adata, *arguments, key_added="found", **options)
    return nb.get.result(adata, "found")


def analysis(outcome, seed):
    (adata, new), _ = null_cohorts(seed, [N_SAMPLES, 70])
    clinical = {"covariates": ["age", "stage"]}
    nb.tl.analyze(adata, **OUTCOMES[outcome], **clinical, **QUICK, rng=seed)
    yield "analyze", nb.get.result(adata, "analyze")
    yield "validate", ran(nb.tl.validate, new, training=adata, **OUTCOMES[outcome], rng=seed)


def choices(seed):
    """Borrowing, short signatures, and comparisons of models and of signatures."""
    (adata, new), _ = null_cohorts(seed, [N_SAMPLES, 70])
    weights = pd.DataFrame({"gene": adata.var_names, "weight": np.random.default_rng([seed, 1]).normal(size=N_GENES)})
    lists = [weights.sample(30, random_state=2 * seed + k) for k in range(2)]
    found = ran(nb.tl.analyze, adata, "y", borrow=lists[:1], signature_size=20, n_repeats=2, **QUICK, rng=seed)
    yield "borrowing", found.borrowing
    yield "short_signature", found.short_signature
    yield "compare", ran(nb.tl.compare, adata, "y", ["svm", "nick_ridge"], n_repeats=2, n_jobs=1, rng=seed)
    yield "validate, two lists", ran(nb.tl.validate, new, "event", lists, time="months", rng=seed)


def controls(seed):
    (adata,), _ = null_cohorts(seed, [N_SAMPLES])
    yield "controls", ran(nb.tl.controls, adata, "y", batch="run", n_genes=20, n_repeats=1, **QUICK, rng=seed)
    yield "stability", ran(nb.tl.stability, adata, "y", n_genes=20, **QUICK, rng=seed)


def schemes(seed):
    (adata,), _ = null_cohorts(seed, [50])
    for scheme in ("loo", "holdout", "random"):
        found = ran(nb.tl.cross_validate, adata, "y", "nick_ridge", scheme=scheme, n_jobs=1, rng=seed)
        yield f"cross_validate, {scheme}", found


def cohorts(seed):
    (adata,), _ = null_cohorts(seed, [120])
    adata.obs["study"] = (np.arange(120) % (2 + seed // 2 % 2)).astype(str)
    yield "cohorts", ran(nb.tl.leave_one_cohort_out, adata, "y", "study", **QUICK, rng=seed)


def genes(seed):
    (adata,), sets = null_cohorts(seed, [N_SAMPLES])
    rng = np.random.default_rng([seed, 1])
    yield "differential_expression", ran(nb.tl.differential_expression, adata, "~ y")
    yield "enrich, a list", ran(nb.tl.enrich, adata, sets, list(rng.choice(adata.var_names, 40, replace=False)))
    nb.tl.analyze(adata, "y", n_repeats=1, n_permutations=1, n_jobs=1)
    yield "enrich, top genes", ran(nb.tl.enrich, adata, sets, n_top=40)
    # Co-expression has no outcome. Its null is a network that has nothing to do with the genes.
    # Pairs that share a hub matter only in a whole network, so the real cohort has all its genes.
    values, graph = tumours()[:2] if seed % 2 else (adata.to_df(), nb.get.network(adata))
    renamed = values.set_axis(rng.permutation(values.columns), axis="columns")
    table, shares = nb.stats.coexpression(renamed, graph, n_pairs=10_000, n_permutations=19, rng=seed)
    yield (
        "coexpression",
        nb.evaluation.Coexpression(table=table, levels=shares, n_samples=0, n_genes=0, n_permutations=19),
    )


def in_r(seed):
    (adata,), sets = null_cohorts(seed, [N_SAMPLES])
    yield "limma", ran(nb.tl.limma, adata, "~ y")
    yield "camera", ran(nb.tl.camera, adata, "~ y", sets)
    yield "fry", ran(nb.tl.fry, adata, "~ y", sets)


FAMILIES = {name: partial(analysis, name) for name in OUTCOMES}
FAMILIES |= {family.__name__: family for family in (choices, controls, schemes, cohorts, genes, in_r)}


def levels(family, seeds):
    """For each figure, the share of its values that are false in each cohort that has it."""
    shares = defaultdict(dict)
    for seed in seeds:
        for verb, result in FAMILIES[family](seed):
            for name, false in figures(result):
                if len(false):
                    shares[f"{verb}: {name}"][seed] = false.mean()
    return {name: pd.Series(found) for name, found in shares.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--family", action="append", choices=FAMILIES)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    # To save time: planting gives no p-value, and fewer resamples make an interval only a little less steady.
    _protocols._PROTOCOLS["default"] = replace(_protocols._PROTOCOLS["default"], n_plantings=0)
    _plan._N_BOOTSTRAPS = 100
    for family in options.family or FAMILIES:
        start, rows = time.process_time(), []
        for name, shares in levels(family, range(options.first, options.first + options.runs)).items():
            made, real = (shares[shares.index % 2 == half].mean() for half in (0, 1))
            rows.append([name, len(shares), f"{made:.1%}", f"{real:.1%}", f"{shares.mean():.1%}"])
        print_table([family, "Cohorts", "Made", "Real", "False"], rows)
        print(f"{time.process_time() - start:.0f} CPU seconds\n", flush=True)


if __name__ == "__main__":
    main()
