"""The iterative route of a fold, against dense algebra on a copy of its samples."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import logsumexp

from nickbio import get
from nickbio.models import NICKCox, NICKRidge
from nickbio.models._contract import Samples
from nickbio.models._nick._cohort import Cohort
from nickbio.models._nick._spaces import FactoredSpace, KernelSpace
from nickbio.stats._outcomes._outcome import Continuous, Survival

RNG = np.random.default_rng(0)
VALUES = RNG.normal(size=(70, 5)) @ RNG.normal(size=(5, 150)) + RNG.normal(size=(70, 150)) + 3
TIED = np.c_[RNG.integers(1, 12, 70), RNG.random(70) < 0.7].astype(float)
TEST = np.arange(60, 70)
TRAINS = {"distinct": RNG.permutation(60)[:45], "repeated": RNG.integers(0, 60, 50)}


def space_of(kind, values, train, normalize=True):
    matrix = values @ values.T if kind is KernelSpace else values.T
    return kind(matrix, train, TEST, normalize=normalize, tolerance=1e-7)


def features(values, train, normalize=True):
    centred = values - values[train].mean(axis=0)
    return centred / np.sqrt(values[train].var(axis=0).sum()) if normalize else centred


def efron_gradient(risk, time, event):
    gradient = event.copy()
    for moment in np.unique(time[event > 0]):
        dying = (time == moment) & (event > 0)
        for k in range(dying.sum()):
            presence = (time >= moment) - dying * k / dying.sum()
            gradient -= presence * np.exp(risk - logsumexp(risk, b=presence))
    return gradient


@pytest.mark.parametrize("kind", [KernelSpace, FactoredSpace])
@pytest.mark.parametrize("train", TRAINS.values(), ids=TRAINS)
@pytest.mark.parametrize("C", [0.1, 1, 10])
def test_cheap_steps_alone_reach_the_optimum(kind, train, C, monkeypatch):
    monkeypatch.setattr(KernelSpace, "_train", None)
    space, X, outcome = space_of(kind, VALUES, train), features(VALUES, train), Continuous(TIED[train, 0])
    weights = np.linalg.solve(X[train].T @ X[train] + np.eye(150) / C, X[train].T @ outcome.response)
    assert_allclose(space.predicted(NICKRidge().solve(space, outcome, C, None)[0]), X[TEST] @ weights, atol=1e-6)

    dual = NICKCox().solve(space, Survival(TIED[train]), C, None)[0][:, 0]
    weights = X[train].T @ dual
    assert_allclose(weights / C, X[train].T @ efron_gradient(X[train] @ weights, *TIED[train].T), atol=1e-6)
    assert_allclose(space.predicted(dual), X[TEST] @ weights, atol=1e-10)


@pytest.mark.parametrize("kind", [KernelSpace, FactoredSpace])
def test_exact_steps_finish_a_badly_conditioned_fit(kind):
    values, train = VALUES * np.geomspace(1e-8, 10, 150), TRAINS["distinct"]
    X, space = features(values, train, False), space_of(kind, values, train, False)
    weights = X[train].T @ NICKCox().solve(space, Survival(TIED[train]), 100, None)[0][:, 0]
    assert "_train" in vars(space)
    assert_allclose(weights, 100 * X[train].T @ efron_gradient(X[train] @ weights, *TIED[train].T), atol=1e-3)

    space, response = space_of(kind, values, train, False), Continuous(TIED[train, 0]).response
    weights = np.linalg.solve(X[train].T @ X[train] + np.eye(150) / 100, X[train].T @ response)
    assert_allclose(space.predicted(space.ridge(response, 100)), X[TEST] @ weights, atol=1e-5)
    assert "_train" in vars(space)


@pytest.mark.parametrize("shape", [(80, 2000), (6000, 30)])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_correlations_of_several_training_sets_at_once(shape, container):
    rng = np.random.default_rng(1)
    values, outcome = rng.normal(5, size=shape), rng.normal(size=(shape[0], 2))
    values[:, 0] = 7
    trains = [rng.integers(0, shape[0], size) for size in (40, 60, 75)]
    responses = [outcome[train] - outcome[train].mean(axis=0) for train in trains]
    moments = Cohort(container(values), squared_loss=True).moments(trains, responses)
    for train, (mean, spread, found) in zip(trains, moments, strict=True):
        assert_allclose([mean, spread], [values[train].mean(axis=0), values[train].std(axis=0)], atol=1e-10)
        assert not found[:, 0].any()
        assert_allclose(found[:, 1:], np.corrcoef(outcome[train].T, values[train, 1:].T)[:2, 2:], atol=1e-10)


@pytest.mark.parametrize("settings", [{}, {"average": True}, {"select": 30}, {"C": (0.1, 1)}], ids=str)
def test_the_weights_of_several_training_sets_are_those_of_plain_fits(adata, settings):
    X, y, network = adata.to_df(), adata.obs[["time", "event"]].to_numpy(float), get.network(adata)
    model = NICKCox(network, **settings)
    trainer = model.trainer(Samples(X.to_numpy(), X.columns, Survival(y), np.arange(len(y))), [network])
    trains = [np.arange(0, len(y), 2), np.arange(10, len(y))]
    for train, (weights,) in zip(trains, trainer.fitted_weights(trains), strict=True):
        plain = model.fit(X.iloc[train], y[train]).coef_
        # Only a calibrated average is put on the scale of hazards.
        factor = np.linalg.norm(plain) / np.linalg.norm(weights) if model.average else 1
        assert_allclose(factor * weights, plain, atol=1e-6)


@pytest.mark.parametrize("noise", [0, 0.3])
def test_the_exact_solve_and_determinant_bear_an_indefinite_kernel(noise):
    train, errors = TRAINS["distinct"], np.random.default_rng(2).normal(0, noise, (70, 70))
    kernel, response = VALUES[:, :5] @ VALUES[:, :5].T + errors + errors.T, Continuous(TIED[train, 0]).response
    centring = np.eye(45) - 1 / 45
    covariance = centring @ kernel[np.ix_(train, train)] @ centring + np.eye(45)
    assert (np.linalg.eigvalsh(covariance)[0] < 0) == (noise > 0)
    dual, log_determinant = KernelSpace(kernel, train, TEST, normalize=False, tolerance=0)._ridge(response, 1)
    assert_allclose(covariance @ dual, response, atol=1e-8)
    assert log_determinant == pytest.approx(np.linalg.slogdet(covariance)[1])
