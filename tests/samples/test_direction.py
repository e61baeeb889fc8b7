import pytest

from nickbio.samples._direction import Meaning, agreement, direction


def meaning(text):
    """`name: negative/positive`, or `name: time` for an event, with its level after it if the user named one."""
    name, levels = text.split(": ")
    if levels.startswith("time"):
        return Meaning(name, tuple(levels.split()[1:]), is_event=True)
    return Meaning(name, tuple(levels.split("/")))


SAME = [
    ("label: 0/1", "Label: 0/1"),
    ("label: 0/1", "label: no/yes"),
    ("rezidiv: nein/ja", "Rezidiv: nein/ja"),
    ("recidiva: 0/1", "recidiva_5y: no/sì"),
    ("ER: 0/1", "group: ER-/ER+"),
    ("er_status: negative/positive", "ER: 0/1"),
    ("class: basal/luminal", "subtype: Basal/Luminal"),
    ("class: ALL/AML", "disease: ALL/AML"),
    ("class: NODM/DM", "metastasis_5y: 0/1"),
    ("metastases: 0/1", "EVENTmeta: 0/1"),
    ("relapse: 0/1", "recurrence: no/yes"),
    ("group: control/case", "tissue: normal/tumour"),
    ("group: CTL/AD", "diagnosis: healthy/Alzheimer"),
    ("response: 0/1", "recist: non-responder/responder"),
    ("response: NR/R", "outcome: resistant/sensitive"),
    ("relapse: NR/R", "relapse: no/yes"),
    ("distant_metastasis_within_5_years: no/yes", "death from breast cancer: 0/1"),
    ("risk: low/high", "relapse: 0/1"),
    ("OS: 0/1", "vital_status: Alive/Dead"),
    ("no_response: 0/1", "progression: 0/1"),
    ("status: time", "relapse: no/yes"),
    ("status: time", "DFS: time 2"),
    ("exitus: time", "exitus: 0/1"),
    ("estado: time muerto", "estado: vivo/muerto"),
]
OPPOSITE = [
    ("label: 1/0", "label: 0/1"),
    ("class: A/B", "class: b/a"),
    ("relapse: 0/1", "remission: 0/1"),
    ("relapse: nein/ja", "relapse: ja/nein"),
    ("progression: no/yes", "response: no/yes"),
    ("state: no progression/progression", "state: no response/response"),
    ("survived: 0/1", "death: 0/1"),
    ("relapse: 0/1", "relapse_free: 0/1"),
    ("relapse: 0/1", "RelapseFree: FALSE/TRUE"),
    ("relapse: 0/1", "no_relapse: 0/1"),
    ("recurrence: 0/1", "freedom_from_recurrence: 0/1"),
    ("progression: 0/1", "disease_control: 0/1"),
    ("progression: 0/1", "tumor_regression: 0/1"),
    ("pCR: 0/1", "response: pCR/RD"),
    ("prognosis: poor/good", "relapse: no/yes"),
    ("response: good/poor", "response: 0/1"),
    ("status: time", "status: dead/alive"),
    ("status: time", "recist: non-responder/responder"),
    ("status: time", "remission: time 1"),
]
UNCLEAR = [
    ("class: A/B", "group: C/D"),
    ("label: 0/1", "label: 1/2"),
    ("y: 0/1", "label: 0/1"),
    ("survived: 0/1", "label: 0/1"),
    ("rezidiv: 0/1", "remissionsstatus: 0/1"),
    ("rechute: non/oui", "guérison: non/oui"),
    ("nawrót: nie/tak", "remisja: nie/tak"),
    ("nüks: hayır/evet", "yanıt: hayır/evet"),
    ("rezidiv: NEIN/JA", "ansprechen: NEIN/JA"),
    ("再発: 0/1", "寛解: 0/1"),
    ("risk: low/high", "score: low/high"),
    ("relapse: 0/1", "tumour_shrinkage: 0/1"),
    ("relapse: 0/1", "censored: 0/1"),
    ("recurrence: 0/1", "recurrence_censored: 0/1"),
    ("relapse: 0/1", "relapse_escaped: 0/1"),
    ("relapse: 0/1", "group: NR/R"),
    ("relapse: 0/1", "disease_free_status: 0/1"),
    ("relapse: 1/2", "death: 1/2"),
    ("estado: sin progresión/progresión", "estado: sin respuesta/respuesta"),
    ("status: time", "group: A/B"),
    ("status: time", "label: 0/1"),
]


@pytest.mark.parametrize(
    ("theirs", "ours", "expected"),
    [(*pair, sign) for pairs, sign in [(SAME, 1), (OPPOSITE, -1), (UNCLEAR, 0)] for pair in pairs],
)
def test_two_outcomes_agree_as_their_words_say(theirs, ours, expected):
    one, other = meaning(theirs), meaning(ours)
    assert agreement(one, other) == agreement(other, one) == expected
    if not other.is_event:
        assert agreement(one, Meaning(other.target, other.levels[::-1])) == -expected


@pytest.mark.parametrize(("theirs", "ours"), UNCLEAR)
def test_where_words_do_not_tell_the_user_does(theirs, ours):
    with pytest.raises(ValueError, match=r"not clear whether.*`positive`"):
        direction(meaning(theirs), meaning(ours), source="it", stated=False)
    assert direction(meaning(theirs), meaning(ours), source="it", stated=True) == 1
