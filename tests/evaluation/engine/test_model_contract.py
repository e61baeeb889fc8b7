import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nickbio as nb
from nickbio.models import NICKClassifier, NICKRidgeClassifier, TTestSelector
from nickbio.models._registry import MODELS, Entry

ROOT = Path(__file__).parents[3]


def cross_validated(adata, model, **options):
    nb.tl.cross_validate(adata, "outcome", model, n_repeats=1, n_jobs=1, **options)
    return nb.get.result(adata, "cross_validate")


def analysed(adata, model):
    nb.tl.analyze(adata, "outcome", model=model, n_repeats=1, n_permutations=2, n_jobs=1)
    return nb.get.result(adata)


def test_the_architecture_pages_new_loss_works_by_name(adata, monkeypatch):
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    module, line = re.findall(r"```python\n(.*?)```", page.partition("## Adding a model")[2], re.S)[:2]
    names = {"Entry": Entry}
    exec(module, names)
    ((name, entry),) = eval(f"{{{line}}}", names).items()
    monkeypatch.setitem(MODELS, name, entry)
    result = analysed(adata, name)
    assert result.auc == result.auc_nick > 0.85
    X, y = adata.to_df(), adata.obs["outcome"]
    model = names["NICKLogistic"](None, normalize=False).fit(X, y)
    assert_allclose(model.coef_[0], (y - expit(model.decision_function(X))) @ (X - X.mean()), atol=1e-7)


def test_a_subclass_has_its_own_fit_called(adata):
    class Contrary(NICKClassifier):
        def fit(self, X, y, groups=None):
            return super().fit(X, 1 - y, groups)

    assert cross_validated(adata, Contrary()).score == pytest.approx(1 - cross_validated(adata, "nick").score)


def test_a_pipeline_and_a_search_get_the_groups(adata):
    adata.obs["patient"] = [f"p{k // 3}" for k in range(60)]
    model = NICKClassifier(C=(0.01, 1))
    alone, piped = (cross_validated(adata, one).predictions["probability"] for one in (model, make_pipeline(model)))
    assert_allclose(piped, alone, atol=1e-5)
    search = GridSearchCV(LogisticRegression(), {"max_iter": [500]}, cv=GroupKFold(2))
    assert cross_validated(adata, make_pipeline(StandardScaler(), search)).score > 0.8


def test_none_is_no_network(adata):
    none, plain, auto = (cross_validated(adata, one).predictions for one in (NICKClassifier(None), "svm", "nick"))
    assert none.equals(plain)
    assert not none.equals(auto)
    with pytest.raises(ValueError, match="uses no network"):
        nb.tl.permutation_test(adata, "outcome", model=NICKClassifier(None))


def test_a_linear_pipeline_is_saved_as_a_signature(adata):
    model = make_pipeline(TTestSelector(30), StandardScaler(), LogisticRegression())
    signature, X = analysed(adata, model).signature, adata.to_df()
    assert len(signature.genes) == 30
    assert_allclose(signature.predict(X)["score"], model.fit(X, adata.obs["outcome"]).decision_function(X), atol=1e-8)


def test_a_model_without_weights_gets_a_verdict_and_no_signature(adata):
    result = analysed(adata, "knn")
    assert result.auc == cross_validated(adata, "knn").score
    assert result.auc_nick == cross_validated(adata, "nick_ridge").score
    assert result.signature is None
    assert "no signature is saved" in result.summary()


def test_without_a_network_the_default_is_two_ridges_averaged(adata):
    X, y = adata.to_df(), adata.obs["outcome"].to_numpy()
    centred, response = (X - X.mean()).to_numpy(), 2 * (y - y.mean())

    def ridge(prior):
        prior = prior / (centred**2 @ prior).mean()
        weights = np.linalg.solve(centred.T @ centred + np.diag(1 / prior), centred.T @ response)
        return weights / (centred @ weights).std(), (centred @ weights).std()

    (broad, one), (focused, two) = ridge(np.ones(200)), ridge(X.corrwith(adata.obs["outcome"]).to_numpy() ** 4)
    expected = (broad + focused) / 2 * (one + two) / 2
    assert_allclose(NICKRidgeClassifier(None, average=True).fit(X, y).coef_[0], expected, atol=1e-9)


def test_no_modules_import_each_other_in_a_circle():
    imports = {}
    for path in (ROOT / "nickbio").rglob("_*.py"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        nodes = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
        sources = [(resolve_name("." * n.level + (n.module or ""), name.rpartition(".")[0]), n.names) for n in nodes]
        imports[name] = {one for source, names in sources for one in (source, *(f"{source}.{n.name}" for n in names))}
    assert "nickbio.models._nick._trainer" in imports["nickbio.models._nick._base"]
    TopologicalSorter(imports).prepare()
