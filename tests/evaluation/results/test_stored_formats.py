"""Files that a released version wrote must open whole in every later one. Never regenerate `stored/`."""

import json
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nickbio as nb
from nickbio.evaluation import Result
from nickbio.report._methods import methods

RELEASES = sorted((Path(__file__).parents[1] / "stored").iterdir())


def assert_holds(found, expected):
    """Everything in `expected` is in `found`, which a later version may have added to."""
    if isinstance(expected, list) and expected and isinstance(expected[0], dict):
        for ours, theirs in zip(found, expected, strict=True):
            assert_holds(ours, theirs)
        return
    if not isinstance(expected, dict):
        assert found == expected
        return
    for key in expected.keys() - {"format_version"}:
        assert_holds(found[key], expected[key])


@pytest.mark.parametrize("folder", RELEASES, ids=lambda path: path.name)
def test_stored_results_open_whole_and_predict_as_they_did(folder, tmp_path):
    adata, text = anndata.read_h5ad(folder / "data.h5ad"), (folder / "results.json").read_text("utf-8")
    expected = pd.read_csv(folder / "expected_predictions.csv", dtype={"prediction": str})
    for result in (Result.from_json(text), nb.get.result(adata, "analyze")):
        assert_holds(json.loads(result.to_json()), json.loads(text))
    for signature in (folder / "signature.json", Result.from_json(text), nb.get.result(adata, "analyze")):
        nb.tl.predict(adata, signature)
        table = nb.get.result(adata, "predict").table
        assert_allclose(table[["score", "probability"]], expected[["score", "probability"]], atol=1e-10)
        assert table["prediction"].tolist() == expected["prediction"].tolist()
    nb.report.write(adata, tmp_path / "report.html")


def test_a_newer_format_is_refused():
    for read, name in [(Result.from_json, "results.json"), (nb.models.Signature.from_json, "signature.json")]:
        stored = json.loads((RELEASES[-1] / name).read_text("utf-8")) | {"format_version": 99}
        with pytest.raises(ValueError, match=r"format version 99.*Upgrade nickbio"):
            read(json.dumps(stored))
    adata = anndata.read_h5ad(RELEASES[-1] / "data.h5ad")
    adata.uns["analyze"]["format_version"] = 99
    with pytest.raises(ValueError, match="format version 99"):
        nb.get.result(adata, "analyze")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "not a JSON object"),
        (lambda text: "[1, 2]", "not a JSON object"),
        (lambda text: "{}", "no format_version"),
        (lambda text: text.replace('"genes": [', '"genes": ["extra", '), "damaged.*shapes"),
        (lambda text: text.replace('"Signature"', '"Analysis"'), "not a signature"),
    ],
)
def test_a_damaged_signature_is_refused(damage, message):
    with pytest.raises(ValueError, match=message):
        nb.models.Signature.from_json(damage((RELEASES[-1] / "signature.json").read_text("utf-8")))


def test_awkward_labels_and_numbers_survive_both_forms(adata, tmp_path):
    adata.obs["type"] = ["ER+/HER2-", "inf", "三阴性"] * 20
    nb.tl.analyze(adata, "type", n_permutations=1, n_repeats=1)
    table = pd.DataFrame({"t": [np.inf, np.nan], "p": [np.nan, np.nan]}, index=["a/b", "NA"])
    nb.get.store(adata, "odd", nb.evaluation.Duplicates(table=table, n_genes=0))
    adata.write_h5ad(tmp_path / "data.h5ad")
    reread = anndata.read_h5ad(tmp_path / "data.h5ad")
    for key in ("analyze", "odd"):
        text = nb.get.result(adata, key).to_json()
        assert nb.get.result(reread, key).to_json() == Result.from_json(text).to_json() == text
    pd.testing.assert_frame_equal(Result.from_json(text).table, table)


def test_the_methods_of_an_old_result_do_not_claim_wider_intervals():
    old = Result.from_json((RELEASES[0] / "results.json").read_text("utf-8"))
    adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    nb.tl.permutation_test(adata, "outcome", n_permutations=3, n_jobs=1)
    assert "widened" not in " ".join(methods(old))
    assert "widened" in methods(nb.get.result(adata, "permutation_test"))[0]


def test_an_old_result_keeps_its_verdict_and_its_warnings(tmp_path):
    stored = json.loads((RELEASES[1] / "results.json").read_text("utf-8"))
    stored["network_test"] |= {"verdict": "helps", "difference_ci": [-0.01, 0.05]}
    stored["borrowing"]["params"]["warnings"] = ["Half of these may be its patients."]
    result, holder = Result.from_json(Result.from_json(json.dumps(stored)).to_json()), anndata.AnnData()
    nb.get.store(holder, "analyze", result)
    nb.report.write(holder, tmp_path / "report.html")
    assert "'modules', helps" in result.summary()
    assert "The network helps" in (tmp_path / "report.html").read_text("utf-8")
    for text in (result.summary(), (tmp_path / "report.html").read_text("utf-8")):
        for phrase in ("Run it again.", "Half of these may be its patients."):
            assert phrase in text
