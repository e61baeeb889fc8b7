"""What each cohort gains from its family's signatures, and loses to wrong ones, on identical folds.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/borrowing.py [time | tcga]
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import benchmark_cohorts, cohort, data, print_table

import nickbio as nb
from nickbio.evaluation._borrowing import borrowing_test, borrowing_trainer
from nickbio.evaluation._engine._loop import estimate, make_trainer, run_folds
from nickbio.evaluation._engine._plan import make_plan
from nickbio.evaluation._signature import as_signature
from nickbio.scoring._borrow import borrowed
from nickbio.tl._study import Request, make_study

N_SHUFFLES = 8
FAMILIES = pd.read_csv(data("benchmark/INDEX.tsv"), sep="\t", index_col="name")["family"].dropna()
FAMILIES = FAMILIES[FAMILIES.duplicated(keep=False)]
# The cohorts whose outcome is death, relapse or progression, and the nearest cancer that OncoLnc has.
CANCERS = {
    **dict.fromkeys(["glioma_ducray", "glioma_freije", "glioma_nutt", "glioma_paugh"], "GBM"),
    **dict.fromkeys(["ovarian_gse12418", "ovarian_gse19829", "ovarian_gse51088", "ovarian_gse8842"], "OV"),
    **dict.fromkeys(["breast_gse1992", "breast_gse42568"], "BRCA"),
    **dict.fromkeys(["dlbcl_lenz_chop", "medulloblastoma_pomeroy"]),
    "crc_gse24549": "COAD",
    "aml_bullinger": "LAML",
    "lung_beer": "LUAD",
    "lowgrade_glioma_bergthold": "LGG",
}


def signatures(study):
    """The default model, and then those of shuffled outcomes."""
    trainer, everyone = make_trainer("default", study), np.arange(len(study.samples))
    orders = [everyone, *(study.rng("shuffle", k).permutation(everyone) for k in range(N_SHUFFLES))]
    fits = (trainer.with_samples(outcome=study.outcome[order]).fit(everyone, calibrate=False) for order in orders)
    return [as_signature(fit, study) for fit in fits]


def remembering(trainer):
    """The cohort's own folds are the same whatever is borrowed, and are fitted once."""
    predict, known = trainer.predict, {}

    def once(train, test, **options):
        if (key := train.tobytes()) not in known:
            known[key] = predict(train, test, **options)
        return known[key]

    trainer.predict = once
    return trainer


def trial(own, study, plan, sources):
    """What `tl.analyze` does with `borrow`, without the network's test."""
    return judged(own, plan, *borrowed(study, sources))


def judged(own, plan, study, loans):
    trainer = borrowing_trainer(own, study, loans)
    folds = run_folds(trainer, plan)
    return borrowing_test(trainer, study, plan, loans, folds=folds, fit=folds[0])  # the saved trust is not needed


def rows():
    studies = {name: make_study(Request(adata, "label")) for name, adata in benchmark_cohorts() if name in FAMILIES}
    lent, results, verdicts = {name: signatures(study) for name, study in studies.items()}, [], []
    for name, study in studies.items():
        plan, own = make_plan(study), remembering(make_trainer("default", study))
        members = {family: [one for one in group.index if one != name] for family, group in FAMILIES.groupby(FAMILIES)}
        kin = members.pop(FAMILIES[name])
        loans = [
            [[lent[one][0] for one in kin]],
            [[lent[one][0] for one in family] for family in members.values()],
            [[lent[one][k + 1] for one in kin] for k in range(N_SHUFFLES)],
            [[lent[kin[k % len(kin)]][k + 1]] for k in range(N_SHUFFLES)],
        ]
        trials = [[trial(own, study, plan, sources) for sources in kind] for kind in loans]
        verdicts.append([[sum(one.verdict == "helps" for one in kind), len(kind)] for kind in trials])
        svm = estimate(make_trainer("svm", study), plan, n_jobs=1).value
        gains = [np.mean([one.gain for one in kind]) for kind in trials]
        results.append([svm, *trials[0][0].table["score"], *gains])
        yield [name, len(study.samples), *cells(results[-1])]
    results = np.array(results)
    errors = results.std(axis=0, ddof=1) / np.sqrt(len(results))
    yield ["**Mean**", "", *(f"**{cell}**" for cell in cells(results.mean(axis=0)))]
    yield ["Standard error", *[""] * 5, *map("{:.3f}".format, errors[4:])]
    yield ["Runs with `helps`", *[""] * 5, *(f"{n} of {total}" for n, total in np.sum(verdicts, axis=0))]
    lead = results[:, 3] - results[:, 0]
    error = lead.std(ddof=1) / np.sqrt(len(lead))
    yield ["Both, less the SVM", *[""] * 4, f"{lead.mean():+.4f} ({error:.3f}), {sum(lead > 0)} up", *[""] * 4]


def tcga_rows():
    """Without a network. The shuffled outcomes take the two kinds of source in turn."""
    priors = {code: nb.datasets.tcga_prior(code, data("tcga_cox")) for code in set(CANCERS.values())}
    results, helped, fooled = [], [], []
    for name, code in CANCERS.items():
        adata = nb.io.read_expression(
            *(data(f"benchmark/{name}/{one}") for one in ("expression.tsv.gz", "samples.tsv"))
        )
        study = make_study(Request(adata, "label", positive="1", network_key=False))
        loans = [borrowed(study, priors[one])[1] for one in (None, code)]
        plan, own = make_plan(study), remembering(make_trainer("default", study))
        pooled, named = (judged(own, plan, study, one) for one in loans)
        results.append([*named.table["score"], named.gain, pooled.gain])
        helped.append([one.verdict == "helps" for one in (named, pooled)])
        for k in range(N_SHUFFLES):
            order = study.rng("shuffle", k).permutation(len(study.samples))
            null = replace(study, outcome=study.outcome[order])
            fooled.append(judged(make_trainer("default", null), make_plan(null), null, loans[k % 2]))
        yield [name, code or "", *cells(results[-1], n_scores=3)]
    errors = np.std(results, axis=0, ddof=1) / np.sqrt(len(results))
    yield ["**Mean**", "", *(f"**{cell}**" for cell in cells(np.mean(results, axis=0), n_scores=3))]
    yield ["Standard error", *[""] * 4, *map("{:.3f}".format, errors[3:])]
    yield ["Runs with `helps`", *[""] * 4, *np.sum(helped, axis=0)]
    print(f"\nMean gains: {np.mean(results, axis=0)[3:].round(4)}")
    n_helps, cost = sum(one.verdict == "helps" for one in fooled), np.mean([one.gain for one in fooled])
    print(f"On shuffled outcomes, {n_helps} of {len(fooled)} runs say `helps`, and the mean gain is {cost:+.4f}.")


def cells(numbers, n_scores=4):
    return [*map("{:.3f}".format, numbers[:n_scores]), *map("{:+.3f}".format, numbers[n_scores:])]


def cpu_seconds(adata, borrow):
    start = time.process_time()
    nb.tl.analyze(adata, "metastasis_5y", borrow=borrow, n_jobs=1)
    return time.process_time() - start


def timing():
    with tempfile.TemporaryDirectory() as scratch:
        paths = []
        for name, adata in benchmark_cohorts():
            if name in FAMILIES and len(paths) < 10:
                study = make_study(Request(adata, "label"))
                fit = make_trainer("default", study).fit(np.arange(len(study.samples)))
                paths.append(Path(scratch, f"{name}.json"))
                paths[-1].write_text(as_signature(fit, study).to_json())
        adata = cohort("vandevijver", "string_700")
        lending, alone = cpu_seconds(adata, paths), cpu_seconds(adata, None)
    print(f"van de Vijver takes {alone:.1f} CPU seconds, and {lending:.1f} with ten signatures.")


if __name__ == "__main__":
    if "time" in sys.argv:
        timing()
    elif "tcga" in sys.argv:
        print_table(["Cohort", "Code", "Own", "TCGA alone", "Both", "Gain", "Gain without a code"], tcga_rows())
    else:
        header = [
            "Plain SVM",
            "Own",
            "Family alone",
            "Both",
            "Gain",
            "Other diseases",
            "Shuffled family",
            "One shuffled",
        ]
        print_table(["Cohort", "Samples", *header], rows())
