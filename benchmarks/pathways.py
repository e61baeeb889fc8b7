"""How often any pathway passes an FDR of 5% on the benchmark's cohorts, with outcomes that are shuffled or made up.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/pathways.py [--runs 20] [--first 0]

Donors are made by drawing each patient one to five times, with noise. Batches are the thirds of the first principal
component, and differ in their outcomes.
"""

import argparse
from collections import defaultdict

import numpy as np
import pandas as pd
from measuring import data, print_table

from nickbio.evaluation._pathways import built_in_sets, set_scores
from nickbio.stats._outcomes._column_tests import column_tests
from nickbio.stats._outcomes._outcome import Classes, Continuous, Survival

TWO = ("a", "b")


def null_studies(scores, samples, batches, rng):
    """The name, scores, outcome and donors of each design."""
    n = len(scores)
    alone, shuffled = np.arange(n), samples.iloc[rng.permutation(n)]
    labels = shuffled["label"].to_numpy(int)
    yield "Two classes", scores, Classes(labels, TWO), alone
    yield "Three classes", scores, Classes(rng.permutation(n) % 3, (*TWO, "c")), alone
    yield "A skewed number", scores, Continuous(rng.lognormal(size=n)), alone
    if "time" in samples and samples[["time", "event"]].notna().all(axis=None):
        survival = Survival(shuffled[["time", "event"]].to_numpy(float))
        yield "Survival", scores, survival, alone
        yield "An event by a time", scores, survival.by(np.median(survival.time)), alone
    by_batch = (rng.random(n) < np.array([0.2, 0.5, 0.8])[batches]).astype(int)
    yield "Batches", scores, Classes(by_batch, TWO, batches), alone
    donors = np.repeat(alone, rng.integers(1, 6, n))
    repeated = scores[donors] + 0.5 * (scores - scores.mean(axis=0))[rng.integers(n, size=len(donors))]
    yield "Donors", repeated, Classes(labels[donors], TWO), donors
    yield "Donors and batches", repeated, Classes(by_batch[donors], TWO, batches[donors]), donors
    yield "Pairs", scores[rng.permutation(n)], Classes(alone % 2, TWO), alone // 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="for each cohort")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options, found = parser.parse_args(), defaultdict(lambda: defaultdict(list))
    for number, name in enumerate(pd.read_csv(data("benchmark/INDEX.tsv"), sep="\t")["name"]):
        samples = pd.read_csv(data(f"benchmark/{name}/samples.tsv"), sep="\t", index_col=0, dtype={"id": str})
        samples = samples.dropna(subset="label")
        table = pd.read_csv(data(f"benchmark/{name}/expression.tsv.gz"), sep="\t", index_col=0)[samples.index].dropna()
        scores = set_scores(table.to_numpy(float).T, built_in_sets(table.index).members)
        component = np.linalg.svd(scores, full_matrices=False)[0][:, 0]
        batches = pd.qcut(component, 3, labels=False)
        for seed in range(options.first, options.first + options.runs):
            for design, *study in null_studies(scores, samples, batches, np.random.default_rng([number, seed])):
                found[design][name].append(column_tests(*study).fdr.min() <= 0.05)
    rows = []
    for design, cohorts in found.items():
        runs = pd.DataFrame(cohorts)
        rows.append(
            [design, runs.size, f"{runs.mean().mean():.1%}", f"{runs.mean().max():.0%}, {runs.mean().idxmax()}"]
        )
    print_table(["Design", "Runs", "Any pathway", "The worst cohort"], rows)


if __name__ == "__main__":
    main()
