import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize

import nickbio as nb
from nickbio._errors import ArgumentError
from nickbio.models._baselines._weight_step import WeightStep


def cohort(seed, n_samples=40):
    adata = nb.datasets.simulate(n_samples=n_samples, n_genes=60, n_modules=1, effect=1, rng=seed)
    return adata.to_df(), adata.obs["outcome"].to_numpy(), nb.get.network(adata)


def propagator(incidence, weights):
    scaled = np.diag((incidence @ weights) ** -0.5) @ incidence
    return scaled @ np.diag(weights / incidence.sum(axis=0)) @ scaled.T


def test_transductive_netprop_is_the_limit_of_the_published_iteration():
    X, y, _ = cohort(0)
    above = (X[:30].mean() < X).to_numpy()
    theta = propagator(np.hstack([above, ~above]) * 1.0, np.ones(120))
    labels = f = np.append(2 * y[:30] - 1, np.zeros(10))
    for _ in range(200):
        f = 0.7 * theta @ f + 0.3 * labels

    model = nb.models.NetProp(alpha=0.7, select=None, transductive=True, class_weight=None).fit(X[:30], y[:30])

    assert_allclose(model.decision_function(X[30:]), f[30:], atol=1e-12)


@pytest.mark.parametrize("kind", [nb.models.NetProp, nb.models.HyperGene])
def test_the_default_score_is_the_neighbours_share_of_the_propagated_label(kind):
    X, y, network = cohort(1)
    model = kind(network, select=30).fit(X, y)
    assert_allclose(model.decision_function(X), (model.labels_ - 0.5 * model.votes_)[:, 0], atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rho", [1e-5, 1e-2, 1, 100])
@pytest.mark.parametrize("select", [10, None])
def test_hypergenes_objective_never_rises_and_its_constraints_hold(seed, rho, select):
    X, y, network = cohort(seed)
    model = nb.models.HyperGene(network, rho=rho, select=select, tol=-np.inf, max_iter=4).fit(X, y)
    f, w, incidence = model.labels_[:, 0], model.edge_weights_, model.incidence_

    assert len(model.objective_) == 5
    assert np.diff(model.objective_).max() < 1e-7 * model.objective_[0]
    assert model.objective_[-1] < model.objective_[0]
    assert w.min() >= 0
    assert_allclose(incidence @ w, incidence.sum(axis=1), rtol=1e-6)
    fit = f @ f - f @ propagator(incidence, w) @ f + np.sum((f - model.votes_[:, 0]) ** 2)
    assert model.objective_[-1] == pytest.approx(fit + rho * w @ model.laplacian_ @ w)


@pytest.mark.parametrize(("n_samples", "select"), [(10, 16), (40, 12)])
@pytest.mark.parametrize("rho", [1e-3, 0.1])
def test_the_weight_step_matches_a_general_solver(n_samples, select, rho):
    X, y, network = cohort(2, n_samples)
    model = nb.models.HyperGene(network, select=select).fit(X, y)
    incidence, penalty = model.incidence_, rho * model.laplacian_.toarray()
    gains = np.random.default_rng(0).uniform(0, 0.1, 2 * select)
    independent = linalg.qr(incidence.T, pivoting=True)[2][: np.linalg.matrix_rank(incidence)]
    general = optimize.minimize(
        lambda w: (w @ penalty @ w - gains @ w, 2 * penalty @ w - gains),
        np.ones(2 * select),
        jac=True,
        method="SLSQP",
        bounds=optimize.Bounds(0, np.inf),
        constraints=optimize.LinearConstraint(incidence[independent], select, select),
        options={"ftol": 1e-13, "maxiter": 2000},
    )

    weights = WeightStep(rho * model.laplacian_, incidence).solve(gains)

    assert weights @ penalty @ weights - gains @ weights == pytest.approx(general.fun, abs=1e-7)
    assert_allclose(weights, general.x, atol=2e-3)


def test_the_laplacian_links_the_hyperedges_of_interacting_genes():
    X, y, _ = cohort(0)
    network = nb.Network.from_adjacency(np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]]), ["G1", "G2", "G3"])
    model = nb.models.HyperGene(network).fit(X[["G1", "G2", "G3"]], y)
    assert_allclose(model.laplacian_.toarray()[[0, 2]], [[1, -0.5, 0, 0, -0.5, 0], [0, 0, 1, 0, 0, 0]])


def test_constant_genes_do_no_harm():
    X, y, network = cohort(0)
    model = nb.models.HyperGene(network, select=None).fit(X.assign(G59=1.0, G60=0.0), y)
    assert model.score(X, y) > 0.8


def test_hypergene_refuses_a_whole_genome():
    with pytest.raises(ArgumentError, match="at most 3,000 genes and got 3,001"):
        nb.models.HyperGene(select=None).fit(np.eye(4, 3001), [0, 1, 0, 1])
