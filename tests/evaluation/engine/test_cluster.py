"""On a real Dask cluster of two processes, on loopback."""

import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from typer.testing import CliRunner

import nickbio as nb
from nickbio._parallel import parallel_map
from nickbio._progress import display
from nickbio.cli import app


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def null_scores(adata, n_jobs):
    nb.tl.permutation_test(adata, "outcome", n_permutations=150, n_repeats=2, early_stop=False, n_jobs=n_jobs)
    return nb.get.result(adata, "permutation_test").null


def test_the_command_line_gives_the_serial_results(client, adata, tmp_path):
    adata.write_h5ad(tmp_path / "data.h5ad")
    command = ["analyze", str(tmp_path / "data.h5ad"), "--target", "outcome", "--permutations", "19", "--repeats", "1"]
    for name, options in [("serial", ["--jobs", "1"]), ("cluster", ["--scheduler", client.scheduler.address])]:
        result = CliRunner().invoke(app, [*command, *options, "--out", str(tmp_path / name)])
        assert result.exit_code == 0, result.output
    assert (tmp_path / "serial/results.json").read_text() == (tmp_path / "cluster/results.json").read_text()
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 20


def test_the_data_reaches_each_worker_once(client):
    def unpickle():
        copy = os.urandom(8)
        return lambda _: (os.getpid(), copy)

    class Data:
        def __reduce__(self):
            return unpickle, ()

    with client.as_current(), parallel_config(backend="dask"):
        copies = set(parallel_map(Data(), range(200), n_jobs=-1))
    assert len(copies) == len(dict(copies)) == 2


def test_killing_a_worker_midway_changes_nothing(client, adata):
    serial, victim = null_scores(adata, 1), min(client.run(os.getpid).values())

    def sabotage(items, description, total):
        for count, item in enumerate(items):
            if count == 30:
                os.kill(victim, signal.SIGKILL)
            yield item

    token = display.set(sabotage)
    try:
        with client.as_current(), parallel_config(backend="dask"):
            assert np.array_equal(null_scores(adata, -1), serial)
    finally:
        display.reset(token)
    assert victim not in client.run(os.getpid).values()
