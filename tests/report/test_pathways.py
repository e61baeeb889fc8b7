import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nickbio as nb
from nickbio.genes import built_in_gene_sets

SETS = built_in_gene_sets()["hallmark"]


@pytest.fixture(scope="module")
def cohort():
    """E2F's targets are higher in the cases."""
    targets = SETS["HALLMARK_E2F_TARGETS"][:60]
    genes = list(dict.fromkeys(targets + SETS["HALLMARK_MYOGENESIS"] + SETS["HALLMARK_COAGULATION"]))[:300]
    adata = nb.datasets.simulate(n_samples=40, n_genes=300, effect=0)
    adata.var_names = genes
    adata.X[:, :60] += 1.5 * adata.obs[["outcome"]].to_numpy(dtype=float)
    nb.tl.analyze(adata, "outcome", network_key=False, n_repeats=1, n_jobs=1)
    return adata


def test_the_heat_map_puts_each_samples_score_under_its_class(cohort):
    ax = nb.pl.pathways(cohort)
    row = [label.get_text() for label in ax.get_yticklabels()].index("E2F targets")
    values = cohort.to_df().filter(SETS["HALLMARK_E2F_TARGETS"])
    scores = ((values - values.mean()) / values.std()).mean(axis=1)
    order = nb.get.result(cohort).cross_validation.predictions.sort_values(["observed", "score"])["sample"]

    assert_allclose(ax.images[0].get_array()[row], ((scores - scores.mean()) / scores.std())[order], atol=0.01)
    assert [label.get_text() for label in ax.get_xticklabels()] == sorted(map(str, cohort.obs["outcome"].unique()))


def test_the_page_names_the_pathway_and_credits_its_source(cohort, tmp_path):
    nb.report.write(cohort, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()

    assert all(words in page for words in (">E2F targets<", "MSigDB 7.5.1", "Liberzon A,", "A marker goes with"))


def test_one_score_is_summed_by_pathway(cohort):
    nb.tl.contributions(cohort, nb.get.result(cohort), cohort.obs_names[0])
    result = nb.get.result(cohort, "contributions")
    parts, sums = result.table.set_index("gene")["contribution"], result.pathways.set_index("pathway")

    for name in ("HALLMARK_E2F_TARGETS", "HALLMARK_COAGULATION"):
        assert_allclose(sums.loc[name, "contribution"], parts.filter(SETS[name]).sum())
    assert sums["contribution"].abs().is_monotonic_decreasing


def test_only_an_explanation_loads_the_pathways(cohort, tmp_path):
    (tmp_path / "signature.json").write_text(nb.get.result(cohort).signature.to_json())
    cohort.to_df().T.to_csv(tmp_path / "new.csv")
    command = [sys.executable, "-X", "importtime", "-m", "nickbio", "predict", "signature.json", "new.csv"]
    plain, explained = (
        subprocess.run([*command, *more], cwd=tmp_path, capture_output=True, text=True, check=True)
        for more in (["--out", "all.csv"], ["--out", "one.csv", "--explain", cohort.obs_names[0]])
    )

    assert "evaluation._pathways" not in plain.stderr
    assert "evaluation._pathways" in explained.stderr
    assert "Pathways overlap" in explained.stdout
    assert np.isfinite(pd.read_csv(tmp_path / "one_pathways.csv")["contribution"]).all()
