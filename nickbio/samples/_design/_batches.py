"""Finding batches: those that are named, and the columns of unknown meaning that explain most of a score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...notes import Note
from ...stats._outcomes._outcome import Outcome
from ...stats._patients._batches import (
    crossed,
    explained_shares,
    follow_up_p_value,
    further_p_value,
    is_comparable,
    shared_outcome,
    tracking_p_value,
    within,
)
from ...stats._patients._resemblance import Resemblance
from ._candidates import Candidate
from ._decision import Basis, Confounded, Evidence, Role, decision
from ._names import describe_patients, reads_as_facility

# The stricter level is for columns that nothing marks as batches, of which there are many.
_TRACKING_LEVEL, _STRICT_LEVEL = 0.05, 0.01
_MIN_LEVEL_SIZE, _MAX_LEVELS = 4, 200
# A column with fewer distinct numbers is no follow-up time.
_MIN_TIMES = 10
# The share of the outcome's variation that lies between the levels.
_NEAR_THE_OUTCOME = 0.25
# A score that is no further above chance has nothing to explain.
_LEAST_LEAD = 0.03
_MOST, _NEARLY_ALL = 0.5, 0.85


def _holds_one_donor_each(batches: np.ndarray, groups: np.ndarray) -> bool:
    return bool(crossed(batches, groups).max() == batches.max())


def _confounded(names: list[str], outcome: Outcome, option: str) -> Confounded:
    return Confounded(
        f"The batch {' and '.join(map(repr, names))} is confounded with the outcome: no batch holds "
        f"{outcome.contrast}, so no model can tell the biology from the batch. Add samples that were processed "
        f"together, or if that column is no batch, give `{option}`."
    )


def _tracking(outcome: Outcome, batches: np.ndarray, groups: np.ndarray, follow_up_level: float) -> Evidence:
    """The evidence, if the batches track the outcome. Those that each hold one donor are never split anyway."""
    if _holds_one_donor_each(batches, groups):
        return {}
    evidence, p_value = {}, tracking_p_value(outcome, batches, groups)
    # In a very small study even complete confounding is not significant.
    if p_value <= _TRACKING_LEVEL or (np.bincount(batches).min() > 2 and not is_comparable(within(outcome, batches))):
        evidence["outcome_p"] = p_value
    if (p_value := follow_up_p_value(outcome, batches, groups)) <= follow_up_level:
        evidence["follow_up_p"] = p_value
    return evidence


def _compared_within(name: str, role: Role, basis: Basis, evidence: Evidence, outcome: Outcome) -> Note:
    if "outcome_p" in evidence:
        tracked, p_value = "outcome", evidence["outcome_p"]
    else:
        tracked, p_value = "length of follow-up", evidence["follow_up_p"]
    return decision(name, role, basis, evidence, tracked=tracked, p=p_value, metric=outcome.metric_name)


def named_batches(
    columns: dict[str, np.ndarray], basis: Basis, outcome: Outcome, groups: np.ndarray
) -> tuple[Outcome, list[Note]]:
    """The outcome, to be compared within those of the batches that track it."""
    evidence = {name: _tracking(outcome, codes, groups, _TRACKING_LEVEL) for name, codes in columns.items()}
    if tracking := [name for name in columns if evidence[name]]:
        outcome = within(outcome, crossed(*(columns[name] for name in tracking)))
        if not is_comparable(outcome):
            raise _confounded(tracking, outcome, "batch=False")
    return outcome, [
        _compared_within(name, "batch", basis, found, outcome) if found else decision(name, "balanced batch", basis, {})
        for name, found in evidence.items()
    ]


def _codes_the_outcome(one: Candidate, outcome: Outcome) -> bool:
    """Each level is one class, or one range of the values or of the times to an event."""
    known = one.codes >= 0
    if follow_up := outcome.follow_up:
        known &= follow_up.event
        # The event itself, under another name.
        if len(np.unique(one.codes[known])) == 1 and not np.isin(one.codes[~follow_up.event], one.codes[known]).any():
            return True
        values = follow_up.time
    else:
        values = outcome.values
    if not is_comparable(replace(outcome, batches=crossed(one.codes))):
        return True
    if outcome.classes and not follow_up:
        return False
    ranges = pd.Series(values[known]).groupby(one.codes[known]).agg(["min", "max"]).sort_values(["min", "max"])
    return len(ranges) > 1 and bool((ranges["max"].to_numpy()[:-1] <= ranges["min"].to_numpy()[1:]).all())


def _is_cut_from(label: np.ndarray, event: np.ndarray, numbers: pd.DataFrame) -> bool:
    """One level of `label` is those who have one level of `event` and a number below a limit: an event by a time."""
    for cases in (label == 0, label == 1):
        if len(level := np.unique(event[cases])) == 1:
            later = (label >= 0) & ~cases & (event == level[0])
            if (numbers[cases].max() <= numbers[later].min()).any():
                return True
    return False


def _shares_an_event(one: Candidate, outcome: Outcome, obs: pd.DataFrame) -> bool:
    """Of the column and the two classes, one is an event and the other is that event by some time."""
    if len(outcome.classes) != 2 or len(one.found) != 2:
        return False
    numbers = obs.select_dtypes("number")
    numbers = numbers.loc[:, numbers.nunique() > _MIN_TIMES]
    return _is_cut_from(outcome.values, one.codes, numbers) or _is_cut_from(one.codes, outcome.values, numbers)


def _suspects(
    unknown: list[Candidate], outcome: Outcome, groups: np.ndarray, resemblance: Resemblance, obs: pd.DataFrame
) -> tuple[list[tuple[Candidate, Evidence]], list[Note]]:
    """The columns whose levels differ in outcome and in expression, the clearest first; and those set aside."""
    few = [one for one in unknown if len(one.found) <= min(len(outcome) / _MIN_LEVEL_SIZE, _MAX_LEVELS)]
    tracking = [(one, found) for one in few if (found := _tracking(outcome, crossed(one.codes), groups, _STRICT_LEVEL))]
    suspects, decisions = [], []
    for one, evidence in tracking:
        is_facility = reads_as_facility(one.name, one.found)
        if not is_comparable(within(outcome, crossed(one.codes))):
            if is_facility:
                raise _confounded([one.name], outcome, f"biology={one.name!r}")
            # Expression cannot tell such a column from the outcome, so only its words can.
            if not (describe_patients(one.found) or one.found.str.fullmatch("[01]|").all()):
                decisions.append(decision(one.name, "confounded", "data", evidence))
            continue
        likeness = one.likeness(resemblance)
        # Where a column all but is the outcome, too few samples are left to show that it differs beyond that.
        is_hidden = is_facility and shared_outcome(outcome, one.codes) >= _NEARLY_ALL
        if likeness.p_value > _STRICT_LEVEL / len(tracking) and not is_hidden:
            continue
        evidence |= {"correlation": likeness.correlation, "expression_p": likeness.p_value}
        if not is_facility and _codes_the_outcome(one, outcome):
            decisions.append(decision(one.name, "confounded", "data", evidence))
        elif is_facility or not _shares_an_event(one, outcome, obs):
            suspects.append((one, evidence))
    return sorted(suspects, key=lambda suspect: suspect[1].get("outcome_p", 0)), decisions


def found_batches(
    unknown: list[Candidate],
    outcome: Outcome,
    groups: np.ndarray,
    *,
    resemblance: Resemblance,
    obs: pd.DataFrame,
    scores: np.ndarray | None,
) -> tuple[Outcome, list[Note]]:
    """The outcome, to be compared within the columns of unknown meaning that together explain most of the score."""
    suspects, decisions = _suspects(unknown, outcome, groups, resemblance, obs)
    suspects = [(one, found) for one, found in suspects if is_comparable(within(outcome, crossed(one.codes)))]
    if not suspects:
        return outcome, decisions
    rows = resemblance.rows
    trial = resemblance.trial_scores(outcome, groups) if scores is None else scores[rows]
    narrowed, together = outcome, []
    for one, evidence in suspects:
        codes = crossed(one.codes)
        says_more = narrowed.batches is None or further_p_value(narrowed, codes) <= _TRACKING_LEVEL
        if says_more and is_comparable(within(narrowed, codes)):
            narrowed = within(narrowed, codes)
            together.append((one, evidence))
    # All that say something of their own are tried together, and failing that each alone.
    for tried in [together, *([suspect] for suspect in suspects)]:
        if not tried:
            continue
        codes = crossed(*(one.codes for one, _ in tried))
        lead, lost, alone = explained_shares(outcome[rows], trial, codes[rows])
        # Few samples are compared within a batch that nearly is the outcome, or whose follow-up is short. There the
        # share that is reached alone is the surer one.
        is_near = shared_outcome(outcome, codes) >= _NEAR_THE_OUTCOME and lost > _MOST / 2
        is_unequal = all("follow_up_p" in evidence for _, evidence in tried)
        if lead >= _LEAST_LEAD and (min(lost, alone) >= _MOST or (alone >= _NEARLY_ALL and (is_near or is_unequal))):
            shares = {"share_lost_within": lost, "share_reached_alone": alone}
            decisions += [
                _compared_within(one.name, "unexplained", "data", found | shares, outcome) for one, found in tried
            ]
            return within(outcome, codes), decisions
    return outcome, decisions + [decision(one.name, "minor", "data", found) for one, found in suspects]
