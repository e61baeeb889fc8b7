"""Time the paper's other methods at its size: 286 samples, 2,000 genes and 10,000 edges.

Run: python benchmarks/paper_methods.py
"""

import networkx as nx
import numpy as np
import pandas as pd
from measuring import best_time, print_table
from scipy import optimize, special, stats
from threadpoolctl import threadpool_limits

import nickbio as nb
from nickbio.models._baselines._weight_step import WeightStep

N_SAMPLES, N_GENES, N_EDGES = 286, 2000, 10_000


def cohort():
    """Noise on a network with hubs, which cost PinnacleZ most, and a signal in 100 of its genes."""
    rng = np.random.default_rng(0)
    graph = nx.barabasi_albert_graph(N_GENES, N_EDGES // N_GENES, seed=0)
    while graph.number_of_edges() < N_EDGES:
        graph.add_edge(*rng.choice(N_GENES, 2, replace=False).tolist())
    y = (np.arange(N_SAMPLES) < 107).astype(int)
    values = rng.normal(size=(N_SAMPLES, N_GENES))
    values[:, list(nx.bfs_tree(graph, N_GENES - 1))[:100]] += 0.3 * y[:, None]
    return pd.DataFrame(values).rename(columns=str), y, nb.Network.from_networkx(graph)


def numpy_search(X, y, network):
    """One of PinnacleZ's 101 searches, with each step's candidates scored together in numpy."""
    z, graph = stats.zscore(X[network.genes].to_numpy()).T, nx.from_scipy_sparse_array(network.adjacency)
    n_bins = len(y).bit_length()

    def scores(activity):
        low, spread = activity.min(axis=1, keepdims=True), np.ptp(activity, axis=1, keepdims=True)
        padding = spread / (2 * (len(y) - 1))
        bins = ((activity - low + padding) / (spread + 2 * padding) * n_bins).astype(int)
        cells = (np.arange(len(bins))[:, None] * n_bins + bins) * 2 + y
        joint = np.bincount(cells.ravel(), minlength=len(bins) * n_bins * 2).reshape(-1, n_bins, 2) / len(y)
        apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=2, keepdims=True)
        return np.maximum(special.rel_entr(joint, apart).sum(axis=(1, 2)) - (n_bins - 1) / (2 * len(y)), 0)

    for seed in graph:
        near = set(nx.single_source_shortest_path_length(graph, seed, 2))
        module, score = [seed], scores(z[[seed]])[0]
        while len(module) < 20 and (options := list(nx.node_boundary(graph, module) & near)):
            tried = scores(z[module].sum(axis=0) + z[options])
            if tried.max() <= 1.05 * score:
                break
            module, score = [*module, options[tried.argmax()]], tried.max()


def general_weight_step(model, gains):
    penalty, degree = model.laplacian_.toarray(), len(gains) // 2
    optimize.minimize(
        lambda w: (w @ penalty @ w - gains @ w, 2 * penalty @ w - gains),
        np.ones(len(gains)),
        jac=True,
        method="SLSQP",
        bounds=optimize.Bounds(0, np.inf),
        constraints=optimize.LinearConstraint(model.incidence_, degree, degree),
        options={"ftol": 1e-9, "maxiter": 1000},
    )


def rows():
    X, y, network = cohort()
    nb.models.PinnacleZ(network, max_genes=200).fit(X, y)  # compiles
    hypergene = nb.models.HyperGene(network, select=500)
    ours = best_time(lambda: nb.models.PinnacleZ(network, n_jobs=1).fit(X, y))
    baseline = 101 * best_time(lambda: numpy_search(X, y, network))
    yield ["PinnacleZ, all three filters", f"{ours:.2f}", f"{baseline:.0f} s (101 x one numpy search)"]
    ours = best_time(lambda: nb.models.PinnacleZ(network).fit(X, y))
    yield ["The same on all cores, the default", f"{ours:.2f}", "-"]
    ours = best_time(lambda: hypergene.fit(X, y))
    yield [f"HyperGene, 500 genes, {hypergene.n_iter_} rounds", f"{ours:.2f}", "20 minutes in the paper"]
    gains = (hypergene.labels_[:, 0] @ hypergene.incidence_) ** 2 / hypergene.incidence_.sum(axis=0) / 500
    ours = best_time(lambda: WeightStep(hypergene.laplacian_, hypergene.incidence_).solve(gains))
    baseline = best_time(lambda: general_weight_step(hypergene, gains))
    yield ["One weight step of that fit", f"{ours:.2f}", f"{baseline:.0f} s (scipy's SLSQP)"]


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["Work, on one thread unless stated", "Seconds", "Baseline"], rows())
