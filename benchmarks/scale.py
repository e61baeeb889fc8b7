"""Whole commands and large cohorts, each in a fresh process: wall time and peak memory.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/scale.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from measuring import data, network, print_table, run_process
from scipy import sparse

import nickbio as nb

BASELINE = "import sys, anndata, pandas, sklearn.svm; [pandas.read_table(path) for path in sys.argv[1:]]"


def prepared(values, outcome, graph):
    genes = graph.degrees.sort_values(ascending=False).index[: values.shape[1]]
    obs = pd.DataFrame({"outcome": outcome}).rename(index=str)
    adata = AnnData(values, obs=obs, var=pd.DataFrame(index=genes))
    nb.pp.add_network(adata, graph)
    return adata


def bulk(n_samples):
    values, outcome = np.random.default_rng(0).normal(size=(n_samples, 20_000)), np.arange(n_samples) % 2
    values[:, ::40] += 0.15 * outcome[:, None]
    adata = prepared(values, outcome, network("biogrid"))
    nb.tl.cross_validate(adata, "outcome")
    print(f"{nb.get.network(adata).n_edges:,} edges, AUC {nb.get.result(adata, 'cross_validate').score:.2f}")


def cells(n_cells):
    rng, outcome = np.random.default_rng(0), np.arange(n_cells) % 2
    rates = rng.gamma(0.5, 0.25, 2000) * np.exp(0.1 * np.outer([0, 1], rng.normal(size=2000)))
    blocks = [sparse.csr_matrix(rng.poisson(rates[part]), dtype="f4") for part in np.array_split(outcome, 50)]
    adata = prepared(sparse.vstack(blocks, format="csr"), outcome, network("string_700"))
    nb.tl.analyze(adata, "outcome")
    result = nb.get.result(adata)
    print(f"AUC {result.auc:.2f}, {result.verdict}, {len(result.network_test.null)} random networks")


def rows(folder):
    def measured(work, arguments, environment=None):
        seconds, peak, output = run_process(arguments, environment)
        detail = f" ({output.strip()})" if arguments[0] == __file__ else ""
        return [work + detail, f"{seconds:.3g} s", f"{peak / 1e9:.2f} GB"]

    program, cold = ["-m", "nickbio"], {"NUMBA_CACHE_DIR": f"{folder}/compiled"}
    # A child inherits this process's peak memory, which would hide its own here.
    yield ["`nickbio --help`", f"{run_process([*program, '--help'])[0]:.2g} s", ""]
    yield measured("`nickbio demo`, first start (compiles)", [*program, "demo", "--out", folder], cold)
    yield measured("`nickbio demo`, second start", [*program, "demo", "--out", folder], cold)
    analyze = [*program, "analyze", data("cohorts/vantveer/expression.tsv.gz"), "--target", "metastases"]
    analyze += ["--samples", data("cohorts/vantveer/samples.tsv"), "--probes", data("probes/rosetta_hu25k.tsv")]
    analyze += ["--network", data("networks/string_700.tsv.gz"), "--out", folder]
    files = [path for path in analyze if isinstance(path, Path)]
    yield measured("Importing pandas, anndata and scikit-learn, and reading its files", ["-c", BASELINE, *files])
    yield measured("`nickbio analyze`, van 't Veer with STRING", analyze)
    for n in (300, 3000):
        yield measured(f"`cross_validate`, {n:,} x 20,000, BioGRID", [__file__, "bulk", n])
    for n in (5_000, 50_000):
        yield measured(f"`analyze`, {n:,} sparse cells x 2,000", [__file__, "cells", n])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        {"bulk": bulk, "cells": cells}[sys.argv[1]](int(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            print_table(["Work", "Time", "Peak memory"], rows(scratch))
