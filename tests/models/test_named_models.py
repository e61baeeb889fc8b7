import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

import nickbio as nb
from nickbio._errors import ArgumentError, NetworkError
from nickbio.models import ClusterClassifier, CorrelationNeighbors, HyperGene, NetProp, PinnacleZ


@pytest.fixture(scope="module")
def cohort():
    adata = nb.datasets.simulate(n_samples=360, n_genes=120, n_modules=2, effect=0.7)
    return adata.to_df(), adata.obs["outcome"].to_numpy(), nb.get.network(adata)


@pytest.mark.parametrize(
    "estimator",
    [
        NetProp(),
        HyperGene(max_iter=2),
        PinnacleZ(n_node_shuffles=5, n_label_shuffles=200, label_alpha=0.05),
        CorrelationNeighbors(),
        ClusterClassifier(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimators_keep_scikit_learns_contract(estimator):
    checks = check_estimator(estimator, on_skip=None, on_fail=None)
    assert {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"} == {}


def cross_validated(adata):
    nb.tl.compare(adata, "outcome", nb.models.MODEL_NAMES, select=20, n_folds=2, n_repeats=1, n_jobs=1)
    return nb.get.result(adata, "compare").table.set_index("model")["auc"]


def test_every_model_finds_planted_signal():
    auc = cross_validated(nb.datasets.simulate(n_samples=120, n_genes=200, n_modules=2, effect=0.7))
    assert len(auc) == len(nb.models.MODEL_NAMES)
    assert auc[auc < 0.75].empty


def test_every_model_is_at_chance_on_shuffled_outcomes():
    runs = []
    for seed in range(8):
        adata = nb.datasets.simulate(n_samples=120, n_genes=200, n_modules=2, effect=0.7, rng=seed)
        adata.obs["outcome"] = np.random.default_rng(100 + seed).permutation(adata.obs["outcome"])
        runs.append(cross_validated(adata))
    # The mean of eight runs has a standard error of 0.02.
    assert_allclose(np.mean(runs, axis=0), 0.5, atol=0.07)


@pytest.mark.parametrize("name", nb.models.MODEL_NAMES)
def test_predictions_ignore_the_batch_and_do_not_favour_the_larger_class(cohort, name):
    X, y, network = cohort
    train = np.append(np.flatnonzero(y[:160] == 0), np.flatnonzero(y == 1)[:25])
    model = nb.models.make_model(name, network=network).fit(X.iloc[train], np.array(["a", "b"])[y[train]])
    assert_allclose(model.decision_function(X[200:203]), model.decision_function(X[200:])[:3], atol=1e-6)
    assert np.mean(model.predict(X[200:])[y[200:] == 1] == "b") > 0.4


@pytest.mark.parametrize("name", nb.models.MODEL_NAMES)
def test_every_model_takes_three_classes(cohort, name):
    X, _, network = cohort
    y = np.arange(len(X)) % 3
    X = X.iloc[:, 60:] + 1.5 * (y[:, None] == np.arange(60) // 20)
    model = nb.models.make_model(name, network=network).fit(X[:60], y[:60])
    assert np.mean(model.decision_function(X[60:]).argmax(axis=1) == y[60:]) > 0.7


def test_an_unknown_name_lists_the_names_and_a_missing_network_is_named():
    with pytest.raises(ArgumentError, match=r"'forest'\. Choose from: default, svm, nick, .*, ridge"):
        nb.models.make_model("forest")
    with pytest.raises(NetworkError, match="'hypergene' needs a gene network"):
        nb.models.make_model("hypergene")


@pytest.mark.parametrize("weighted", [False, True])
def test_neighbours_vote_as_scikit_learns_do_under_correlation_distance(cohort, weighted):
    X, y, _ = cohort
    centred = (X - X[:60].mean()).to_numpy()
    weights = (lambda distance: 1 - distance) if weighted else "uniform"
    reference = KNeighborsClassifier(7, metric="correlation", weights=weights).fit(centred[:60], y[:60])
    model = CorrelationNeighbors(n_neighbors=7, weighted=weighted, class_weight=None).fit(X[:60], y[:60])
    assert_allclose(model.decision_function(X[60:]), 2 * reference.predict_proba(centred[60:])[:, 1] - 1, atol=1e-9)


def test_clusters_can_give_one_class_two_subtypes():
    rng = np.random.default_rng(0)
    subtype = np.arange(90) % 3
    X = 5.0 * subtype[:, None] + rng.normal(size=(90, 4))
    model = ClusterClassifier().fit(X[:60], subtype[:60] == 1)
    assert len(model.centroids_) == 3
    assert model.score(X[60:], subtype[60:] == 1) == 1


@pytest.mark.parametrize("kind", [NetProp, CorrelationNeighbors, ClusterClassifier])
def test_a_network_puts_the_model_on_meta_features(cohort, kind):
    X, y, network = cohort
    features = network.transform(X, beta=2)
    scores = kind(network, beta=2, select=30).fit(X[:60], y[:60]).decision_function(X[60:])
    assert_allclose(scores, kind(select=30).fit(features[:60], y[:60]).decision_function(features[60:]), atol=1e-6)
