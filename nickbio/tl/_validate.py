"""Validation of frozen models on another cohort."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import InputError
from .._formats import software_versions
from ..evaluation._engine._study import as_seed
from ..evaluation._frozen import Harmonization, recalibrated, timing
from ..evaluation._performance._patients import flow_table
from ..evaluation._validation import NewCohort, Validation, require_scorable
from ..get._column import matching_columns
from ..models._signature._signature import Signature
from ..samples._covariates import covariate_table, trained_covariates
from ..samples._design._design import Column
from ..samples._target import Target
from ..scoring._applied import Applied, applied
from ..scoring._new_design import new_design, overall_figures
from ..scoring._new_patients import also_fitted_on, overlap
from ..scoring._sources import read_signatures, training_fields
from ..scoring._trained_outcome import outcome_notes, trained_outcome
from ..stats._values._scale import Scale
from ._store import stored


def _joint_covariates(adata: AnnData, signature: Signature, samples: pd.Index) -> tuple[pd.DataFrame | None, list[str]]:
    """Covariates that do not fit the joint model leave the signature itself to be validated."""
    if signature.joint is None:
        return None, []
    if absent := [name for name in signature.joint.names if not matching_columns(adata, name)]:
        return None, [f"The joint model was not validated: this cohort lacks {', '.join(map(repr, absent))}."]
    try:
        return trained_covariates(adata, signature.joint, samples, allow_missing=True)
    except ValueError as error:
        return None, [f"The joint model was not validated. {error}"]


def _usable_covariates(
    adata: AnnData, read: Callable[[str], Any], signature: Signature, notes: list[str]
) -> pd.DataFrame | None:
    """Those of training that this cohort has too."""
    tables, names = [], signature.provenance.get("covariates", [])
    if absent := [name for name in names if not matching_columns(adata, name)]:
        notes.append(f"This cohort lacks training's {', '.join(map(repr, absent))}, so nothing is adjusted for that.")
    for name in (name for name in names if name not in absent):
        try:
            tables.append(read(name))
        except ValueError as error:
            notes.append(f"Nothing is adjusted for training's {name!r}. {error}")
    return pd.concat(tables, axis="columns") if tables else None


def _unscored(models: list[Applied], labelled: np.ndarray) -> pd.DataFrame:
    """The `sample` and `reason` of those that any of the signatures cannot score."""
    reasons = pd.concat([one.reasons.iloc[labelled] for one in models]).rename_axis("sample").rename("reason")
    table = reasons[reasons != ""].reset_index().drop_duplicates("sample", ignore_index=True)
    if len(table) == len(labelled):
        raise InputError(
            f"None of the {len(labelled):,} samples can be scored, such as {table['sample'][0]!r}. "
            f"{table['reason'][0]} Validate on samples of the kind that trained the model."
        )
    return table


def _comparison(scored: NewCohort, models: list[Applied], rows: np.ndarray) -> pd.DataFrame | None:
    if len(models) == 1:
        return None
    about = [[one.source.name, int((~one.lost).sum()), one.weight_lost] for one in models]
    table = scored.compared({one.source.name: one.scores[rows] for one in models})
    return pd.DataFrame(about, columns=["signature", "n_genes", "weight_lost"]).join(table)


def validate(
    adata: AnnData,
    target: str,
    training: Any,
    *,
    analysis_key: str = "analyze",
    harmonize: Harmonization | None = None,
    keep_overlap: bool = False,
    covariates: Sequence[str] | None = None,
    at: float | None = None,
    cohort_name: str | None = None,
    probes: Any = None,
    scale: Scale | None = None,
    positive: Any = None,
    negative: Any = None,
    time: str | None = None,
    horizon: float | None = None,
    time_unit: str | None = None,
    continuous: bool = False,
    groups: Column = None,
    batch: Column = None,
    biology: Sequence[str] | None = None,
    layer: str | None = None,
    rng: Any = 0,
    key_added: str = "validate",
    copy: bool = False,
) -> AnnData | None:
    """Score a frozen model on another cohort or platform, or compare several on the same patients.

    A gene that the cohort lacks counts as its training mean. The result gives the share of the weight
    lost that way, and more than 80% is refused. Samples that `predict` would give no prediction, or after
    harmonisation those unlike the rest of the cohort, are left out and counted. The interval is a bootstrap over
    patients. The other parameters are those of `analyze` and `predict`.

    Parameters
    ----------
    training
        The AnnData that `analyze` ran on or the folder that it wrote, whose expression shows which patients it
        shares with `adata`. Or, without that check, a `Signature`, a result that holds one, a `signature.json`, or
        a published table of `gene` and `weight`. Of a list or a dictionary of these, the first is validated in
        full and the others are compared with it.
    analysis_key
        The `key_added` of that analysis.
    harmonize
        `"zscore"` moves each gene to its training mean and spread, `"center"` only to its mean, and
        `"none"` leaves it. None sees the outcome. The first two assume a similar mix of patients. By default
        it is `"zscore"` if the genes' levels show a shift of platform, and otherwise `"none"`, as it is for a
        signature on ranks that can score the samples singly. A published table always scores z-scores.
    keep_overlap
        Also score the training patients, which flatters the model.
    covariates
        Columns of `.obs` to describe the patients by and to adjust the hazard ratio for; by default those of training.
    cohort_name
        What the report calls this cohort.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Validation`.

    Examples
    --------
    >>> training, new = nb.datasets.simulate(), nb.datasets.simulate(rng=1)
    >>> nb.tl.analyze(training, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.validate(new, "outcome", training)
    >>> nb.get.result(new, "validate").auc > 0.7
    True
    """
    sources, seed = read_signatures(training, analysis_key), as_seed(rng)
    signature = sources[0].signature
    given = Target(target, positive, negative, time, horizon, continuous, time_unit)
    wanted, labelled, outcome = trained_outcome(adata, given, sources)
    models = [applied(adata, one, harmonize=harmonize, probes=probes, scale=scale, layer=layer) for one in sources]
    unscored = _unscored(models, labelled)
    kept = ~adata.obs_names[labelled].isin(unscored["sample"])
    labelled, left_out, outcome = labelled[kept], labelled[~kept], outcome[kept]
    design = partial(new_design, adata, main=models[0], target=target, time=wanted.time, groups=groups, biology=biology)
    donors = design(labelled, outcome, covariates=covariates, batch=False)[1]
    main, seen = models[0], overlap(labelled, models, outcome=outcome, donors=donors, keep=keep_overlap)
    new, warnings = seen.new, list(seen.warnings)
    rows, n_overlap, samples = labelled[new], int((~new).sum()), adata.obs_names[labelled[new]]
    require_scorable(outcome[new], "the new cohort", n_overlap, some_classes=True)
    notes = [
        *get.steps(adata)["detail"],
        *outcome_notes(adata, wanted, np.r_[labelled[~new], left_out], outcome[new], signature),
    ]
    notes += main.notes + [f"{one.source.name}: {one.notes[-1]}" for one in models[1:]] + seen.notes
    outcome, codes, columns, design_notes = design(rows, outcome[new], covariates=covariates, batch=batch)
    when = timing(signature, outcome, at, time_unit, time)
    scored = NewCohort(samples=samples, outcome=outcome, groups=codes, timing=when, time_unit=time_unit, seed=seed)
    params = asdict(wanted)
    for_joint, joint_notes = _joint_covariates(adata, signature, samples)
    # That a cohort has other clinical columns is usual. That it has these, but unlike training's, is a fault.
    if signature.joint and for_joint is None and all(matching_columns(adata, name) for name in signature.joint.names):
        warnings += joint_notes
    if when.unit_unknown:
        warnings.append(str(when.note))
    notes += design_notes + joint_notes + ([when.note] if when.note else [])
    read = partial(covariate_table, adata, samples=samples, outcome=outcome, params=params, notes=notes)
    table = _usable_covariates(adata, read, signature, notes) if covariates is None else read(covariates)
    own = scored.held_out(signature, main.scores[rows], table)
    parts: dict[str, Any] = {outcome.metric: own.estimate.value, f"{outcome.metric}_ci": own.estimate.interval()}
    parts |= overall_figures(scored, main.scores[rows], columns)
    if signature.joint is not None and for_joint is not None:
        own, joint = scored.with_joint(own, signature.joint, for_joint)
        parts |= joint

    settings = columns | {"warnings": warnings, "harmonize": main.method, "rng": seed, "training": signature.provenance}
    settings |= {
        "covariates": [] if table is None else list(table),
        "joint_covariates": [] if for_joint is None else list(for_joint),
    }
    settings |= {"frozen_groups": bool(signature.baseline or signature.calibration), "versions": software_versions()}
    levels = main.expression[(main.reasons == "").to_numpy()]
    # Without a clear slope, everyone would get the same risk, and calls and groups would mean nothing.
    ranks_patients = own.estimate.interval()[0] > 0.5
    if not ranks_patients and (len(outcome.classes) == 2 or outcome.kind == "survival"):
        notes.append("The signature was not recalibrated, since it does not clearly rank these patients by their risk.")
    if outcome.kind == "survival" and not settings["frozen_groups"]:
        notes.append("The signature has no cut-off of its own, so the risk groups split this cohort at its median.")
    result = Validation(
        **own.performance(notes) | parts | training_fields(sources[0]),
        n_samples=len(rows),
        flow=flow_table(adata.n_obs, len(labelled) + len(unscored), len(rows), len(unscored)),
        n_unscored=len(unscored),
        unscored=unscored if len(unscored) else None,
        n_overlap=n_overlap,
        overlap=seen.pairs,
        overlap_checked=seen.checked,
        cohort=cohort_name,
        cohort_wide=main.method != "none",
        n_genes=int((~main.lost).sum()),
        n_missing_genes=int(main.lost.sum()),
        weight_lost=main.weight_lost,
        comparison=_comparison(scored, models, rows),
        recalibrated=also_fitted_on(
            recalibrated(main.signature, levels, main.method, scores=own.scores, outcome=outcome, params=params),
            main.expression.iloc[rows],
        )
        if ranks_patients
        else None,
        params=params | settings,
    )
    return stored(adata, key_added, result, copy=copy)
