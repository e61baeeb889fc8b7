from dataclasses import replace

import numpy as np
import pytest

import nickbio as nb


@pytest.fixture(scope="package")
def analysed():
    """A confounded cohort, whose names would be markup, maths or formulas unless kept as text."""
    adata = nb.datasets.simulate(n_samples=60, n_genes=100, effect=0.8)
    names = ["<script>alert(1)</script>", "=1+1", "$x^$", "遺伝子", "bell\a", "{{ 7 * 7 }}"]
    adata.var_names = [*names, *adata.var_names[len(names) :]]
    adata.obs["<b>state"] = np.where(adata.obs["outcome"], '"><img src=x>', "健康")
    adata.obs["plate"] = np.where(adata.obs["outcome"] | (np.arange(60) < 10), "A", "B")
    nb.tl.analyze(adata, "<b>state", positive='"><img src=x>', batch="plate", n_permutations=19, n_repeats=1, n_jobs=1)
    result = nb.get.result(adata)
    nb.get.store(adata, "analyze", replace(result, params=result.params | {"checksums": {"<i>.tsv": "ab" * 32}}))
    return adata


@pytest.fixture(scope="package")
def report(analysed, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    nb.report.write(analysed, path)
    return path
