import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, optimize, sparse, stats
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import nickbio as nb
from nickbio._errors import GeneError
from nickbio.models import NICKClassifier, NICKCox, NICKRidge, NICKTransformer, SpectralClassifier, TTestSelector

PAPER = {"normalize": False, "class_weight": None}


@pytest.fixture
def case(adata):
    return adata.to_df(), adata.obs["outcome"].to_numpy(), nb.get.network(adata)


def laplacian(network):
    return sparse.csgraph.laplacian(network.adjacency.toarray())


def libsvm_weights(X, y, q, C=1.0, class_weight=None):
    X = np.asarray(X - X.mean(axis=0))
    svm = SVC(kernel="precomputed", C=C, class_weight=class_weight, tol=1e-9).fit(X @ q @ X.T, y)
    return svm.dual_coef_ @ X[svm.support_] @ q


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [NICKClassifier(), NICKRidge(), NICKTransformer(), TTestSelector(2), TTestSelector(2, moderated=True)],
    ids=repr,
)
def test_scikit_learn_checks_pass(estimator):
    check_estimator(estimator)


def test_weights_solve_the_primal_problem(case):
    X, y, network = case
    X, y, C, beta = X.iloc[:30, :25], y[:30], 0.05, 2.0
    model = NICKClassifier(network, beta, C, **PAPER).fit(X, y)

    (n, p), signs, mean = X.shape, 2.0 * y - 1, X.mean().to_numpy()
    penalty = linalg.block_diag(np.eye(p) + beta * laplacian(network.subgraph(X.columns)), np.zeros((n + 1, n + 1)))
    cost = np.r_[np.zeros(p + 1), np.full(n, C)]
    margins = np.c_[signs[:, None] * (X - mean), signs, np.eye(n)]
    primal = optimize.minimize(
        lambda v: (v @ penalty @ v / 2 + cost @ v, penalty @ v + cost),
        np.r_[np.zeros(p + 1), np.ones(n)],
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * (p + 1) + [(0, None)] * n,
        constraints=optimize.LinearConstraint(margins, lb=1),
        options={"ftol": 1e-15, "maxiter": 1000},
    ).x
    assert_allclose(model.coef_, [primal[:p]], atol=1e-5)
    assert_allclose(model.intercept_, primal[p] - primal[:p] @ mean, atol=1e-5)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10_000),
    n=st.integers(6, 90),
    p=st.sampled_from([1, 3, 20, 150]),
    C=st.sampled_from([1e-3, 0.1, 1, 5]),
    weight=st.sampled_from([None, "balanced"]),
    repeats=st.booleans(),
)
def test_the_objective_is_never_above_libsvms(seed, n, p, C, weight, repeats):
    rng = np.random.default_rng(seed)
    y = (np.arange(n) % 3 == 0).astype(int)
    X = rng.normal(size=(n, p)) + 0.5 * y[:, None]
    X = X[rng.integers(n, size=n)] if repeats else X
    costs = C * (n / (2 * np.bincount(y)))[y] if weight else np.full(n, C)

    def objective(model):
        return (model.coef_**2).sum() / 2 + costs @ np.maximum(0, 1 - (2 * y - 1) * model.decision_function(X))

    ours = objective(NICKClassifier(C=C, normalize=False, class_weight=weight).fit(X, y))
    assert ours <= objective(SVC(kernel="linear", C=C, class_weight=weight, tol=1e-5).fit(X, y)) + 1e-6 * max(1, C)


def test_the_default_scales_the_kernel_and_balances_the_classes(case):
    X, y, network = case
    X, y = X[10:], np.where(np.arange(50) < 15, 0, y[10:])
    penalty = np.eye(200) + laplacian(network) * 10 / network.degrees[network.degrees > 0].mean()
    q = np.linalg.inv(penalty) * np.sqrt(np.outer(penalty.diagonal(), penalty.diagonal()))
    centred = (X - X.mean()).to_numpy()
    q /= np.mean(np.diag(centred @ q @ centred.T))
    assert_allclose(NICKClassifier(network).fit(X, y).coef_, libsvm_weights(X, y, q, 1, "balanced"), atol=1e-5)


@pytest.mark.parametrize("select", [None, 30])
def test_gene_order_changes_no_prediction(case, select):
    X, y, network = case
    shuffled = X.sample(frac=1, axis="columns", random_state=0)
    one, two = (NICKClassifier(network, select=select).fit(frame, y) for frame in (X, shuffled))
    assert_allclose(two.decision_function(shuffled), one.decision_function(X), atol=1e-7)
    assert_allclose(two.predict_proba(shuffled), one.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("inverted", [True, False])
@pytest.mark.parametrize("restrict", ["genes", "pivots"])
def test_both_readings_of_selection(case, restrict, inverted, monkeypatch):
    X, y, network = case
    if not inverted:
        monkeypatch.setattr("nickbio.network._smoother._MAX_GENES_TO_INVERT", 0)
    chosen = stats.rankdata(-np.abs(stats.ttest_ind(X[y == 1], X[y == 0]).statistic)) <= 20
    root = np.linalg.cholesky(np.linalg.inv(np.eye(200) + laplacian(network)))
    root = root * chosen[:, None] if restrict == "genes" else root[:, chosen]
    model = NICKClassifier(network, select=20, restrict=restrict, **PAPER).fit(X, y)
    assert (model.support_ == chosen).all()
    assert_allclose(model.coef_, libsvm_weights(X, y, root @ root.T), atol=1e-5)


def test_a_selector_can_choose_the_genes(case):
    X, y, network = case
    t = nb.stats.moderated_t(X.to_numpy(), np.c_[np.ones(60), y], np.array([0, 1]))["t"]
    model = NICKClassifier(network, select=TTestSelector(15, moderated=True)).fit(X, y)
    assert set(np.flatnonzero(model.coef_[0])) == set(np.argsort(-np.abs(t.to_numpy()))[:15])


def test_the_spectral_filter_is_the_heat_kernel(case):
    X, y, network = case
    expected = libsvm_weights(X, y, linalg.expm(-2 * 0.3 * laplacian(network)))
    assert_allclose(SpectralClassifier(network, 0.3, **PAPER).fit(X, y).coef_, expected, atol=1e-5)


def test_ridge_solves_the_normal_equations(case):
    X, _, network = case
    y = X["G1"] - X["G30"]
    centred = (X - X.mean()).to_numpy()
    matrix = centred.T @ centred + (np.eye(200) + 3 * laplacian(network)) / 0.1
    assert_allclose(
        NICKRidge(network, 3, 0.1, normalize=False).fit(X, y).coef_, np.linalg.solve(matrix, centred.T @ y), atol=1e-9
    )
    assert_allclose(NICKRidge(C=0.1, normalize=False).fit(X, y).predict(X), Ridge(10).fit(X, y).predict(X), atol=1e-9)


def test_cox_with_a_network_minimises_its_objective(adata):
    X, network = adata.to_df().iloc[:, :12], nb.get.network(adata[:, :12])
    time, event = np.ceil(adata.obs["time"].to_numpy()), adata.obs["event"].to_numpy() > 0

    def objective(w):
        risk, total = np.exp((X - X.mean()).to_numpy() @ w), w @ (np.eye(12) + laplacian(network)) @ w / 2
        for moment in np.unique(time[event]):
            dying = risk[event & (time == moment)]
            for k, own in enumerate(dying):
                total -= 0.5 * np.log(own / (risk[time >= moment].sum() - k / len(dying) * dying.sum()))
        return total

    model = NICKCox(network, C=0.5, normalize=False).fit(X, np.c_[time, event])
    assert np.abs(optimize.approx_fprime(model.coef_, objective, 1e-7)).max() < 1e-4


@pytest.mark.parametrize(
    "settings", [{}, {"select": 10}, {"select": 10, "restrict": "pivots"}, {"C": 100}, {"average": True}]
)
@pytest.mark.parametrize("kind", ["two classes", "three classes", "ridge", "continuous", "survival"])
def test_gene_space_gives_the_kernels_model(kind, settings, monkeypatch):
    adata = nb.datasets.simulate(n_samples=250, n_genes=60)
    X, obs = adata.to_df(), adata.obs
    model, y = {
        "two classes": (NICKClassifier, obs["outcome"]),
        "three classes": (NICKClassifier, obs["outcome"] + obs["event"]),
        "ridge": (nb.models.NICKRidgeClassifier, obs["outcome"] + obs["event"]),
        "continuous": (NICKRidge, obs["time"]),
        "survival": (NICKCox, obs[["time", "event"]]),
    }[kind]
    by_kernel = model(nb.get.network(adata), **settings).fit(X, y)
    monkeypatch.setattr("nickbio.models._nick._cohort.MAX_KERNEL_SAMPLES", 0)
    monkeypatch.setattr("nickbio.models._nick._geometry.KernelSpace", None)
    monkeypatch.setattr("nickbio.models._nick._linear_svm._WORKING_SET", 20)
    by_genes = model(nb.get.network(adata), **settings).fit(X.astype(pd.SparseDtype(float, 0)), y)
    assert_allclose(by_genes.coef_, by_kernel.coef_, atol=1e-4 * np.abs(by_kernel.coef_).max())
    assert_allclose(by_genes.intercept_, by_kernel.intercept_, rtol=1e-4, atol=1e-4)


def test_probabilities_are_calibrated_on_new_samples_of_unequal_classes():
    rng, tables = np.random.default_rng(0), []
    for _ in range(10):
        y = rng.random(2400) < 0.2
        X = rng.normal(size=(2400, 100)) + 0.2 * y[:, None]
        predicted = NICKClassifier().fit(X[:400], y[:400]).predict_proba(X[400:])[:, 1]
        table = pd.DataFrame({"predicted": predicted, "observed": y[400:]})
        tables.append(table.groupby(pd.qcut(predicted, 5).codes).mean())
    bins = sum(tables) / 10
    assert bins["predicted"].max() > 0.4
    assert_allclose(bins["predicted"], bins["observed"], atol=0.04)


def test_tuning_takes_a_helpful_network_and_leaves_a_shuffled_one():
    adata = nb.datasets.simulate()
    X, y, network = adata.to_df(), adata.obs["outcome"], nb.get.network(adata)
    assert NICKClassifier(network, (0, 1)).fit(X, y).beta_ == 1
    assert NICKClassifier(network.shuffled(0), (0, 1)).fit(X, y).beta_ == 0


def test_pipelines_and_grid_search(case):
    X, y, network = case
    scaler = StandardScaler().set_output(transform="pandas")
    for pipeline, name in [
        (make_pipeline(scaler, NICKClassifier(network)), "nickclassifier"),
        (make_pipeline(NICKTransformer(network), StandardScaler(), LogisticRegression()), "nicktransformer"),
    ]:
        search = GridSearchCV(pipeline, {f"{name}__beta": [0, 1]}, scoring="roc_auc", cv=3).fit(X, y)
        assert len(set(search.cv_results_["mean_test_score"])) == 2
        assert search.best_score_ > 0.85


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"C": 0}, "C is 0"),
        ({"beta": -1}, "beta is -1"),
        ({"select": 0.5}, "select is 0.5"),
        ({"restrict": "all"}, "restrict is 'all'"),
        ({"class_weight": {"x": 1}}, "class_weight"),
        ({"network": "string"}, "network is a str"),
    ],
)
def test_bad_settings_are_named(case, settings, message):
    X, y, network = case
    with pytest.raises(ValueError, match=message):
        NICKClassifier(network).set_params(**settings).fit(X, y)


def test_unnamed_columns_with_a_network_are_refused(case):
    X, y, network = case
    with pytest.raises(GeneError, match="no names"):
        NICKClassifier(network).fit(X.to_numpy(), y)
