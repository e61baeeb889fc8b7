import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from sklearn.base import clone

import nickbio as nb


def random_case(seed, n_genes=60, n_samples=9, density=0.05):
    rng = np.random.default_rng(seed)
    half = np.triu(rng.uniform(0.1, 3, (n_genes, n_genes)) * (rng.random((n_genes, n_genes)) < density), 1)
    genes = [f"g{k}" for k in range(n_genes)]
    X = pd.DataFrame(rng.normal(size=(n_samples, n_genes)), columns=genes)
    return nb.Network.from_adjacency(half + half.T, genes), X, half + half.T


def dense_q(adjacency, beta, normed=False):
    return np.linalg.inv(np.eye(len(adjacency)) + beta * sparse.csgraph.laplacian(adjacency, normed=normed))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 1000),
    n_samples=st.integers(1, 70),
    density=st.sampled_from([0, 0.01, 0.1, 1]),
    beta=st.sampled_from([0, 1e-6, 0.1, 1, 10, 1e3, 1e6]),
    size=st.sampled_from([1e-30, 1, 1e30]),
    normed=st.booleans(),
)
def test_kernel_equals_a_dense_solve(seed, n_samples, density, beta, size, normed):
    network, X, adjacency = random_case(seed, n_samples=n_samples, density=density)
    expected = size**2 * X.to_numpy() @ dense_q(adjacency, beta, normed) @ X.to_numpy().T
    kernel = network.kernel(size * X, beta, laplacian="normalized" if normed else "combinatorial")
    assert (np.abs(kernel - expected) <= 1e-6 * np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))).all()


def test_kernel_on_string_equals_a_dense_solve(real_cohort):
    adata = nb.pp.impute(real_cohort("vandevijver"))
    X, network = adata.to_df(), nb.get.network(adata)
    matrix = np.eye(adata.n_vars) + sparse.csgraph.laplacian(adata.varp["network"].toarray())
    expected = adata.X @ linalg.solve(matrix, adata.X.T)
    assert np.abs(network.kernel(X) - expected).max() < 1e-6 * expected.diagonal().min()


def test_roots_and_smoothing_equal_dense_ones():
    network, X, adjacency = random_case(0)
    X.iloc[0] = 0
    q = dense_q(adjacency, 2.0)
    assert_allclose(network.smooth(X, 2.0), X @ q, atol=1e-9)
    assert_allclose(network.transform(X, 2.0), X @ linalg.sqrtm(q), atol=1e-9)
    assert_allclose(network.transform(X, 2.0, root="cholesky"), X @ np.linalg.cholesky(q), atol=1e-9)


def test_columns_induce_the_subgraph_and_unknown_genes_are_isolated():
    network, X, adjacency = random_case(1, density=0.2)
    part = X.iloc[:, 30:0:-1].assign(stranger=1.0)
    q = linalg.block_diag(dense_q(adjacency[30:0:-1, 30:0:-1], 1.0), 1)
    assert_allclose(network.kernel(part), part.to_numpy() @ q @ part.to_numpy().T, atol=1e-5)


def test_threads_change_nothing():
    network, X, _ = random_case(2, n_samples=100)
    assert np.array_equal(network.kernel(X, n_jobs=1), network.kernel(X, n_jobs=2))


def test_several_networks_follow_equation_9():
    (first, X, a), (second, _, b) = random_case(3), random_case(4)
    matrix = np.eye(60) + 0.5 * sparse.csgraph.laplacian(a) + 3 * sparse.csgraph.laplacian(b)
    kernel = nb.Network.combine([first, second], [0.5, 3]).kernel(X)
    assert_allclose(kernel, X.to_numpy() @ np.linalg.solve(matrix, X.T), atol=1e-5)


@pytest.mark.parametrize("null", ["shuffle", "degree", "rewire"])
def test_null_networks_keep_what_they_promise(null):
    network, X, _ = random_case(5, n_genes=300, density=0.012)
    other = network.shuffled(0, null=null)
    assert sorted(other.edges()["weight"]) == sorted(network.edges()["weight"])
    assert sorted(other.degrees) == sorted(network.degrees)
    assert ((other.degrees == 0) == (network.degrees == 0)).all()
    assert other.adjacency.multiply(network.adjacency).nnz < 0.2 * network.adjacency.nnz
    low, high = {"shuffle": (-0.4, 0.4), "degree": (0.9, 1), "rewire": (1 - 1e-12, 1)}[null]
    assert low <= other.degrees.corr(network.degrees) <= high
    expected = X.to_numpy() @ dense_q(other.adjacency.toarray(), 1.0) @ X.to_numpy().T
    assert_allclose(other.kernel(X), expected, atol=1e-4)
    reversed_order = network.subgraph(network.genes[::-1]).shuffled(0, null=null)
    assert (reversed_order.subgraph(network.genes).adjacency != other.adjacency).nnz == 0


def test_edges_are_merged_and_survive_every_form():
    frame = pd.DataFrame({"a": ["A", "B", "C", "A"], "b": ["B", "A", "C", "D"], "w": [1.0, 2.0, 5.0, 0.5]})
    network = nb.Network.from_edges(frame, weight="w", genes=["E"])
    expected = [["A", "B", 2.0], ["A", "D", 0.5]]
    for copy in (
        network,
        nb.Network.from_networkx(nx.DiGraph(network.to_networkx())),
        nb.Network.from_adjacency(nx.to_pandas_adjacency(network.to_networkx()).iloc[::-1]),
        pickle.loads(pickle.dumps(network)),
    ):
        assert copy.edges().to_numpy().tolist() == expected
        assert list(copy.genes) == list("ABCDE")
    assert nb.Network.from_edges(frame).edges()["weight"].tolist() == [1, 1]


def test_a_network_cannot_be_changed_through_its_adjacency_and_clone_shares_it():
    network, _, adjacency = random_case(6)
    network.adjacency.data[:] = 0
    assert_allclose(network.adjacency.toarray(), adjacency)
    assert clone(nb.models.NICKClassifier(network)).network is network


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda n, X: n.kernel(X.to_numpy()), "no names"),
        (lambda n, X: n.kernel(X.add_prefix("probe_")), "almost no gene.*probe_g0.*'g0'"),
        (lambda n, X: n.kernel(X.rename(columns=str.upper)), "letter case"),
        (lambda n, X: n.kernel(X.assign(g3=np.nan)), "'g3'.*nan"),
        (lambda n, X: n.kernel(X.rename(columns={"g1": "g2"})), "repeat: 'g2'"),
        (lambda n, X: n.kernel(X, -1), "beta is -1"),
        (lambda n, X: n.transform(X, 1e12), "smaller beta"),
        (lambda n, X: n.from_adjacency(np.triu(np.ones((2, 2))), "AB"), "not symmetric"),
        (lambda n, X: n.from_edges(pd.DataFrame({"a": ["A"], "b": "B", "w": -1}), weight="w"), "negative.*'A'"),
    ],
)
def test_bad_input_is_named(call, message):
    network, X, _ = random_case(7)
    with pytest.raises(ValueError, match=message):
        call(network, X)


def test_a_kernel_that_cannot_fit_is_refused_at_once():
    network, _, _ = random_case(8)
    with pytest.raises(MemoryError, match=r"GB.*transform"):
        network.kernel(pd.DataFrame(np.zeros((1_000_000, 2)), columns=["g0", "g1"]))


@pytest.mark.parametrize("unit", [1e-3, 1, 999])
def test_the_equalised_kernel_equals_a_dense_solve_in_any_unit_of_the_weights(unit):
    _, X, adjacency = random_case(0)
    strength = adjacency.sum(axis=1)
    beta = 10 / strength[strength > 0].mean()
    scaling = np.sqrt(1 + beta * strength)
    expected = scaling[:, None] * dense_q(adjacency, beta) * scaling
    network = nb.Network.from_adjacency(unit * adjacency, X.columns)
    kernel = X.to_numpy() @ expected @ X.to_numpy().T
    assert_allclose(network.kernel(X, laplacian="equalized"), kernel, atol=1e-4)
    assert_allclose(network.smooth(X, laplacian="equalized"), X @ expected, atol=1e-8)
    for root in ("symmetric", "cholesky"):
        features = network.transform(X, laplacian="equalized", root=root)
        assert_allclose(features @ features.T, kernel, atol=1e-8)


def test_the_equalised_kernel_gives_hubs_leaves_and_unlinked_genes_of_string_the_same_say(real_cohort):
    network = nb.get.network(real_cohort("vandevijver"))
    by_degree = network.degrees.sort_values().index[np.linspace(0, len(network.genes) - 1, 32).astype(int)]
    units = pd.DataFrame(1.0 * (by_degree.to_numpy()[:, None] == network.genes.to_numpy()), columns=network.genes)
    assert network.kernel(units).diagonal().min() < 0.02
    say = network.kernel(units, laplacian="equalized").diagonal()
    assert say.min() > 0.999
    assert np.median(say) < 1.2
