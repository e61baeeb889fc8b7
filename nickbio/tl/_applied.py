"""One signature on a whole new cohort: its scores, its missing genes, and the patients that it has seen."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from ..evaluation._frozen import HARMONIZATIONS, Harmonization, harmonized
from ..get._matrices import matrix
from ..io._outside import Outside, read_outside
from ..models._preparation import Preparation
from ..models._signature import Signature
from ..stats._fingerprint import shared_share
from ..stats._missing import filled
from ..stats._scale import detect_scale
from ._new_data import check_levels, gene_expression, lost_genes, signature_columns
from ._trained_outcome import target_words
from ._training_patients import (
    SAVED_NAMES,
    data_beside,
    overlap_warnings,
    own_result,
    stored_analysis,
    training_patients,
)

# The share of the patients, as the signature's fingerprint estimates it.
_SAME_COHORT = 0.7


def _with_its_folder(source: Outside, path: Path) -> Outside:
    """Name it without the folders above it, which may be private; and find the data of its own analysis."""
    path = path.resolve()
    name = f"{path.parent.name}/{path.name}" if path.name in SAVED_NAMES else path.name
    return replace(source, name=name, training=source.training or data_beside(path, source.signature))


def read_signatures(training: Any, analysis_key: str = "analyze") -> list[Outside]:
    """From one source, a list of them, or a mapping from their names."""
    given = list(training.values()) if isinstance(training, Mapping) else training
    given = given if isinstance(given, list | tuple) else [given]
    sources: list[Outside] = []
    if not given:
        raise ValueError("`training` is empty. Give an analysis, a signature, or a table of `gene` and `weight`.")
    for k, one in enumerate(given):
        source = read_outside(
            one, name=f"signature {k + 1}" if len(given) > 1 else "the signature", analysis_key=analysis_key
        )
        source = _with_its_folder(source, Path(one)) if isinstance(one, str | os.PathLike) else source
        name = str(list(training)[k]) if isinstance(training, Mapping) else source.name
        sources.append(replace(source, name=f"{name} ({k + 1})" if name in [one.name for one in sources] else name))
    return sources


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


def overlap_notes(one: Applied, *, keep_overlap: bool) -> tuple[list[str], list[str]]:
    """What could not be checked, and warnings. A cohort that trained the signature is refused."""
    name, prints = one.source.name, one.signature.fingerprints
    if one.pairs is None:
        has_folder = not (one.source.published or "cohorts" in one.signature.provenance)
        remedy = " Give the folder of its analysis to have them left out." * has_folder
        notes = [f"Overlap with the training patients of {name} could not be checked.{remedy}"]
    elif "borrowed" in one.signature.provenance:
        notes, prints = [f"Overlap with the cohorts that {name} borrowed from could not be checked."], prints[1:]
    else:
        return [], []
    values = filled(one.expression.to_numpy())
    shares = np.array([shared_share(fingerprint, values, one.expression.columns) for fingerprint in prints])
    if (shares > _SAME_COHORT).any() and not keep_overlap:
        raise ValueError(
            f"This cohort seems to be one that {name} was trained on, so its score would be no validation. Give "
            "other patients, or the folder of the analysis, or score them all the same with `keep_overlap`."
        )
    return notes, overlap_warnings(name, shares)


def training_fields(source: Outside) -> dict[str, Any]:
    """What a `Validation` says of the model and of its training cohort."""
    trained = source.signature.provenance
    found = {
        "signature_name": source.name,
        "model": "published" if source.published else trained.get("model"),
        "training_target": target_words(source.signature),
        "training_n_samples": trained.get("n_samples"),
        "training_at": trained.get("at"),
    }
    estimates = trained.get("estimates")
    if isinstance(data := source.training, Path):
        analysis = stored_analysis(data)
    else:
        analysis = None if data is None else get.result(data, source.analysis_key)
    if own := own_result(analysis, source.signature):
        found["training_characteristics"] = analysis.cross_validation.characteristics
        estimates = estimates or {own.metric: [own.score, *own.ci]}
    if estimates:
        table = pd.DataFrame.from_dict(estimates, orient="index", columns=["value", "low", "high"], dtype=float)
        found |= {"training_metric": table.index[0], "training_score": float(table["value"].iloc[0])}
        found["training_measures"] = table.rename_axis("measure").reset_index()
    return found
