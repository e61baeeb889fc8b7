"""Logged counts, counts with lengths, and intensities below 0."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nickbio as nb
from nickbio.differential._two_classes import two_class_test
from nickbio.preparation._values import prepared
from nickbio.samples._target import Target
from nickbio.scoring._new_data import gene_expression
from nickbio.stats._values._counts import are_logged_counts

TABLES = Path(__file__).parents[1] / "io" / "tables"
SWITCH = TABLES / "isoform_switch"


def xena():
    folder = TABLES / "xena_log_counts"
    return nb.io.read_expression(folder / "TCGA-DEMO.htseq_counts.tsv", folder / "samples.tsv")


def salmon():
    return nb.io.read_expression(SWITCH / "salmon", SWITCH / "samples.tsv")


def background():
    return nb.io.read_expression(TABLES / "background_negatives" / "background_subtracted.tsv")


def fold_changes(adata, target, positive):
    return two_class_test(adata, Target(target=target, positive=positive), covariates=[], treat=None)[0].table["logFC"]


def stored_signature(ready):
    values, n = ready.to_df(), ready.n_vars
    signature = {
        "format_version": 3,
        "type": "Signature",
        "genes": list(values),
        "weights": [[1.0] * n],
        "intercept": [0.0],
        "center": values.mean().tolist(),
        "spread": values.std().tolist(),
        "kind": "binary",
        "classes": ["a", "b"],
        "calibration": None,
        "reference_probes": {},
    }
    plain = nb.models.Signature.from_json(json.dumps(signature))
    return replace(plain, preparation=prepared(ready, layer=None).preparation).to_json()


def as_new(adata, text):
    signature = nb.models.Signature.from_json(text)
    new = gene_expression(adata, signature, probes=None, scale=None, layer=None, exact=True)
    return new.expression[signature.genes]


def test_depth_in_logged_counts_is_no_difference():
    adata, counts = xena(), xena()
    counts.X = (2**counts.X - 1).round()
    for one in (adata, counts):
        nb.pp.prepare(one)
    assert_allclose(adata.X, counts.X)
    assert abs(fold_changes(adata, "group", "late").median()) < 0.4


@pytest.mark.parametrize("decimals", [2, 3, 4, 8])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_logged_counts_are_told_from_other_logs(decimals, dtype):
    linear = np.random.default_rng(0).lognormal(3, 2, (12, 300))
    assert are_logged_counts(np.log2(linear.round() + 1).round(decimals).astype(dtype))
    for other in (linear + 1, np.maximum(linear, 20), np.maximum(linear, 50), linear.round() * 1.07 + 1):
        assert not are_logged_counts(np.log2(other).round(decimals).astype(dtype))


def test_logs_of_whole_intensities_are_counts_only_if_expected():
    rng = np.random.default_rng(0)
    logs = np.log2((rng.lognormal(5, 1.5, 500) * rng.lognormal(0, 0.2, (12, 500))).round() + 1)
    assert not are_logged_counts(logs)
    assert are_logged_counts(logs, expected=True)
    assert are_logged_counts(np.log2((2**logs - 1) * np.arange(1, 13)[:, None] + 1))


def test_logged_counts_stay_if_stated():
    assert_allclose(nb.pp.prepare(xena(), scale="log", copy=True).X, xena().X)


def test_another_isoform_is_no_difference():
    adata = nb.pp.prepare(salmon(), probes=SWITCH / "tx2gene.tsv", copy=True)
    assert_allclose(fold_changes(adata, "condition", "trt")[["TP53", "ESR1"]], [0, 2], atol=0.5)
    assert_allclose(nb.pp.prepare(adata, copy=True).X, adata.X)

    # tximport's lengthScaledTPM, from the files' own TPM.
    files = {
        name: pd.read_csv(SWITCH / "salmon" / name / "quant.sf", sep="\t", index_col=0) for name in adata.obs_names
    }
    tpm = pd.DataFrame({name: file["TPM"] for name, file in files.items()})
    bases = pd.DataFrame({name: file["TPM"] * file["EffectiveLength"] for name, file in files.items()})
    of_gene = adata.var["probes"].str.split("///").explode()
    of_gene = pd.Series(of_gene.index, of_gene)
    tpm, bases = tpm.groupby(of_gene).sum(), bases.groupby(of_gene).sum()
    theirs, ours = tpm.mul((bases / tpm).mean(axis=1), axis=0), adata.to_df("counts").T
    assert_allclose(ours / ours.sum(), (theirs / theirs.sum()).loc[ours.index], rtol=1e-3)


def test_intensities_below_zero_are_the_lowest():
    adata = background()
    adata.X[0, 0] = -9999
    logs = nb.pp.log_transform(adata, copy=True).X
    assert np.argwhere(np.isnan(logs)).tolist() == [[0, 0]]
    assert (logs[adata.X < 0][1:] == np.nanmin(logs)).all()
    assert_allclose(logs[adata.X > 1], np.log2(adata.X[adata.X > 1]))


def test_an_unforeseen_negative_is_its_samples_lowest():
    logs = nb.models.Preparation(scale="linear").logs(np.array([[-3, 0.25, 0, 8], [-3, 4, 0, 8]]))
    assert_allclose(logs, [[-2, -2, np.nan, 3], [0, 2, np.nan, 3]])


def test_format_2_keeps_negatives_missing():
    stored = json.loads(stored_signature(nb.pp.prepare(background(), copy=True)))
    old = {key: value for key, value in stored.items() if key not in ("floor", "lengths", "literal_values")}
    values = as_new(background(), json.dumps(old | {"format_version": 2}))
    assert (values.isna() == (background().to_df() <= 0)).all(axis=None)


@pytest.mark.parametrize(("read", "probes"), [(xena, None), (salmon, SWITCH / "tx2gene.tsv"), (background, None)])
def test_a_sample_alone_is_prepared_as_in_training(read, probes):
    ready = nb.pp.prepare(read(), probes=probes, copy=True)
    text = stored_signature(ready)
    for adata in (read(), ready):
        assert_allclose(as_new(adata, text), ready.X)
        assert_allclose(as_new(adata[[-1]].copy(), text), ready.X[[-1]])
