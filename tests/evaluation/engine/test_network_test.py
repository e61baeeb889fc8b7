import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.pipeline import make_pipeline

import nickbio as nb


def network_test(adata, target="outcome", **options):
    nb.tl.permutation_test(adata, target, **{"n_repeats": 1, "n_permutations": 19} | options)
    return nb.get.result(adata, "permutation_test")


def test_planted_modules_are_found():
    verdicts = [network_test(nb.datasets.simulate(rng=seed)).verdict for seed in range(10)]
    assert verdicts.count("helps") >= 8


def test_noise_is_rarely_said_to_be_helped():
    results = [network_test(nb.datasets.simulate(n_samples=40, n_genes=100, effect=0, rng=seed)) for seed in range(40)]
    assert sum(result.verdict == "helps" for result in results) <= 2
    assert np.mean([result.p_value for result in results]) == pytest.approx(0.525, abs=0.15)


def test_a_network_that_links_opposed_genes_hurts(adata):
    links = sparse.coo_array((np.full(20, 50.0), (np.arange(20), np.arange(20, 40))), shape=(200, 200))
    adata.varp["network"] = (links + links.T).tocsr()
    result = network_test(adata, n_repeats=3)
    assert result.verdict == "hurts"
    assert result.summary().startswith("The network hurts")


def test_the_early_stop_keeps_the_first_draws_for_any_number_of_workers(adata):
    nb.pp.add_network(adata, nb.get.network(adata).shuffled(1))
    full = network_test(adata, n_permutations=199, early_stop=False)
    n_draws = np.flatnonzero(full.null >= full.observed - 1e-12)[19] + 1
    assert full.p_value == (1 + np.sum(full.null >= full.observed - 1e-12)) / 200
    for n_jobs in (1, 2):
        stopped = network_test(adata, n_permutations=199, n_jobs=n_jobs)
        assert np.array_equal(stopped.null, full.null[:n_draws])
        assert stopped.p_value == 20 / n_draws


@pytest.mark.parametrize("null", ["shuffle", "degree", "rewire"])
def test_shared_work_gives_the_nulls_of_plain_fits(adata, null):
    model = nb.models.NICKClassifier(select=30)
    fast, plain = (
        network_test(adata, model=one, n_permutations=3, null=null, n_jobs=1) for one in (model, make_pipeline(model))
    )
    assert_allclose([fast.observed, fast.no_network, *fast.null], [plain.observed, plain.no_network, *plain.null])


def test_too_few_nulls_are_said_to_be_too_few():
    assert "draw at least 19" in network_test(nb.datasets.simulate(), n_permutations=5).summary()


@pytest.mark.parametrize("model", ["svm", "knn", "adaboost"])
def test_a_model_without_a_network_cannot_be_tested(adata, model):
    with pytest.raises(ValueError, match="uses no network"):
        network_test(adata, model=model)


@pytest.mark.parametrize(
    ("name", "target", "expected"), [("vantveer", "metastases", 0.77), ("vandevijver", "metastasis_5y", 0.66)]
)
def test_real_cohorts_score_as_a_plain_implementation_does(real_cohort, name, target, expected):
    adata = real_cohort(name)
    assert network_test(adata, target, protocol="paper", n_repeats=5, n_permutations=1).observed == pytest.approx(
        expected, abs=0.04
    )
    nb.tl.cross_validate(adata, target, "nick_tuned")
    assert nb.get.result(adata, "cross_validate").score >= 0.70
