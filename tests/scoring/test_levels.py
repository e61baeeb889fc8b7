from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose

import nickbio as nb
from nickbio.preparation._values import prepared
from nickbio.stats._outcomes._calibration import Calibration

GENES = [f"G{i}" for i in range(200)]
MARKERS, REFERENCES = GENES[:20], GENES[20:24]
PANEL = MARKERS + REFERENCES
DIRECTIONS = np.resize([1.0, -1.0], 20)


def cohort(seed, n=80):
    """log2 values, and an outcome."""
    rng, levels = np.random.default_rng(seed), np.random.default_rng(0).uniform(5, 12, 200)
    levels[20:24] = [11, 12, 10.5, 11.5]
    outcome, values = np.arange(n) % 2, rng.normal(0, 0.8, (n, 200))
    values[:, :20] += 0.5 * np.outer(outcome - 0.5, DIRECTIONS)
    values[:, 20:24] *= 0.2
    return pd.DataFrame(values + levels, [f"s{seed}_{i}" for i in range(n)], GENES), outcome


def raw(logs, scale):
    return {"log": logs, "linear": 2**logs, "abundance": 2**logs - 1, "counts": (2**logs).round()}[scale]


def panel(values, scale="log"):
    x, preparation, _ = prepared(AnnData(values), layer=None, scale=scale)
    own = x[:, :24]
    weights = np.abs(DIRECTIONS + 0.4) * DIRECTIONS / 5
    signature = nb.models.Signature(
        kind="classes",
        genes=PANEL,
        reference_genes=REFERENCES,
        weights=np.r_[weights, np.full(4, -weights.sum() / 4)][None],
        intercept=np.zeros(1),
        center=own.mean(axis=0),
        spread=own.std(axis=0),
        classes=["0", "1"],
        calibration=Calibration(1.0, np.zeros(1)),
        threshold=0.5,
        preparation=preparation,
        provenance={"target": "outcome", "n_samples": len(x)},
    )
    return signature.with_training_range(own).with_likeness(x, values.columns)


def predicted(values, signature, **options):
    adata = values if isinstance(values, AnnData) else AnnData(values)
    return nb.get.result(nb.tl.predict(adata, signature, copy=True, **options), "predict").table


TRAINING, NEW, OUTCOME = cohort(1)[0], *cohort(2)
PATIENT, SIGNATURE = NEW.iloc[:1][PANEL], panel(TRAINING)


def formula(logs):
    return (logs[PANEL].to_numpy() - SIGNATURE.center) @ SIGNATURE.weights[0]


@pytest.mark.parametrize("scale", ["log", "linear", "abundance", "counts"])
def test_one_patient_scores_the_same_from_the_panel_alone_at_any_amount(scale):
    signature, values = panel(raw(TRAINING, scale), scale), raw(NEW, scale)
    whole = predicted(values, signature)["score"]
    assert_allclose(whole, formula(NEW), atol=0.05)
    for fold in (0.003, 0.37, 1, 64):
        patient = values.iloc[:1][PANEL]
        patient = patient + np.log2(fold) if scale == "log" else patient * fold
        assert_allclose(predicted(patient, signature)["score"], whole[0], atol=1e-9)
    assert_allclose(predicted(35 - PATIENT, signature, scale="ct")["score"], whole[0], atol=0.05)


def test_a_gap_and_the_explanation_do_not_depend_on_the_amount():
    patient = PATIENT.assign(G0=np.nan, G20=np.nan)
    parts = [
        nb.get.result(nb.tl.contributions(AnnData(one), SIGNATURE, "s2_0", copy=True), "contributions").table
        for one in (patient, patient + 3)
    ]
    assert_allclose(*(part.set_index("gene").loc[PANEL, "contribution"] for part in parts), atol=1e-9)


@pytest.mark.parametrize("scale", ["log", "linear", "counts"])
@pytest.mark.parametrize("start", [16, 35])
def test_ct_values_without_the_option_are_refused_by_name(scale, start):
    with pytest.raises(ValueError, match=r'scale="ct"|another scale' if start == 16 else 'scale="ct"'):
        predicted(start - PATIENT, panel(raw(TRAINING, scale), scale))


def test_log10_ratios_take_no_cycles():
    means = TRAINING.mean()
    signature, cycles = panel((TRAINING - means) * np.log10(2)), 25 - (NEW - means)[PANEL]
    with pytest.raises(ValueError, match='scale="ct"'):
        predicted(cycles.iloc[:1], signature)
    with pytest.raises(ValueError, match=r"base 10.*recalibrated"):
        predicted(cycles, signature, scale="ct")


@pytest.mark.parametrize("layout", ["wide", "turned", "long"])
def test_undetermined_is_the_least(tmp_path, layout):
    cycles = (35 - PATIENT).astype(object).assign(G0="Undetermined").rename_axis("Sample Name")
    long = cycles.melt(ignore_index=False, var_name="Target Name", value_name="CT")
    {"wide": cycles.T, "turned": cycles, "long": long}[layout].to_csv(tmp_path / "ct.csv")
    adata = nb.io.read_expression(tmp_path / "ct.csv", features=PANEL)
    assert_allclose(predicted(adata, SIGNATURE)["score"], formula(PATIENT.assign(G0=-5.0)))


def test_a_blank_and_a_sample_without_reference_genes_get_no_score():
    cycles = 35 - NEW.iloc[:10][PANEL]
    cycles.iloc[0], cycles.iloc[1, 20:], cycles.iloc[2, 20:] = 40, 40, np.nan
    cycles.iloc[3] = np.random.default_rng(0).uniform(36, 39, 24)
    cycles.iloc[4] = cycles.iloc[3] - 5
    table = predicted(cycles, SIGNATURE, scale="ct")
    assert table["score"].isna().tolist() == [True] * 5 + [False] * 5
    assert table["reason"][1:3].str.contains("reference genes").all()


@pytest.mark.parametrize("scale", ["log", "counts"])
@pytest.mark.parametrize("n_references", [1, 4])
def test_a_recalibrated_panel_scores_single_patients_of_its_platform(scale, n_references):
    rng = np.random.default_rng(3)
    cycles = (33 - NEW[PANEL] + rng.normal(0, 2, 24) + rng.normal(0, 1, (80, 1))).iloc[:, : 20 + n_references]
    adata = AnnData(cycles, obs=pd.DataFrame({"outcome": OUTCOME}, cycles.index))
    nb.tl.validate(adata, "outcome", training=panel(raw(TRAINING, scale), scale), scale="ct")
    result = nb.get.result(adata, "validate")
    again = nb.models.Signature.from_json(result.recalibrated.to_json())

    assert result.auc > 0.8
    assert again.reference_genes == REFERENCES[:n_references]
    assert abs(again.weights.sum()) < 1e-9
    alone = [predicted(cycles.iloc[[i]] + 2, again)["score"][0] for i in range(3)]
    assert_allclose(alone, result.predictions["score"][:3])


def test_a_validation_never_scores_ct_values_backwards():
    adata = AnnData(35 - NEW[PANEL], obs=pd.DataFrame({"outcome": OUTCOME}, NEW.index))
    for signature in (SIGNATURE, replace(SIGNATURE, reference_genes=[])):
        with pytest.raises(ValueError, match='scale="ct"'):
            nb.tl.validate(adata, "outcome", training=signature)
