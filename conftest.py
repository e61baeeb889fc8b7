"""What the docstring examples may take for granted."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import nickbio as nb

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _example_environment(request, doctest_namespace, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(nb=nb, np=np, pd=pd)
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))
    yield
    plt.close("all")
