"""Nothing meets its own patients unawares, and nothing of an earlier run is lost."""

import json
import shutil
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

import nickbio as nb

OWN = "this very data"


def results(folder):
    return json.loads(Path(folder, "results.json").read_text(encoding="utf-8"))


def cohort(name):
    adata = nb.io.read_expression(f"{name}.csv", f"{name}_samples.csv")
    nb.pp.add_network(adata, nb.io.read_network("network.csv"))
    return adata


def test_own_tables(trap, run):
    trap("own_tables")
    run("differential A --target y --out de.csv")
    run("analyze A --target y N --repeats 1 --signature-size 10 --out out")
    assert OWN in run("analyze A --target y N --borrow de.csv --out x", refused=True)
    assert OWN in run("analyze A --target y N --borrow out/genes.csv --out x", refused=True)
    assert OWN in run("validate out/genes.csv A --target y --out x", refused=True)
    assert "no validation" in run("validate out/genes.csv A --target y --keep-overlap --out x")

    tests, genes, adata = pd.read_csv("de.csv"), pd.read_csv("out/genes.csv"), cohort("a")
    assert list(tests) == ["gene", "logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B", "lineage"]
    assert len(tests.dropna()) == 300
    assert not any(name in Path("de.csv").read_text() for name in adata.obs_names[10:] + ",")
    adata.obs_names = [f"patient {i}" for i in range(80)]
    tests.sample(frac=1, random_state=0).round(2).to_csv("saved.csv", sep=";", decimal=",", encoding="utf-8-sig")
    nb.tl.differential_expression(adata, "~ y")
    copies = [
        "saved.csv",
        shutil.copy("out/short_signature.json", "moved.json"),
        tests.head(3),
        tests[["gene", "logFC"]].round(2),
        tests[["gene", "logFC"]].head(10),
        tests.head(30).assign(direction=np.where(tests["t"][:30] > 0, "up", "down"))[["gene", "direction"]],
        genes[["gene", "weight"]],
        genes[["gene", "weight"]].head(40),
        nb.get.result(adata, "differential_expression").table,
    ]
    for copy in copies:
        with pytest.raises(ValueError, match=OWN):
            nb.tl.validate(adata, "y", copy)


def test_another_cohorts_tables_are_scored_and_keep_their_meaning(trap, run):
    trap("recalibrated_twice")
    run("differential A --target y --out de.csv")
    run("analyze A --target y N --repeats 1 --out out")
    run("analyze B --target y N --repeats 1 --borrow de.csv --out both")
    assert results("both")["borrowing"]["n_overlap"] == 0
    new, scores = cohort("b"), []
    truth = pd.Series(1.0, new.var_names[:30])
    for source in ["out", "out/genes.csv", pd.read_csv("de.csv")[["gene", "logFC"]], truth]:
        nb.tl.validate(new, "y", source, harmonize="zscore")
        scores.append(nb.get.result(new, "validate").auc)
    assert min(scores) > 0.75
    assert scores[1] == pytest.approx(scores[0])
    for source in ("both/genes.csv", "both/signature.json"):
        assert OWN in run(f"validate {source} A --target y --out x", refused=True)


def test_recalibrated_twice(trap, run):
    trap("recalibrated_twice")
    run("analyze A --target y N --repeats 1 --out out")
    run("validate out B --target y --out v")
    again = "validate v/recalibrated_signature.json {} --target y --out x"
    assert f"recalibrated on {OWN}" in run(again.format("B"), refused=True)
    assert f"trained on {OWN}" in run(again.format("A"), refused=True)


def test_partly_shared(trap, run):
    trap("partly_shared")
    run("analyze A --target y N --repeats 1 --out out")
    shutil.copy("out/signature.json", "lent.json")
    shared = {f"b_{i}" for i in range(27)}
    run("analyze B --target y N --repeats 1 --borrow lent.json --out x")
    assert set(results("x")["borrowing"]["overlap"]["columns"]["sample"]) == shared
    assert results("x")["n_samples"] == 123
    run("differential A --target y --out de.csv")
    new = cohort("b")
    for source in ("lent.json", "out/genes.csv", "de.csv"):
        nb.tl.validate(new, "y", source)
        assert set(nb.get.result(new, "validate").overlap["sample"]) == shared

    joined = anndata.concat({"a": cohort("a"), "b": new}, label="cohort")
    nb.pp.add_network(joined, nb.io.read_network("network.csv"))
    nb.tl.leave_one_cohort_out(joined, "y", "cohort", groups=False, n_permutations=1, n_jobs=1)
    assert nb.get.result(joined, "leave_one_cohort_out").table["n_overlap"].tolist() == [27, 27]

    for signature in ("out", "lent.json"):
        assert "in-sample" in run(f"predict {signature} b.csv --explain b_3 --out parts.csv")
        assert "in-sample" not in run(f"predict {signature} b.csv --explain b_99 --out parts.csv")
        for sample in ("b_3", "b_99"):
            nb.tl.contributions(alone := new[[sample]].copy(), signature, sample)
            assert bool(nb.get.result(alone, "contributions").in_sample) == (sample in shared)
    assert OWN in run("validate parts.csv A --target y --out x2", refused=True)


def test_own_h5ad(trap, run):
    trap("own_h5ad")
    before = Path("mine.h5ad").read_bytes()
    assert "--force" in run("convert a.csv --out mine.h5ad", refused=True)
    assert Path("mine.h5ad").read_bytes() == before


def test_second_model(trap, run):
    trap("second_model")
    run("analyze A --target y --signature-size 10 N --repeats 1 --out out")
    names = ["genes.csv", "modules.graphml", "panel.csv", "short_signature.json", "signature.json"]
    before = {name: Path("out", name).read_bytes() for name in names}
    said = run("analyze A --target y --model knn N --repeats 1 --out out")
    assert all(name in said for name in [*names, "earlier-1"])
    assert {path.name: path.read_bytes() for path in Path("out/earlier-1").iterdir()} == before
    assert not any(Path("out", name).exists() for name in names)
