"""Which samples belong together: donors, who stay in one fold, and batches, within which samples are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from anndata import AnnData

from ..._errors import DesignError
from ..._params import ColumnRecord, Params
from ..._typing import Matrix
from ...get._column import column, matching_columns
from ...get._own_columns import score_columns
from ...notes import Note
from ...stats._outcomes._outcome import Outcome
from ...stats._patients._batches import crossed
from ...stats._patients._resemblance import Resemblance
from ._batches import found_batches, named_batches
from ._candidates import candidate, candidates, stem_candidates
from ._decision import Basis, Column, Role, decided_columns, decision
from ._donors import CELL_RUN, found_donors, joined, named_donors, with_repeats
from ._names import batch_columns, batch_labels, cell_runs

__all__ = ["Column", "Design", "find_design"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """The structure of a study, and how it was found."""

    outcome: Outcome
    """With the batches within which alone samples are compared."""
    groups: np.ndarray
    """A code for each sample's donor."""
    batches: dict[str, np.ndarray]
    """The codes of each batch column, whether or not it tracks the outcome."""
    decisions: list[Note]

    def columns(self, *roles: Role) -> list[str]:
        return decided_columns(self.decisions, *roles)

    def notes(self, *, without: Sequence[Role] = ()) -> list[Note]:
        """The decisions from which something follows."""
        return [one for one in self.decisions if one.values["role"] not in ("minor", *without)]

    @property
    def params(self) -> Params:
        """What a result keeps of it."""
        return {
            "group_columns": self.columns("donor"),
            "batch_columns": self.columns("batch", "unexplained"),
            "design": [_record(one) for one in self.decisions],
        }


def _record(note: Note) -> ColumnRecord:
    """Without the note's other values, which may name samples: a signature keeps this, and is made to be shared."""
    kept = {key: note.values[key] for key in ("column", "role", "basis", "evidence")}
    return cast(ColumnRecord, kept | {"override": note.option})


def _present(adata: AnnData, names: Sequence[str | None]) -> list[str]:
    parts = [part for name in names if name for part in [name, *name.split(",")]]
    return [found for part in parts for found in matching_columns(adata, part)]


def find_design(
    adata: AnnData,
    rows: np.ndarray,
    values: Matrix,
    outcome: Outcome,
    *,
    groups: Column = None,
    batch: Column = None,
    biology: Sequence[str] | None = None,
    ignored: Sequence[str | None] = (),
    covariates: Sequence[str] | None = None,
    cohorts: np.ndarray | None = None,
    scores: np.ndarray | None = None,
    modelled: np.ndarray | None = None,
    repeats: bool = True,
) -> Design:
    """Find the donors and batches of these `rows`, whose log `values` and `outcome` are given.

    `ignored` names the outcome's own columns. A donor's id holds only within one of the `cohorts`. `scores` are a
    frozen model's; without them a plain ridge shows what a column explains. `modelled` is a design matrix, whose
    effects are no sign of donors. `repeats` also joins near-identical profiles, which must then be complete.
    """
    declared = [str(column(adata, name).name) for name in ([biology] if isinstance(biology, str) else biology or [])]
    if both := set(declared) & set(_present(adata, [groups or None, batch or None])):
        raise DesignError(f"{both.pop()!r} is given as `biology`, and as `groups` or `batch` too. Choose one.")
    obs = adata.obs.iloc[rows].drop(columns=[*_present(adata, ignored), *declared, *score_columns(adata)])
    decisions = [decision(name, "biology", "option", {}) for name in declared]

    codes, donors = np.arange(len(rows)), named_donors(adata, obs, rows, groups)
    basis: Basis = "option" if groups else "name"
    for name, labels in donors.items():
        codes = joined(codes, labels if groups or cohorts is None else labels + "\0" + cohorts)
        decisions.append(decision(name, "donor", basis, {"n_groups": int(codes.max()) + 1}))

    hinted = batch_columns(obs)
    named = {str(column(adata, batch).name): batch_labels(column(adata, batch)).iloc[rows]} if batch else {}
    batches = {
        name: pd.factorize(labels, use_na_sentinel=False)[0]
        for name, labels in (hinted if batch is None else named).items()
    }
    others = obs.drop(columns=[*donors, *batches, *_present(adata, covariates or [])], errors="ignore")
    unknown = candidates(others)
    runs = cell_runs(obs.index)
    if runs is not None and (run := candidate(CELL_RUN, runs)):
        # A column that says the same has the name that the user knows.
        same = [one for one in unknown if crossed(one.codes, run.codes).max() + 1 == len(one.found) == len(run.found)]
        unknown += [] if same and len(run.found) > 2 else [run]
    resemblance = Resemblance(values, outcome.design if modelled is None else modelled)

    if groups is None:
        stems = stem_candidates(others) if runs is None and not donors else []
        possible = [one for one in [*unknown, *stems] if one.name not in hinted]
        if modelled is not None:
            cells = np.unique(modelled, axis=0, return_inverse=True)[1].ravel()
            possible = [one for one in possible if crossed(cells, one.codes).max() > cells.max()]
        codes, found = found_donors(possible, codes, outcome, resemblance, cohorts)
        decisions += found
        unknown = [one for one in unknown if one.name not in decided_columns(found, "donor")]
    if groups is not False and repeats:
        codes, found = with_repeats(codes, values, obs.index)
        decisions += found

    outcome, found = named_batches(batches, "option" if batch else "name", outcome, codes)
    decisions += found
    if batch is not False:
        unknown = [one for one in unknown if not one.reads_as_biology]
        outcome, found = found_batches(unknown, outcome, codes, resemblance=resemblance, obs=obs, scores=scores)
        decisions += found
        batches |= {
            one.name: crossed(one.codes) for one in unknown if one.name in decided_columns(found, "unexplained")
        }
    return Design(outcome=outcome, groups=codes, batches=batches, decisions=decisions)
