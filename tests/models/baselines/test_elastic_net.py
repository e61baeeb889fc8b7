import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import linear_model

import nickbio as nb
from nickbio.stats._survival._curves import CoxLikelihood


@pytest.mark.filterwarnings("ignore:'C' was deprecated:FutureWarning")
@pytest.mark.parametrize(("name", "l1_ratio"), [("lasso", 1.0), ("elastic_net", 0.5)])
def test_at_its_chosen_penalty_it_is_scikit_learns_model(adata, name, l1_ratio):
    X, y = stats.zscore(adata.X.astype(float)), adata.obs["outcome"].to_numpy()
    model = nb.models.make_model(name).fit(X, y)[-1]
    C = 1 / (len(X) * model.penalty_[0])
    settings = {"solver": "saga", "tol": 1e-7, "max_iter": 100_000, "random_state": 0}
    if linear_model.LogisticRegression().get_params().get("penalty") == "l2":  # scikit-learn 1.7
        settings["penalty"] = "elasticnet"
    expected = linear_model.LogisticRegression(C=C, l1_ratio=l1_ratio, **settings).fit(X, y)
    assert 2 < np.count_nonzero(model.coef_) < 100
    assert_allclose(model.decision_function(X), expected.decision_function(X), atol=0.02)

    y = stats.zscore(X[:, :3].sum(axis=1) + y)
    model = nb.models.make_model(name, kind="continuous").fit(X, y)[-1]
    expected = linear_model.ElasticNet(model.penalty_[0], l1_ratio=l1_ratio, tol=1e-8, max_iter=100_000).fit(X, y)
    assert_allclose(model.predict(X), expected.predict(X), atol=0.01)


def test_the_cox_lasso_meets_the_conditions_of_its_optimum():
    adata = nb.datasets.simulate(n_genes=200, effect=0.8)
    X, y = stats.zscore(adata.X.astype(float)), adata.obs[["time", "event"]]
    model = nb.models.make_model("lasso", kind="survival").fit(X, y)[-1]
    gradient = CoxLikelihood(y["time"].to_numpy(), y["event"].to_numpy() > 0).at(model.predict(X)).gradient
    pulls, used = gradient @ X / (len(X) * model.penalty_[0]), model.coef_[0] != 0
    assert used.sum() > 2
    assert_allclose(pulls[used], np.sign(model.coef_[0, used]), atol=0.03)
    assert np.abs(pulls[~used]).max() < 1.03


@pytest.mark.parametrize("target", [{"target": "outcome"}, {"target": "event", "time": "time"}])
def test_both_can_be_compared_and_find_a_signal(target):
    adata = nb.datasets.simulate(n_genes=200, effect=2)
    nb.tl.compare(adata, models=["lasso", "elastic_net"], n_repeats=1, n_jobs=1, **target)
    assert nb.get.result(adata, "compare").table["c_index" if "time" in target else "auc"].min() > 0.6
