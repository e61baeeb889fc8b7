"""How many of the top 100 genes in half a cohort replicate in the other half, with t > 1.645 in the same direction.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/markers.py
"""

import numpy as np
from measuring import benchmark_cohorts, print_table

from nickbio.evaluation._engine._loop import make_trainer
from nickbio.evaluation._interpretation import marker_strength
from nickbio.stats._outcomes._column_tests import column_tests
from nickbio.stats._outcomes._folds import k_fold
from nickbio.tl._study import Request, make_study

N_HALVINGS = 10


def replicated(study, trainer, first, second):
    ours, theirs = (
        column_tests(study.values[half], study.outcome[half], study.groups[half]).statistic[0]
        for half in (first, second)
    )
    spread = study.values[first].std(axis=0)
    effect = trainer.fit(first, calibrate=False).weights[0] * spread
    for ranking in (effect, ours, np.sign(ours) * marker_strength(ours, spread)):
        top = np.argsort(-np.abs(ranking))[:100]
        yield np.mean(np.sign(ranking[top]) * theirs[top] > 1.645)


def rows():
    shares = []
    for name, adata in benchmark_cohorts():
        if "donor" in adata.obs:
            continue
        study = make_study(Request(adata, "label"))
        trainer = make_trainer("default", study)
        halves = [
            pair for k in range(N_HALVINGS) for pair in k_fold(study.outcome, study.groups, 2, study.rng("halves", k))
        ]
        shares.append(np.mean([list(replicated(study, trainer, *pair)) for pair in halves], axis=0))
        yield [name, *map("{:.1%}".format, shares[-1])]
    yield ["**Mean**", *map("**{:.1%}**".format, np.mean(shares, axis=0))]
    gains = np.array(shares)[:, 1:] - np.array(shares)[:, :1]
    errors = gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
    yield ["Gain (standard error)", "", *map("{:.1%} ({:.1%})".format, gains.mean(axis=0), errors)]


if __name__ == "__main__":
    print_table(["Cohort", "By effect", "By t", "As in genes.csv"], rows())
