"""Putting the outcomes of several cohorts, each under its own names, in the same columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import TargetError
from ..get._column import required_column
from ..notes import Note
from ..notes import _samples as kinds
from ..notes._validation import CONVERTED_TIMES
from ..stats._outcomes._outcome import Outcome
from ..stats._survival._times import conversion
from ._direction import Meaning, direction
from ._levels import levels, matching_levels
from ._target import Target


def _own_levels(cohort: AnnData, target: Target) -> Target:
    """A level that was named once for all cohorts holds for those that have it."""
    labels = levels(required_column(cohort, target.target, TargetError))
    positive, negative = (one if matching_levels(labels, one) else None for one in (target.positive, target.negative))
    return replace(target, positive=positive, negative=negative)


def _read(label: str, cohort: AnnData, target: Target) -> tuple[np.ndarray, Outcome, list[Note]]:
    try:
        return replace(target, horizon=None).read(cohort)
    except ValueError as error:
        raise TargetError(f"{label}: {error}") from error


def _sign(label: str, target: Target, outcome: Outcome, first: str, theirs: Meaning) -> int:
    """Whether a cohort's positive level is the first cohort's. One that the user named is not turned round."""
    ours = target.meaning(outcome)
    sign = direction(theirs, ours, source=f"the cohort {first}", stated=target.is_stated)
    if sign < 0 and (ours.is_event or target.is_stated):
        raise TargetError(
            f"The cohort {first} has {theirs}, which reads as the opposite of {ours} in {label}. Give `positive` "
            "once for each cohort, naming the levels that mean the same."
        )
    return sign


def _to_first_unit(label: str, target: Target, first_label: str, first: Target) -> float:
    """The factor for a cohort's times. Its outcome must be of the same kind as the first one's."""
    if (target.time is None) != (first.time is None):
        raise TargetError(f"Only one of the cohorts {first_label} and {label} has follow-up. Give `time` for each.")
    factor: float | None = 1.0
    if first.time is not None and target.time_unit != first.time_unit:
        # Without the lengths of follow-up, only two known units convert.
        factor = conversion(target.time_unit, np.nan, first.time_unit, np.nan)
    if factor is None:
        raise TargetError(
            f"The unit of time is {first.time_unit or 'not given'} in {first_label}, and "
            f"{target.time_unit or 'not given'} in {label}. Give each a `time_unit` of days, weeks, months or years."
        )
    if target.continuous != first.continuous or not np.isclose(
        (target.horizon or 0) * factor, first.horizon or 0, 0.02
    ):
        raise TargetError(
            f"The cohorts {first_label} and {label} differ in `horizon` or `continuous`, and one model is trained on "
            "all. Give them the same, with each horizon in its cohort's own unit."
        )
    return factor


def share_outcome(cohorts: Mapping[str, AnnData], targets: Sequence[Target]) -> tuple[Target, list[Note]]:
    """Replace each cohort's `.obs` by its outcome under the first one's names. Gives the joint target, and notes.

    Each is read first, while its column still has the name that tells its direction.
    """
    first_label, first_cohort = next(iter(cohorts.items()))
    first, notes = targets[0], []
    first_outcome = _read(first_label, first_cohort, first)[1]
    # In words, since a 1 would be misread under a name such as `alive`.
    event_name = "recovery" if first.meaning(first_outcome).reading().harm < 0 else "event"
    for (label, cohort), target in zip(cohorts.items(), targets, strict=True):
        factor = _to_first_unit(label, target, first_label, first)
        if first.time is None and len(first_outcome.classes) != 2:
            cohort.obs = required_column(cohort, target.target, TargetError).astype(object).to_frame(first.target)
            continue
        target = _own_levels(cohort, target)
        rows, outcome, decided = _read(label, cohort, target)
        if len(outcome.classes) > 2:
            raise TargetError(
                f"The cohort {first_label} has two classes, and {label} has {list(outcome.classes)}. Choose two with "
                "`positive` and `negative`."
            )
        sign = _sign(label, target, outcome, first_label, first.meaning(first_outcome))
        if first.time is None:
            names = np.array(first_outcome.classes[::sign], dtype=object)
            table = pd.DataFrame({first.target: names[outcome.values]})
            # The joint target will name the positive class.
            decided = [note for note in decided if note.kind != kinds.TWO_CLASSES.name]
            if outcome.classes != tuple(names):
                decided.append(kinds.RENAMED_LEVELS(target=target.target, levels=outcome.classes, first=names))
        else:
            time, event = outcome.values.T
            if factor != 1:
                time = time * factor
                decided.append(CONVERTED_TIMES(unit=target.time_unit, shared=first.time_unit))
            table = pd.DataFrame({first.time: time, first.target: np.where(event, event_name, "censored")})
            decided.append(kinds.LONGEST_FOLLOW_UP(time=time.max()))
        cohort.obs = table.set_axis(cohort.obs_names[rows]).reindex(cohort.obs_names)
        notes += [note.of(label) for note in decided]
    if first.time is not None:
        return replace(first, positive=event_name, negative=None), notes
    if len(first_outcome.classes) == 2:
        return replace(first, negative=first_outcome.classes[0], positive=first_outcome.classes[1]), notes
    return first, notes
