"""Settings for both the tests and the docstring examples."""

import os

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import nickbio as nb
from nickbio.r._diagnosis import missing_requirement

_NEED_R = (
    "nickbio.r._convert",
    "nickbio.tl._limma",
    "nickbio.tl._gene_sets",
    "nickbio.evaluation._results._differential.Gene",
)

matplotlib.use("agg")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true" and os.environ.get("NICKBIO_TEST_DATA"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _example_environment(request, doctest_namespace, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        if request.node.name.startswith(_NEED_R) and (problem := missing_requirement()):
            pytest.skip(problem)
        doctest_namespace.update(nb=nb, np=np, pd=pd)
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))
    yield
    plt.close("all")
