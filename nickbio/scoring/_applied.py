"""One signature on a whole new cohort: its scores, its missing genes, and the patients that it has seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from ..evaluation._frozen import HARMONIZATIONS, Harmonization, harmonized
from ..get._matrices import matrix
from ..io._outside import Outside
from ..models._preparation import Preparation
from ..models._signature import Signature
from ..stats._scale import detect_scale
from ._new_data import check_levels, gene_expression, lost_genes, signature_columns
from ._training_patients import (
    training_patients,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Applied:
    source: Outside
    signature: Signature
    """With the preparation that this cohort needed."""
    method: Harmonization
    expression: pd.DataFrame
    """Of all genes, before harmonisation."""
    scores: np.ndarray
    lost: np.ndarray
    weight_lost: float
    pairs: pd.DataFrame | None
    """The training patients, if that could be checked."""
    notes: list[str]


def _preparation(adata: AnnData, source: Outside, scale: str | None, layer: str | None) -> Preparation:
    trained = source.signature.preparation
    if source.published:
        return Preparation(scale=scale if scale not in (None, "auto") else detect_scale(matrix(adata, layer)))
    if scale in (None, "auto", "ranks", trained.scale) or trained.normalization == "ranks":
        return trained
    return replace(trained, scale=scale, looks_like=None, normalization="none", reference={}, n_counted=0)


def applied(
    adata: AnnData, source: Outside, *, harmonize: Harmonization | None, probes: Any, scale: Any, layer: str | None
) -> Applied:
    signature = replace(source.signature, preparation=_preparation(adata, source, scale, layer))
    method = harmonize or ("none" if signature.preparation.normalization == "ranks" else "zscore")
    if source.published or signature.cohort_wide:
        method = "zscore"
    expression, notes = gene_expression(
        adata,
        signature if source.published else source.signature,
        probes=probes,
        scale=scale,
        layer=layer,
        exact=method == "none",
    )
    lost, weight_lost = lost_genes(expression, signature)
    moved = harmonized(signature_columns(expression, signature), signature, method)
    if method == "none":
        check_levels(moved, signature, "Set `harmonize` to 'zscore'.")
    notes += [
        "The score is the weighted sum of this cohort's z-scores." if source.published else HARMONIZATIONS[method],
        f"{lost.sum():,} of the signature's {len(lost):,} genes, with {weight_lost:.0%} of its weight, are missing "
        f"and count as {'0' if source.published else 'their training mean'}.",
    ]
    return Applied(
        source=source,
        signature=signature,
        method=method,
        expression=expression,
        scores=signature.scores(moved),
        lost=lost,
        weight_lost=weight_lost,
        pairs=None if source.training is None else training_patients(expression, source),
        notes=notes,
    )
