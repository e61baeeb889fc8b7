"""Whole commands, each in a fresh process, beside a script that only imports the stack and reads the same files.

Usage: NICKBIO_TEST_DATA=FOLDER python benchmarks/scale.py {cohorts,commands} [ROW ...] [--baseline CHECKOUT]

`cohorts` times real and large cohorts. `commands` times every command in the shell, Python and R, and needs the
R package installed.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from measuring import data, print_table, run_process

HERE = Path(__file__).resolve().parent
FLOOR = """import sys, anndata, pandas, sklearn.svm
[anndata.read_h5ad(path) if path.endswith(".h5ad") else pandas.read_table(path) for path in sys.argv[1:]]"""
SIZES = (60, 600)

VANTVEER = "vantveer.tsv.gz --samples vantveer_samples.tsv --probes probes.tsv --target metastases"
VIJVER = "vandevijver.tsv.gz --samples vandevijver_samples.tsv --probes probes.tsv --network string.tsv.gz"
SURVIVAL = "--target EVENTdeath --time TIMEsurvival"
BULK = "bulk.h5ad --network string.tsv.gz --no-early-stop"
COHORTS = {
    "string": ("van 't Veer with STRING", f"analyze {VANTVEER} --network string.tsv.gz"),
    "none": ("The same with `--network none`", f"analyze {VANTVEER} --network none"),
    "bulk": ("1,000 x 20,000, two classes, 199 random networks", f"analyze {BULK} --target outcome"),
    "bulk-survival": ("The same, survival", f"analyze {BULK} --target event --time years"),
    "classes": ("van de Vijver, two classes", f"analyze {VIJVER} --target metastasis_5y"),
    "survival": ("van de Vijver, survival", f"analyze {VIJVER} {SURVIVAL}"),
    "extras": (
        "The same with covariates, `--signature-size` and `--controls`",
        f"analyze {VIJVER} {SURVIVAL} --covariates ESR1,Posnodes --signature-size 70 --controls",
    ),
    "cells": ("50,000 cells x 2,000 genes", "analyze cells.h5ad --network string.tsv.gz --target outcome"),
    "predict": ("`predict` for one patient", "predict model one.tsv"),
}

A, B = "a.tsv --samples a_samples.tsv", "b.tsv --samples b_samples.tsv"
STUDY = "--target outcome --network string.tsv.gz"
PYTHON = """import anndata, nickbio as nb
def read(name): return nb.io.read_expression(f"{name}.tsv", f"{name}_samples.tsv")
def linked(x): return nb.pp.add_network(x, nb.io.read_network("string.tsv.gz"), copy=True)
"""
R = """library(nickbio)
read <- function(name) nick_read_expression(paste0(name, ".tsv"), paste0(name, "_samples.tsv"))
network <- function() nick_read_network("string.tsv.gz")
"""
# Each command in the shell, in Python and in R. Only the shell's form writes the report and tables.
COMMANDS = {
    "demo": (
        "demo",
        "x = nb.datasets.example(); nb.pp.add_network(x, nb.datasets.example_network()); nb.tl.analyze(x, 'event')",
        "nick_analyze(nick_example(), 'event', nick_example_network())",
    ),
    "inspect": (f"inspect {A}", "read('a')", "read('a')"),
    "analyze": (
        f"analyze {A} {STUDY}",
        "nb.tl.analyze(linked(read('a')), 'outcome')",
        "nick_analyze(read('a'), 'outcome', network())",
    ),
    "predict": (f"predict model {B}", "nb.tl.predict(read('b'), 'model')", "nick_predict(read('b'), 'model')"),
    "validate": (
        f"validate model {B} --target outcome",
        "nb.tl.validate(read('b'), 'outcome', 'model')",
        "nick_validate(read('b'), 'outcome', 'model')",
    ),
    "compare": (
        f"compare {A} {STUDY} --models svm,nick",
        "nb.tl.compare(linked(read('a')), 'outcome', ['svm', 'nick'])",
        "nick_compare(read('a'), 'outcome', network(), c('svm', 'nick'))",
    ),
    "cohorts": (
        f"cohorts {A} {B} {STUDY}",
        "x = anndata.concat({'a': read('a'), 'b': read('b')}, label='cohort')\n"
        "nb.tl.leave_one_cohort_out(linked(x), 'outcome', 'cohort')",
        "both <- lapply(c('a', 'b'), function(name) nick_convert(read(name), 'ExpressionSet'))\n"
        "x <- Biobase::combine(both[[1]], both[[2]]); x$cohort <- rep(c('a', 'b'), each = ncol(x) / 2)\n"
        "nick_leave_one_cohort_out(x, 'outcome', network(), 'cohort')",
    ),
    "differential": (
        f"differential {A} --target outcome",
        "nb.tl.differential_expression(read('a'), '~ outcome')",
        "nick_differential_expression(read('a'), ~ outcome)",
    ),
    "convert": (f"convert {A}", "read('a').write_h5ad('python.h5ad')", "nick_convert(read('a'), 'ExpressionSet')"),
}
SUFFIXES = {"predict": ".csv", "differential": ".csv", "convert": ".h5ad"}


def fastest(command, folder, checkout=HERE.parent, n_runs=1):
    """Seconds and peak bytes, with the nickbio of `checkout`."""
    return min(run_process(command, folder, {"PYTHONPATH": str(checkout)}) for _ in range(n_runs))


def shell(line, out=None):
    verb = line.split()[0]
    output = [] if verb == "inspect" else ["--force", "--out", out or verb + SUFFIXES.get(verb, "")]
    return [sys.executable, "-m", "nickbio", *shlex.split(line), *output]


def floor(line):
    files = [word for word in line.split() if word.endswith((".tsv", ".gz", ".h5ad"))]
    return [sys.executable, "-c", FLOOR, *files]


def make(folder, name):
    """In a process of its own, since a child inherits this one's peak memory."""
    subprocess.run([sys.executable, HERE / "made_inputs.py", folder, str(name)], check=True)


def small_study(folder, n_samples, checkouts):
    """Two cohorts and a model. Making it also compiles what each checkout has not compiled yet."""
    folder.mkdir(exist_ok=True)
    (folder / "string.tsv.gz").symlink_to(data("networks/string_700.tsv.gz").resolve())
    make(folder, n_samples)
    # The model is the baseline's, if there is one: both can read that.
    for checkout in checkouts:
        fastest(shell(f"analyze {A} {STUDY} --permutations 1 --repeats 1", "model"), folder, checkout)


def cohort_rows(folder, names, checkouts, n_runs):
    small_study(folder, SIZES[0], checkouts)
    (folder / "probes.tsv").symlink_to(data("probes/rosetta_hu25k.tsv").resolve())
    for name in ("vantveer", "vandevijver"):
        (folder / f"{name}.tsv.gz").symlink_to(data(f"cohorts/{name}/expression.tsv.gz").resolve())
        (folder / f"{name}_samples.tsv").symlink_to(data(f"cohorts/{name}/samples.tsv").resolve())
    for checkout in checkouts:
        fastest(shell(f"analyze {A} --network string.tsv.gz --target event --time years --repeats 1"), folder, checkout)
    for name in names:
        title, line = COHORTS[name]
        if (source := line.split()[1]).endswith(".h5ad") and not (folder / source).exists():
            make(folder, Path(source).stem)
        if name == "predict":
            pd.read_table(folder / "vantveer.tsv.gz", usecols=[0, 1]).to_csv(folder / "one.tsv", sep="\t", index=False)
            fastest(shell(f"{COHORTS['string'][1]} --permutations 1 --repeats 1", "model"), folder, checkouts[-1])
        lowest = fastest(floor(line), folder, n_runs=max(n_runs, 3))[0]
        seconds, peak = fastest(shell(line), folder, n_runs=n_runs)
        row = [title, f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB", f"{lowest:.1f} s", f"{seconds / lowest:.2f}"]
        for checkout in checkouts[1:]:
            if name == "none":  # a baseline may lack this option
                row += ["", ""]
                continue
            before, peak = fastest(shell(line), folder, checkout, n_runs)
            row += [f"{before:.1f} s, {peak / 1e9:.2f} GB", f"{seconds / before:.2f}"]
        yield row


def command_rows(scratch, names, checkouts, n_runs):
    for size in SIZES:
        small_study(scratch / str(size), size, checkouts)
    for name in names:
        line, python, r = COMMANDS[name]
        forms = [floor(line), shell(line), [sys.executable, "-c", PYTHON + python], ["Rscript", "-e", R + r]]
        for size in SIZES[:1] if name == "demo" else SIZES:
            timed = partial(fastest, folder=scratch / str(size), n_runs=n_runs)
            times = [timed(form) for form in forms] + [timed(shell(line), checkout=other) for other in checkouts[1:]]
            samples = "built in" if name == "demo" else size
            yield [f"`{name}`", samples, *(f"{seconds:.1f} s" for seconds, _ in times)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["cohorts", "commands"])
    parser.add_argument("rows", nargs="*", help=f"Some of {', '.join(COHORTS)}; or of {', '.join(COMMANDS)}.")
    parser.add_argument("--baseline", type=Path, help="Another checkout, whose command line is timed too.")
    parser.add_argument("--runs", type=int, default=1, help="Give the fastest of so many runs.")
    options = parser.parse_args()
    checkouts = [HERE.parent]
    if options.table == "cohorts":
        known, rows, header = COHORTS, cohort_rows, ["Work", "Time", "Peak memory", "Floor", "Times the floor"]
        beside = ["Baseline", "Share of the baseline"]
    else:
        known, rows, header = COMMANDS, command_rows, ["Command", "Samples", "Floor", "Shell", "Python", "R"]
        beside = ["Baseline's shell"]
    if unknown := set(options.rows) - set(known):
        parser.error(f"There is no row {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    if options.baseline:
        checkouts.append(options.baseline.resolve())
        header += beside
    with tempfile.TemporaryDirectory() as scratch:
        print_table(header, rows(Path(scratch), options.rows or list(known), checkouts, options.runs))
