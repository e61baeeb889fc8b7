"""How often the default protocol says `helps` when it should not, and when it should.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/error_rates.py
"""

import anndata
import numpy as np
from measuring import cohort, print_table

import nickbio as nb


def shuffled_outcomes(n_runs):
    adata = cohort("vandevijver", "hprd_2006")
    for seed in range(n_runs):
        adata.obs["outcome"] = np.random.default_rng(seed).permutation(adata.obs["metastasis_5y"])
        yield adata


def duplicated_and_shuffled(n_runs):
    for adata in shuffled_outcomes(n_runs):
        twice = anndata.concat([adata[:100], adata[:100]], index_unique="-")
        twice.varp["network"] = adata.varp["network"]
        yield twice


def planted(n_runs, *, shuffle_network=False):
    for seed in range(n_runs):
        adata = nb.datasets.simulate(rng=seed)
        if shuffle_network:
            nb.pp.add_network(adata, nb.get.network(adata).shuffled(seed))
        yield adata


def row(name, cohorts):
    scores, verdicts = [], []
    for adata in cohorts:
        nb.tl.cross_validate(adata, "outcome", "nick_tuned", n_repeats=1)
        nb.tl.permutation_test(adata, "outcome")
        scores.append(nb.get.result(adata, "cross_validate").score)
        verdicts.append(nb.get.result(adata, "permutation_test").verdict)
    return [name, len(scores), f"{np.mean(scores):.3f}", verdicts.count("helps"), verdicts.count("hurts")]


if __name__ == "__main__":
    cases = {
        "van de Vijver with HPRD, outcomes shuffled": shuffled_outcomes(100),
        "100 of those samples, each twice": duplicated_and_shuffled(20),
        "Simulated signal, network shuffled": planted(100, shuffle_network=True),
        "Simulated signal on network modules": planted(50),
    }
    print_table(["Data", "Runs", "Mean nested AUC", "`helps`", "`hurts`"], (row(*case) for case in cases.items()))
