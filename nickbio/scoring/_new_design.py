"""The donors and batches of a cohort that validates a signature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from anndata import AnnData

from .._params import Params
from ..evaluation._engine._plan import bootstrap
from ..evaluation._performance._performance import unexplained_columns
from ..evaluation._validation import NewCohort
from ..notes import Note
from ..notes._scoring import REPEATED_PATIENTS
from ..samples._design._design import Column, find_design
from ..stats._outcomes._outcome import Outcome
from ..stats._values._missing import standardised
from ._applied import Applied
from ._new_data import signature_columns


def new_design(
    adata: AnnData,
    rows: np.ndarray,
    outcome: Outcome,
    main: Applied,
    *,
    target: str,
    groups: Column,
    batch: Column,
    biology: Sequence[str] | None = None,
    covariates: Sequence[str] | None = None,
    time: str | None = None,
) -> tuple[Outcome, np.ndarray, Params, list[Note]]:
    """The outcome within the batches that track it, the patients, what a result keeps of the design, and notes."""
    values = standardised(signature_columns(main.expression, main.signature).iloc[rows]).fillna(0).to_numpy()
    scores = main.scores[rows]
    design = find_design(
        adata,
        rows,
        values,
        outcome,
        groups=groups,
        batch=batch,
        biology=biology,
        ignored=[target, time],
        covariates=main.signature.provenance.get("covariates") if covariates is None else covariates,
        scores=scores if scores.shape[1] == outcome.n_scores else None,
    )
    notes = design.notes(without=["donor", "repeats"])
    if (n_patients := len(np.unique(design.groups))) < len(rows):
        told_by = [*map(repr, design.columns("donor")), "their expression"]
        notes.append(REPEATED_PATIENTS(n=len(rows), n_patients=n_patients, told_by=told_by))
    return design.outcome, design.groups, design.params, notes


def overall_figures(cohort: NewCohort, scores: np.ndarray, params: Params) -> dict[str, object]:
    """The score over all samples, where the headline is within the levels of a column of unknown meaning."""
    if not unexplained_columns(params):
        return {}
    overall = bootstrap(replace(cohort.outcome, batches=None), scores, cohort.groups, seed=cohort.seed)
    return {"overall_score": overall.value, "overall_ci": overall.interval()}
