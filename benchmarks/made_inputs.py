"""Simulated files for scale.py, on the genes of STRING: python benchmarks/made_inputs.py FOLDER NAME"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from measuring import network
from scipy import sparse


def genes(n):
    known = network("string_700").degrees.sort_values(ascending=False, kind="stable").index[:n]
    return pd.DataFrame(index=[*known, *(f"unlinked{i}" for i in range(n - len(known)))])


def bulk(n_samples, n_genes, seed=0):
    """Twenty patterns that all cohorts share, of which the first sets the class and the hazard."""
    shared, rng = np.random.default_rng(0), np.random.default_rng([seed, 1])
    loadings = shared.normal(size=(20, n_genes)) * (shared.random((20, n_genes)) < 0.05)
    patterns = rng.normal(size=(n_samples, 20))
    values = shared.normal(8, 1.5, n_genes) + patterns @ loadings + rng.normal(size=(n_samples, n_genes))
    death, last_seen = rng.exponential(5 * np.exp(-patterns[:, 0])), rng.uniform(1, 15, n_samples)
    obs = {
        "outcome": np.where(patterns[:, 0] + rng.normal(size=n_samples) > 0, "case", "control"),
        "event": (death < last_seen).astype(int),
        "years": np.minimum(death, last_seen),
    }
    names = pd.Index([f"patient{seed * n_samples + i}" for i in range(n_samples)], name="sample")
    return AnnData(values, obs=pd.DataFrame(obs, index=names), var=genes(n_genes))


def cells(n_cells):
    rng, outcome = np.random.default_rng(0), np.arange(n_cells) % 2
    rates = rng.gamma(0.5, 0.25, 2000) * np.exp(0.1 * np.outer([0, 1], rng.normal(size=2000)))
    blocks = [sparse.csr_matrix(rng.poisson(rates[part]), dtype="f4") for part in np.array_split(outcome, 50)]
    obs = pd.DataFrame({"outcome": outcome}).rename(index=str)
    return AnnData(sparse.vstack(blocks, format="csr"), obs=obs, var=genes(2000))


def write(folder, name):
    """`name` is that of a large .h5ad file, or the number of samples in each of two cohorts of 2,000 genes."""
    if name == "bulk":
        bulk(1000, 20_000).write_h5ad(folder / "bulk.h5ad")
    elif name == "cells":
        cells(50_000).write_h5ad(folder / "cells.h5ad")
    else:
        for seed, cohort in enumerate("ab"):
            adata = bulk(int(name), 2000, seed)
            adata.to_df().T.rename_axis("gene").round(3).to_csv(folder / f"{cohort}.tsv", sep="\t")
            adata.obs.to_csv(folder / f"{cohort}_samples.tsv", sep="\t")


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
