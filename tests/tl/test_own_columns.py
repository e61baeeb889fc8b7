import anndata
import numpy as np
import pandas as pd
import pytest

import nickbio as nb

QUICK = {"n_repeats": 1, "n_jobs": 1, "network_key": False}


@pytest.fixture
def adata():
    return nb.datasets.simulate(n_samples=60, n_genes=100)


def test_scores_and_weights_stand_by_their_samples_and_genes(adata):
    adata.obs["outcome"] = adata.obs["outcome"].where(np.arange(60) != 3)
    nb.tl.analyze(adata, "outcome", mask_var=np.arange(100) > 0, key_added="fit", **QUICK)
    result = nb.get.result(adata, "fit")
    predictions = result.cross_validation.predictions
    assert adata.obs["fit_score"].dropna().to_dict() == dict(predictions[["sample", "score"]].to_numpy())
    weights = dict(zip(result.signature.genes, result.signature.weights[0], strict=True))
    assert adata.var["fit_weight"].dropna().to_dict() == pytest.approx(weights)


def test_a_second_run_replaces_its_own_columns_but_never_the_users(adata, tmp_path):
    nb.tl.analyze(adata, "outcome", **QUICK)
    adata.write_h5ad(tmp_path / "data.h5ad")
    adata = anndata.read_h5ad(tmp_path / "data.h5ad")[10:, 10:].copy()
    adata.var["analyze_weight"] = 1.0
    with pytest.warns(UserWarning, match="analyze_weight_2"):
        nb.tl.analyze(adata, "outcome", **QUICK)
    assert list(adata.obs.filter(like="analyze")) == ["analyze_score"]
    assert list(adata.var.filter(like="analyze")) == ["analyze_weight", "analyze_weight_2"]
    assert (adata.var["analyze_weight"] == 1).all()


@pytest.mark.parametrize(("key", "model"), [("batch", None), ("patient", "knn"), ("gene_symbol", None), ("a", "knn")])
def test_a_later_run_does_not_take_them_for_donors_batches_or_genes(adata, key, model):
    fresh = nb.get.result(nb.tl.analyze(adata, "outcome", copy=True, **QUICK))
    nb.tl.analyze(adata, "outcome", model, key_added=key, **QUICK)
    nb.pp.prepare(adata)
    nb.tl.analyze(adata, "outcome", **QUICK)
    again = nb.get.result(adata)
    assert (again.auc, again.n_genes, again.params["design"]) == (fresh.auc, fresh.n_genes, fresh.params["design"])


def test_each_of_three_classes_has_its_weights(adata, tmp_path):
    adata.obs["type"] = pd.Categorical(["ER+/HER2-", "HER2", "basal"] * 20)
    nb.tl.analyze(adata, "type", **QUICK)
    basal = nb.get.result(adata).genes.query("`class` == 'basal'").set_index("gene")["weight"]
    assert adata.var["analyze_weight_basal"].to_dict() == basal.to_dict()
    adata.write_h5ad(tmp_path / "data.h5ad")
