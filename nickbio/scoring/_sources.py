"""The signatures that a validation is given, and what they say of their training."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import SignatureError
from ..evaluation._analysis import Analysis
from ..io._annotation._outside import Outside, read_each
from ..models._signature._signature import Signature
from ._trained_outcome import target_words
from ._training_patients import SAVED_NAMES, own_result, stored_analysis, with_data_beside

Source: TypeAlias = str | os.PathLike[str] | Signature | Analysis | AnnData | pd.DataFrame | pd.Series
"""Wherever a signature is kept: see `read_each`."""
Sources: TypeAlias = Source | Sequence[Source] | Mapping[str, Source]


def read_signatures(training: Sources, analysis_key: str = "analyze") -> list[Outside]:
    """From one source, a list of them, or a mapping from their names."""
    if isinstance(training, Mapping):
        given = list(training.values())
    else:
        given = list(training) if isinstance(training, list | tuple) else [training]
    if not given:
        raise SignatureError("`training` is empty. Give an analysis, a signature, or a table of `gene` and `weight`.")
    sources: list[Outside] = []
    for number, one in enumerate(given, start=1):
        name = f"signature {number}" if len(given) > 1 else "the signature"
        found = read_each(one, name=name, analysis_key=analysis_key)
        if isinstance(training, Mapping):
            name = str(list(training)[number - 1])
        elif isinstance(one, str | os.PathLike):
            path = Path(one).resolve()  # the folders above it may be private
            name = f"{path.parent.name}/{path.name}" if path.name in SAVED_NAMES else path.name
        for source in found:
            own = source.label or name
            if any(earlier.name == own for earlier in sources):
                own = f"{own} ({number})"
            sources.append(replace(with_data_beside(source, one), name=own))
    return sources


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
    if analysis and (own := own_result(analysis, source.signature)):
        found["training_characteristics"] = analysis.cross_validation.characteristics
        estimates = estimates or {own.metric: [own.score, *own.ci]}
    if estimates:
        table = pd.DataFrame.from_dict(estimates, orient="index", columns=["value", "low", "high"], dtype=float)
        found |= {"training_metric": table.index[0], "training_score": float(table["value"].iloc[0])}
        found["training_measures"] = table.rename_axis("measure").reset_index()
    return found
