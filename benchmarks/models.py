"""The default model against a plain SVM, the paper's NICK, R's glmnet and GeneICL, on identical folds of every cohort.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/models.py [--repeats N] [MODEL ...]

GeneICL, a pretrained model, runs only when it is named, and needs `pip install geneicl`.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import benchmark_cohorts, print_table
from sklearn.metrics import roc_auc_score

import nickbio as nb


def cross_validated(adata, n_repeats, **options):
    """Each sample's fold and its score, with a column for each repeat, and the CPU seconds."""
    start = time.process_time()
    nb.tl.cross_validate(adata, "label", n_repeats=n_repeats, n_jobs=1, **options)
    seconds = time.process_time() - start
    table = nb.get.result(adata, "cross_validate").out_of_fold.pivot(index="sample", columns="repeat")
    return table["fold"].add_prefix("repeat"), table["score"].add_prefix("repeat"), seconds


def ours(adata, folds, **options):
    own_folds, scores, seconds = cross_validated(adata, folds.shape[1], **options)
    if not own_folds.equals(folds):
        sys.exit("The models saw different folds")
    return scores, seconds


def glmnet(adata, folds, model, follow_up=None):
    adata = nb.pp.impute(adata[folds.index])
    samples = folds.assign(label=adata.obs["label"].astype(int), group=adata.obs.get("donor", adata.obs_names))
    if follow_up:
        samples["time"] = adata.obs[follow_up]
    with tempfile.TemporaryDirectory() as folder:
        samples.to_csv(Path(folder, "samples.csv"))
        adata.X.astype(float).tofile(Path(folder, "values.bin"))
        seconds = subprocess.check_output(["Rscript", Path(__file__).with_name("glmnet.R"), folder, model])
        return pd.read_csv(Path(folder, "scores.csv")).set_axis(folds.index), float(seconds)


def geneicl(adata, folds):
    from geneicl import GeneICL

    adata = nb.pp.impute(adata[folds.index])
    # It expects log1p(CPM), and standardises each gene itself. Arrays have no CPM, so only the base is changed.
    values = adata.X * np.log(2)
    labels = adata.obs["label"].to_numpy(int)
    model = GeneICL(mode="classification")
    scores = pd.DataFrame(np.nan, folds.index, folds.columns)
    start = time.process_time()
    for repeat, fold in folds.items():
        for number in fold.unique():
            test = (fold == number).to_numpy()
            model.fit(values[~test], labels[~test])
            scores.loc[test, repeat] = model.predict_proba(values[test])[:, 1]
    return scores, time.process_time() - start


PEERS = {
    "svm": partial(ours, model="svm"),
    "paper": partial(ours, protocol="paper"),
    "glmnet-expert": partial(glmnet, model="expert"),
    "glmnet-ridge": partial(glmnet, model="ridge"),
    "glmnet-lasso": partial(glmnet, model="lasso"),
    "geneicl": geneicl,
}


def measures(labels, folds, scores, seconds):
    """The mean AUC of the folds, the share of them in which every sample has one score, and the seconds."""
    parts = [part for repeat in folds for _, part in scores[repeat].groupby(folds[repeat])]
    areas = [roc_auc_score(labels[part.index], part) for part in parts]
    return np.mean(areas), np.mean([np.ptp(part) < 1e-9 for part in parts]), seconds


def rows(peers, n_repeats):
    results = []
    for name, adata in benchmark_cohorts():
        folds, *default = cross_validated(adata, n_repeats)
        runs = [default, *(PEERS[peer](adata, folds) for peer in peers)]
        results.append([measures(adata.obs["label"], folds, *run) for run in runs])
        yield [name, len(folds), *(f"{auc:.3f}" for auc, _, _ in results[-1])]
    areas, constant, seconds = np.moveaxis(np.array(results), 2, 0)
    leads = areas[:, :1] - areas[:, 1:]
    errors = leads.std(axis=0, ddof=1) / np.sqrt(len(leads))
    yield ["**Mean**", "", *map("**{:.3f}**".format, areas.mean(axis=0))]
    yield ["The default's lead (standard error)", "", "", *map("{:+.3f} ({:.3f})".format, leads.mean(axis=0), errors)]
    yield ["Cohorts in which it leads", "", "", *(leads > 0).sum(axis=0)]
    yield ["Folds with a constant score", "", *map("{:.0%}".format, constant.mean(axis=0))]
    yield ["CPU seconds a cohort", "", *map("{:.1f}".format, seconds.mean(axis=0))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "peers", nargs="*", default=[name for name in PEERS if name != "geneicl"], help=", ".join(PEERS)
    )
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    print_table(["Cohort", "Samples", "default", *arguments.peers], rows(arguments.peers, arguments.repeats))
