import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import mutual_info_score

import nickbio as nb
from nickbio._errors import ArgumentError

NO_FILTERS = {"n_node_shuffles": 0, "n_label_shuffles": 0, "select": None}


def noise(graph, n_samples, seed):
    graph = nx.relabel_nodes(graph, lambda node: f"G{node}")
    values = np.random.default_rng(seed).normal(size=(n_samples, len(graph)))
    return pd.DataFrame(values, columns=list(graph)), graph


def binned(activity):
    n_bins, padding = int(np.log2(len(activity))) + 1, np.ptp(activity) / (2 * (len(activity) - 1))
    return np.digitize(activity, np.linspace(activity.min() - padding, activity.max() + padding, n_bins + 1))


def plain_score(X, y, genes):
    bins = binned(stats.zscore(X[list(genes)].to_numpy()).sum(axis=1))
    bias = int(np.log2(len(y))) * (len(set(y)) - 1) / (2 * len(y))
    return max(0, mutual_info_score(y, bins) - bias)


def plain_search(X, y, graph, seed):
    near, module = nx.ego_graph(graph, seed, 2), [seed]
    score = plain_score(X, y, module)
    while options := {gene: plain_score(X, y, [*module, gene]) for gene in nx.node_boundary(near, module)}:
        best = max(options, key=options.get)
        if options[best] <= score or options[best] < 1.05 * score:
            break
        module, score = [*module, best], options[best]
    return frozenset(module)


@pytest.mark.parametrize(("n_samples", "n_genes", "n_classes"), [(90, 16, 2), (520, 7, 3)])
def test_the_search_equals_a_plain_one(n_samples, n_genes, n_classes):
    X, graph = noise(nx.connected_watts_strogatz_graph(n_genes, 4, 0.3, seed=0), n_samples, 0)
    y = np.arange(n_samples) % n_classes
    X += 0.4 * y[:, None]

    modules = nb.models.PinnacleZ(nb.Network.from_networkx(graph), **NO_FILTERS).fit(X, y).modules_

    assert set(modules["genes"].map(frozenset)) == {plain_search(X, y, graph, seed) for seed in graph}
    assert_allclose(modules["score"], [plain_score(X, y, genes) for genes in modules["genes"]])


@pytest.fixture(scope="module")
def planted():
    graph = nx.gnm_random_graph(200, 400, seed=0)
    graph.add_edges_from(nx.complete_graph(6).edges)
    X, graph = noise(graph, 150, 0)
    y = np.arange(150) % 2
    X.iloc[:, :6] += 0.8 * y[:, None]
    return X, y, nb.Network.from_networkx(graph)


def test_a_planted_module_is_found_and_its_activity_is_the_first_feature(planted):
    X, y, network = planted
    finder = nb.models.PinnacleZ(network).set_output(transform="pandas").fit(X[:120], y[:120])
    best = finder.modules_.iloc[0]

    assert best["passed"]
    assert set(X.columns[:6]) <= set(best["genes"])
    assert len(best["genes"]) < 10
    assert finder.modules_["passed"].mean() < 0.2
    z = ((X - X[:120].mean()) / X[:120].std(ddof=0))[120:]
    activity = z[best["genes"]].sum(axis=1) / np.sqrt(len(best["genes"]))
    assert_allclose(finder.transform(X[120:])["+".join(best["genes"])], activity)


def test_modules_pass_the_filters_on_pure_noise(planted):
    X, y, network = planted
    modules = nb.models.PinnacleZ(network).fit(X, np.random.default_rng(0).permutation(y)).modules_
    assert 0 < modules["passed"].mean() < 0.1


def test_threads_do_not_change_the_result(planted):
    X, y, network = planted
    fits = [nb.models.PinnacleZ(network, n_node_shuffles=20, n_jobs=n).fit(X, y) for n in (1, 2)]
    pd.testing.assert_frame_equal(fits[0].modules_, fits[1].modules_)


def test_label_p_equals_that_of_shuffling_the_labels():
    X, _ = noise(nx.empty_graph(8), 40, 1)
    y, rng = np.arange(40) % 2, np.random.default_rng(0)
    best = nb.models.PinnacleZ(n_node_shuffles=0).fit(X, y).modules_.iloc[0]
    bins = binned(X[best["seed"]].to_numpy())
    null = np.array([mutual_info_score(rng.permutation(y), bins) for _ in range(400)])
    assert best["label_p"] == pytest.approx(np.mean(null >= mutual_info_score(y, bins) - 1e-12), abs=0.04)


def test_limits_on_size_distance_and_degree():
    X, path = noise(nx.path_graph(12), 400, 0)
    y = np.arange(400) % 2
    X += 0.7 * y[:, None]

    def largest(**limits):
        finder = nb.models.PinnacleZ(nb.Network.from_networkx(path), **NO_FILTERS, **limits)
        return finder.fit(X, y).modules_["genes"].map(len).max()

    assert [largest(), largest(max_distance=1), largest(max_size=4), largest(max_degree=2)] == [5, 3, 4, 2]


def test_the_best_module_is_kept_when_none_passes(planted):
    X, y, _ = planted
    finder = nb.models.PinnacleZ().fit(X.iloc[:, 50:60], y)
    assert not finder.modules_["passed"].any()
    assert finder.transform(X.iloc[:, 50:60]).shape == (150, 1)


def test_a_filter_that_nothing_could_pass_is_refused(planted):
    with pytest.raises(ArgumentError, match="No p-value from 100 label shuffles"):
        nb.models.PinnacleZ(n_label_shuffles=100).fit(*planted[:2])
