"""One preparation, from the raw file to a prediction."""

import json
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, special, stats

import nickbio as nb
from nickbio.stats._values._depth import thinned_logs

VECTORS = Path(__file__).parents[2] / "r_wrappers/tests/testthat/vectors"


def trained(adata, n_genes=30, **options):
    nb.tl.short_signature(adata, "outcome", n_genes, n_repeats=1, n_jobs=1, **options)
    return nb.get.result(adata, "short_signature").signature


def predicted(adata, signature, **options):
    return nb.get.result(nb.tl.predict(adata, signature, copy=True, **options), "predict")


def scores(adata, signature, **options):
    return predicted(adata, signature, **options).table["score"].to_numpy()


def holding(adata, values, names=None):
    new = anndata.AnnData(
        values, obs=adata.obs.copy(), var=pd.DataFrame(index=adata.var_names if names is None else names)
    )
    if names is None:
        new.varp["network"] = adata.varp["network"]
    return new


def counts_of(adata, level=1.0):
    rng = np.random.default_rng(0)
    return rng.poisson(level * 2**adata.X * rng.uniform(0.3, 3, (adata.n_obs, 1))).astype(float)


RAW = {
    "log": lambda adata: adata.X,
    "linear": lambda adata: 2**adata.X,
    "abundance": lambda adata: 2**adata.X * (adata.X > 6.5),
    "counts": counts_of,
    "estimated": lambda adata: counts_of(adata, 0.05) * np.random.default_rng(1).uniform(0.9, 1.1, adata.shape),
    "sparse": lambda adata: sparse.csr_matrix(counts_of(adata, 0.001)),
}


@pytest.mark.parametrize("folder", sorted(VECTORS.glob("*/")), ids=lambda path: path.name)
def test_the_vectors_that_r_shares(folder):
    expected = pd.read_csv(folder / "expected.csv", dtype={"prediction": str})
    table = predicted(anndata.AnnData(pd.read_csv(folder / "values.csv", index_col=0).T), folder).table
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, rtol=0, atol=1e-10)


@pytest.mark.parametrize("scale", [None, "ranks"])
@pytest.mark.parametrize("probes", [False, True])
@pytest.mark.parametrize("kind", RAW)
def test_raw_values_give_the_fitted_scores_alone_or_in_a_batch(adata, kind, probes, scale):
    names = [f"p{k}" for k in range(200)] if probes else None
    mapping = dict(zip(names, [*adata.var_names[:150], *adata.var_names[:40]], strict=False)) if probes else None
    raw = holding(adata, RAW[kind](adata), names)
    ready = nb.pp.prepare(raw, nb.get.network(adata), probes=mapping, scale=scale, copy=True)
    signature = nb.models.Signature.from_json(trained(ready).to_json())
    assert signature.preparation.scale == (scale or {"estimated": "counts", "sparse": "counts"}.get(kind, kind))
    assert_allclose(ready.to_df()[signature.genes].mean(), signature.center, atol=1e-12)
    fitted = signature.predict(ready.to_df())["score"]
    assert_allclose(scores(raw, signature), fitted, atol=1e-10)
    assert_allclose(scores(raw[[7]], signature), fitted[7], atol=1e-10)
    few = nb.pp.prepare(raw[:9], probes=mapping, scale=signature.preparation.scale, copy=True)
    assert_allclose(scores(few, signature), fitted[:9], atol=1e-10)
    again = nb.pp.prepare(ready, copy=True)
    assert_allclose(again.to_df(), ready.to_df())
    assert sparse.issparse(ready.X) == (kind == "sparse" and scale is None)


@pytest.mark.parametrize("first", [nb.pp.prepare, nb.pp.log_transform])
def test_counts_give_one_model_whatever_was_called_first(adata, first):
    raw = holding(adata, counts_of(adata))
    done = first(raw, copy=True)
    assert_allclose(trained(done).weights, trained(raw).weights)
    assert_allclose(scores(done, trained(raw)), scores(raw, trained(raw)))


def test_log_counts_that_were_corrected_are_used_as_they_are(adata):
    data = nb.pp.log_transform(holding(adata, counts_of(adata)), copy=True)
    data.X = data.X + np.random.default_rng(0).normal(size=200)
    signature = trained(data)
    assert signature.preparation.scale == "log"
    assert_allclose(signature.center, data.to_df()[signature.genes].mean())


@pytest.mark.parametrize("mean", [0.05, 2.0, 40.0])
def test_a_thinned_log_has_one_expectation_at_any_depth(mean):
    k = np.arange(3000.0)
    expected = stats.poisson.pmf(k, mean) @ (special.digamma(k + 1) + np.euler_gamma) / np.log(2)
    for depth in (1, 3, 30):
        logs = thinned_logs(k[None], np.array([1 / depth]))[0]
        assert stats.poisson.pmf(k, mean * depth) @ logs == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("level", "fractional"), [(2, False), (2, True), (-3.5, False)])
def test_noise_stays_noise_when_one_class_is_sequenced_deeper(level, fractional):
    rng, outcome = np.random.default_rng(0), np.arange(200) % 2
    means = np.exp(rng.normal(level, 2, 1000)) * rng.gamma(10, 0.1, (200, 1000)) * (1 + 2 * outcome[:, None])
    counts = rng.poisson(means) * (rng.uniform(0.9, 1.1, means.shape) if fractional else 1)
    adata = nb.datasets.simulate(n_samples=200, n_genes=1000)
    adata.X, adata.obs["outcome"] = counts.astype(float), outcome
    nb.tl.cross_validate(adata, "outcome", n_repeats=1, n_jobs=1)
    assert abs(nb.get.result(adata, "cross_validate").score - 0.5) < 0.12


def test_a_layer_has_its_own_history(adata):
    raw = holding(adata, counts_of(adata))
    both = nb.pp.log_transform(adata, scale="log", copy=True)
    both.layers["raw"] = raw.X
    nb.pp.prepare(both, layer="raw")
    assert_allclose(both.X, nb.pp.prepare(raw, copy=True).X)
    assert trained(both).preparation.scale == "counts"


@pytest.mark.parametrize("kind", ["abundance", "counts"])
def test_a_tiny_negative_is_a_zero(adata, kind):
    values = RAW[kind](adata)
    values[3, 4] = 0
    clean = nb.pp.prepare(holding(adata, values.copy()), copy=True)
    values[3, 4] = -1e-6
    assert_allclose(nb.pp.prepare(holding(adata, values), copy=True).X, clean.X)


@pytest.mark.parametrize(
    ("kind", "typed"), [("log", 8712), ("log", -999), ("log", 87.12), ("abundance", -999), ("counts", -1)]
)
def test_an_impossible_value_is_missing_and_named(adata, kind, typed):
    missing, mistyped = (holding(adata, RAW[kind](adata).copy()) for _ in range(2))
    missing.X[3, 4], mistyped.X[3, 4] = np.nan, typed
    signature, named = trained(missing), f"{typed} for 'G5' in sample 'sample4'"
    assert_allclose(trained(mistyped).weights, signature.weights)
    assert named in " ".join(nb.get.steps(nb.pp.prepare(mistyped, copy=True))["detail"])
    alone = predicted(mistyped[[3]], signature)
    assert alone.table["score"][0] == pytest.approx(scores(missing, signature)[3])
    assert named in alone.notes["note"][0]


@pytest.mark.parametrize("factor", [np.log2(10), np.log10(2)])
@pytest.mark.parametrize("rows", [[0], slice(None)])
def test_log_ratios_to_another_base_are_refused(adata, factor, rows):
    adata.X = adata.X - adata.X.mean(axis=0)
    with pytest.raises(ValueError, match=r"another scale.*base 10"):
        scores(holding(adata, adata.X * factor)[rows], trained(adata, 200))


def test_scanpy_is_told_the_base_of_the_logarithm(adata):
    assert "log1p" not in nb.pp.log_transform(adata, copy=True).uns
    assert nb.pp.log_transform(holding(adata, 2**adata.X), copy=True).uns["log1p"] == {"base": 2}


def test_ranks_score_one_sample_from_another_platform(adata):
    signature = trained(nb.pp.prepare(adata, scale="ranks", copy=True))
    whole = scores(adata, signature)
    for transform in (np.exp2, lambda x: (x - 8) ** 3, lambda x: -1000 / x):
        assert_allclose(scores(holding(adata, transform(adata.X)), signature), whole, atol=1e-12)
    # The absent genes are the least expressed, which would lower the plain rank of every other.
    absent = adata.to_df().drop(columns=signature.genes).mean().nsmallest(70).index
    fewer = adata[:, ~adata.var_names.isin(absent)]
    plain = [nb.pp.prepare(one, scale="ranks", copy=True)[:, list(signature.genes)].X for one in (fewer, adata)]
    plain_error = np.abs((plain[0] - plain[1]) @ np.ravel(signature.weights)).mean()
    assert np.abs(scores(fewer, signature) - whole).mean() < 0.85 * plain_error
    assert scores(fewer[[5]], signature)[0] == pytest.approx(scores(fewer, signature)[5], abs=1e-12)


def test_new_samples_may_have_another_kind_of_gene_id(adata):
    symbols = nb.datasets.example().var_names
    ensembl = nb.genes.translate_ids(symbols[symbols.str.match("[A-Z]+[0-9]$")][:400], to="ensembl")
    names = list(nb.genes.match_ids(ensembl, set(ensembl.values())))[:200]
    training = holding(adata, counts_of(adata))
    training.var_names = names
    signature = trained(training)
    found = predicted(holding(adata, training.X, [f"{ensembl[name]}.7" for name in names]), signature)
    assert_allclose(found.table["score"], scores(training, signature))
    assert found.notes["note"][0].startswith("30 of the signature's genes")


def test_a_refusal_leaves_the_data_as_it_was(adata):
    raw = holding(adata, 2**adata.X)
    with pytest.raises(ValueError, match="probe table lists only"):
        nb.pp.prepare(raw, probes={"p1": "TP53"})
    assert_allclose(raw.X, 2**adata.X)
    assert nb.get.steps(raw).empty


def test_a_sample_that_was_never_logged_is_named(adata):
    adata.X[6] = 2 ** adata.X[6]
    with pytest.raises(ValueError, match=r"different scales.*'sample7'"):
        nb.pp.prepare(adata)


def test_format_1_takes_counts_per_million_over_the_whole_library():
    folder = VECTORS / "format-1-counts"
    stored = json.loads((folder / "signature.json").read_text())
    genes = [f"id{k}" for k in range(20)]
    stored |= {"probes": genes, "log_before_collapse": False, "n_counted": 75}
    signature = nb.models.Signature.from_json(json.dumps(stored))
    counts = np.random.default_rng(0).poisson(2 ** np.resize(signature.center, 75) / 50, (6, 75))
    per_million = np.log2(1 + 1e6 * counts / counts.sum(axis=1, keepdims=True))
    raw = anndata.AnnData(pd.DataFrame(counts, list("abcdef"), [f"id{k}" for k in range(75)]))
    assert_allclose(
        scores(raw, signature), signature.scores(pd.DataFrame(per_million[:, :20], columns=signature.genes))[:, 0]
    )


def test_a_format_1_signature_is_not_rescored_by_renamed_genes():
    stored = json.loads((VECTORS / "format-1-counts/signature.json").read_text())
    stored |= {"probes": None, "scale": "log", "genes": ["SEPT2", *stored["genes"][1:]]}
    signature = nb.models.Signature.from_json(json.dumps(stored))
    new = anndata.AnnData(pd.DataFrame([signature.center + 0.1], ["a"], ["SEPTIN2", *signature.genes[1:]]))
    assert predicted(new, signature, allow_missing=True).n_missing_genes == 1


def test_an_outlying_training_sample_does_not_widen_the_limits(adata):
    adata.X[6] -= 12
    signature = trained(adata)
    assert np.flatnonzero(np.isnan(scores(adata, signature))).tolist() == [6]


def test_an_analysis_can_rank_its_own_copy(adata):
    signature = trained(adata, scale="ranks")
    assert_allclose(signature.weights, trained(nb.pp.prepare(adata, scale="ranks", copy=True)).weights)
    assert_allclose(scores(holding(adata, np.exp(adata.X)), signature), scores(adata, signature))
