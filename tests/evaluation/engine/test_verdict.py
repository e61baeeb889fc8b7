"""The verdict on real tumours and a real network, whose hubs and unlinked genes a toy graph lacks."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr, ndtri

import nickbio as nb
from nickbio.evaluation._engine._loop import estimate, make_trainer
from nickbio.evaluation._engine._plan import bootstrap, make_plan
from nickbio.stats._outcomes._outcome import Classes
from nickbio.tl._study import Request, make_study


@pytest.fixture(scope="module")
def bild():
    """A third of the genes, which keeps the uneven degrees, and the network's communities among them."""
    adata = nb.datasets.example()[:100, ::3].copy()
    found = nx.community.louvain_communities(nb.get.network(adata).to_networkx(), resolution=2, seed=0)
    return adata, [sorted(genes) for genes in found if len(genes) >= 40]


def planted(adata, genes, shift, seed):
    adata = adata.copy()
    adata.obs = pd.DataFrame({"y": np.random.default_rng(seed).permutation(100) % 2}, index=adata.obs_names)
    adata.X = adata.X + np.outer(adata.obs["y"], shift * adata.var_names.isin(genes) * adata.X.std(axis=0))
    return adata


def verdict_of(adata, target="y", **options):
    nb.tl.permutation_test(adata, target, **{"n_permutations": 19} | options)
    return nb.get.result(adata, "permutation_test")


def test_signal_on_a_community_is_helped_and_signal_on_leaves_is_not(bild):
    adata, communities = bild
    degrees = nb.get.network(adata).degrees
    on_modules = [verdict_of(planted(adata, communities[k], 0.7, k)) for k in range(5)]
    assert sum(one.verdict == "helps" for one in on_modules) >= 3
    assert all(one.difference > 0 for one in on_modules)
    leaves = degrees[degrees.between(1, 2)]
    on_leaves = [verdict_of(planted(adata, leaves.sample(40, random_state=k).index, 0.8, k)) for k in range(3)]
    assert all(one.verdict != "helps" and one.difference < 0.01 for one in on_leaves)


def test_the_network_has_a_say_in_the_saved_model_only_where_it_earns_one(bild):
    adata, communities = bild
    model = nb.models.NICKRidgeClassifier(nb.get.network(adata), average=True)
    for genes, beta in [(communities[0], 1), (adata.var_names[::40], 0)]:
        one = planted(adata, genes, 0.8, 0)
        assert model.fit(one.to_df(), one.obs["y"]).beta_ == beta


def test_the_unit_of_the_edge_weights_changes_nothing(adata):
    found = []
    for unit in (1, 999):
        adata.varp["network"] = adata.varp["network"] * unit
        nb.tl.analyze(adata, "outcome", n_permutations=3, n_repeats=1)
        result = nb.get.result(adata)
        found.append([result.auc_nick, *result.network_test.null, *result.signature.weights[0]])
    assert_allclose(*found, atol=1e-6)


def test_no_evidence_says_what_a_cohort_of_this_size_could_have_shown():
    small, large = (verdict_of(nb.datasets.simulate(n_samples=n, n_genes=400, effect=0), "outcome") for n in (50, 200))
    assert small.verdict == large.verdict == "no evidence"
    assert small.detectable_gain > 1.5 * large.detectable_gain > 0
    assert large.n_planted_found > small.n_planted_found
    assert f"could have shown a gain in AUC of about {large.detectable_gain:.2f}" in large.summary()


@pytest.mark.parametrize(
    "options",
    [
        {"target": "event", "time": "time", "biology": ["type"]},
        {"target": "dose", "continuous": True},
        {"target": "type"},
    ],
)
def test_helps_means_a_clear_gain_for_every_kind_of_outcome(options):
    adata = nb.datasets.simulate(n_samples=150, n_genes=1000, effect=0.45)
    adata.obs["dose"] = adata.obs["outcome"] + np.random.default_rng(0).normal(0, 0.2, 150)
    adata.obs["type"] = np.where(np.arange(150) % 3, adata.obs["outcome"], 2)
    adata.X[::3, 100:160] += 0.45
    result = verdict_of(adata, **options)
    assert result.p_value == 0.05
    assert result.difference > 0
    assert (result.verdict == "helps") == (result.difference_ci[0] > 0)


def test_each_of_several_networks_gets_a_corrected_verdict():
    adata = nb.datasets.simulate()
    nb.pp.add_network(adata, nb.get.network(adata).shuffled(0), key_added="shuffled")
    alone = verdict_of(adata, "outcome", n_permutations=39)
    nb.tl.analyze(adata, "outcome", network_key=["shuffled", "network"], n_permutations=39)
    result = nb.get.result(adata)
    table = result.network_test.networks.set_index("network")
    assert table["verdict"]["network"] == result.verdict == "helps" != table["verdict"]["shuffled"]
    assert table["p_value"]["network"] == 2 * alone.p_value
    assert table["difference_low"]["network"] < alone.difference_ci[0]
    assert result.params["saved_network"] == "network"


def test_the_interval_of_a_validation_with_five_cases_covers(monkeypatch):
    monkeypatch.setattr("nickbio.evaluation._engine._plan._N_BOOTSTRAPS", 50)
    rng, y = np.random.default_rng(0), 1 * (np.arange(40) < 5)
    draws = rng.normal(size=(120, 40, 1)) + np.sqrt(2) * ndtri(0.85) * y[:, None]
    low, high = np.transpose([bootstrap(Classes(y, (0, 1)), one, np.arange(40), seed=0).interval() for one in draws])
    assert np.mean((low <= 0.85) & (high >= 0.85)) >= 0.93
    assert np.mean(high - low) < 0.5


def test_the_interval_of_a_gain_covers_that_of_the_final_model_and_keeps_the_sign_of_the_test():
    """The gain fades as samples are added, so the folds, which train on fewer, overstate it."""
    rng, adata = np.random.default_rng(0), nb.datasets.simulate(n_samples=300, n_genes=300, n_modules=1)
    shift, y, covered = 0.4 * adata.var["planted"].to_numpy(), np.arange(300) % 2, []
    adata.obs = pd.DataFrame({"y": y}, index=adata.obs_names)
    for _ in range(50):
        adata.X = rng.normal(size=adata.shape) + np.outer(y, shift)
        study = make_study(Request(adata, "y", rng=rng))
        plan, real = make_plan(study), make_trainer(study.protocol.tested, study)
        trainers = real, real.with_networks([])
        weights = np.vstack([one.fit(np.arange(300), calibrate=False).weights for one in trainers])
        true_aucs = ndtr(weights @ shift / np.linalg.norm(weights, axis=1) / np.sqrt(2))
        gain = estimate(trainers[0], plan, n_jobs=1) - estimate(trainers[1], plan, n_jobs=1)
        low, high = gain.interval()
        covered.append(low <= true_aucs[0] - true_aucs[1] <= high)
        assert (low > 0 or high < 0) == (gain.p_value < 0.05)
    assert np.mean(covered) >= 0.93
