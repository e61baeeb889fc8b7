import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nickbio as nb
from nickbio.models._contract import Samples
from nickbio.stats._outcomes._outcome import Classes


def controls(adata, target="outcome", **options):
    nb.tl.controls(adata, target, **{"n_permutations": 0, "n_repeats": 1} | options)
    return nb.get.result(adata, "controls")


def test_expression_adds_to_a_useless_covariate_and_noise_adds_nothing_to_a_good_one(adata):
    rng = np.random.default_rng(0)
    adata.obs["site"] = rng.choice(["a", "b", None], 60)
    adata.obs["age"] = 50 + 20 * adata.obs["outcome"] + rng.normal(0, 10, 60)
    adata.obs.loc["sample3", "age"] = np.nan
    assert controls(adata, covariates=["site"]).covariates["difference"][2] > 0.25
    adata.X = rng.normal(size=adata.shape)
    alone, _, both = controls(adata, covariates=["age"]).covariates["score"]
    assert alone > 0.85
    assert both == pytest.approx(alone, abs=0.06)


@pytest.mark.parametrize("name", ["event", "time", "status"])
def test_a_covariate_that_is_the_target_is_refused(adata, name):
    adata.obs["status"] = np.where(adata.obs["event"], "dead", "alive")
    with pytest.raises(ValueError, match=f"covariate '{name}' is the target"):
        controls(adata, "event", time="time", covariates=[name])


@pytest.mark.parametrize("options", [{}, {"target": "event", "time": "time"}, {"target": "time", "continuous": True}])
def test_only_a_confounded_batch_raises_the_warning(adata, options):
    adata.obs["confounded"] = adata.obs["outcome"].map({0: "May", 1: "June"})
    adata.obs["balanced"] = adata.obs["time"].rank().astype(int) % 2
    assert controls(adata, batch="confounded", **options).summary().startswith("Warning")
    assert not controls(adata, batch="balanced", **options).batch_warning


def test_shuffled_outcomes_score_chance_and_random_genes_less_than_chosen_ones():
    result = controls(nb.datasets.simulate(effect=0.8), n_permutations=39, n_genes=20)
    assert result.label_null.mean() == pytest.approx(0.5, abs=0.04)
    assert result.label_p == result.genes_p == 1 / 40
    assert 0.55 < result.genes_null.mean() < result.genes_observed


def test_stability_stands_beside_its_nulls():
    adata = nb.datasets.simulate()
    nb.tl.stability(adata, "outcome", n_permutations=4)
    result = nb.get.result(adata, "stability")
    assert result.observed > max(result.no_network, *result.null)


def test_a_short_signature_of_noise_scores_chance():
    scores = []
    for seed in range(6):
        adata = nb.datasets.simulate(n_samples=40, effect=0, rng=seed)
        nb.tl.short_signature(adata, "outcome", 10, n_repeats=1)
        scores.append(nb.get.result(adata, "short_signature").score)
    # Genes chosen outside the folds would give about 0.95.
    assert np.mean(scores) == pytest.approx(0.5, abs=0.13)


def test_the_top_modules_are_the_planted_ones():
    adata = nb.datasets.simulate(effect=0.5)
    nb.tl.analyze(adata, "outcome", n_permutations=1, n_repeats=1)
    result = nb.get.result(adata, "analyze")
    genes = result.genes.set_index("gene").assign(planted=adata.var["planted"])
    components = nx.connected_components(nx.from_pandas_edgelist(result.edges, "gene_a", "gene_b"))
    assert set(genes.index[genes["module"] == 1]) == max(components, key=len)
    assert (genes.loc[genes["planted"], "module"] > 0).mean() > 0.8
    clear = genes["weight_low"] * genes["weight_high"] > 0
    assert clear[genes["planted"]].mean() > 0.75 > 0.25 > clear[~genes["planted"]].mean()


def test_a_bootstrap_refit_is_a_plain_fit_on_the_repeated_samples(adata):
    X, y, network = adata.to_df(), adata.obs["outcome"].to_numpy(), nb.get.network(adata)
    rows = np.sort(np.random.default_rng(0).integers(60, size=60))
    model = nb.models.NICKClassifier(network)
    trainer = model.trainer(Samples(adata.X, X.columns, Classes(y, (0, 1)), np.arange(60)), [network])
    np.testing.assert_allclose(
        trainer.fit(rows, calibrate=False).weights, model.fit(X.iloc[rows], y[rows]).coef_, atol=1e-7
    )


def test_enrichment_is_against_the_genes_that_the_analysis_used(adata):
    nb.tl.analyze(adata, "outcome", mask_var=np.arange(200) >= 120, n_permutations=1, n_repeats=1)
    nb.tl.enrich(adata, {"arbitrary": adata.var_names[150:]}, n_top=30)
    result = nb.get.result(adata, "enrich")
    assert result.n_universe == 80
    assert result.table["expected"].tolist() == [30 * 50 / 80]
    scores = adata.to_df().iloc[:, 150:].apply(stats.zscore).mean(axis=1)
    expected = stats.ttest_ind(*(part for _, part in scores.groupby(adata.obs["outcome"], observed=True)))
    assert result.table["p_value"].tolist() == pytest.approx([expected.pvalue], rel=1e-4)


def test_a_small_class_among_unequal_groups_survives_the_shuffles():
    adata = nb.datasets.simulate(n_samples=30, n_genes=60, n_modules=2)
    adata.obs["tissue"] = ["normal"] * 5 + ["tumour"] * 25
    adata.obs["patient"] = [f"p{i % 25}" for i in range(30)]
    nb.tl.analyze(adata, "tissue", groups="patient", n_permutations=1, n_repeats=1)
    assert nb.get.result(adata, "analyze").n_samples == 30
