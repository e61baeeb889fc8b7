import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

from nickbio.get._target import Target


def read(values, time=None, **options):
    obs = pd.DataFrame({"y": values, "t": time}, index=[f"s{k}" for k in range(len(values))])
    return Target("y", time=None if time is None else "t", **options).read(AnnData(obs=obs))


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("0", "1"),
        ("2", "10"),
        ("no", "Yes"),
        ("False", "True"),
        ("control", "case"),
        ("NEG", "BCR/ABL"),
        ("normal", "RCC"),
        ("ER-", "ER+"),
        ("Liver Non-Tumor Tissue", "Liver Tumor Tissue"),
        ("relapse-free", "relapse"),
        ("A", "B"),
    ],
)
def test_the_positive_level_is_the_expected_one_and_is_named(negative, positive):
    _, outcome, notes = read([positive, negative])
    assert outcome.classes == (negative, positive)
    assert f"positive class is {positive!r}" in notes[-1]


def test_spellings_merge_and_unlabelled_samples_are_counted():
    rows, outcome, notes = read(["Yes", "yes ", "Yes", "NO", None, "", "n/a", "NO"])
    assert (rows.tolist(), outcome.values.tolist()) == ([0, 1, 2, 3, 7], [1, 1, 1, 0, 0])
    assert outcome.classes == ("NO", "Yes")
    assert notes[0].startswith("Left out 3 unlabelled samples")


def test_levels_can_be_chosen():
    values = [1.0, 2.0, 3.0, 3.0, np.nan]
    assert read(values)[1].classes == ("1", "2", "3")
    assert read(values, positive=1, negative="3.0")[1].values.tolist() == [1, 0, 0]
    assert read(values, positive=2)[1].classes == ("not 2", "2")
    assert read(values, negative=2)[1].values.tolist() == [1, 0, 1, 1]


def test_a_horizon_leaves_out_those_censored_before_it():
    rows, outcome, _ = read([1, 1, 1, 0, 0, 0], [2, 5, 7, 3, 5, 9], horizon=5)
    assert (rows.tolist(), outcome.values.tolist()) == ([0, 1, 2, 4, 5], [1, 1, 0, 0, 0])


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["a", "A"], {}, "one class only"),
        ([None, None], {}, "No sample has a value"),
        ([0.5, 1.5, 2.5], {}, "--continuous"),
        (["a", "b"], {"positive": "c"}, r"'c'.*'a' \(1\)"),
        (["a", "b"], {"positive": "a", "negative": "A"}, "both"),
        (["1", "x"], {"continuous": True}, "'s1' has 'x'"),
        ([0, 1], {"horizon": 5}, "no time column"),
        ([0, 1], {"time": [1, -2]}, "negative.*'s1'"),
        ([0, 1], {"time": [1, np.nan]}, "missing.*'s1'"),
        ([0, 1], {"time": ["1", ">72"]}, "'>72'"),
        ([0, 0], {"time": [1, 2]}, "no events"),
        (["A", "B"], {"time": [1, 2]}, "which level"),
        ([0, 1], {"time": [1, 2], "horizon": 60}, "same unit"),
    ],
)
def test_bad_outcomes_are_named(values, options, message):
    with pytest.raises(ValueError, match=message):
        read(values, **options)


@pytest.mark.parametrize("gap", ["[Not Available]", "Not Reported", "N.D.", "-", "None", "<NA>"])
def test_a_registrys_word_for_no_label_is_no_class(gap):
    assert read(["Alive", "Dead", gap])[0].tolist() == [0, 1]


@pytest.mark.parametrize("values", [["+", "-"], ["None", "alpha", "beta"]])
def test_a_sign_or_no_treatment_is_a_class(values):
    assert len(read(values)[1].classes) == len(values)


def test_a_column_that_marks_censoring_needs_its_event_named():
    adata = AnnData(obs=pd.DataFrame({"censored": [True, False], "t": [1, 2]}, index=["a", "b"]))
    with pytest.raises(ValueError, match="marks censoring"):
        Target("censored", time="t").read(adata)
    assert Target("censored", positive=False, time="t").read(adata)[1].event.tolist() == [False, True]
