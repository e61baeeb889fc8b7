import os
import shutil
from functools import cache
from pathlib import Path

import pytest

import nickbio as nb


@pytest.fixture(scope="session")
def shared():
    """The folder with the real cohorts, networks and files, whose terms keep them out of the repository."""
    if not os.environ.get("NICKBIO_TEST_DATA"):
        pytest.skip("NICKBIO_TEST_DATA does not name the folder of real data")
    return Path(os.environ["NICKBIO_TEST_DATA"]).resolve()


@pytest.fixture
def adata():
    """A small cohort with signal on two network modules."""
    return nb.datasets.simulate(n_samples=60, n_genes=200, n_modules=2, effect=0.6)


@pytest.fixture(scope="session")
def real_cohort(shared):
    """Loads a van 't Veer or van de Vijver cohort as genes, with STRING."""

    @cache
    def load(name):
        folder = shared / "data/cohorts" / name
        probes = nb.io.read_expression(folder / "expression.tsv.gz", folder / "samples.tsv")
        genes = nb.pp.collapse_probes(probes, shared / "data/probes/rosetta_hu25k.tsv")
        nb.pp.add_network(genes, nb.io.read_network(shared / "data/networks/string_700.tsv.gz"))
        return genes

    return lambda name: load(name).copy()


@pytest.fixture(scope="session")
def rscript():
    return shutil.which("Rscript") or pytest.skip("R is not installed; see `make r-deps`")
