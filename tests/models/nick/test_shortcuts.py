"""Each quick route against the plain one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import nickbio as nb
from nickbio.evaluation._engine._loop import make_trainer
from nickbio.models._contract import Trainer
from nickbio.models._nick._cohort import Cohort
from nickbio.tl._study import Request, make_study

OUTCOMES = {"classes": ("event", {}), "survival": ("event", {"time": "time"})}
RULE = "nickbio.models._nick._cohort._is_cheaper_in_gene_space"


def trainer_of(adata, kind, model="nick_ridge"):
    target, options = OUTCOMES[kind]
    trainer = make_trainer(model, make_study(Request(adata, target, **options)))
    trainer.with_networks([]).prepare()
    trainer.prepare()
    return trainer


def scores(trainer):
    rows = np.arange(len(trainer.samples.outcome))
    return trainer.predict(rows[rows % 5 > 0], rows[::5]).scores


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_random_networks_error_is_far_below_the_differences_between_them(kind):
    trainer = trainer_of(nb.datasets.example(), kind)
    networks = [trainer.networks[0].shuffled(seed, null="degree") for seed in range(4)]
    rough = np.array([scores(trainer.with_random_network(network)) for network in networks])
    exact = np.array([scores(trainer.with_networks([network])) for network in networks])
    assert 0 < (rough - exact).std() < 0.01 * (exact - exact.mean(axis=0)).std()


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_a_rough_kernel_takes_any_unit_and_unlinked_genes(unit):
    network = nb.get.network(nb.datasets.simulate(n_genes=100))
    network = network.subgraph([*network.genes[:50], "lone", *network.genes[50:]]).shuffled(0)
    values = unit * np.random.default_rng(0).normal(size=(150, 101))
    exact = network.kernel(pd.DataFrame(values, columns=network.genes))
    smoother = network.smoother(1.0)
    rough = type(smoother)(smoother.penalty, smoother.members, tolerance=1e-4).kernel(values)
    assert_allclose(rough, exact, atol=1e-3 * exact.diagonal().mean())


@pytest.mark.parametrize("in_gene_space", [False, True])
@pytest.mark.parametrize("model", ["nick_ridge", "default"])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_planting_by_an_update_equals_changing_the_values(kind, model, in_gene_space, monkeypatch):
    monkeypatch.setattr(RULE, lambda *_, **__: in_gene_space)
    trainer, rng = trainer_of(nb.datasets.simulate(n_samples=90, n_genes=60), kind, model), np.random.default_rng(0)
    planted = rng.normal(1, 1, 90), rng.normal(size=60) * (rng.random(60) < 0.3), trainer.samples.outcome
    assert_allclose(scores(trainer.with_signal(*planted)), scores(Trainer.with_signal(trainer, *planted)), atol=1e-5)


@pytest.mark.parametrize("model", ["default", "nick"])
@pytest.mark.parametrize("kind", OUTCOMES)
def test_many_samples_of_few_genes_go_to_gene_space_with_the_same_result(kind, model, monkeypatch):
    adata = nb.datasets.simulate(n_samples=700, n_genes=60)
    by_genes = trainer_of(adata, kind, model)
    monkeypatch.setattr(RULE, lambda *_, **__: False)
    assert by_genes.cohort.in_gene_space
    assert_allclose(scores(by_genes), scores(trainer_of(adata, kind, model)), atol=1e-4)


@pytest.mark.parametrize("train", [np.arange(400), np.arange(100), np.arange(500) // 2], ids=["most", "few", "twice"])
def test_the_scatter_of_sparse_values_is_their_covariance(train):
    values = np.random.default_rng(0).poisson(0.1, (500, 30)).astype(float)
    scatter = Cohort(sparse.csr_array(values), squared_loss=True).scatter(train)
    assert_allclose(scatter, (len(train) - 1) * np.cov(values[train].T), atol=1e-9)
