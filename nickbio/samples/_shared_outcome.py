"""Putting the outcomes, donors and batches of several cohorts, each under its own names, in the same columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from ..get._column import column
from ._design import Column, donor_groups, within_batches
from ._direction import means_well
from ._levels import in_order, levels
from ._meaning import Meaning, agreement
from ._target import Target

_DONORS, _BATCHES = "cohort and donor", "cohort and batch"


def _in_the_same_words(cells: pd.Series, model: pd.Series) -> pd.Series | None:
    """`cells` under the two levels of `model`, if its own two are others and their names tell which is which."""
    pairs = [in_order(levels(one)) for one in (cells, model)]
    if any(len(pair) != 2 for pair in pairs) or pairs[0] == pairs[1]:
        return None
    meanings = (Meaning("classes", pair, {"target": one.name}) for pair, one in zip(pairs, (cells, model), strict=True))
    sign = agreement(*meanings)
    return levels(cells).map(dict(zip(pairs[0], pairs[1][::sign], strict=True))) if sign else None


def share_outcome(cohorts: Mapping[str, AnnData], targets: Sequence[Target]) -> tuple[Target, list[str]]:
    """Replace each cohort's `.obs` by its outcome under the first one's names. Gives the joint target, and notes.

    Events and times are read first, while each column still has the name that tells its direction.
    """
    first, notes, directions = targets[0], [], {}
    model = column(next(iter(cohorts.values())), first.target)
    for (label, cohort), target in zip(cohorts.items(), targets, strict=True):
        if first.time is None:
            cells = column(cohort, target.target)
            if not first.continuous and (renamed := _in_the_same_words(cells, model)) is not None:
                pairs = dict(sorted(set(zip(levels(cells).dropna(), renamed.dropna(), strict=True))))
                notes.append(f"{label}: The levels were read as those of the first cohort: {pairs}.")
                cells = renamed
            elif set(levels(cells).dropna().str.casefold()) & {"1", "y", "yes", "true"}:
                directions[means_well(target.target, "1")] = target.target
            cohort.obs = cells.astype(object).to_frame(first.target)
            continue
        if target.time is None:
            raise ValueError(f"The cohort {label} has no follow-up. Give `time` for every cohort.")
        rows, outcome, decided = replace(target, horizon=None).read(cohort)
        survival = pd.DataFrame(outcome.values, cohort.obs_names[rows], [first.time, first.target])
        cohort.obs = survival.reindex(cohort.obs_names)
        decided.append(f"Follow-up runs to {survival[first.time].max():g}.")
        notes += [f"{label}: {note}" for note in decided]
    if len(directions) > 1 and not first.continuous:
        raise ValueError(
            f"A yes in {directions[True]!r} reads as the opposite of one in {directions[False]!r}. "
            "Code the outcome the same way in every cohort, under one name."
        )
    return first if first.time is None else replace(first, positive=1, negative=None), notes


def share_design(
    cohorts: Mapping[str, AnnData], target: Target, designs: Sequence[tuple[pd.DataFrame, dict[str, Any]]]
) -> tuple[dict[str, Column], list[str]]:
    """After `share_outcome`, add each cohort's donors and tracking batches, from its former `.obs` and its `groups`
    and `batch`. No id or batch holds beyond its cohort. Gives those two keywords for the joint data, and notes."""
    ungrouped = all(named.get("groups") is False for _, named in designs)
    keywords: dict[str, Column] = {"groups": False if ungrouped else None, "batch": False}
    notes = []
    for (label, cohort), (obs, named) in zip(cohorts.items(), designs, strict=True):
        own = AnnData(obs=obs, uns=cohort.uns)
        donors, donor_columns, _ = donor_groups(own, np.arange(own.n_obs), named.get("groups"), ignored=[])
        try:
            rows, outcome, _ = target.read(cohort)
            outcome, _, found = within_batches(own, rows, named.get("batch"), outcome, donors[rows], ignored=[])
        except ValueError as error:
            raise ValueError(f"{label}: {error}") from error
        batches = np.zeros(own.n_obs, dtype=int)
        if outcome.batches is not None:
            batches[rows], keywords["batch"] = outcome.batches, _BATCHES
        if donor_columns:
            keywords["groups"] = _DONORS
        for name, codes in [(_DONORS, donors), (_BATCHES, batches)]:
            cohort.obs[name] = [f"{label} {code}" for code in codes]
        notes += [f"{label}: Samples with the same {name!r} count as one donor." for name in donor_columns]
        notes += [f"{label}: {note}" for note in found]
    return keywords, notes
