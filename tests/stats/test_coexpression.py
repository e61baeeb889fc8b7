from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nickbio as nb
from nickbio._errors import NetworkError, SampleError


@pytest.fixture(scope="module")
def graph():
    parts = nx.disjoint_union(nx.barbell_graph(8, 8), nx.gnm_random_graph(20, 45, seed=0))
    return nx.relabel_nodes(parts, lambda node: f"G{node}")


def noise(genes, seed, n_samples=30):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n_samples, len(genes))), columns=list(genes))


def test_populations_equal_networkx_and_pandas_over_all_pairs(graph):
    expression = noise(graph, 0).drop(columns=["G11", "G2"])  # paths and triangles pass through these
    expression = expression.mask(np.random.default_rng(1).random(expression.shape) < 0.03)
    r, lengths = expression.corr().abs(), dict(nx.shortest_path_length(graph))
    expected = {}
    for a, b in combinations([gene for gene in expression if graph.degree[gene]], 2):
        distance = lengths[a].get(b, 99)
        shared = min(5, len(list(nx.common_neighbors(graph, a, b))))
        names = ["distant", f"distance {distance if distance < 7 else '7+'}"]
        for name in names if distance > 1 else ["adjacent", *(f"{k + 1}+ triangles" for k in range(shared))]:
            expected.setdefault(name, []).append(r.loc[a, b])

    table, levels = nb.stats.coexpression(expression, nb.Network.from_networkx(graph), n_permutations=9)

    assert len(table) == len(expected) == 13
    for row in table.itertuples():
        values = np.array(expected[row.population])
        assert (row.n_pairs, row.mean_abs_r) == (len(values), pytest.approx(values.mean()))
        shares = levels[levels["population"] == row.population]["share"]
        assert_allclose([shares.iloc[0], shares.sum()], [np.mean(values < 0.1), 1])


def test_the_t_test_agrees_with_counting_shuffles(graph):
    expression = pd.DataFrame(np.random.default_rng(0).normal(size=(30, len(graph))), columns=list(graph))
    table = nb.stats.coexpression(expression, nb.Network.from_networkx(graph), n_permutations=999)[0].iloc[1:]
    assert_allclose(table["t_test_p"], table["shuffle_p"], atol=0.06)


def test_shuffle_p_finds_coexpressed_neighbours_and_is_flat_without_them(graph):
    network = nb.Network.from_networkx(graph)
    smooth = network.smooth(noise(graph, 0, 100), beta=1)
    assert nb.stats.coexpression(smooth, network, n_permutations=19)[0]["shuffle_p"][:2].tolist() == [0.05] * 2

    tables = [nb.stats.coexpression(noise(graph, k), network, n_permutations=19, rng=k)[0] for k in range(30)]
    assert 0.38 < np.mean([table["shuffle_p"][0] for table in tables]) < 0.68


def test_constant_and_mostly_missing_genes_are_not_paired(graph):
    network, expression = nb.Network.from_networkx(graph), noise(graph, 0)
    spoilt = expression.assign(G0=1.0, G1=expression["G1"].where(expression.index < 10))
    table = nb.stats.coexpression(spoilt, network, n_permutations=9)[0]
    clean = nb.stats.coexpression(expression.drop(columns=["G0", "G1"]), network, n_permutations=9)[0]
    pd.testing.assert_frame_equal(table, clean)


def test_too_little_data_is_refused(graph):
    network = nb.Network.from_networkx(graph)
    with pytest.raises(SampleError, match="2 samples are too few"):
        nb.stats.coexpression(noise(graph, 0, 2), network)
    with pytest.raises(NetworkError, match="No edge joins"):
        nb.stats.coexpression(noise(graph, 0) * 0, network)
