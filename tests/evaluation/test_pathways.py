import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli._app import app
from nickbio.evaluation._pathways import near_duplicates

QUICK = {"n_repeats": 1, "n_permutations": 1, "n_jobs": 1}
HALLMARKS = nb.genes.built_in_gene_sets()["hallmark"]
PLANTED = "HALLMARK_INTERFERON_ALPHA_RESPONSE"


@pytest.fixture
def cohort():
    """Interferon's genes are higher in the cases, who also die sooner."""
    rng, sick = np.random.default_rng(0), np.arange(36) % 2
    genes = pd.Index(HALLMARKS[PLANTED][:40] + HALLMARKS["HALLMARK_MYOGENESIS"][:60]).unique()
    values = rng.normal(8, 1, (36, len(genes))) + np.outer(sick, genes.isin(HALLMARKS[PLANTED]))
    samples = {"sick": sick, "dead": 1 * (np.arange(36) > 5), "months": rng.uniform(1, 9, 36) + 9 * (1 - sick)}
    samples["kind"] = np.where(sick, "flu", np.where(np.arange(36) % 4, "cold", "well"))
    return anndata.AnnData(values, pd.DataFrame(samples).rename(index="s{}".format), pd.DataFrame(index=genes))


def analysed(adata, target="sick", **options):
    nb.tl.analyze(adata, target, **{"network_key": False, "batch": False, **QUICK, **options})
    return nb.get.result(adata)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Pathways in '1': Interferon alpha response (up)"),
        ({"target": "dead", "time": "months"}, "Pathways at higher risk: Interferon alpha response (up)"),
        ({"target": "months", "continuous": True}, "Pathways at higher values: Interferon alpha response (down)"),
        ({"target": "kind"}, "Pathways: Interferon alpha response (up in 'flu')"),
    ],
)
def test_every_kind_of_outcome_names_the_planted_pathway(cohort, options, words):
    result = analysed(cohort, gene_sets={name: HALLMARKS[name] for name in (PLANTED, "HALLMARK_MYOGENESIS")}, **options)
    assert words.lower() in result.summary().lower()


def test_a_score_is_the_mean_z_and_gets_students_test(cohort):
    cohort.obs["sick"] = cohort.obs["sick"].where(np.arange(36) > 0)
    result = analysed(cohort)
    row = result.pathways.query("pathway == @PLANTED").iloc[0]
    scores = cohort[1:].to_df().filter(HALLMARKS[PLANTED]).apply(stats.zscore).mean(axis=1)
    cases = cohort.obs["sick"][1:] == 1
    assert row["statistic"] == pytest.approx(stats.ttest_ind(scores[cases], scores[~cases]).statistic)
    np.testing.assert_allclose(cohort.obsm["analyze_pathways"][:, row.name], [np.nan, *scores], atol=1e-3)
    np.testing.assert_array_equal(result.leading_scores().iloc[:, 0], cohort.obsm["analyze_pathways"][1:, 0])
    assert analysed(cohort, gene_sets=False).pathways is None
    assert "analyze_pathways" not in cohort.obsm


def test_other_ids_and_sparse_values_give_the_same_pathways(cohort):
    ids = nb.genes.translate_ids(cohort.var_names, "ensembl")
    cohort = cohort[:, list(ids)].copy()
    other = anndata.AnnData(sparse.csr_matrix(cohort.X), cohort.obs, pd.DataFrame(index=list(ids.values())))
    found, expected = (analysed(one).pathways.set_index("pathway")["statistic"] for one in (other, cohort))
    pd.testing.assert_series_equal(found.sort_index(), expected.sort_index())


def test_features_that_are_no_genes_get_a_note_and_foreign_sets_an_error(adata):
    result = analysed(adata, "outcome")
    assert result.pathways is None
    assert "no_pathways" in [note.kind for note in result.recorded_notes()]
    with pytest.raises(ValueError, match="has two measured genes"):
        analysed(adata, "outcome", gene_sets=HALLMARKS)


def test_modules_are_named_after_the_set_that_holds_them():
    adata = nb.datasets.simulate(n_samples=40, n_genes=200, n_modules=1, effect=3)
    sets = {"planted": adata.var_names[adata.var["planted"]], "all": adata.var_names}
    result = analysed(adata, "outcome", gene_sets=sets, network_key=None, mask_var="planted")
    assert result.module_names[["module", "pathway"]].to_numpy().tolist() == [[1, "planted"]]


def test_a_near_duplicate_hides_no_further_set():
    members = sparse.csr_array([[1, 1, 1, 0, 0, 0], [0, 1, 1, 1, 1, 0], [0, 0, 0, 1, 1, 1], [1, 1, 0, 0, 0, 0]])
    assert near_duplicates(members).tolist() == [-1, 0, -1, 0]


def test_the_command_writes_both_tables_for_several_files(cohort, tmp_path):
    cohort.write_h5ad(tmp_path / "data.h5ad")
    words = ["analyze", tmp_path / "data.h5ad", "--target", "sick", "--network", "none", "--jobs", 1]
    for name, genes in {"a": cohort.var_names[-9:], "b": cohort.var_names[:9]}.items():
        (tmp_path / f"{name}.gmt").write_text("\t".join(["=ER+/HER2-", "na", *genes]))
        words += ["--gene-sets", tmp_path / f"{name}.gmt"]
    done = CliRunner().invoke(app, list(map(str, [*words, "--out", tmp_path / "out"])))
    assert done.exit_code == 0, done.output
    table, scores = (pd.read_csv(tmp_path / "out" / name) for name in ("pathways.csv", "pathway_scores.csv"))
    assert table["collection"].tolist() == ["b", "a"]
    assert list(scores) == ["sample", "'=ER+/HER2- (b)", "'=ER+/HER2-"]
    assert scores["sample"].tolist() == list(cohort.obs_names)


def test_proliferation_goes_with_death_in_breast_cancer(real_cohort):
    found = analysed(real_cohort("vandevijver"), "EVENTdeath", time="TIMEsurvival").pathways
    top = found.query("collection == 'hallmark' and statistic > 0 and fdr < 1e-4").head(5)
    assert {"HALLMARK_E2F_TARGETS", "HALLMARK_G2M_CHECKPOINT"} <= set(top["pathway"])


def test_inflammation_goes_with_tuberculosis(shared):
    folder = shared / "data/cohorts/tb_hiv_counts"
    adata = nb.io.read_expression(folder / "expression.tsv.gz", folder / "samples.tsv")
    result = analysed(adata, "Disease", positive="tb_hiv")
    top = result.leading_pathways().query("statistic > 0 and fdr < 0.05")
    assert "TNF" in result.summary()
    assert {"HALLMARK_TNFA_SIGNALING_VIA_NFKB", "HALLMARK_IL6_JAK_STAT3_SIGNALING"} <= set(top["pathway"])
