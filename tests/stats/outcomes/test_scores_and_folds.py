import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.metrics import roc_auc_score

import nickbio as nb
from nickbio.stats._outcomes._folds import k_fold
from nickbio.stats._outcomes._metrics import class_pairs, event_pairs
from nickbio.stats._outcomes._outcome import Classes
from nickbio.stats._patients._duplicates import matching_samples
from nickbio.stats._survival._curves import kaplan_meier
from nickbio.stats._values._scale import to_log

seeds = settings(max_examples=25, deadline=None, derandomize=True, database=None)


@seeds
@given(st.integers(0, 1000))
def test_auc_and_c_index_agree_with_scikit_learn_under_ties(seed):
    rng = np.random.default_rng(seed)
    positive, scores = np.arange(30) < rng.integers(1, 29), rng.integers(5, size=30).astype(float)
    assert np.divide(*class_pairs(positive, scores)) == pytest.approx(roc_auc_score(positive, scores))
    # With all events at one time and the rest censored later, C is the AUC.
    assert np.divide(*event_pairs(2.0 - positive, positive, scores)) == pytest.approx(roc_auc_score(positive, scores))


@seeds
@given(st.integers(0, 1000), st.integers(1, 4))
def test_folds_are_a_balanced_partition_that_keeps_groups_whole(seed, group_size):
    rng = np.random.default_rng(seed)
    groups = np.arange(120) // group_size
    codes = rng.permutation(np.arange(groups.max() + 1) % 4 == 0)[groups].astype(int)
    splits = k_fold(Classes(codes, ("a", "b")), groups, 5, rng)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(120))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)
    assert np.ptp([np.bincount(codes[test]) for _, test in splits], axis=0).max() <= group_size


def test_kaplan_meier_equals_scipys():
    rng = np.random.default_rng(0)
    time, event = rng.integers(1, 12, 50).astype(float), rng.random(50) < 0.6
    curve = kaplan_meier(time, event)
    expected = stats.ecdf(stats.CensoredData.right_censored(time, ~event)).sf.evaluate(curve["time"])
    assert_allclose(curve["survival"], expected)


def test_scales_are_told_apart():
    rng = np.random.default_rng(0)
    log = rng.normal(7, 2, (10, 500))
    assert nb.stats.detect_scale(log) == nb.stats.detect_scale(log - 7) == "log"
    assert nb.stats.detect_scale(2**log) == nb.stats.detect_scale(2**log - 20) == "linear"
    assert nb.stats.detect_scale(2**log * (log > 5)) == "abundance"
    assert nb.stats.detect_scale(rng.poisson(2**log)) == "counts"
    assert nb.stats.detect_scale(sparse.csr_array(rng.poisson(0.3, (50, 500)))) == "counts"


def test_log_cpm_is_the_same_sparse_or_dense():
    counts = np.array([[0, 10, 30], [0, 2, 0], [5, 0, 5]])
    expected = np.log2(1 + np.array([[0, 25e4, 75e4], [0, 1e6, 0], [5e5, 0, 5e5]]))
    assert_allclose(to_log(counts, "counts"), expected)
    assert_allclose(to_log(sparse.csr_array(counts), "counts").toarray(), expected)


@pytest.mark.parametrize("sketch", [False, True])
def test_repeats_are_found_and_tight_subtypes_are_not(sketch, monkeypatch):
    if sketch:
        monkeypatch.setattr("nickbio.stats._patients._duplicates._MAX_EXACT_SAMPLES", 0)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 400)) + 2 * rng.normal(size=(4, 400))[np.arange(40) % 4]
    assert matching_samples(values).empty
    values[7] = values[20] + rng.normal(0, 0.3, 400)
    assert matching_samples(values)[["row", "match"]].to_numpy().tolist() == [[7, 20]]


def test_two_similar_patients_in_a_small_cohort_are_not_repeats():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(12, 2000))
    values[:2] += 1.5 * rng.normal(size=2000)
    assert matching_samples(values).empty
    values[1] = values[0] + rng.normal(0, 0.3, 2000)
    assert len(matching_samples(values)) == 1
