"""Does the network help? The default protocol on each real cohort with each real network.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/cohorts.py
"""

from measuring import cohort, network, print_table

import nickbio as nb

TARGETS = {
    "vantveer": {"target": "metastases"},
    "vandevijver": {"target": "metastasis_5y"},
    "bild_breast_gse3143": {"target": "event"},
    "all_chiaretti": {"target": "mol.biol", "positive": "BCR/ABL", "negative": "NEG"},
    "tb_hiv_counts": {"target": "Disease"},
}


def with_interval(score, low, high):
    return f"{score:.3f} ({low:.2f} to {high:.2f})"


def rows():
    networks = {name: network(name) for name in ("string_700", "hprd_2006", "biogrid")}
    for name, target in TARGETS.items():
        adata = cohort(name)
        for network_name, graph in networks.items():
            nb.pp.add_network(adata, graph)
            nb.tl.analyze(adata, **target)
            result = nb.get.result(adata, "analyze")
            sweep = result.sweep.table.set_index("value")[["score", "ci_low", "ci_high"]]
            scores = [sweep.loc[0], sweep.loc[1], [result.auc, *result.auc_ci]]
            columns = [with_interval(*score) for score in scores]
            yield [name, network_name, *columns, f"{result.network_p:.2g}", result.verdict]


if __name__ == "__main__":
    print_table(["Cohort", "Network", "No network", "NICK, β = 1", "Nested default", "p", "Verdict"], rows())
