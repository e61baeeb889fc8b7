"""Applying a signature's `Preparation` to the AnnData of new samples."""

import os
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._errors import GeneError, ScaleError, SignatureError
from .._typing import Matrix
from ..genes import match_ids
from ..get._column import matching_columns
from ..get._matrices import dense, matrix
from ..get._steps import declared_scale, pseudobulk_columns, recorded_logs, step_params
from ..models._signature._preparation import Preparation
from ..models._signature._signature import MAX_LOST_WEIGHT, Signature
from ..notes import Note
from ..notes import _scoring as kinds
from ..notes._values import LENGTH_SCALED, NO_LENGTHS
from ..preparation._ids import plain_ids
from ..preparation._probes import ProbeMapping, merge_features
from ..preparation._to_genes import to_genes
from ..preparation._values import earlier_logs, kept_counts, possible
from ..samples._levels import levels
from ..stats._outcomes._outcome import samples
from ..stats._values._counts import LENGTHS, are_logged_counts, unlogged_counts
from ..stats._values._missing import standardised
from ..stats._values._scale import SCALE_WORDS, detect_scale, like_cycles, to_log
from ._levels import RECALIBRATE, base_in_doubt, check_base, check_direction, may_be_any_multiple, panel_logs
from ._measured import Measured, normalized
from ._screen import MAX_EMPTY_WEIGHT, against_cohort, against_training, unmeasured_reasons

# With fewer of training's features, library sizes and so all values shift.
_MIN_LIBRARY_SHARE = 0.9
# The means and spreads of fewer samples are too noisy to standardise by.
_MIN_COHORT = 20


def as_signature(signature: object) -> Signature:
    if isinstance(signature, str | os.PathLike):
        return Signature.load(signature)
    signature = getattr(signature, "signature", signature)
    if not isinstance(signature, Signature):
        raise SignatureError(
            f"signature is a {type(signature).__name__}. Give the result of `tl.analyze`, its `.signature`, "
            "or the path of a signature.json."
        )
    return signature


def _needed_genes(signature: Signature) -> list[str]:
    return list(dict.fromkeys([*signature.genes, *signature.preparation.reference]))


def _training_probes(names: pd.Index, signature: Signature) -> pd.Series | None:
    """The gene of each feature, by position, if the features are the probes that the model was trained on."""
    if not (probes := signature.preparation.probes):
        return None
    needed = _needed_genes(signature)
    known = pd.Series([probes.get(gene, gene) for gene in needed], index=needed).str.split("///").explode()
    # Each release of an annotation gives some Ensembl ids a new version.
    known = plain_ids(known).reset_index().drop_duplicates().set_axis(["gene", "probe"], axis=1)
    ours = pd.DataFrame({"probe": plain_ids(pd.Series(names))})
    genes = ours.reset_index().merge(known, on="probe").set_index("index")["gene"]
    # Ids that are mere numbers may match by chance.
    by_chance = len(needed) / 2 if names.str.isdigit().all() else 0
    fewest = max(pd.Index(needed).isin(names).sum(), by_chance)
    return genes if genes.nunique() > fewest else None


def _to_genes(
    features: AnnData, signature: Signature, trained: pd.Series | None, probes: ProbeMapping | None
) -> AnnData:
    preparation = signature.preparation
    # A probe that was chosen for its mean or variance in training must not be chosen anew.
    chosen = preparation.collapse.startswith("max_")
    method: Any = "mean" if chosen else preparation.collapse
    # Counts per million of merged genes need the whole library, of which the signature may name only a part.
    whole_library = not preparation.log_before_collapse and preparation.n_counted > len(signature.genes)
    # Ids that are mere numbers may come from another platform, so there the data's own annotation goes first.
    same_platform = probes is None and not features.var_names.str.isdigit().all() and not whole_library
    if trained is None or 2 * trained.nunique() <= len(_needed_genes(signature)) or not (chosen or same_platform):
        genes = to_genes(features, probes, wanted=_needed_genes(signature), method=method)
        if genes is not features:
            return genes
    own = pd.Series(features.var_names)
    if trained is not None:
        return merge_features(
            features, pd.concat([trained, own.drop(trained.index)]) if whole_library else trained, method
        )
    return features if own.is_unique else merge_features(features, own, method)


def _starting_values(
    adata: AnnData, trained: Preparation, layer: str | None, scale: str | None
) -> tuple[Matrix, str | None]:
    """The values to prepare and their scale, if known: the raw counts again, if logs were taken another way."""
    if (record := earlier_logs(adata, layer, scale)) is None:
        values = matrix(adata, layer)
        if (scale or trained.scale) == "counts" and are_logged_counts(values, expected=True):
            return unlogged_counts(values), "counts"
        return values, scale
    again = trained.needs_counts or (trained.scale == "counts" and record["normalized"])
    if (again or trained.scale == "ranks") and (counts := kept_counts(adata, layer, record)) is not None:
        return counts, "counts"
    return matrix(adata, layer), "log"


def _are_cells(adata: AnnData, columns: list[str]) -> bool:
    """Whether rows share a donor or, if the donors' column has another name here, are as empty as cells are."""
    if set(columns) <= set(adata.obs):
        return bool(adata.obs.duplicated(columns).any())
    return (sparse.issparse(adata.X) and adata.X.nnz < adata.n_obs * adata.n_vars / 3) or bool(
        adata.obs_names.str.contains("[ACGT]{14}").all()
    )


def _check_cells(adata: AnnData, by: list[str]) -> None:
    """Refuse cells that were not summed `by` the columns of training."""
    if by and not pseudobulk_columns(adata) and _are_cells(adata, by):
        raise SignatureError(
            f"The model was trained on cells summed by {', '.join(by)}, and the data holds single cells. "
            "Sum them first, with `pseudobulk`."
        )
    mixed = {name for record in step_params(adata, "pseudobulk") for name in record.get("mixed", [])}
    if blurred := [name for name in by[1:] if name in mixed]:
        raise SignatureError(
            f"The model was trained on sums within one {blurred[0]}, and these sums mix several. Sum them as in "
            f"training: by {blurred[0]} too, or from the cells of one level."
        )


def stated_scale(adata: AnnData, scale: str | None, layer: str | None) -> str | None:
    """The caller's, or else Ct for a table that called some genes undetermined."""
    if scale not in (None, "auto"):
        return scale
    return "ct" if declared_scale(adata, layer) == "ct" and recorded_logs(adata, layer) is None else None


def harmonised_scale(adata: AnnData, trained: Preparation, scale: str | None, layer: str | None) -> str | None:
    """For a cohort that is standardised, logged counts are counts whatever training had: depth must come out."""
    if scale is None and not trained.literal_values and earlier_logs(adata, layer, None) is None:
        return "counts" if are_logged_counts(matrix(adata, layer)) else None
    return scale


def _check_scale(signature: Signature, steps: Preparation, views: list[Matrix], declared: str | None) -> None:
    """A sample of zeros is on no scale, and must not speak for the others'."""
    if signature.reference_genes and (steps.scale == "ct" or may_be_any_multiple(views[0], signature)):
        return
    measured = np.flatnonzero((abs(views[0]) > 0).sum(axis=1))
    if len(measured):
        steps.check_scale(
            *(view if len(measured) == view.shape[0] else view[measured] for view in views), declared=declared
        )


def _trained_names(genes: pd.Index, signature: Signature) -> pd.Index:
    """`genes`, under the signature's names for those that it knows. The genes that it needs are matched first."""
    needed, matches = _needed_genes(signature), {}
    named = signature.weight_shares[pd.Index(signature.genes).isin(genes)].sum() >= 1 - MAX_LOST_WEIGHT
    if not (signature.preparation.exact_ids and named):
        matches = match_ids(needed, genes)
    if signature.likeness and (others := pd.Index(signature.likeness.genes).difference(needed)).size:
        matches = match_ids(others, genes.difference([*matches.values(), *signature.genes])) | matches
    renamed = {theirs: ours for ours, theirs in matches.items()}
    return pd.Index([renamed.get(name, name) for name in genes])


def gene_expression(
    adata: AnnData,
    signature: Signature,
    *,
    probes: ProbeMapping | None,
    scale: str | None,
    layer: str | None,
    exact: bool = False,
) -> Measured:
    """Prepared values of the genes in `adata`, under the signature's names for them, and notes on what was done.

    Each sample is prepared without regard to the others. Unless `exact`, other values may stand in for counts,
    and the caller must harmonise them.
    """
    steps, trained = signature.preparation, _training_probes(adata.var_names, signature)
    ranks = steps.normalization == "ranks"
    _check_cells(adata, steps.pseudobulk)
    if scale == "ranks" and not ranks:
        raise ScaleError("`scale` is 'ranks', but the model was not trained on ranks. Leave it out, or train anew.")
    values, scale = _starting_values(adata, steps, layer, stated_scale(adata, scale, layer))
    is_stated, is_panel = scale is not None, bool(signature.reference_genes)
    cycle_sized = not is_stated and like_cycles(values[:50])
    if (scale or steps.scale) == "ct":
        # Cycles are logarithms already, and repeated wells are averaged.
        steps = replace(steps, log_before_collapse=True, collapse="mean")
        signature = replace(signature, preparation=steps)
        if ranks:
            values, scale = to_log(values, "ct"), "log"
    if ranks:
        # Only an average of the training platform's probes depends on more than the order of the values.
        averaged = trained is not None and steps.scale != "ranks"
        scale = (scale or steps.scale) if averaged else "ranks"
    elif steps.needs_counts and scale not in (None, "counts"):
        if exact and not is_panel:
            raise ScaleError(
                f"The data is on another scale: it holds {SCALE_WORDS.get(scale, scale)}, and the model needs the "
                "raw counts. Give those, naming their `layer` if need be, or use `validate`, which harmonises."
            )
        steps = replace(steps, normalization="none")
    steps, early = replace(steps, scale=scale or steps.scale), steps.log_before_collapse
    notes: list[Note] = []
    ranked = values if steps.scale == "ranks" else None
    logs = partial(panel_logs, steps=steps) if is_panel else steps.logs
    # What may be Ct values has its scale checked last, so that the refusal names them.
    views = [values]
    if early:
        if scale is None and not cycle_sized:
            _check_scale(signature, steps, views, declared_scale(adata, layer))
        if steps.probes and "probes" in adata.var and steps.scale != "log" and steps.normalization == "none":
            raise ScaleError(
                "These probes were collapsed before logs were taken, and the model's were collapsed after. "
                "Pass the probes as they are, or run `pp.log_transform` before `pp.collapse_probes`."
            )
        values, notes = possible(adata, values, steps.scale)
        values = logs(values)
    features = AnnData(values, obs=adata.obs[[]])
    features.var = adata.var.copy()
    by_length = bool(steps.lengths) and steps.needs_counts
    if by_length and LENGTHS in adata.layers:
        features.layers[LENGTHS] = matrix(adata, LENGTHS)
    genes = _to_genes(features, signature, trained, probes)
    merged = matrix(genes, None)
    if not early:
        views = [merged, values]
        if scale is None and not cycle_sized:
            _check_scale(signature, steps, views, declared_scale(adata, layer))
        merged, notes = possible(genes, merged, steps.scale)
        merged = logs(merged)
    if genes is not features:
        kind = kinds.PROBES_AS_TRAINED if steps.collapse.startswith("max_") else kinds.MERGED_AS_TRAINED
        notes.append(kind(n_features=features.n_vars, n_genes=genes.n_vars, method=steps.collapse))

    names = _trained_names(genes.var_names, signature)
    if n_translated := (names.isin(signature.genes) & (names != genes.var_names)).sum():
        notes.append(kinds.OTHER_IDS(n=n_translated))
    if not is_stated:
        check_direction(merged, names, signature, cycle_sized=cycle_sized)
    if scale is None and cycle_sized:
        _check_scale(signature, steps, views, declared_scale(adata, layer))
    if LENGTHS in genes.layers:
        merged = steps.length_scaled(merged, dense(matrix(genes, LENGTHS)), names)
        notes.append(LENGTH_SCALED())
    elif by_length:
        notes.append(NO_LENGTHS())
    new = normalized(merged, raw=ranked, samples=adata.obs_names, genes=names, steps=steps, signature=signature)
    return new._replace(notes=notes + new.notes)


def _check_library(adata: AnnData, genes: pd.Index, steps: Preparation, *, logged: bool) -> None:
    n_found, n_needed = adata.n_vars, 0 if logged else steps.n_counted
    if steps.needs_counts:
        n_found, n_needed = genes.isin(list(steps.reference)).sum(), len(steps.reference)
    if n_found < _MIN_LIBRARY_SHARE * n_needed:
        raise SignatureError(
            f"The model's library sizes were summed over {n_needed:,} features, and the counts have {n_found:,} "
            "of them. Give the whole table, or accept the difference with `allow_missing`."
        )


def signature_columns(expression: pd.DataFrame, signature: Signature) -> pd.DataFrame:
    """The signature's genes, missing where absent."""
    # Copied into one block: pandas gives each absent column a block of its own, which is very slow to work on.
    values = expression.reindex(columns=signature.genes).to_numpy()
    return pd.DataFrame(values, index=expression.index, columns=signature.genes)


def lost_genes(expression: pd.DataFrame, signature: Signature) -> tuple[np.ndarray, float]:
    """Which of the signature's genes have no value at all, and their share of its weight."""
    lost = signature_columns(expression, signature).isna().all().to_numpy()
    return lost, float(signature.weight_shares[lost].sum())


def require_genes(offered: pd.Index, signature: Signature, lost: np.ndarray) -> None:
    share = float(signature.weight_shares[lost].sum())
    if share > MAX_LOST_WEIGHT:
        raise GeneError(
            f"The data has too few of the signature's genes: {lost.sum():,} of {len(lost):,} are missing, with "
            f"{share:.0%} of the weight, and the limit is {MAX_LOST_WEIGHT:.0%}. The signature has "
            f"{', '.join(signature.genes[:5])}; the data has {', '.join(offered[:5])}. Give the "
            "probe table with `probes`, or train on the genes that both have."
        )


def other_cells(adata: AnnData, signature: Signature, reasons: pd.Series) -> pd.Series:
    """`reasons`, with those of sums whose label names another kind of cell than training's."""
    for name, trained in signature.preparation.cell_kind.items():
        for found in matching_columns(adata, name)[:1]:
            labels = levels(adata.obs[found])
            other = labels.notna() & (labels.str.casefold() != trained.casefold())
            words = [f"Its {name} is {label!r}, and the model was trained on {trained!r}." for label in labels]
            reasons = reasons.mask(other.to_numpy(dtype=bool), np.array(words, dtype=object))
    return reasons


class Scorable(NamedTuple):
    expression: pd.DataFrame
    """The signature's genes, ready for `Signature.scores`. A sample with a reason has the training means."""
    reasons: pd.Series
    """Why a sample must get no score, or ""."""
    lost: np.ndarray
    weight_lost: float
    notes: list[Note]


def at_training_means(expression: pd.DataFrame, signature: Signature, reasons: pd.Series) -> pd.DataFrame:
    """The signature's genes, with harmless values for the samples whose scores will be left out."""
    values = np.where((reasons == "").to_numpy()[:, None], signature_columns(expression, signature), signature.center)
    return pd.DataFrame(values, index=expression.index, columns=signature.genes)


def _cohort_scale(adata: AnnData, scale: str | None, layer: str | None) -> str | None:
    if adata.n_obs < _MIN_COHORT:
        raise SignatureError(
            f"This signature needs genes standardised within a cohort of at least {_MIN_COHORT}, and the data has "
            f'{samples(adata.n_obs)}. For single patients, train it again with `scale="ranks"`.'
        )
    if scale is None and earlier_logs(adata, layer, None) is None and not like_cycles(matrix(adata, layer)):
        return detect_scale(matrix(adata, layer))
    return scale


def scorable(
    adata: AnnData,
    signature: Signature,
    *,
    probes: ProbeMapping | None,
    scale: str | None,
    layer: str | None,
    allow_missing: bool,
) -> Scorable:
    """Prepare and check new samples. Data that lacks genes, or is on another scale, is refused as a whole."""
    alone = not signature.cohort_wide
    scale = stated_scale(adata, scale, layer)
    steps, is_panel = signature.preparation, bool(signature.reference_genes)
    if alone and scale == "ct" != steps.scale and not is_panel and steps.normalization != "ranks":
        raise ScaleError(
            "Ct values depend on the amount of input, and this signature has no reference genes. Give a short "
            "signature that was trained with reference genes."
        )
    scale = scale if alone else _cohort_scale(adata, harmonised_scale(adata, steps, scale, layer), layer)
    new = gene_expression(adata, signature, probes=probes, scale=scale, layer=layer, exact=alone)
    expression, notes = new.expression, new.notes
    offered = pd.Index(signature.genes).isin(expression.columns)
    if alone and not allow_missing and signature.preparation.normalization != "ranks":
        signature.require_genes(new.genes)
        logged = scale not in (None, "counts") or earlier_logs(adata, layer, scale) is not None
        if not is_panel:
            _check_library(adata, new.genes, steps, logged=logged)
    require_genes(new.genes, signature, ~offered)
    limit = MAX_LOST_WEIGHT if allow_missing else MAX_EMPTY_WEIGHT
    reasons = unmeasured_reasons(expression, signature, offered=offered, flat=new.flat, limit=limit)
    reasons = other_cells(adata, signature, reasons)
    if is_panel:
        notes.append(kinds.OWN_PLATFORM_ONLY())
        if base_in_doubt(signature, scale):
            check_base(expression[reasons == ""], signature)
            notes.append(kinds.BASE_UNKNOWN())
    if alone:
        reasons, fault = against_training(expression, signature, reasons)
        if fault and is_panel:
            raise ScaleError(f"{fault} Another platform needs recalibration. {RECALIBRATE}")
        if fault:
            raise ScaleError(f"{fault} Leave out or renormalise such samples, or use `validate`, which harmonises.")
    else:
        reasons = against_cohort(expression, signature, reasons)
        expression = standardised(signature_columns(expression, signature).where(reasons == "", axis="index"))
        notes.append(kinds.RANKS_ONLY())
    scored = (reasons == "").to_numpy()
    lost, share = lost_genes(expression[scored] if scored.any() else expression, signature)
    return Scorable(at_training_means(expression, signature, reasons), reasons, lost, share, notes)
