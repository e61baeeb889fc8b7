"""The signatures that a validation is given, and what they say of their training."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .. import get
from .._errors import SignatureError
from ..io._annotation._outside import Outside, read_outside
from ._trained_outcome import target_words
from ._training_patients import (
    SAVED_NAMES,
    data_beside,
    own_result,
    stored_analysis,
)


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
        raise SignatureError("`training` is empty. Give an analysis, a signature, or a table of `gene` and `weight`.")
    for k, one in enumerate(given):
        source = read_outside(
            one, name=f"signature {k + 1}" if len(given) > 1 else "the signature", analysis_key=analysis_key
        )
        source = _with_its_folder(source, Path(one)) if isinstance(one, str | os.PathLike) else source
        name = str(list(training)[k]) if isinstance(training, Mapping) else source.name
        sources.append(replace(source, name=f"{name} ({k + 1})" if name in [one.name for one in sources] else name))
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
    if own := own_result(analysis, source.signature):
        found["training_characteristics"] = analysis.cross_validation.characteristics
        estimates = estimates or {own.metric: [own.score, *own.ci]}
    if estimates:
        table = pd.DataFrame.from_dict(estimates, orient="index", columns=["value", "low", "high"], dtype=float)
        found |= {"training_metric": table.index[0], "training_score": float(table["value"].iloc[0])}
        found["training_measures"] = table.rename_axis("measure").reset_index()
    return found
