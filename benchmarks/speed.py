"""The hot paths, each beside its baseline in the same run.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/speed.py [null kernel nested thousand workers lasso]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from measuring import best_time, cohort, data, network, peak_memory, print_table
from models import cross_validated, glmnet
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import f_classif
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import nickbio as nb

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def penalty(adjacency, beta=1.0):
    return sparse.csr_array(sparse.diags_array(1 + beta * adjacency.sum(axis=1)) - beta * adjacency)


def published_root(adjacency, beta=1.0):
    return linalg.cholesky(linalg.inv(penalty(adjacency, beta).toarray()), lower=True)


def vandevijver():
    adata = cohort("vandevijver", "string_700")
    return nb.pp.impute(adata[adata.obs["metastasis_5y"].notna()])


def row(work, baseline, ours):
    return [work, f"{baseline:.3g} s", f"{ours:.3g} s", f"{baseline / ours:.1f} x"]


def null():
    adata = vandevijver()
    adata = adata[:, np.sort(np.argsort(-adata.X.var(axis=0))[:2000])].copy()
    X, y, graph = adata.X, adata.obs["metastasis_5y"].to_numpy(int), nb.get.network(adata)
    # The baseline too selects its genes once, since that does not depend on the network.
    folds = [(fit, test, np.argsort(-f_classif(X[fit], y[fit])[0])[:200]) for fit, test in FOLDS.split(X, y)]

    def recipe():
        root = published_root(graph.shuffled().adjacency)
        for train, test, genes in folds:
            features = X[:, genes] @ root[genes]
            svm = SVC(kernel="linear").fit(features[train], y[train])
            roc_auc_score(y[test], svm.decision_function(features[test]))

    ours = partial(nb.tl.permutation_test, adata, "metastasis_5y", protocol="paper", n_permutations=1000)
    yield row("Paper protocol, one null network of 1,000", best_time(recipe, 10), best_time(ours, 2) / 1000)


def block_cg(matrix, values):
    scaling = 1 / matrix.diagonal()[:, None]
    solution, residual = np.zeros_like(values), values.copy()
    direction = scaling * residual
    norm, goal = np.einsum("ij,ij->j", residual, direction), 1e-6 * np.linalg.norm(values, axis=0)
    while (np.linalg.norm(residual, axis=0) > goal).any():
        product = matrix @ direction
        step = norm / np.einsum("ij,ij->j", direction, product)
        solution += step * direction
        residual -= step * product
        scaled = scaling * residual
        norm, previous = np.einsum("ij,ij->j", residual, scaled), norm
        direction = scaled + norm / previous * direction
    return values.T @ solution


def kernel():
    graph = network("string_700")
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(286, len(graph.genes))), columns=graph.genes)
    baseline = partial(block_cg, penalty(graph.adjacency), np.ascontiguousarray(X.to_numpy().T))
    reference, ours = baseline(), partial(graph.kernel, X)
    error = np.abs(ours() - reference).max() / np.abs(reference).max()
    yield row("`Network.kernel`, 15,767 genes x 286", best_time(baseline, 2), best_time(ours, 5))
    yield ["... memory beyond the input", "", f"{peak_memory(ours) / 1e9:.2f} GB", ""]
    yield ["... difference from the baseline", "", f"{error:.0e}", ""]


class DenseTransform(TransformerMixin, BaseEstimator):
    def __init__(self, adjacency=None, beta=1.0):
        self.adjacency, self.beta = adjacency, beta

    def fit(self, X, _y=None):
        self.root_, self.mean_ = published_root(self.adjacency, self.beta), X.mean(axis=0)
        self.root_ /= np.sqrt((self.transform(X) ** 2).sum(axis=1).mean())
        return self

    def transform(self, X):
        return (X - self.mean_) @ self.root_


def nested():
    adata = vandevijver()
    svm = SVC(kernel="linear", class_weight="balanced")
    model = make_pipeline(DenseTransform(nb.get.network(adata).adjacency), svm)
    grid = {"densetransform__beta": [0, 0.1, 1, 10], "svc__C": [0.1, 1, 10]}
    search = GridSearchCV(model, grid, scoring="roc_auc", cv=FOLDS)
    y = adata.obs["metastasis_5y"].to_numpy(int)
    baseline = partial(cross_val_score, search, adata.X, y, scoring="roc_auc", cv=FOLDS)
    ours = partial(nb.tl.cross_validate, adata, "metastasis_5y", "nick_tuned", n_repeats=1)
    work = f"Nested tuning, {adata.n_obs} x {adata.n_vars:,}, 5 x 5 folds, 12 settings"
    yield row(work, best_time(baseline, 1), best_time(ours, 3))


def vantveer_test(adata, n_permutations, n_jobs):
    nb.tl.permutation_test(adata, "metastases", n_permutations=n_permutations, early_stop=False, n_jobs=n_jobs)
    return nb.get.result(adata, "permutation_test").null


def thousand():
    seconds = best_time(partial(vantveer_test, cohort("vantveer", "string_700"), 1000, -1), 1)
    yield ["Default protocol on van 't Veer, 1,000 nulls", "", f"{seconds:.3g} s", ""]


def workers():
    adata, nulls = cohort("vantveer", "string_700"), []
    one, two = (best_time(lambda n=n: nulls.append(vantveer_test(adata, 300, n)), 2) for n in (1, 2))
    same = "identical" if all(np.array_equal(nulls[0], other) for other in nulls) else "DIFFERENT"
    yield row(f"Two workers against one, 300 nulls ({same} scores)", one, two)


def lasso():
    """CPU seconds. Both sides have five inner folds; ours include the preparation, the network and the summary."""
    folder = data("benchmark/ovarian_gse51088")
    small = nb.io.read_expression(folder / "expression.tsv.gz", folder / "samples.tsv")
    small = nb.pp.impute(small[small.obs["label"].notna() & (small.obs["time"] > 0)][:100])
    nb.pp.add_network(small, network("string_700"))
    large = nb.datasets.simulate(n_samples=1000, n_genes=5000, effect=0.15)
    large.obs["label"] = large.obs["outcome"].astype(int)
    for adata, n_repeats in ((small, 5), (large, 1)):
        for kind, follow_up in (("classes", None), ("Cox", "time")):
            if follow_up:
                adata.obs["label"] = adata.obs["event"].astype(int)
            runs = [cross_validated(adata, n_repeats, time=follow_up) for _ in range(2)]
            baseline = glmnet(adata, runs[0][0], "lasso", follow_up)[1]
            work = f"`cross_validate` against `cv.glmnet`'s lasso: {kind}, {adata.n_obs:,} x {adata.n_vars:,}"
            yield row(f"{work}, {5 * n_repeats} folds", baseline, min(run[2] for run in runs))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (null, kernel, nested, thousand, workers, lasso)}
    rows = (line for name in sys.argv[1:] or parts for line in parts[name]())
    print_table(["Work", "Baseline", "nickbio", "Ratio"], rows)
