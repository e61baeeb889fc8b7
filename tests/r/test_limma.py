import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, read_h5ad
from numpy.testing import assert_allclose
from scipy import sparse

import nickbio as nb

TOP = 'topTable({}, number = Inf, sort.by = "none")'
EDGER = """edger <- function(counts) {
  y <- edgeR::DGEList(counts)
  edgeR::calcNormFactors(y[edgeR::filterByExpr(y, design), , keep.lib.sizes = FALSE])
}
"""
VERBS = ["limma", "differential_expression"]


@pytest.fixture
def adata():
    rng = np.random.default_rng(0)
    obs = pd.DataFrame(
        {"group": np.tile(list("ABC"), 6), "age": rng.normal(50, 9, 18), "patient": np.arange(18) // 2},
        index=[f"s{i}" for i in range(18)],
    )
    values = rng.normal(size=(18, 80)) * rng.lognormal(0, 0.5, 80) + rng.uniform(4, 9, 80)
    values += rng.normal(size=(9, 80))[obs["patient"]]
    values[obs["group"] == "C", :8] += 3
    data = AnnData(values, obs=obs, var=pd.DataFrame(index=[f"g{i}" for i in range(80)]))
    data.layers["counts"] = sparse.csr_matrix(rng.poisson(2**values))
    return data


@pytest.fixture
def in_r(r, adata):
    """Run limma as an R user would, with R's own design matrix."""

    def run(code, formula="~ age + group"):
        setup = f"library(limma); design <- model.matrix({formula}, samples); x <- t(x); counts <- t(counts); "
        setup += EDGER
        counts = adata.layers["counts"].toarray()
        return r(setup + code, x=adata.X, counts=counts, samples=adata.obs)

    return run


def table(adata, *design, verb="limma", **options):
    return nb.get.result(getattr(nb.tl, verb)(adata, *design, **options, copy=True), verb).table


def assert_same(actual, expected, tolerance=1e-10):
    assert_allclose(actual.to_numpy(), expected.to_numpy(), rtol=0, atol=tolerance)


def test_limma_and_the_native_t_equal_limma_in_r_on_the_all_data(r, tmp_path):
    r(
        """suppressMessages({library(limma); library(ALL)}); data(ALL, envir = environment())
        e <- ALL[, grepl("^B", ALL$BT) & ALL$mol.biol %in% c("BCR/ABL", "NEG")]
        saveRDS(e, file.path(folder, "all.rds"))
        fit <- eBayes(lmFit(e, model.matrix(~ droplevels(e$mol.biol))))
        write.csv(topTable(fit, 2, Inf, sort.by = "none"), file.path(folder, "top.csv"))""",
        folder=str(tmp_path),
    )
    expected = pd.read_csv(tmp_path / "top.csv", index_col=0)
    leukaemia = nb.r.read_rds(tmp_path / "all.rds")

    actual = table(leukaemia, "~ mol.biol")
    assert list(actual.columns) == list(expected.columns)
    assert list(actual.index) == list(expected.index)
    assert_same(actual, expected)
    nb.tl.differential_expression(leukaemia, "~ mol.biol")
    assert_same(nb.get.result(leukaemia, "differential_expression").table, expected)
    assert table(leukaemia, "~ mol.biol", contrast="BCR/ABL - NEG")["t"].idxmax() == "1636_g_at"


@pytest.mark.parametrize(
    ("options", "fit"),
    [
        ({}, "eBayes(lmFit(x, design)), 4"),
        ({"coef": "age"}, "eBayes(lmFit(x, design)), 2"),
        ({"coef": ["groupB", "groupC"]}, "eBayes(lmFit(x, design)), 3:4"),
        ({"trend": True}, "eBayes(lmFit(x, design), trend = TRUE), 4"),
        ({"robust": True}, "eBayes(lmFit(x, design), robust = TRUE), 4"),
        ({"contrast": "C - B"}, "eBayes(contrasts.fit(lmFit(x, design), c(0, 0, -1, 1)))"),
        ({"treat": 0.5, "trend": True}, "treat(lmFit(x, design), lfc = 0.5, trend = TRUE), 4"),
        ({"voom": True}, "eBayes(lmFit(voom(edger(counts), design), design)), 4"),
        (
            {"voom": True, "layer": "counts", "library_size": "age"},
            "eBayes(lmFit(voom(counts, design, lib.size = samples$age), design)), 4",
        ),
    ],
)
def test_options_equal_the_calls_in_r(adata, in_r, options, fit):
    assert_same(table(adata, "~ age + group", **options), in_r(TOP.format(fit)))


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize(
    ("options", "fit"),
    [
        ({"treat": 0.5}, "treat(lmFit(x, design), lfc = 0.5), 4"),
        ({"treat": True}, "treat(lmFit(x, design)), 4"),
        (
            {"weights": "age", "contrast": "C - B"},
            "eBayes(contrasts.fit(lmFit(x, design, weights = samples$age), c(0, 0, -1, 1)))",
        ),
        (
            {"weights": "counts", "contrast": "C - B"},
            "eBayes(contrasts.fit(lmFit(x, design, weights = counts), c(0, 0, -1, 1)))",
        ),
        ({"layer": "counts"}, "eBayes(lmFit(voom(edger(counts), design), design)), 4"),
        (
            {"layer": "counts", "weights": "age"},
            "{v <- voom(edger(counts), design, weights = samples$age); "
            "eBayes(lmFit(v$E, design, weights = t(t(v$weights) * samples$age)))}, 4",
        ),
    ],
)
@pytest.mark.parametrize("n_missing", [0, 5])
def test_weights_treat_and_counts_equal_limma_with_and_without_r(adata, in_r, verb, options, fit, n_missing):
    adata.X[0, :n_missing] = np.nan
    assert_same(table(adata, "~ age + group", verb=verb, **options), in_r(TOP.format(fit)))


def test_real_counts_and_their_edger_objects_give_the_table_of_limmas_workflow(r, shared, tmp_path):
    folder = shared / "data/cohorts/tb_hiv_counts"
    expected = r(
        f"""library(limma); {EDGER}
        counts <- as.matrix(read.delim(file.path(folder, "expression.tsv.gz"), row.names = 1))
        samples <- read.delim(file.path(folder, "samples.tsv"), row.names = 1)[colnames(counts), , drop = FALSE]
        design <- model.matrix(~Disease, samples)
        y <- edger(counts); y$samples$Disease <- samples$Disease; v <- voom(y, design)
        objects <- list(raw = edgeR::DGEList(counts, samples = samples), normalised = y, voomed = v)
        for (name in names(objects)) saveRDS(objects[[name]], file.path(out, name), compress = "gzip")
        {TOP.format("eBayes(lmFit(v, design)), 2")}""",
        folder=str(folder),
        out=str(tmp_path),
    )
    assert (expected["adj.P.Val"] < 0.05).sum() == 6185
    for name in ["raw", "normalised", "voomed"]:
        adata = nb.r.read_rds(tmp_path / name)
        for verb in VERBS if name == "raw" else VERBS[1:]:
            found = table(adata, "~ Disease", verb=verb)
            assert list(found.index) == list(expected.index)
            assert_same(found, expected)


@pytest.mark.parametrize("seed", range(8))
def test_filter_tmm_and_voom_equal_edger_on_shallow_and_uneven_counts(r, seed):
    rng = np.random.default_rng(seed)
    n = [5, 9, 24, 31][seed % 4]
    means = rng.lognormal([2, 0][seed // 4], 2, 400) * rng.lognormal(0, 0.7, (n, 1))
    counts = rng.negative_binomial(3, 3 / (3 + means)).astype(float)
    obs = pd.DataFrame({"group": np.resize(list("aab"), n), "age": rng.normal(size=n)}).rename(index=str)
    formula = ["~ group", "~ age + group", "~ 0 + age"][seed % 3]
    fit = TOP.format("eBayes(lmFit(voom(edger(t(counts)), design), design)), ncol(design)")
    expected = r(f"library(limma); design <- model.matrix({formula}, obs); {EDGER} {fit}", counts=counts, obs=obs)
    assert_same(table(AnnData(counts, obs=obs), formula, verb="differential_expression"), expected)


@pytest.mark.parametrize(
    ("verb", "options", "call"),
    [
        ("camera", {"inter_gene_correlation": 0.01}, "camera(x, sets, design)"),
        ("camera", {}, "camera(x, sets, design, inter.gene.cor = NA)"),
        (
            "camera",
            {"layer": "counts", "coef": 2},
            "camera(voom(edger(counts), design), sets, design, 2, inter.gene.cor = NA)",
        ),
        ("fry", {"contrast": "C - B", "trend": True}, "fry(x, sets, design, c(0, 0, -1, 1), trend = TRUE)"),
        (
            "fry",
            {"block": "patient"},
            "fry(x, sets, design, block = samples$patient, "
            "correlation = duplicateCorrelation(x, design, block = samples$patient)$consensus)",
        ),
    ],
)
def test_gene_set_tests_equal_limma(adata, in_r, verb, options, call):
    sets = {"up": [*adata.var_names[:8], "unmeasured"], "flat": adata.var_names[30:50], "one": ["g9"]}
    expected = in_r(f"sets <- list(up = 1:8, flat = 31:50); {call}")
    found = table(adata, "~ age + group", sets, verb=verb, **options)
    pd.testing.assert_frame_equal(found.drop(columns="genes"), expected, check_dtype=False, rtol=1e-10, atol=0)


def test_the_planted_modules_of_the_network_come_first_and_reach_the_report(tmp_path):
    adata = nb.datasets.simulate(n_samples=40, n_genes=400, n_modules=2, effect=1.5)
    nb.tl.fry(adata, "~ outcome")
    first = ", ".join(nb.get.result(adata, "fry").table["genes"][:2]).split(", ")
    assert adata.var.loc[first, "planted"].mean() > 0.9
    adata.write_h5ad(tmp_path / "data.h5ad")
    nb.report.write(read_h5ad(tmp_path / "data.h5ad"), tmp_path / "report.html")
    assert "were tested with fry" in (tmp_path / "report.html").read_text()


def test_blocks_use_the_consensus_correlation(adata, in_r):
    adata.X[0, :5] = np.nan
    correlation = "rho <- duplicateCorrelation(x, design, block = samples$patient)$consensus; "
    fit = "eBayes(lmFit(x, design, block = samples$patient, correlation = rho)), 4"
    nb.tl.limma(adata, "~ age + group", block="patient")
    result = nb.get.result(adata, "limma")
    assert_same(result.table, in_r(correlation + TOP.format(fit)))
    assert 0.2 < result.correlation < 0.8


def test_voom_with_blocks_estimates_the_correlation_twice(adata, in_r):
    expected = in_r(
        """b <- samples$patient; counts <- edger(counts)
        rho <- duplicateCorrelation(voom(counts, design), design, block = b)$consensus
        v <- voom(counts, design, block = b, correlation = rho)
        rho <- duplicateCorrelation(v, design, block = b)$consensus
        """
        + TOP.format("eBayes(lmFit(v, design, block = b, correlation = rho)), 4")
    )
    assert_same(table(adata, "~ age + group", voom=True, block="patient", layer="counts"), expected)


@pytest.mark.parametrize("seed", range(12))
def test_the_native_t_equals_limma_with_missing_values(r, seed):
    rng = np.random.default_rng(seed)
    group = np.arange(24) % 3
    design = np.column_stack([np.ones(24), group == 1, group == 2, rng.normal(0, 100, 24)])
    # Equal variances give a prior with infinite degrees of freedom for some seeds.
    values = rng.normal(size=(24, 250)) * rng.lognormal(0, [0, 0.6][seed % 2], 250)
    values[group == 2, :10] += 3
    values[:, 20] = 4.0 if seed % 2 else values[:, 20]
    values[rng.random(values.shape) < [0, 0.05, 0.25][seed % 3]] = np.nan
    values[:, 21] = np.nan
    values[4:, 22], values[:4, 22] = np.nan, rng.normal(size=4)
    contrast = np.array([[0.0, 0, 1, 0], [0, -1, 1, 0]][seed // 6])

    fit = "eBayes(contrasts.fit(lmFit(t(x), design), c(contrast)))"
    expected = r(f"library(limma); suppressWarnings({TOP.format(fit)})", x=values, design=design, contrast=contrast)
    with np.errstate(invalid="ignore"):
        assert_same(nb.stats.moderated_t(values, design, contrast), expected, 1e-8)


def test_names_and_levels_stay_text(adata, tmp_path):
    expected = table(adata, "~ group", contrast="C - B")
    awkward = {"A": 'a"); stop("x', "B": "ER+/HER2-", "C": "Größe `1`"}
    adata.obs["tumour type (2)"] = pd.Categorical(adata.obs["group"]).rename_categories(awkward)
    nb.tl.limma(adata, "~ `tumour type (2)`", contrast="Größe `1` - ER+/HER2-")
    adata.write_h5ad(tmp_path / "data.h5ad")
    assert_same(nb.get.result(read_h5ad(tmp_path / "data.h5ad"), "limma").table, expected)


def test_samples_without_a_block_are_left_out(adata):
    adata.obs["patient"] = adata.obs["patient"].where(adata.obs["patient"] > 0)
    subset = np.arange(80) < 20
    assert_same(table(adata, block="patient", mask_var=subset), table(adata[2:, subset].copy(), block="patient"))


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        ("~ group", {"block": "age"}, "No two samples share"),
        ("~ group", {"block": "group"}, "already tells the blocks"),
        ("~ group", {"block": "donor"}, "no column 'donor'"),
        ("~ group", {"library_size": "age"}, "only to counts"),
        ("~ group", {"voom": True, "layer": "centred"}, "negative or missing"),
        ("~ group", {"voom": True, "layer": "logs"}, "look like logarithms"),
        ("~ group", {"weights": "centred"}, "`weights` is missing, infinite or negative"),
        ("~ group", {"weights": [1, 2]}, "each of the 18 samples"),
        ("~ group", {"treat": -1}, "0 or more"),
        ("~ group", {"treat": 1, "coef": [2, 3]}, "one contrast at a time"),
        ("~ group", {"voom": True, "layer": "counts", "library_size": "patient"}, r"\['s0', 's1'\]"),
        ("~ group", {"voom": True, "layer": "counts", "mask_var": np.arange(80) == 0}, "two genes"),
    ],
)
def test_bad_options_name_the_cause(adata, design, options, message):
    adata.layers["centred"] = adata.X - adata.X.mean()
    adata.layers["logs"] = abs(adata.X)
    with pytest.raises(ValueError, match=message):
        nb.tl.limma(adata, design, **options)


def test_threads_and_workers_agree_even_when_a_thread_starts_r(adata, tmp_path):
    adata.write_h5ad(tmp_path / "data.h5ad")
    script = """
import os, anndata, joblib, nickbio as nb
def run(adata):
    import ssl
    return nb.get.result(nb.tl.limma(adata, copy=True), "limma").table["t"].sum()
adata, before = anndata.read_h5ad("data.h5ad"), os.environ.get("LD_LIBRARY_PATH")
for backend, n_jobs, n_calls in [("threading", 4, 12), ("loky", 2, 1)]:
    print(*joblib.Parallel(n_jobs, backend=backend)(joblib.delayed(run)(adata) for _ in range(n_calls)))
assert os.environ.get("LD_LIBRARY_PATH") == before
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert_allclose(np.array(done.stdout.split(), float), np.full(13, table(adata)["t"].sum()))
