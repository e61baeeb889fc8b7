"""The default model against a plain SVM, the paper's NICK and R's cv.glmnet, on identical folds of every cohort.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/models.py [FOLDER_THAT_KEEPS_GLMNET_SCORES]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import benchmark_cohorts, print_table
from sklearn.metrics import roc_auc_score

import nickbio as nb

OURS = {"Default": {}, "Plain SVM": {"model": "svm"}, "The paper's NICK": {"protocol": "paper"}}
# glmnet takes about a minute a cohort for these. Our own models are also compared over ten repeats.
N_REPEATS = 2


def glmnet(adata, tested, folder):
    """The AUC and seconds of ridge and lasso on the folds of `tested`."""
    folds = tested.pivot(index="sample", columns="repeat", values="fold").add_prefix("repeat")
    obs = adata.obs.loc[folds.index]
    samples = folds.assign(label=obs["label"].astype(int), group=obs.get("donor", obs.index))
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "lasso.csv").exists() or (folder / "samples.csv").read_text() != samples.to_csv():
        samples.to_csv(folder / "samples.csv")
        nb.pp.impute(adata[folds.index]).X.astype(float).tofile(folder / "values.bin")
        subprocess.run(["Rscript", Path(__file__).with_name("glmnet.R"), folder], check=True)
    for model in ("ridge", "lasso"):
        scores = pd.read_csv(folder / f"{model}.csv").set_axis(folds.index)
        areas = [
            roc_auc_score(part["label"], scores.loc[part.index, repeat])
            for repeat in folds
            for _, part in samples.groupby(repeat)
        ]
        yield f"glmnet {model}", (np.mean(areas), scores["seconds"].iloc[0])


def scores(adata, folder):
    found, folds = {}, []
    for label, options in OURS.items():
        start = time.process_time()
        nb.tl.cross_validate(adata, "label", n_repeats=N_REPEATS, n_jobs=1, **options)
        result = nb.get.result(adata, "cross_validate")
        found[label] = result.score, time.process_time() - start
        folds.append(result.out_of_fold[["sample", "repeat", "fold"]])
    if not all(one.equals(folds[0]) for one in folds):
        sys.exit("The models saw different folds")
    return found | dict(glmnet(adata, folds[0], folder))


def steadier_scores(adata):
    for options in OURS.values():
        nb.tl.cross_validate(adata, "label", n_repeats=10, n_jobs=1, **options)
        yield nb.get.result(adata, "cross_validate").score


def leads(areas):
    differences = areas[:, :1] - areas[:, 1:]
    errors = differences.std(axis=0, ddof=1) / np.sqrt(len(areas))
    return map("{:+.4f} ({:.3f})".format, differences.mean(axis=0), errors)


def rows(folder):
    results, steadier = [], []
    for name, adata in benchmark_cohorts():
        results.append(list(scores(adata, folder / name).values()))
        steadier.append(list(steadier_scores(adata)))
        yield [name, adata.obs["label"].count(), *(f"{auc:.3f}" for auc, _ in results[-1])]
    areas, seconds = np.moveaxis(np.array(results), 2, 0)
    yield ["**Mean**", "", *(f"**{mean:.3f}**" for mean in areas.mean(axis=0))]
    yield ["The default's lead (standard error)", "", "", *leads(areas)]
    yield ["The same over ten repeats", "", "", *leads(np.array(steadier)), "", ""]
    yield ["Cohorts in which it leads", "", "", *(areas[:, :1] > areas[:, 1:]).sum(axis=0)]
    yield ["CPU seconds a cohort", "", *(f"{mean:.1f}" for mean in seconds.mean(axis=0))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Cohort", "Samples", *OURS, "glmnet ridge", "glmnet lasso"], rows(Path([*sys.argv, scratch][1])))
