"""How often the verdict is right, with signal planted on real tumours and real networks.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/error_rates.py [planted NETWORK RUNS | kinds | seeds | design]
"""

import sys
from dataclasses import replace

import anndata
import networkx as nx
import numpy as np
import pandas as pd
from measuring import benchmark_cohorts, cohort, print_table

import nickbio as nb
from nickbio.evaluation._engine._loop import estimate, make_trainer
from nickbio.evaluation._engine._network_test import NullDraws, network_test
from nickbio.evaluation._engine._plan import make_plan
from nickbio.tl._study import Request, make_study

N_DRAWS = 39


def tested(adata, target, **options):
    """The default network test, sparing the work that cannot change its verdict; and the study and folds."""
    study = make_study(Request(adata, target, **options))
    study = replace(study, protocol=replace(study.protocol, n_plantings=0))
    trainer, plan = make_trainer(study.protocol.tested, study), make_plan(study)
    test = network_test(trainer, study, plan, NullDraws(1, None, True), n_jobs=1)
    if test.difference_ci[0] > 0:
        test = network_test(trainer, study, plan, NullDraws(N_DRAWS, None, True), n_jobs=1)
    return test, study, plan


def signals(adata):
    """For each kind of signal, a function that draws its genes and their shifts."""
    graph = nb.get.network(adata)
    degrees, found = graph.degrees, nx.community.louvain_communities(graph.to_networkx(), resolution=4, seed=0)
    communities = [sorted(genes) for genes in found if 60 <= len(genes) <= 200]

    def modules(count, shift):
        return lambda rng: {
            gene: shift * sign
            for k, sign in zip(rng.choice(len(communities), count, False), rng.choice([-1, 1], count), strict=True)
            for gene in communities[k]
        }

    def among(genes, count, shift):
        return lambda rng: dict.fromkeys(rng.choice(genes, count, False), shift)

    return {
        "One community, 0.7 SD": modules(1, 0.7),
        "Three communities, 0.4 SD": modules(3, 0.4),
        "60 genes with one or two edges, 1 SD": among(degrees.index[degrees.between(1, 2)], 60, 1.0),
        "60 of the 600 largest hubs, 0.7 SD": among(degrees.nlargest(600).index, 60, 0.7),
        "120 scattered genes, 0.7 SD": among(degrees.index, 120, 0.7),
        "None": lambda rng: {},  # noqa: ARG005
    }


def plant(adata, draw, seed, kind="two classes"):
    """100 of the samples with a new outcome of that kind, and the arguments that name it."""
    rng = np.random.default_rng(seed)
    adata = adata[rng.choice(adata.n_obs, 100, replace=False)].copy()
    n_classes = {"two classes": 2, "three classes": 3}.get(kind)
    latent = rng.permutation(100) % n_classes if n_classes else rng.normal(0, 0.5, 100)
    adata.obs, spread = pd.DataFrame({"y": latent}, index=adata.obs_names), adata.X.std(axis=0)
    for signal in [latent == k for k in range(1, n_classes)] if n_classes else [latent]:
        adata.X = adata.X + np.outer(
            signal, pd.Series(draw(rng), dtype=float).reindex(adata.var_names, fill_value=0) * spread
        )
    if kind.startswith("survival"):
        time = rng.exponential(np.exp(-4 * latent))
        follow_up = rng.exponential(4, 100) if kind == "survival" else time.max()
        adata.obs = adata.obs.assign(y=1 * (time < follow_up), time=np.minimum(time, follow_up))
        return adata, {"time": "time"}
    return adata, {"continuous": True} if kind == "continuous" else {}


def row(adata, draw, n_runs, kind="two classes", *, saved=False):
    verdicts, scores = [], []
    for seed in range(n_runs):
        planted, options = plant(adata, draw, seed, kind)
        test, study, plan = tested(planted, "y", rng=seed, **options)
        default = make_trainer("default", study)
        models = [default.with_networks([]), default] if saved else []
        scores.append([test.no_network, test.observed, *(estimate(one, plan, n_jobs=1).value for one in models)])
        verdicts.append(test.verdict)
    means = [f"{mean:.3f}" for mean in np.mean(scores, axis=0)]
    return [n_runs, verdicts.count("helps"), verdicts.count("hurts"), *means, "", ""][:7]


COLUMNS = ["Runs", "`helps`", "`hurts`", "No network", "Network", "Saved, no network", "Saved"]


def planted(network="string_700", n_runs=40):
    adata = cohort("bild_breast_gse3143", network)
    rows = ([name, *row(adata, draw, int(n_runs), saved="communit" in name)] for name, draw in signals(adata).items())
    print_table([f"Signal on {network}", *COLUMNS], rows)


def kinds():
    adata = cohort("bild_breast_gse3143", "string_700")
    draws = signals(adata)
    rows = (
        [kind, name, *row(adata, draws[name], 20, kind)[:5]]
        for kind in ("three classes", "survival", "survival, followed up fully", "continuous")
        for name in ("Three communities, 0.4 SD", "120 scattered genes, 0.7 SD", "None")
    )
    print_table(["Outcome", "Signal", *COLUMNS[:5]], rows)


def seeds():
    def verdicts(adata):
        tests = [tested(adata, "label", rng=seed)[0] for seed in range(5)]
        return [f"{np.mean([test.difference for test in tests]):+.3f}", ", ".join(test.verdict for test in tests)]

    print_table(["Cohort", "Mean gain", "Verdicts"], ([name, *verdicts(adata)] for name, adata in benchmark_cohorts()))


def design():
    """Noise in which only donors, or only a plate, could give the outcome away."""

    def noise(seed, column):
        rng, order = np.random.default_rng(seed), np.arange(120)
        shared = order // 4 if column == "patient" else order // 60
        outcome = shared % 2 if column == "patient" else (order % 60 < 10) ^ shared
        values = 8 + rng.normal(size=(120, 2000)) + 0.4 * rng.normal(size=(30, 2000))[shared]
        return anndata.AnnData(values, pd.DataFrame({"y": outcome, column: shared + 1}).rename(index=str))

    def score(adata, **options):
        nb.tl.cross_validate(adata, "y", n_jobs=1, **options)
        return nb.get.result(adata, "cross_validate").score

    rows = (
        [
            column,
            *(
                f"{np.mean([score(noise(seed, column), **off) for seed in range(20)]):.3f}"
                for off in ({}, {option: False})
            ),
        ]
        for column, option in [("patient", "groups"), ("plate", "batch")]
    )
    print_table(["Column", "Default", "Turned off"], rows)


if __name__ == "__main__":
    part, *arguments = sys.argv[1:] or ["planted"]
    {"planted": planted, "kinds": kinds, "seeds": seeds, "design": design}[part](*arguments)
