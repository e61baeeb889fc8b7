"""One signature on a whole new cohort: its scores, its missing genes, and the patients that it has seen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import ScaleError, SignatureError
from ..evaluation._frozen import Harmonization, harmonized
from ..get._matrices import matrix
from ..io._annotation._outside import Outside
from ..models._signature._preparation import Preparation
from ..models._signature._signature import Signature
from ..notes import Note
from ..notes import _scoring as kinds
from ..preparation._probes import ProbeMapping
from ..stats._values._scale import detect_scale
from ..stats._values._shift import is_shifted
from ._levels import base_in_doubt
from ._new_data import (
    at_training_means,
    gene_expression,
    harmonised_scale,
    lost_genes,
    other_cells,
    require_genes,
    signature_columns,
    stated_scale,
)
from ._screen import against_cohort, against_training, columns_of, unmeasured_reasons, usable_spread

# Enough to spare the quarter that vary least.
_MANY_GENES = 100
# The shares of samples that must fit training as they are: for ranks to need no harmonising, and to judge the platform.
_NEARLY_ALL, _ENOUGH = 0.9, 0.25


@dataclass(frozen=True, kw_only=True, eq=False)
class Applied:
    source: Outside
    signature: Signature
    """With the preparation that this cohort needed."""
    method: Harmonization
    expression: pd.DataFrame
    """Before harmonisation, and of more genes than the signature's."""
    scores: np.ndarray
    reasons: pd.Series
    """Why a sample's score must not be used, or ""."""
    lost: np.ndarray
    weight_lost: float
    notes: list[Note]
    main_notes: list[Note]
    """Those of the `notes` that are also shown for a signature beyond the first."""


def _preparation(adata: AnnData, source: Outside, scale: str | None, layer: str | None) -> Preparation:
    trained = source.signature.preparation
    if source.published:
        return Preparation(scale=scale if scale not in (None, "auto") else detect_scale(matrix(adata, layer)))
    if scale in (None, "auto", "ranks", trained.scale) or trained.normalization == "ranks":
        return trained
    return replace(trained, scale=scale, looks_like=None, normalization="none", reference={}, n_counted=0)


def _is_other_platform(expression: pd.DataFrame, signature: Signature) -> bool:
    """Genes beyond a short signature's own help to tell, since a mix of patients moves all of its markers."""
    likeness = signature.likeness
    own = likeness if likeness and len(likeness.genes) > len(signature.genes) else signature
    center, spread = np.array(own.center), np.array(own.spread)
    z = (columns_of(expression, own.genes) - center) / usable_spread(spread)
    # Genes that hardly vary in training, as most do in single cells, make any value look far.
    if len(spread) > _MANY_GENES:
        z = z[:, spread >= np.quantile(spread, 0.25)]
    return is_shifted(z, signature.provenance.get("recalibrated_on") or signature.provenance.get("n_samples") or len(z))


def _screened(
    expression: pd.DataFrame, signature: Signature, reasons: pd.Series, harmonize: Harmonization | None
) -> tuple[Harmonization, pd.Series]:
    """The harmonisation, unless one is given, and the reasons of the samples that cannot be scored under it."""
    if harmonize in (None, "none"):
        as_they_are, fault = against_training(expression, signature, reasons)
        if fault and harmonize:
            raise ScaleError(f"{fault} Set `harmonize` to 'zscore'.")
        fitting = (as_they_are == "").to_numpy()
        share = 0 if fault else fitting.sum() / (reasons == "").sum()
        # Ranks are made for other platforms, and are harmonised only where they fail to bridge the two.
        if harmonize or (share > _NEARLY_ALL and signature.preparation.normalization == "ranks"):
            return "none", as_they_are
        if share > _ENOUGH and not _is_other_platform(expression[fitting], signature):
            return "none", as_they_are
    return harmonize or "zscore", against_cohort(expression, signature, reasons)


def applied(
    adata: AnnData,
    source: Outside,
    *,
    harmonize: Harmonization | None,
    probes: ProbeMapping | None,
    scale: str | None,
    layer: str | None,
) -> Applied:
    scale = stated_scale(adata, scale, layer)
    if harmonize != "none":
        scale = harmonised_scale(adata, source.signature.preparation, scale, layer)
    signature = replace(source.signature, preparation=_preparation(adata, source, scale, layer))
    # Other values stand in for the counts that the model needs.
    stand_in = source.signature.preparation.needs_counts and not signature.preparation.needs_counts
    stand_in |= bool(signature.reference_genes) and base_in_doubt(source.signature, scale)
    if source.z_scores_only or signature.cohort_wide or (harmonize is None and (source.published or stand_in)):
        harmonize = "zscore"
    new = gene_expression(
        adata,
        signature if source.published else source.signature,
        probes=probes,
        scale=scale,
        layer=layer,
        exact=harmonize == "none" and not source.published,
    )
    expression, notes = new.expression, new.notes
    lost, weight_lost = lost_genes(expression, signature)
    require_genes(new.genes, signature, lost)
    reasons = other_cells(adata, signature, unmeasured_reasons(expression, signature, offered=~lost, flat=new.flat))
    if (reasons != "").all():
        raise SignatureError(
            f"No sample can be scored by {source.name}, such as {reasons.index[0]!r}. {reasons.iloc[0]}"
        )
    if source.published:  # it has no training samples to compare with
        method, reasons = harmonize or "zscore", against_cohort(expression, signature, reasons)
    else:
        method, reasons = _screened(expression, signature, reasons, harmonize)
    kept = signature_columns(expression, signature).where(reasons == "", axis="index")
    if source.published and method == "none":
        # The sum stays that of coefficient x value, and an empty cell counts as its gene's mean.
        means = kept.mean().fillna(0).to_numpy()
        signature = replace(signature, center=means, intercept=signature.weights @ means)
    moved = at_training_means(harmonized(kept, signature, method), signature, reasons)
    if harmonize is None and method != "none":
        notes.append(kinds.OTHER_PLATFORM())
    elif harmonize is None and signature.preparation.normalization != "ranks":
        notes.append(kinds.SAME_PLATFORM())
    how = (kinds.PUBLISHED_SUMS if source.published else kinds.HARMONIZED)[method]()
    hows = [how]
    if source.published and method != "zscore" and signature.preparation.scale not in ("log", "ct"):
        hows.append(kinds.LOGGED_FOR_SUM())
    filling = "0" if source.published else "their training mean"
    missing_genes = kinds.LOST_GENES(n=lost.sum(), n_genes=len(lost), share=weight_lost, filling=filling)
    return Applied(
        source=source,
        signature=signature,
        method=method,
        expression=expression,
        scores=signature.scores(moved),
        reasons=reasons,
        lost=lost,
        weight_lost=weight_lost,
        notes=[*notes, *hows, missing_genes],
        main_notes=[*hows, missing_genes] if source.published else [missing_genes],
    )
