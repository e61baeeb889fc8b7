"""Putting the donors and batches of several cohorts, each under its own names, in the same columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from ..._errors import DesignError
from ...get._column import matching_columns
from ...notes import Note
from ...notes._samples import COHORT_DONORS
from .._target import Target
from ._design import Column, find_design

_DONORS, _BATCHES = "cohort and donor", "cohort and batch"


def share_design(
    cohorts: Mapping[str, AnnData],
    target: Target,
    designs: Sequence[tuple[pd.DataFrame, dict[str, Any]]],
    biology: Sequence[str] = (),
) -> tuple[dict[str, Column], list[Note]]:
    """After `share_outcome`, add each cohort's donors and tracking batches, from its former `.obs` and its `groups`
    and `batch`. No id or batch holds beyond its cohort. Gives those two keywords for the joint data, and notes."""
    ungrouped = all(named.get("groups") is False for _, named in designs)
    keywords: dict[str, Column] = {"groups": False if ungrouped else None, "batch": False}
    notes, unused = [], set(biology)
    for (label, cohort), (obs, named) in zip(cohorts.items(), designs, strict=True):
        own = AnnData(obs=obs, var=cohort.var[[]], uns=cohort.uns)
        declared = [name for name in biology if matching_columns(own, name)]
        unused -= set(declared)
        try:
            rows, outcome, _ = target.read(cohort)
            design = find_design(own, rows, cohort[rows].X, outcome, biology=declared, repeats=False, **named)
        except ValueError as error:
            raise DesignError(f"{label}: {error}") from error
        donors, batches = own.n_obs + np.arange(own.n_obs), np.zeros(own.n_obs, dtype=int)
        donors[rows] = design.groups
        if design.outcome.batches is not None:
            batches[rows], keywords["batch"] = design.outcome.batches, _BATCHES
        if design.columns("donor"):
            keywords["groups"] = _DONORS
        for name, codes in [(_DONORS, donors), (_BATCHES, batches)]:
            cohort.obs[name] = [f"{label} {code}" for code in codes]
        notes += [COHORT_DONORS(column=name).of(label) for name in design.columns("donor")]
        notes += [note.of(label) for note in design.notes(without=["donor"])]
    if unused:
        raise DesignError(f"`biology` is {min(unused)!r}, but no cohort has such a column. Check its spelling.")
    return keywords, notes
