"""Scoring loads and holds no more than it needs."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from scipy import sparse

import nickbio as nb
from nickbio.scoring import _measured
from nickbio.stats._values._missing import row_medians

N_OWN, N_ALL = 100, 20_000


def cells(n_cells, seed):
    """Counts of `N_OWN` genes that tell the outcome, and 20 reads a cell among the others."""
    rng, outcome = np.random.default_rng(seed), np.arange(n_cells) % 2
    rates = np.linspace(0.05, 0.8, N_OWN) * np.exp(0.5 * np.outer(outcome, np.sin(np.arange(N_OWN))))
    places = np.repeat(np.arange(n_cells), 20), rng.integers(N_ALL - N_OWN, size=20 * n_cells)
    others = sparse.csr_matrix((np.ones(20 * n_cells), places), shape=(n_cells, N_ALL - N_OWN))
    return AnnData(
        sparse.hstack([sparse.csr_matrix(rng.poisson(rates)), others], format="csr"),
        obs=pd.DataFrame({"outcome": outcome}, index=[f"cell{seed}_{i}" for i in range(n_cells)]),
        var=pd.DataFrame(index=[f"g{i}" for i in range(N_ALL)]),
    )


@pytest.fixture(scope="module")
def signature():
    training = cells(200, seed=0)[:, :N_OWN].copy()
    chain = pd.DataFrame({"a": training.var_names[:-1], "b": training.var_names[1:]})
    nb.pp.add_network(training, nb.network.Network.from_edges(chain))
    nb.tl.analyze(training, "outcome", n_repeats=1, n_permutations=1)
    return nb.get.result(training).signature


def test_sparse_cells_score_as_dense_ones_do(signature, monkeypatch):
    monkeypatch.setattr(_measured, "_SPARE_VALUES", 0)
    new = cells(60, seed=1)
    full = AnnData(new.X.toarray(), obs=new.obs, var=new.var)
    full.X[0] = 0
    new.X = sparse.csr_matrix(full.X)
    ours, expected = (nb.get.result(nb.tl.predict(one, signature, copy=True), "predict").table for one in (new, full))
    assert expected["score"].count() > 50
    assert ours["reason"][0]
    assert_allclose(ours["score"], expected["score"])
    assert ours["reason"][1:].equals(expected["reason"][1:])


def test_memory_follows_the_genes_that_are_needed(signature, monkeypatch):
    monkeypatch.setattr(_measured, "_SPARE_VALUES", 100_000)
    new = cells(1000, seed=2)
    tracemalloc.start()
    nb.tl.predict(new, signature)
    nb.tl.validate(new, "outcome", signature)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * new.n_obs * new.n_vars / 2
    assert nb.get.result(new, "validate").auc > 0.8


def test_predicting_one_patient_loads_no_tool_of_training(adata, tmp_path):
    nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=1)
    (tmp_path / "signature.json").write_text(nb.get.result(adata).signature.to_json(), encoding="utf-8")
    adata[:1].to_df().T.to_csv(tmp_path / "patient.csv")
    script = """
import sys
from nickbio.cli._app import app
from nickbio.genes._table import column
app(["predict", "signature.json", "patient.csv", "--out", "scores.csv"], standalone_mode=False)
print(*sys.modules, "gene_table" if column.cache_info().misses else "")
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert pd.read_csv(tmp_path / "scores.csv")["score"].count() == 1
    assert not {"sklearn", "numba", "networkx", "matplotlib", "scipy.stats", "requests", "gene_table"} & set(loaded)


def test_row_medians_skip_missing_values():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((50, 6)) < 0.6, np.nan, rng.normal(size=(50, 6)))
    assert_allclose(row_medians(values), pd.DataFrame(values).median(axis=1))
