"""Putting the outcomes of several cohorts, each under its own names, in the same columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
from anndata import AnnData

from ._column import column
from ._direction import means_well
from ._levels import levels
from ._target import Target


def share_outcome(cohorts: Mapping[str, AnnData], targets: Sequence[Target]) -> tuple[Target, list[str]]:
    """Replace each cohort's `.obs` by its outcome under the first one's names. Gives the joint target, and notes.

    Events and times are read first, while each column still has the name that tells its direction.
    """
    first, notes, directions = targets[0], [], {}
    for (label, cohort), target in zip(cohorts.items(), targets, strict=True):
        if first.time is None:
            cells = column(cohort, target.target)
            if set(levels(cells).dropna().str.casefold()) & {"1", "y", "yes", "true"}:
                directions[means_well(target.target, "1")] = target.target
            cohort.obs = cells.astype(object).to_frame(first.target)
            continue
        if target.time is None:
            raise ValueError(f"The cohort {label} has no follow-up. Give `time` for every cohort.")
        rows, outcome, decided = replace(target, horizon=None).read(cohort)
        survival = pd.DataFrame(outcome.values, cohort.obs_names[rows], [first.time, first.target])
        cohort.obs = survival.reindex(cohort.obs_names)
        decided.append(f"Follow-up runs to {survival[first.time].max():g}; all cohorts must share one unit.")
        notes += [f"{label}: {note}" for note in decided]
    if len(directions) > 1 and not first.continuous:
        raise ValueError(
            f"A yes in {directions[True]!r} reads as the opposite of one in {directions[False]!r}. "
            "Code the outcome the same way in every cohort, under one name."
        )
    return first if first.time is None else replace(first, positive=1, negative=None), notes
