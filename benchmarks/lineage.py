"""How often a signature's own patients go unnoticed, and how often strangers are taken for them.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/lineage.py
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from measuring import benchmark_cohorts, cohort, data, print_table

from nickbio.evaluation._engine._loop import make_trainer
from nickbio.evaluation._signature import as_signature
from nickbio.io._annotation._outside import Outside, read_outside
from nickbio.scoring._overlap import Cohort, seen_by
from nickbio.tl._study import Request, make_study

FAMILIES = pd.read_csv(data("benchmark/INDEX.tsv"), sep="\t", index_col="name")["family"]


def part(study, rows):
    kept = {"values": study.values[rows], "samples": study.samples[rows], "outcome": study.outcome[rows]}
    return replace(study, groups=np.arange(len(rows)), **kept)


def trained(study):
    fit = make_trainer("default", study).fit(np.arange(len(study.samples)), calibrate=False)
    return Outside("signature", as_signature(fit, study))


def tables(study):
    """As people pass them on, without lineage."""
    values, cases = pd.DataFrame(study.values, columns=study.genes), study.outcome.values == 1
    change, signature = values[cases].mean() - values[~cases].mean(), trained(study).signature
    ranked = change[(change / values.std()).abs().sort_values(ascending=False).index]
    weights = pd.Series(signature.weights[0], signature.genes)
    weights = weights[(weights * signature.spread).abs().sort_values(ascending=False).index]
    found = {"Fold changes": ranked, "Top 10 fold changes": ranked[:10], "Model's weights": weights}
    found |= {f"Top {k} directions": np.sign(ranked[:k]) for k in (100, 20)}
    found |= {f"Top {k} weights": weights[:k] for k in (100, 20)}
    return {name: read_outside(table) for name, table in found.items()}


def seen(source, study):
    fields = {name: getattr(study, name) for name in ("values", "samples", "genes", "outcome")}
    return seen_by(source, Cohort(donors=np.arange(len(study.samples)), **fields))


def main():
    rng, by_print, by_weights = np.random.default_rng(0), [], []
    studies = {name: make_study(Request(adata, "label")) for name, adata in benchmark_cohorts() if name[:3] != "sc_"}

    def meet(case, source, study, n_shared=0):
        found = seen(source, study)
        left_out = [found.rows[:n_shared].sum(), n_shared, found.rows[n_shared:].sum(), len(found.rows) - n_shared]
        by_print.append([case, 1, found.refusal is not None, *([0] * 4 if found.refusal else left_out)])

    def borrow(case, sources, study):
        by_weights.extend([form, case, seen(one, study).refusal is not None] for form, one in sources.items())

    for name, study in studies.items():
        order = rng.permutation(n := len(study.samples))
        for share in (0, 0.18, 0.5, 1):
            size = int(n / (2 - share))
            n_shared = round(share * size)
            theirs, ours = part(study, order[:size]), part(study, order[size - n_shared :][:size])
            meet(f"{share:.0%} shared", trained(theirs), ours, n_shared)
            if not share:
                borrow("Other half", tables(theirs), ours)
        signature, own = trained(study), tables(study)
        shuffled = replace(study, outcome=study.outcome[order])
        borrow("Own", own, study)
        borrow("Own, shuffled outcome", tables(shuffled), shuffled)
        for other in (other for other in studies if other != name and FAMILIES[other] == FAMILIES[name]):
            meet("Another cohort of the family", signature, studies[other])
            borrow("Same family", own, studies[other])

    totals = pd.DataFrame(by_print).groupby(0).sum()
    rows = [[case, f"{b} of {a}", f"{c} of {d}", f"{e} of {f}"] for case, a, b, c, d, e, f in totals.itertuples()]
    print_table(["Cohorts", "Refused", "Else shared patients left out", "And strangers left out"], rows)
    refused = pd.DataFrame(by_weights).groupby([0, 1])[2].agg(lambda x: f"{x.sum()} of {len(x)}").unstack()
    print_table(["Table", *refused.columns], refused.reset_index().to_numpy())

    veer, vijver = cohort("vantveer"), cohort("vandevijver")
    theirs, ours = make_study(Request(veer, "metastases")), make_study(Request(vijver, "metastasis_5y"))
    found, shared = seen(trained(theirs), ours), vijver.obs["vantveer_sample"][ours.samples].isin(theirs.samples)
    print(f"Of {shared.sum()} shared with van 't Veer, {found.rows[shared].sum()} are recognised,", end=" ")
    print(f"and {found.rows[~shared].sum()} others. Refusal: {found.refusal}")


if __name__ == "__main__":
    main()
