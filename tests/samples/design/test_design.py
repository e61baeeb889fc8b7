"""Donors and batches must not pass for signal, even when nobody names them."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import stats

import nickbio as nb
from nickbio.stats._outcomes._outcome import Classes, Continuous


def cross_validated(adata, target="y", **options):
    nb.tl.cross_validate(adata, target, **{"n_repeats": 1, "n_jobs": 1} | options)
    return nb.get.result(adata, "cross_validate")


def noise(seed, shared, **columns):
    rng = np.random.default_rng(seed)
    values = 8 + rng.normal(size=(120, 500)) + 0.5 * rng.normal(size=(shared.max() + 1, 500))[shared]
    return AnnData(values, pd.DataFrame(columns).rename(index=str))


def plates(seed, **columns):
    plate = np.arange(120) // 60
    return noise(seed, plate, **{"y": 1 * (np.arange(120) % 60 < 10) ^ plate, "Plate ID": plate + 1} | columns)


def test_a_patient_column_keeps_noise_at_chance():
    donor = np.arange(120) // 4
    cohorts = [noise(seed, donor, y=donor % 2, Patient=[f"P{k}" for k in donor]) for seed in range(8)]
    found = [cross_validated(one) for one in cohorts]
    assert np.mean([one.score for one in found]) == pytest.approx(0.5, abs=0.1)
    assert found[0].notes["note"].str.contains("same 'Patient' stayed in one fold").any()
    assert cross_validated(cohorts[0], groups=False).score > 0.8


def test_single_cells_are_split_by_donor(shared):
    folder = shared / "data/benchmark/sc_melanoma_sadefeldman"
    cells = nb.io.read_expression(folder / "expression.tsv.gz", folder / "samples.tsv")
    tested = cross_validated(cells, "label", model="svm").out_of_fold
    assert tested.groupby(cells.obs["donor"][tested["sample"]].to_numpy())["fold"].nunique().max() == 1


@pytest.mark.parametrize("model", ["default", "svm"])
def test_a_plate_that_tracks_the_outcome_keeps_noise_at_chance(model):
    found = [cross_validated(plates(seed), model=model) for seed in range(8)]
    assert np.mean([one.score for one in found]) == pytest.approx(0.5, abs=0.08)
    assert found[0].notes["note"].str.contains("'Plate ID' tracks the outcome").any()
    assert cross_validated(plates(0), model=model, batch=False).score > 0.7


def test_the_auc_and_its_curve_count_the_pairs_within_a_plate():
    adata = plates(0)
    adata.X[:, :30] += 0.7 * adata.obs["y"].to_numpy()[:, None]
    result = cross_validated(adata)
    tested = result.out_of_fold.join(adata.obs, on="sample")
    pairs = tested[tested["y"] == 1].merge(tested[tested["y"] == 0], on=["fold", "Plate ID"])
    assert result.score == pytest.approx((pairs["score_x"] > pairs["score_y"]).groupby(pairs["fold"]).mean().mean())
    assert result.score > 0.75
    assert np.trapezoid(result.roc["tpr"], result.roc["fpr"]) == pytest.approx(result.score, abs=0.01)


@pytest.mark.parametrize("options", [{"continuous": True}, {"time": "time"}])
def test_a_plate_gives_no_other_kind_of_outcome_away(options):
    def score(seed, **more):
        risk = 2 * (np.arange(120) // 60) + np.random.default_rng(100 + seed).normal(size=120)
        adata = plates(seed, y=risk if "continuous" in options else 1, time=np.exp(-risk))
        return cross_validated(adata, **options, **more).score

    chance = 0 if "continuous" in options else 0.5
    assert np.mean([score(seed) for seed in range(4)]) == pytest.approx(chance, abs=0.06)
    assert score(0, batch=False) > chance + 0.15


def test_complete_confounding_is_refused_unless_each_batch_is_one_donor():
    donor = np.arange(120) // 10
    with pytest.raises(ValueError, match="'lane' is confounded with the outcome: no batch holds more than one class"):
        cross_validated(noise(0, donor, y=donor % 2, lane=donor % 4 + 1))
    assert cross_validated(noise(0, donor, y=donor % 2, lane=donor + 1, donor_id=donor)).params["batch_columns"] == []


def test_a_balanced_plate_changes_nothing():
    adata = plates(0, y=np.arange(120) % 2)
    assert cross_validated(adata).score == cross_validated(adata, batch=False).score


def test_the_batch_tests_are_pearsons_and_kruskals():
    rng = np.random.default_rng(0)
    batches, codes, values = rng.integers(4, size=90), rng.integers(3, size=90), rng.normal(size=90).round(1)
    pearson = stats.chi2_contingency(pd.crosstab(batches, codes))
    assert Classes(codes, (0, 1, 2)).batch_p_value(batches) == pytest.approx(stats.chi2.sf(pearson[0] * 89 / 90, 6))
    kruskal = stats.kruskal(*(values[batches == code] for code in range(4)))
    assert Continuous(values).batch_p_value(batches) == pytest.approx(kruskal.pvalue)
