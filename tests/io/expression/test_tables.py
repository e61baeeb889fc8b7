"""Each expression file in tables/ gives the answer that tables/expected.json holds."""

import json
from contextlib import suppress
from pathlib import Path

import anndata
import numpy as np
import pytest

import nickbio as nb

TABLES = Path(__file__).parents[1] / "tables"
EXPECTED = json.loads((TABLES / "expected.json").read_text("utf-8"))
# Networks and clinical tables have tests of their own.
CASES = [
    *("featurecounts", "folder_star", "folder_gdc", "folder_salmon", "folder_htseq", "one_file_star", "one_file_gdc"),
    *("one_file_salmon", "par_y", "symbol_bar_entrez", "hugo_and_entrez", "h5ad_feature_name", "gct_with_cls"),
    *("gct_1_3", "xena_corner", "long_table", "maxquant", "tenx_folder", "tenx_h5", "dates_in_xlsx", "geo_line_feed"),
    *("fractional_counts", "zeros_and_negatives", "xena_log_counts", "statistics_columns", "contrast_columns"),
    *("illumina_detection", "genomestudio", "affymetrix_calls", "qpcr_table", "qpcr_export", "nanostring_table"),
    *("folder_rcc", "olink_npx", "risk_table", "metabric_table", "gdc_diagnoses", "tenx_multi", "tenx_outs"),
    *("tenx_two_genomes", "htseq_fractions", "maxquant_silac", "folder_star_outputs", "background_negatives"),
]


def read(call):
    if "read_geo" in call:
        return nb.io.read_geo(TABLES / call["read_geo"])
    adata = nb.io.read_expression(TABLES / call["read_expression"], call.get("samples") and TABLES / call["samples"])
    if "log_transform" in call.get("then", []):
        nb.pp.log_transform(adata)
    return nb.pp.collapse_probes(adata) if "collapse_probes" in call.get("then", []) else adata


def assert_holds(adata, answer):
    frame = adata.to_df()
    assert list(adata.shape) == answer.get("shape", list(adata.shape))
    assert sorted(adata.obs_names) == sorted(answer.get("obs_names", adata.obs_names))
    assert sorted(adata.var_names) == sorted(answer.get("var_names", answer.get("var_names_after_then", frame)))
    assert frame.isna().to_numpy().sum() == answer.get("n_missing", 0)
    for sample, gene, value in answer.get("values", []):
        found = frame.loc[adata.obs_names[0] if sample == "*" else sample, gene]
        np.testing.assert_allclose(found, np.nan if value is None else value, 0, answer.get("tolerance", 1e-6))
    for low, high in answer.get("below", []):
        assert frame.loc[*low] < frame.loc[*high]
    for name, cells in answer.get("obs", {}).items():
        table = adata.obs.loc[answer["obs_names"]].astype(object)
        columns = table.where(table.notna(), None).to_dict("list")
        assert cells in columns.values() if name == "*" else columns[name] == cells


@pytest.mark.filterwarnings("ignore:.*1 gene names are dates")
@pytest.mark.parametrize("name", CASES)
def test_gives_a_right_answer_and_survives_h5ad(name, tmp_path):
    expect = EXPECTED[name]["expect"]
    read(EXPECTED[name]["call"]).write_h5ad(tmp_path / "copy.h5ad")
    adata = anndata.read_h5ad(tmp_path / "copy.h5ad")
    *others, first = [expect | one for one in expect.get("any_of", [{}]) if "error_mentions" not in one][::-1]
    for answer in others:
        with suppress(AssertionError, KeyError):
            assert_holds(adata, answer)
            return
    assert_holds(adata, first)
