import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

from nickbio.samples._target import Target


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
    assert notes[-1].values["positive"] == positive


def test_spellings_merge_and_unlabelled_samples_are_counted():
    rows, outcome, notes = read(["Yes", "yes ", "Yes", "NO", None, "", "n/a", "NO"])
    assert (rows.tolist(), outcome.values.tolist()) == ([0, 1, 2, 3, 7], [1, 1, 1, 0, 0])
    assert outcome.classes == ("NO", "Yes")
    assert notes[0].words().startswith("Left out 3 unlabelled samples")


def test_levels_can_be_chosen():
    values = [1.0, 2.0, 3.0, 3.0, np.nan]
    assert read(values)[1].classes == ("1", "2", "3")
    assert read(values, positive=1, negative="3.0")[1].values.tolist() == [1, 0, 0]
    assert read(values, positive=2)[1].classes == ("not 2", "2")
    assert read(values, negative=2)[1].values.tolist() == [1, 0, 1, 1]


def test_a_horizon_weighs_the_others_for_those_censored_before_it():
    rows, outcome, _ = read([1, 1, 1, 0, 0, 0], [2, 5, 7, 3, 5, 9], horizon=5)
    assert (rows.tolist(), outcome.values.tolist()) == ([0, 1, 2, 3, 4, 5], [1, 1, 0, 0, 0, 0])
    assert outcome.weights.tolist() == [1, 1.25, 1.25, 0, 1.25, 1.25]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["a", "A"], {}, "one class only"),
        ([None, None], {}, "No sample has a value"),
        ([0.5, 1.5, 2.5], {}, "`continuous`"),
        (["a", "b"], {"positive": "c"}, r"'c'.*'a' \(1\)"),
        (["a", "b"], {"positive": "a", "negative": "A"}, "both"),
        (["1", "x"], {"continuous": True}, "'s1' has 'x'"),
        ([0, 1], {"horizon": 5}, "no time column"),
        ([0, 1], {"time": [1, -2]}, "negative.*'s1'"),
        ([0, 1], {"time": [1, np.nan]}, "missing.*'s1'"),
        ([0, 1], {"time": ["1", "<72"]}, "'<72'"),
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


def survival(name, values, time=None, **options):
    obs = pd.DataFrame({name: values, "t": time or range(1, len(values) + 1)}).rename(index="s{}".format)
    return Target(name, time="t", **options).read(AnnData(obs=obs))


@pytest.mark.parametrize(
    "control", ["CTL", "Ctrl", "CON", "HC", "NC", "CN", "NL", "HV", "Healthy", "unaffected", "sham", "Vehicle", "WT"]
)
@pytest.mark.parametrize("case", ["AD", "ALS", "Asthma", "T2D"])
def test_a_control_is_never_the_positive_class(control, case):
    assert read(pd.Categorical([case, control]))[1].classes == (control, case)


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("control", "HD"),
        ("HD", "AML"),
        ("NODM", "DM"),
        ("CTL", "non-Hodgkin lymphoma"),
        ("normal", "low grade"),
        ("Survivor", "Non-survivor"),
        ("non-responder", "responder"),
        ("long survivor", "short survivor"),
        ("alive without disease", "alive with disease"),
        ("uninfected", "infected"),
    ],
)
def test_the_more_negative_of_two_levels_is_negative(negative, positive):
    assert read([positive, negative])[1].classes == (negative, positive)


@pytest.mark.parametrize(
    ("name", "censored", "event"),
    [
        ("outcome", "Survivor", "Non-survivor"),
        ("outcome", "survivor", "nonsurvivor"),
        ("outcome", "SURVIVOR", "NONSURVIVOR"),
        ("outcome", "survived", "did not survive"),
        ("outcome", "alive", "not alive"),
        ("outcome", "survival", "non-survival"),
        ("outcome", "not dead", "dead"),
        ("outcome", "censored", "uncensored"),
        ("outcome", "alive with disease", "dead, tumor free"),
        ("outcome", "NED", "DOD"),
        ("outcome", "remission", "relapse"),
        ("outcome", "event-free", "event"),
        ("outcome", "discharged", "died"),
        ("survived", "Alive", "Dead"),
        ("OS_STATUS", "0:LIVING", "1:DECEASED"),
        ("DFS_STATUS", "0:DiseaseFree", "1:Recurred/Progressed"),
        ("PFS_STATUS", "0:CENSORED", "1:PROGRESSION"),
        ("STATUS(0=alive, 1=dead)", 0, 1),
        ("status (1=dead, 2=alive)", 2, 1),
        ("status (dead=0, alive=1)", 1, 0),
        ("status (1 = alive)", 1, 0),
        ("DEATH(1=yes, 2=no)", 2, 1),
        ("EVENTdeath", 0, 1),
        ("relapse_free_survival_event", 0, 1),
        ("survival_status", 0, 1),
        ("relapse", "N", "Y"),
        ("dead", False, True),
        ("status", False, True),
        ("rezidiv", 0, 1),
        ("OS", 0, 1),
        ("distant metastasis", "no", "yes"),
        ("Overall Survival Event", "no", "yes"),
        ("relapse", "no", "sí"),
    ],
)
def test_the_event_is_found(name, censored, event):
    assert survival(name, [censored, event, event])[1].event.tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, [0, 1]) for name in ["survived", "event_free", "EventFree", "isAlive", "no_relapse", "5y survival"]),
        *((name, ["no", "yes"]) for name in ["Survivor", "disease-free", "living", "survival_status", "CNSR"]),
        *((name, [1, 2]) for name in ["alive", "status", "death"]),
        ("alive", ["N", "Y"]),
        ("in_remission", [0, 1]),
        ("good_outcome", [0, 1]),
        ("survived (0=no, 1=yes)", [0, 1]),
        *(
            (name, ["no", "yes"])
            for name in ["vivo", "status", "OS", "vital_status", "lebt", "freedom_from_relapse", "tumour_shrinkage"]
        ),
        ("vivo", ["no", "sí"]),
        ("vivant", [False, True]),
        ("estado", ["no vivo", "vivo"]),
        ("outcome", ["responder", "non-responder"]),
        ("outcome", ["relapse", "dead"]),
    ],
)
def test_an_event_that_reads_either_way_must_be_named(name, values):
    with pytest.raises(ValueError, match=r"not clear which level.*`positive`"):
        survival(name, values)
    assert survival(name, values, positive=values[0])[1].event[0]


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("status", ["alive", "dead"], {"positive": "alive"}),
        ("status", ["alive", "dead"], {"negative": "dead"}),
        ("status", ["0:LIVING", "1:DECEASED"], {"positive": "0:LIVING"}),
        ("status", ["NED", "AWD", "DOD"], {"positive": "NED"}),
        ("status", ["censored", "exitus"], {"positive": "censored"}),
        ("status", ["no relapse", "relapse"], {"positive": "no relapse"}),
        ("status (0=alive, 1=dead)", [0, 1], {"positive": 0}),
        ("alive", ["N", "Y"], {"positive": "Y"}),
        ("death", [0, 1], {"positive": 0}),
    ],
)
def test_being_alive_is_no_event_even_when_named(name, values, options):
    with pytest.raises(ValueError, match="says that there was none"):
        survival(name, values, **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("cens", [0, 1]),
        ("survival", [0, 1]),
        ("remission", [0, 1]),
        ("outcome", ["no response", "response"]),
        ("outcome", ["in hospital", "discharged alive"]),
        ("vivo", ["yes", "no"]),
    ],
)
def test_an_event_that_could_be_one_is_taken_as_named(name, values):
    assert survival(name, values, positive=values[1])[1].event.tolist() == [False, True]


@pytest.mark.parametrize(("name", "values"), [("survived", [1, 1]), ("outcome", ["alive", "lost to follow-up"])])
def test_a_column_without_a_plain_event_is_refused(name, values):
    with pytest.raises(ValueError, match="not clear which level"):
        survival(name, values)


def test_a_legend_orders_numbered_classes():
    obs = pd.DataFrame({"group (1=case, 2=control)": [1, 2]}, index=["a", "b"])
    assert Target(obs.columns[0]).read(AnnData(obs=obs))[1].classes == ("2", "1")


@pytest.mark.parametrize("bound", [">72", "> 72", "≥72", "72+"])
def test_a_lower_bound_is_censored_there(bound):
    outcome = survival("dead", [1, 1, 0], ["12.5", bound, bound])[1]
    assert outcome.values.tolist() == [[12.5, 1], [72, 0], [72, 0]]


@pytest.mark.parametrize("time", ["death,seen", "seen, Death"])
def test_two_time_columns_serve_the_dead_and_the_living(time):
    obs = pd.DataFrame(
        {
            "status": ["Dead"] * 5 + ["Alive"] * 2,
            "death": [10, 20, 30, 40, None, None, None],
            "seen": [None, 5, 35, None, 7, 50, 60],
        },
        index=list("abcdefg"),
    )
    rows, outcome, notes = Target("status", time=time).read(AnnData(obs=obs))
    assert (rows.tolist(), outcome.time.tolist()) == ([0, 1, 2, 3, 5, 6], [10, 20, 30, 40, 50, 60])
    assert notes[0].words() == "Left out 1 sample without a time, such as 'e'."
    for alone in ("death", "seen"):
        with pytest.raises(ValueError, match="give both to `time`"):
            Target("status", time=alone).read(AnnData(obs=obs))


def test_a_comma_may_be_part_of_a_time_columns_name():
    obs = pd.DataFrame({"dead": [0, 1], "time, months": [3, 4]}, index=["a", "b"])
    assert Target("dead", time="time, months").read(AnnData(obs=obs))[1].time.tolist() == [3, 4]


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        (["AA", "Aa", "aa"], {"AA", "Aa", "aa"}),
        (["AA", "aa"], {"AA", "aa"}),
        (["AaBb", "aabb", "AABB"], {"AaBb", "aabb", "AABB"}),
        (["II", "ii", "II", "III"], {"II", "III"}),
        (["Mut", "mut", "Mut", "WT"], {"Mut", "WT"}),
        (pd.Categorical(["Mut", "mut", "WT"]), {"Mut", "mut", "WT"}),
        (pd.Categorical(["Yes", "yes", "Yes", "No"]), {"Yes", "No"}),
    ],
)
def test_case_parts_levels_only_where_it_is_meant(values, classes):
    assert set(read(values)[1].classes) == classes


def test_a_genotype_is_named_exactly():
    assert read(["AA", "Aa", "aa"], positive="aa", negative="Aa")[1].classes == ("Aa", "aa")
    with pytest.raises(ValueError, match="Choose one"):
        read(["AA", "Aa", "aa"], positive="aA")


@pytest.mark.parametrize(
    ("values", "kept"), [(["pos", "neg", "ND"], 2), (["ND", "T2D"], 2), (["ND", "HFD", "HFD+drug"], 3)]
)
def test_nd_is_a_gap_unless_it_is_a_group(values, kept):
    assert len(read(values)[0]) == kept
