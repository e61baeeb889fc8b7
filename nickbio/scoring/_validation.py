"""Validating frozen signatures on a cohort: who is scored, what is adjusted for, and what is recalibrated."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import SampleError, SignatureError
from .._formats import software_versions
from .._params import Params
from .._typing import Level, Seed
from ..evaluation._engine._study import as_seed
from ..evaluation._frozen import Harmonization, Timing, recalibrated, timing
from ..evaluation._performance._patients import flow_table
from ..evaluation._validation import NewCohort, Validation, require_scorable
from ..get._column import matching_columns
from ..get._steps import step_notes
from ..io._annotation._outside import Outside
from ..models._signature._signature import Signature
from ..notes import Note
from ..notes import _verbs as said
from ..notes._validation import UNIT_OF_TRAINING
from ..preparation._probes import ProbeMapping
from ..samples._covariates import covariate_table, trained_covariates
from ..samples._design._design import Column
from ..samples._target import Target
from ..stats._outcomes._outcome import Outcome
from ._applied import Applied, applied
from ._new_design import new_design, overall_figures
from ._new_patients import also_fitted_on, overlap
from ._sources import training_fields
from ._trained_outcome import outcome_notes, trained_outcome

# With a smaller share left, the rest are most likely shared patients who were missed.
_FEWEST_OWN = 0.1


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `tl.validate` in which one cohort may differ from another."""

    target: str
    positive: Level
    negative: Level
    time: str | None
    horizon: float | None
    time_unit: str | None
    continuous: bool
    covariates: Sequence[str] | None
    at: float | None
    groups: Column
    batch: Column
    biology: Sequence[str] | None
    harmonize: Harmonization | None
    keep_overlap: bool
    probes: ProbeMapping | None
    scale: str | None
    layer: str | None
    rng: Seed

    @property
    def outcome(self) -> Target:
        return Target(**{item.name: getattr(self, item.name) for item in fields(Target)})

    def applied(self, adata: AnnData, sources: list[Outside]) -> list[Applied]:
        return [
            applied(adata, one, harmonize=self.harmonize, probes=self.probes, scale=self.scale, layer=self.layer)
            for one in sources
        ]


def _joint_covariates(
    adata: AnnData, signature: Signature, samples: pd.Index
) -> tuple[pd.DataFrame | None, list[Note]]:
    """Covariates that do not fit the joint model leave the signature itself to be validated."""
    if signature.joint is None:
        return None, []
    if absent := [name for name in signature.joint.names if not matching_columns(adata, name)]:
        return None, [said.JOINT_LACKS_COVARIATES(names=absent)]
    try:
        return trained_covariates(adata, signature.joint, samples, allow_missing=True)
    except ValueError as error:
        return None, [said.JOINT_UNFIT_COVARIATES(error=error)]


def _usable_covariates(
    adata: AnnData, read: Callable[[list[str]], pd.DataFrame | None], signature: Signature, notes: list[Note]
) -> pd.DataFrame | None:
    """Those of training that this cohort has too."""
    tables, names = [], signature.provenance.get("covariates", [])
    if absent := [name for name in names if not matching_columns(adata, name)]:
        notes.append(said.UNADJUSTED_ABSENT(names=absent))
    for name in (name for name in names if name not in absent):
        try:
            tables.append(read([name]))
        except ValueError as error:
            notes.append(said.UNADJUSTED_UNFIT(name=name, error=error))
    return pd.concat(tables, axis="columns") if tables else None


def _unscored(models: list[Applied], labelled: np.ndarray) -> pd.DataFrame:
    """The `sample` and `reason` of those that any of the signatures cannot score."""
    reasons = pd.concat([one.reasons.iloc[labelled] for one in models]).rename_axis("sample").rename("reason")
    table = reasons[reasons != ""].reset_index().drop_duplicates("sample", ignore_index=True)
    if len(table) == len(labelled):
        raise SignatureError(
            f"None of the {len(labelled):,} samples can be scored, such as {table['sample'][0]!r}. "
            f"{table['reason'][0]} Validate on samples of the kind that trained the model."
        )
    return table


def _unit_of_training(signature: Signature, outcome: Outcome, when: Timing) -> str | None:
    """Training's unit, if the risks rest on this cohort's times being in it too."""
    same_horizon = bool(outcome.classes) and when.at is not None and when.at == signature.provenance.get("horizon")
    return signature.provenance.get("time_unit") if when.trained_at is not None or same_horizon else None


def _missing_genes(model: Applied) -> pd.DataFrame | None:
    table = pd.DataFrame({"gene": model.signature.genes, "share": model.signature.weight_shares})[model.lost]
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True) if len(table) else None


def _comparison(scored: NewCohort, models: list[Applied], rows: np.ndarray) -> pd.DataFrame | None:
    if len(models) == 1:
        return None
    about = [[one.source.name, int((~one.lost).sum()), one.weight_lost] for one in models]
    table = scored.compared({one.source.name: one.scores[rows] for one in models})
    return pd.DataFrame(about, columns=["signature", "n_genes", "weight_lost"]).join(table)


def validation(
    adata: AnnData, asked: Settings, models: list[Applied], *, name: str | None = None, counted: Collection[str] = ()
) -> Validation:
    """The first model is validated in full, and the others are compared with it.

    The patients of the samples that are `counted` in another cohort are left out.
    """
    sources, given, covariates, seed = (
        [one.source for one in models],
        asked.outcome,
        asked.covariates,
        as_seed(asked.rng),
    )
    signature = sources[0].signature
    wanted, labelled, outcome = trained_outcome(adata, given, sources)
    main = models[0]
    unscored = _unscored(models, labelled)
    kept = ~adata.obs_names[labelled].isin(unscored["sample"])
    labelled, left_out, outcome = labelled[kept], labelled[~kept], outcome[kept]
    design = partial(
        new_design, adata, main=main, target=given.target, time=wanted.time, groups=asked.groups, biology=asked.biology
    )
    donors = design(labelled, outcome, covariates=covariates, batch=False)[1]
    seen = overlap(labelled, models, obs=adata.obs, outcome=outcome, donors=donors, keep=asked.keep_overlap)
    new = seen.new & ~np.isin(donors, donors[adata.obs_names[labelled].isin(counted)])
    rows, n_overlap = labelled[new], int((~seen.new).sum())
    if counted and len(rows) < _FEWEST_OWN * seen.new.sum():
        raise SampleError(
            f"{seen.new.sum() - len(rows):,} of its {seen.new.sum():,} samples are of patients in an earlier cohort, "
            "so it adds next to nothing. Leave it out."
        )
    samples = adata.obs_names[rows]
    require_scorable(
        outcome[new], "the rest of this cohort" if counted else "the new cohort", n_overlap, some_classes=True
    )

    notes = step_notes(adata) + outcome_notes(adata, wanted, np.r_[labelled[~new], left_out], outcome[new], signature)
    notes += main.notes + [note.of(one.source.name) for one in models[1:] for note in one.main_notes] + seen.notes
    outcome, codes, columns, design_notes = design(rows, outcome[new], covariates=covariates, batch=asked.batch)
    when = timing(signature, outcome, asked.at, given.time_unit, given.time)
    if wanted.time_unit is None and (unit := _unit_of_training(signature, outcome, when)):
        wanted = replace(wanted, time_unit=unit)
        notes.append(UNIT_OF_TRAINING(column=wanted.time, unit=unit))
    scored = NewCohort(
        samples=samples, outcome=outcome, groups=codes, timing=when, time_unit=wanted.time_unit, seed=seed
    )
    params = cast(Params, asdict(wanted))
    for_joint, joint_notes = _joint_covariates(adata, signature, samples)
    notes += design_notes + joint_notes + ([when.note] if when.note else [])
    read = partial(covariate_table, adata, samples=samples, outcome=outcome, params=params, notes=notes)
    table = _usable_covariates(adata, read, signature, notes) if covariates is None else read(covariates)
    own = scored.held_out(signature, main.scores[rows], table)
    parts: dict[str, Any] = {outcome.metric: own.estimate.value, f"{outcome.metric}_ci": own.estimate.interval()}
    parts |= overall_figures(scored, main.scores[rows], columns)
    if signature.joint is not None and for_joint is not None:
        own, joint = scored.with_joint(own, signature.joint, for_joint)
        parts |= joint

    frozen_groups = bool(signature.baseline or signature.calibration)
    if frozen_groups:
        parts["log_rank_p"] = own.log_rank_p(notes)
    settings: Params = {
        "harmonize": main.method,
        "rng": seed,
        "training": signature.provenance,
        "covariates": [] if table is None else list(table),
        "joint_covariates": [] if for_joint is None else list(for_joint),
        "frozen_groups": frozen_groups,
        "versions": software_versions(),
    }
    # Without a clear slope, everyone would get the same risk, and calls and groups would mean nothing.
    refitted = None
    if own.estimate.interval()[0] > 0.5:
        levels = main.expression[(main.reasons == "").to_numpy()]
        # A bare list takes its genes' spreads and range from this cohort.
        method = "center" if main.source.published and main.method == "none" else main.method
        refitted = recalibrated(main.signature, levels, method, scores=own.scores, outcome=outcome, params=params)
    elif len(outcome.classes) == 2 or outcome.kind == "survival":
        notes.append(said.NOT_RECALIBRATED())
    if outcome.kind == "survival" and not frozen_groups:
        notes.append(said.SPLIT_AT_MEDIAN())
    return Validation(
        **own.performance(notes) | parts | training_fields(sources[0]),
        n_samples=len(rows),
        flow=flow_table(adata.n_obs, len(labelled) + len(unscored), len(rows), len(unscored)),
        n_unscored=len(unscored),
        unscored=unscored if len(unscored) else None,
        n_overlap=n_overlap,
        overlap=seen.pairs,
        overlap_checked=seen.checked,
        cohort=name,
        cohort_wide=main.method != "none",
        n_genes=int((~main.lost).sum()),
        n_missing_genes=int(main.lost.sum()),
        weight_lost=main.weight_lost,
        missing_genes=_missing_genes(main),
        comparison=_comparison(scored, models, rows),
        recalibrated=also_fitted_on(refitted, main.expression.iloc[rows]),
        params=params | columns | settings,
    )
