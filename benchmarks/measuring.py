"""What the benchmarks share: the real data, clocks and tables."""

import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pandas as pd

import nickbio as nb

PROBES = {"vantveer": "rosetta_hu25k.tsv", "vandevijver": "rosetta_hu25k.tsv", "all_chiaretti": "GPL8300.tsv"}


def data(name):
    if "NICKBIO_TEST_DATA" not in os.environ:
        sys.exit("Set NICKBIO_TEST_DATA to the folder of real data; see docs/development.md.")
    return Path(os.environ["NICKBIO_TEST_DATA"]) / "data" / name


def network(name):
    return nb.io.read_network(data(f"networks/{name}.tsv.gz"))


def cohort(name, network_name=None):
    adata = nb.io.read_expression(data(f"cohorts/{name}/expression.tsv.gz"), data(f"cohorts/{name}/samples.tsv"))
    nb.pp.log_transform(adata)
    if name in PROBES:
        adata = nb.pp.collapse_probes(adata, data(f"probes/{PROBES[name]}"))
    if network_name:
        nb.pp.add_network(adata, network(network_name))
    return adata


def best_time(work, n_runs=1):
    seconds = []
    for _ in range(n_runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def peak_memory(work):
    """The most bytes that `work` has allocated at once."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run_process(command, folder, environment):
    """A fresh process's wall time and peak resident bytes."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as child:
        messages = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{messages}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def print_table(header, rows):
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def benchmark_cohorts():
    """Each cohort of the benchmark by name, with STRING."""
    graph = network("string_700")
    for name in pd.read_csv(data("benchmark/INDEX.tsv"), sep="\t")["name"]:
        adata = nb.io.read_expression(
            data(f"benchmark/{name}/expression.tsv.gz"), data(f"benchmark/{name}/samples.tsv")
        )
        nb.pp.add_network(adata, graph)
        yield name, adata
