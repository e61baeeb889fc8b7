"""The one rule for an outcome's direction: which level is positive or the event, and whether two outcomes agree.

It reads names and levels, never scores. So a signature that fails is reported as failing, and not turned round.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._errors import TargetError
from ._levels import counted, in_order
from ._wording import (
    answer,
    harm,
    harm_of_name,
    is_alive,
    is_control,
    is_endpoint,
    is_recovery,
    is_unfollowed,
    leaning,
    may_be_well,
    topic,
    words,
)

# Yes and no are short words in every language.
_LONGEST_ANSWER = 5


class _Reading(NamedTuple):
    """What the second of two levels says, against the first."""

    harm: int
    """1 if it is the worse for the patient, -1 if the better, and 0 if the words do not tell."""
    subject: str = ""
    """What the levels answer with yes and no, if they do: the column's name, or the words that they share."""
    yes: int = 0
    """1 if the second is the yes, and -1 if it is the no."""


def _legend(name: str, found: Sequence[str]) -> tuple[str, list[str]]:
    """Split `STATUS(0=alive, 1=dead)` into the name proper and what each level means."""
    for form in (r"(?<![^\W_]){} ?[=:] ?([a-z][a-z -]*)", r"([a-z][a-z -]*)= ?{}(?![^\W_])"):
        matches = [re.search(form.format(re.escape(level)), name, re.IGNORECASE) for level in found]
        if any(matches):
            meanings = [match[1].strip(" -") if match else "" for match in matches]
            return name[: min(match.start() for match in matches if match)], meanings
    return name, list(found)


def _are_numbers(found: Sequence[str]) -> bool:
    return bool(pd.to_numeric(pd.Series(found), errors="coerce").notna().all())


def _read(name: str, pair: Sequence[str]) -> _Reading:
    name, pair = _legend(name, pair)
    coded = set(pair) == {"0", "1"}
    if _are_numbers(pair) and not coded:
        return _Reading(0)
    first, second = (words(level) for level in pair)
    if {first, second} == {"nr", "r"}:  # a response to some, and a relapse to others
        first, second = ("no", "yes") if first == "nr" else ("yes", "no")
    elif first == f"no{second}":  # NODM and DM
        first = f"no {second}"
    elif second == f"no{first}":
        second = f"no {first}"
    shared = [word for word in first.split() if word in second.split()]
    rests = [" ".join(word for word in level.split() if word not in shared) for level in (first, second)]
    answers = [answer(rest) for rest in rests]
    if answers[0] != answers[1] and not any(map(harm, rests)):
        yes, subject = int(np.sign(answers[1] - answers[0])), " ".join(shared) or words(name)
        if coded and is_endpoint(subject):
            return _Reading(yes, subject, yes)
        return _Reading(yes * (harm(subject) if shared else harm_of_name(subject)), subject, yes)
    harms = [harm(level) or (-1 if is_unfollowed(level) else 0) for level in (first, second)]
    if not any(harms):
        harms = [-1 if is_control(level) else 0 for level in (first, second)]
    return _Reading(int(np.sign(harms[1] - harms[0])))


def negative_then_positive(name: str, pair: Sequence[str]) -> tuple[list[str], bool]:
    """Two levels, and whether their names settle the order. If they do not, the later in order is positive."""
    pair = in_order(pd.Series(pair))
    meanings = _legend(name, pair)[1]
    if _are_numbers(meanings):
        return pair, True
    for denied, other in (pair, pair[::-1]):
        if denied.casefold() == f"no{other.casefold()}":
            return [denied, other], True
    leanings = dict(zip(pair, map(leaning, meanings), strict=True))
    return sorted(pair, key=leanings.__getitem__), len(set(leanings.values())) == 2


def _with_its_opposite(name: str, level: str) -> list[str]:
    """A pair for a level that stands alone, or against all others."""
    if level in ("0", "1"):
        return [str(1 - int(level)), level]
    if yes := answer(words(_legend(name, [level])[1][0])):
        return ["no" if yes > 0 else "yes", level]
    return ["", level]


def event_level(labels: pd.Series) -> str:
    """The level that is the event, or "" if all are censored. What could be read either way is refused."""
    found, name = in_order(labels), str(labels.name)
    pair = found if len(found) != 1 else _with_its_opposite(name, found[0])
    reason = "The target is the event column, and `time` the follow-up."
    if len(pair) == 2:
        reading, meanings = _read(name, pair), [words(level) for level in _legend(name, pair)[1]]
        bare = reading.yes != 0 and all(map(answer, meanings))
        by_custom = set(meanings) == {"0", "1"} or (set(meanings) == {"false", "true"} and words(name) == "status")
        if bare and may_be_well(reading.subject):
            side, reason = 0, "The name suggests that it marks censoring or a good outcome, not the event."
        elif by_custom:
            side = reading.yes
        elif not bare and (is_unfollowed(reading.subject) or reading.subject == "survival"):
            side = -reading.yes  # "uncensored", "non-survival"
        else:
            side = reading.harm
        # The time may run to a response or to its loss.
        event = 1 if side > 0 else 0
        if side and not is_recovery(meanings[event]):
            return pair[event] if pair[event] in found else ""
        if reading.yes and not may_be_well(reading.subject):
            reason = "Whether a yes is the event depends on the column's name, which was not understood."
        elif _are_numbers(pair) and not by_custom:
            reason = f"Only 0 and 1 have a customary meaning. {reason}"
    raise TargetError(
        f"It is not clear which level of {name!r} is the event: {counted(labels)}. {reason} "
        "Name the level that is the event with `positive`."
    )


def check_event(name: str, censored: str, event: str) -> None:
    """Refuse a level that the user named as the event, if it plainly says that nothing happened."""
    reading = _read(name, [censored, event])
    meaning = words(_legend(name, [censored, event])[1][1])
    if reading.yes and answer(meaning):
        # Registries put the event under names such as `cens` and `survival`, so few names can overrule the user.
        uneventful = reading.harm < 0 and (is_alive(reading.subject) or harm(reading.subject) > 0)
    else:
        uneventful = not is_recovery(meaning) and (harm(meaning) < 0 or is_unfollowed(meaning))
    if uneventful:
        raise TargetError(
            f"With `time`, the positive level is the event, at which follow-up ends; but {event!r} in {name!r} says "
            "that there was none. Name the level of the death or relapse with `positive`."
        )


@dataclass(frozen=True)
class Meaning:
    """What a study's high score stands for."""

    target: str
    levels: tuple[str, ...] = ()
    """Two classes, the positive one last; or for an event, its level if the user named one."""
    is_event: bool = False

    @classmethod
    def of(cls, kind: str, classes: Sequence[str], settings: Mapping[str, object]) -> "Meaning":
        """From an outcome's kind and classes, and the fields of its `Target`."""
        target = str(settings.get("target", ""))
        if kind != "survival" and settings.get("time") is None:
            return cls(target, tuple(classes))
        named = settings.get("positive")
        return cls(target, () if named is None else (str(named),), is_event=True)

    def __str__(self) -> str:
        if self.is_event or not self.levels:
            return f"a higher {'risk' if self.is_event else 'value'} of {self.target!r}"
        return f"{self.levels[1]!r} against {self.levels[0]!r} in {self.target!r}"

    def reading(self) -> _Reading:
        if self.is_event:
            found = _read(self.target, _with_its_opposite(self.target, self.levels[0] if self.levels else "1"))
            recovers = found.harm < 0 and is_recovery(found.subject or words(self.levels[0]))
            # An event that the words found may have any level.
            return _Reading(-1 if recovers else 1, found.subject, 0 if may_be_well(found.subject) else found.yes)
        return _read(self.target, self.levels) if self.levels else _Reading(0, words(self.target), 1)


def _stand_alone(pair: Sequence[str]) -> bool:
    """Whether levels such as `basal` and `luminal` mean the same under any name, as `ja` and `nein` do not."""
    if any(answer(words(level)) or _are_numbers([level]) for level in pair):
        return False
    if any(len(level) > _LONGEST_ANSWER or leaning(level) for level in pair):
        return True
    return all(re.fullmatch(r"[A-D]|[A-Z]{3,}|.*\d.*", level) for level in pair)  # arms and abbreviations


def _by_levels(theirs: Meaning, ours: Meaning) -> int:
    """Levels of the same name are the same level."""
    their_names, our_names = ([level.casefold() for level in side.levels[::-1]] for side in (theirs, ours))
    same_column = topic(words(theirs.target)) == topic(words(ours.target))
    shared = [level for level in theirs.levels if level.casefold() in our_names]
    # 1 is the case beside 0, and may be the control beside 2.
    if not shared or (len(shared) < min(len(their_names), len(our_names)) and not _stand_alone(shared)):
        return 0
    if not (same_column or _stand_alone(shared)):
        return 0
    level = shared[-1].casefold()
    return 1 if their_names.index(level) == our_names.index(level) else -1


def agreement(theirs: Meaning, ours: Meaning) -> int:
    """1 if their high score is our high score, -1 if it is our low one, and 0 if the words do not tell."""
    one, other = theirs.reading(), ours.reading()
    if theirs.is_event and ours.is_event:
        return one.harm * other.harm
    if not (theirs.levels or ours.levels or theirs.is_event or ours.is_event):
        return 1  # two numbers
    if one.yes and other.yes and topic(one.subject) == topic(other.subject):
        return one.yes * other.yes
    return _by_levels(theirs, ours) or one.harm * other.harm


def direction(theirs: Meaning | None, ours: Meaning, *, source: str, stated: bool) -> int:
    """`agreement`, for every verb that brings two outcomes together. Where words do not tell, the user must.

    Having `stated` the positive level says that it goes with their high score. A bare list of genes has no meaning of
    its own, and goes with our positive level wherever that is plain.
    """
    if theirs is not None:
        sign = agreement(theirs, ours)
    elif ours.is_event or not ours.levels:
        sign = 1
    else:
        settled = negative_then_positive(ours.target, ours.levels)[1]
        sign = 1 if settled and not is_alive(ours.reading().subject) else 0
    if sign or stated:
        return sign or 1
    known = f"stands for {theirs}" if theirs else "could stand for either class"
    if ours.is_event:
        remedy = "If it does, say so by naming the level of the event with `positive`."
    elif ours.levels:
        remedy = "Name the level that goes with a high score with `positive`."
    else:
        remedy = "Give its weights as a table of `gene` and `weight`."
    raise TargetError(f"A high score of {source} {known}, and it is not clear whether that goes with {ours}. {remedy}")
