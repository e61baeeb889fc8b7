import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import nickbio as nb

QUICK = {"n_repeats": 1, "n_jobs": 1, "protocol": "paper"}
AWKWARD = ["$x^$", "_hidden", r"\$\frac{", "two\nlines", "An unusually long name, as people do type them"]


def cohort(rng=0):
    """Every gene, sample and level has a name that matplotlib could misread, or that is long."""
    adata = nb.datasets.simulate(n_samples=60, n_genes=100, effect=1.0, rng=rng)
    adata.var_names = [f"{AWKWARD[k % 5]}{k}" for k in range(100)]
    adata.obs_names = [f"{AWKWARD[k % 5]}{k}" for k in range(60)]
    adata.obs["$y^$"] = np.where(adata.obs["outcome"], AWKWARD[4], AWKWARD[0])
    adata.obs["kind"] = AWKWARD * 12
    adata.obs["$t^$"] = adata.obs["time"]
    return adata


@pytest.fixture(scope="package")
def everything():
    adata = cohort()
    adata.obs["age"] = np.random.default_rng(0).normal(size=60)
    tl, target = nb.tl, "$y^$"
    listed = pd.DataFrame({"gene": adata.var_names[:20], "weight": 1.0})
    sets = {f"{name} set": adata.var_names[k::5] for k, name in enumerate(AWKWARD)}
    tl.analyze(
        adata,
        target,
        gene_sets=sets,
        positive=AWKWARD[4],
        borrow=[listed],
        n_permutations=5,
        signature_size=10,
        **QUICK,
    )
    tl.controls(adata, target, covariates=["age"], batch="kind", n_permutations=3, **QUICK)
    tl.stability(adata, target, n_genes=10, n_permutations=1, n_jobs=1)
    tl.compare(adata, target, {AWKWARD[0]: "svm", AWKWARD[4]: "nick"}, **QUICK)
    tl.sweep(adata, target, "n_genes", values=[50, 5, 20], **QUICK)
    adata.obs["site"] = [AWKWARD[0], AWKWARD[4]] * 30
    tl.leave_one_cohort_out(adata, target, "site", protocol="paper", n_permutations=1, n_jobs=1)
    tl.analyze(adata, "kind", gene_sets=sets, n_permutations=1, key_added="classes", **QUICK)
    tl.cross_validate(adata, "event", time="$t^$", key_added="survival", **QUICK)
    tl.cross_validate(adata, "$t^$", continuous=True, key_added="continuous", **QUICK)
    training, new = cohort(rng=1), adata.copy()
    training.obs["age"], new.obs["event"] = adata.obs["age"], new.obs["event"].where(np.arange(60) > 2)
    timed = {"time": "$t^$", "time_unit": "$days^$"}
    tl.analyze(training, "event", covariates=["age"], risk_groups=3, n_permutations=1, **timed, **QUICK)
    tl.validate(new, "event", [training, listed], covariates=["age", "site"], **timed)
    adata.uns["validate"] = new.uns["validate"]
    tl.predict(adata, nb.get.result(adata))
    tl.contributions(adata, nb.get.result(adata), adata.obs_names[4])
    tl.enrich(adata, sets, n_top=30)
    tl.differential_expression(adata, "~ outcome")
    tl.coexpression(adata, n_pairs=200, n_permutations=1)
    tl.pca(adata, 5)
    tl.cluster(adata, 3)
    tl.find_duplicates(adata, adata[:40].copy())
    course = AnnData(pd.DataFrame([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1], [0, 0, 1]], list("01234"), AWKWARD[:3]))
    tl.reveal(course)
    adata.uns["reveal"] = course.uns["reveal"]
    return adata
