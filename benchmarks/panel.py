"""What a panel of 20 genes loses against the full model, and how both carry to the other cohorts of their family.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/panel.py
"""

from functools import partial

import numpy as np
import pandas as pd
from measuring import benchmark_cohorts, data, print_table
from sklearn.metrics import roc_auc_score

from nickbio.evaluation._engine._loop import estimate, make_trainer
from nickbio.evaluation._engine._plan import make_plan
from nickbio.evaluation._saved_model import Panel
from nickbio.tl._study import Request, make_study

FAMILIES = pd.read_csv(data("benchmark/INDEX.tsv"), sep="\t", index_col="name")["family"].dropna()
MODELS = ["Full model", "20 genes by t, refitted", "The panel", "With 5 reference genes"]


def rows():
    scores, effects, cohorts = [], {}, {}
    for name, adata in benchmark_cohorts():
        if "donor" in adata.obs:
            continue
        study = make_study(Request(adata, "label"))
        plan, full = make_plan(study), make_trainer("default", study)
        trainers = [full, full.with_params(select=20), Panel(20).trainer(study), Panel(20, 5).trainer(study)]
        scores.append([estimate(trainer, plan, n_jobs=1).value for trainer in trainers])
        yield [name, *map("{:.3f}".format, scores[-1])]
        if name in FAMILIES:
            values, everyone = pd.DataFrame(study.values, columns=study.genes), np.arange(len(study.samples))
            weights = np.concatenate([trainer.fit(everyone, calibrate=False).weights for trainer in trainers])
            effects[name] = pd.DataFrame(weights.T, study.genes).mul(values.std(), axis=0)
            cohorts[name] = ((values - values.mean()) / values.std()).fillna(0), study.outcome.values
    scores = np.array(scores)
    losses = scores[:, :1] - scores[:, 1:]
    errors = losses.std(axis=0, ddof=1) / np.sqrt(len(losses))
    yield ["**Mean**", *map("**{:.3f}**".format, scores.mean(axis=0))]
    yield ["Loss (standard error)", "", *map("{:.4f} ({:.3f})".format, losses.mean(axis=0), errors)]
    carried = [
        (z @ effects[source].reindex(z.columns, fill_value=0)).apply(partial(roc_auc_score, labels))
        for name, (z, labels) in cohorts.items()
        for source in effects
        if source != name and FAMILIES[source] == FAMILIES[name]
    ]
    yield [f"In the rest of the family, {len(carried)} pairs", *map("{:.3f}".format, np.mean(carried, axis=0))]


if __name__ == "__main__":
    print_table(["Cohort", *MODELS], rows())
