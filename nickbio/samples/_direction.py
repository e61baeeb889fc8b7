"""Which of two levels is the positive class or the event, from their words and the column's name."""

import re

import pandas as pd

from ._levels import counted, in_order

_NEGATION = r"(?:no|non|not|never|without)"
_DEAD = r"dead|death|deaths|died|deceased|expired|fatal|mortality|dod"
_ALIVE = r"alive|living|lived|surviv(?:e|es|ed|ing|ors?)|censor(?:ed)?"
_CONTROL = r"controls?|ctrls?|ctls?|ctr|cntl|cntrl|normal|healthy|unaffected|vehicle|placebo|sham|mock|untreated"
_ILL = (
    r"cases?|patients?|tumou?r|cancer|carcinoma|malignant|diseased?|affected|infected|active|abnormal|relapsed?|"
    r"recurrence|recurrent|recurred|progress(?:ion|ed|or|ive)|metasta\w+|event|failed|failure|mutant|mutated|treated"
)
_ANSWERS = {
    **dict.fromkeys(["1", "y", "yes", "t", "true", "+", "pos", "positive", "present"], 1),
    **dict.fromkeys(["0", "n", "no", "f", "false", "-", "neg", "negative", "absent"], -1),
}
# The weights add up, so that a control lies below a low grade, and alive with disease below dead.
_WEIGHTS = [
    (-4, rf"\b(?:{_CONTROL})\b"),
    (-3, rf"\b(?:{_ALIVE}|survival|ned|lost|ltfu)\b"),
    (-2, r"\b(?:benign|wild ?type|wild|wt|uninfected|dmso|baseline|neg|negative|absent|false)\b|-$"),
    (-1, r"\b(?:good|favou?rable|low|long)\b|^(?:n|con|cont|cn|nc|nl|nt|hcs?|hv|hs|hd|nd|ndc|td)$"),
    (1, rf"\b(?:{_ILL}|poor|bad|unfavou?rable|high|short|yes|true|pos|positive|present)\b|\+$|^y$"),
    (4, rf"\b(?:{_DEAD})\b"),
]
_RECOVERY = re.compile(r"\b(?:respon\w+|remission|recover\w+|discharged?|cured?|healed|ccr|cr)\b")
_NO_HARM = re.compile(rf"{_RECOVERY.pattern}|\b(?:good|favou?rable|success|healthy|lives|lost|ltfu)\b")
_WELL_IN_NAME = re.compile(rf"\b(?:{_ALIVE}|{_NEGATION}|ned|live|ccr|cnsr)\b|cens(?!us)|alive|surviv(?:ed|or)|free")
_WORDS = re.compile(r"[A-Z]{2,}(?=[a-z]{3})|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[+-]$")


def _words(text: str) -> str:
    """Lower-case words from `EVENTdeath`, `0:DiseaseFree` or `Non-survivor`."""
    text = re.sub(r"^\d+ ?[:=]", "", text)
    text = re.sub(r"([A-Z])([A-Z](?:ree|vent|tatus|ensor))", r"\1 \2", text)
    words = " ".join(_WORDS.findall(text)).lower()
    return re.sub(r"\buncensored\b", "not censored", re.sub(r"\bnon(?=[a-z]{3})", "non ", words))


def leaning(level: str) -> int:
    """Above 0 if the level reads as positive (`yes`, `tumour`, `dead`), below 0 if as negative, and otherwise 0."""
    if level in ("0", "1"):
        return _ANSWERS[level]
    words = _words(level)
    if re.search(rf"\b{_NEGATION} (?:a )?(?:{_ALIVE}|survival|{_CONTROL})\b", words):
        return 3
    # What is denied does not count: "no relapse", "tumour free".
    words, denials = re.subn(rf"\b{_NEGATION}\b.*|(?:\w+ ?)?free\b(?: of .*)?|^none$", "", words)
    return -2 * bool(denials) + sum(weight for weight, pattern in _WEIGHTS if re.search(pattern, words))


def _legend(name: str, found: list[str]) -> tuple[str, dict[str, str]]:
    """Split `STATUS(0=alive, 1=dead)` into the name proper and what each level means."""
    for form in (r"(?<![^\W_]){} ?[=:] ?([a-z][a-z -]*)", r"([a-z][a-z -]*)= ?{}(?![^\W_])"):
        matches = {level: re.search(form.format(re.escape(level)), name, re.IGNORECASE) for level in found}
        if any(matches.values()):
            meanings = {level: match[1].strip(" -") if match else "" for level, match in matches.items()}
            return name[: min(match.start() for match in matches.values() if match)], meanings
    return name, {level: level for level in found}


def negative_then_positive(labels: pd.Series) -> tuple[list[str], bool]:
    """Two levels, and whether their names settle the order. If they do not, the later in order is positive."""
    pair = in_order(labels)
    meanings = _legend(str(labels.name), pair)[1]
    if pd.to_numeric(pd.Series(list(meanings.values())), errors="coerce").notna().all():
        return pair, True
    leanings = {level: leaning(meaning) for level, meaning in meanings.items()}
    for denied, other in (pair, pair[::-1]):
        if denied.casefold() == f"no{other.casefold()}":  # NODM and DM
            return [denied, other], True
    return sorted(pair, key=leanings.__getitem__), len(set(leanings.values())) == 2


def yes_is_well(name: str) -> bool:
    """Whether a yes in a column of this name may mean that the patient did well: `survived`, `event_free`."""
    words = _words(name)
    if re.search(rf"\b(?:event|{_DEAD})$", words) and not re.search(rf"\b(?:{_NEGATION}|{_ALIVE})\b", words):
        return False  # relapse_free_survival_event
    bare_survival = re.search(r"\bsurv(?:ival)?\b", words) and not re.search(r"status|event|indicator", words)
    return bool(bare_survival or _WELL_IN_NAME.search(words))


def means_well(name: str, level: str) -> bool:
    """Whether a level of yes or no says that the patient did well: 1 in `survived`, or 0 in `relapse`."""
    answer = _ANSWERS.get(level.casefold())
    return answer is not None and yes_is_well(name) == (answer > 0)


def is_answer(level: str) -> bool:
    """Whether a level is a number, a yes or a no, which mean nothing without their column."""
    return level.casefold() in _ANSWERS or re.fullmatch(r"[\d.+-]+", level) is not None


def valence(name: str, level: str) -> int:
    """1 if the positive level of a column reads as a harm, -1 if as doing well, and 0 if as neither."""
    words = _words(name if is_answer(level) else level)
    if _NO_HARM.search(words):
        return 1 if re.search(rf"\b{_NEGATION}\b", words) else -1
    if is_answer(level) and yes_is_well(name):
        return -1
    return int(re.search(rf"\b(?:{_ILL}|{_DEAD}|poor|bad|unfavou?rable)\b", words) is not None)


def event_level(labels: pd.Series) -> str:
    """The level that is the event, or "" if all are censored. What could be read either way is refused."""
    found = in_order(labels)
    name, meanings = _legend(str(labels.name), found)
    answers = {level: _ANSWERS.get(meaning.casefold()) for level, meaning in meanings.items()}
    reason = "The target is the event column, and `time` the follow-up."
    if all(answers.values()):
        leanings = {level: answer or 0 for level, answer in answers.items()}
        # "Survival status: yes" is alive to some and dead to others, while its 1 is the event by custom.
        worded = "survival" in _words(name) and "event" not in _words(name) and not set(found) <= {"0", "1"}
        if yes_is_well(name) or worded or _NO_HARM.search(_words(name)):
            leanings, reason = {}, "The name suggests that it marks censoring or a good outcome, not the event."
    elif pd.to_numeric(pd.Series(list(meanings.values())), errors="coerce").notna().all():
        leanings, reason = {}, f"Only 0 and 1 have a customary meaning. {reason}"
    else:
        leanings = {level: leaning(meaning) for level, meaning in meanings.items()}
    if len(leanings) == 1 and leanings[found[0]]:
        return found[0] if leanings[found[0]] > 0 else ""
    if len(leanings) == 2:
        censored, event = sorted(found, key=leanings.__getitem__)
        apart = leanings[censored] <= 0 <= leanings[event] and leanings[censored] != leanings[event]
        # The time may run to a response or to its loss.
        if apart and not _RECOVERY.search(_words(meanings[event])):
            return event
    raise ValueError(
        f"It is not clear which level of {labels.name!r} is the event: {counted(labels)}. {reason} "
        "Name the level that is the event with `positive`."
    )
