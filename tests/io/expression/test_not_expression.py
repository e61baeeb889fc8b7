"""Statistics, calls, scores and mutations beside the expression are kept as annotation."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nickbio as nb

TABLES = Path(__file__).parents[1] / "tables"
EXPECTED = json.loads((TABLES / "expected.json").read_text("utf-8"))
GENES = ["TP53", "ESR1", "MYC", "EGFR", "CCND1", "BRCA1", "MKI67", "PTEN", "ERBB2", "FOXA1"]


@pytest.fixture
def read(tmp_path):
    def read(frame, corner):
        frame.to_csv(tmp_path / "table.csv", index_label=corner)
        return nb.io.read_expression(tmp_path / "table.csv")

    return read


def levels(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).uniform(5, 12, (len(rows), len(columns))).round(2), rows, columns)


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        *[(name, 0) for name in ("statistics_columns", "contrast_columns", "illumina_detection", "genomestudio")],
        *[("affymetrix_calls", 0), ("risk_table", 0), ("metabric_table", 0), ("maxquant_silac", 3)],
    ],
)
def test_known_answers(name, choice, tmp_path):
    call, expect = EXPECTED[name]["call"], EXPECTED[name]["expect"]
    answer = expect | expect.get("any_of", [{}])[choice]
    adata = nb.io.read_expression(TABLES / call["read_expression"], call["samples"] and TABLES / call["samples"])
    adata.write_h5ad(tmp_path / "copy.h5ad")
    if "log_transform" in call.get("then", []):
        nb.pp.log_transform(adata)
    if "collapse_probes" in call.get("then", []):
        adata = nb.pp.collapse_probes(adata)
    assert sorted(adata.obs_names) == sorted(answer["obs_names"])
    assert sorted(adata.var_names) == sorted(answer.get("var_names") or answer["var_names_after_then"])
    for sample, gene, value in answer["values"]:
        assert adata.to_df().loc[sample, gene] == pytest.approx(value, abs=answer.get("tolerance", 1e-6))
    for column, cells in answer.get("obs", {}).items():
        assert adata.obs.loc[answer["obs_names"], column].tolist() == cells


@pytest.mark.parametrize("samples", [list("ABCDEF"), ["FDR_1", "FDR_2", "T_1", "T_2"], ["a_logCPM", "b_logCPM"]])
@pytest.mark.parametrize("first", [False, True])
def test_limmas_columns_are_told_from_samples_with_like_names(read, samples, first):
    tests = levels(GENES, ["logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B"])
    tests[["P.Value", "adj.P.Val"]] /= 20
    parts = [tests, levels(GENES, samples)]
    adata = read(pd.concat(parts if first else parts[::-1], axis=1), "gene")
    assert list(adata.obs_names) == samples
    assert set(adata.var) == set(tests)


@pytest.mark.parametrize("cells", [np.linspace(0, 0.9, 10), list("PPAMPPAPPA")])
def test_columns_that_take_turns_with_the_samples_need_no_telling_name(read, cells):
    frame = levels(GENES, ["a", "a.1", "c", "c.1", "d", "d.1"])
    for name in frame.columns[1::2]:
        frame[name] = cells
    assert list(read(frame, "gene").obs_names) == ["a", "c", "d"]


@pytest.mark.parametrize(
    ("before", "features", "after"),
    [
        (["futime", "fustat"], [f"AC01234{i}.1" for i in range(6)], ["riskScore"]),
        (["TMB", "purity"], GENES, ["StromalScore", "nomogram"]),
        (["futime"], ["AC012345.1", *GENES, "LINC99999"], ["risk_score"]),
        ([], ["CTGF", *GENES], ["TMB"]),
        ([], ["5S_rRNA", *GENES, "Metazoa_SRP", "Y_RNA"], []),
        ([], ["Eotaxin", *GENES[:5], "Leptin", *GENES[5:], "Resistin"], []),
    ],
)
def test_with_samples_in_rows_only_the_features_are_expression(read, before, features, after):
    adata = read(levels([f"GSM{i}" for i in range(12)], before + features + after), "id")
    assert (list(adata.var_names), list(adata.obs)) == (features, before + after)


def test_donors_with_400_columns_join_without_warnings(tmp_path, recwarn):
    cells = levels([f"cell{i}" for i in range(6)], GENES).assign(donor=list("aabbcc"))
    cells.to_csv(tmp_path / "cells.csv", index_label="barcode")
    donors = levels(list("abc"), [f"x{i}" for i in range(400)])
    adata = nb.io.read_expression(tmp_path / "cells.csv", donors, orientation="samples")
    assert adata.obs["x399"].tolist() == donors["x399"].repeat(2).tolist()
    assert not recwarn.list


def test_a_sample_table_of_silac_experiments_gets_their_ratios():
    samples = pd.DataFrame({"group": ["a", "b", "a"]}, index=["rep1", "rep2", "rep3"])
    adata = nb.io.read_expression(TABLES / "maxquant_silac/proteinGroups.txt", samples)
    assert adata.to_df()["P04637"].to_dict() == {"rep1": 0.503, "rep2": 0.8442, "rep3": 1.5753}
