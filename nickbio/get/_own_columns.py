"""The columns of `.obs` and `.var` in which an analysis shows its scores and weights."""

import warnings
from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from ..models._signature._signature import Signature


def _scores(stored: Mapping[str, Any], samples: pd.Index) -> dict[str, np.ndarray]:
    scores = stored["cross_validation"]["predictions"].set_index("sample")["score"]
    return {"score": scores.reindex(samples).to_numpy(float)}


def _weights(stored: Mapping[str, Any], features: pd.Index) -> dict[str, np.ndarray]:
    """A gene that the model could have used and did not weighs 0. Of three classes or more, each has its own."""
    if "genes" not in stored:
        return {}
    table = stored["genes"].pivot(index="gene", columns="class", values="weight")
    table = table.reindex(stored["universe"]["gene"]).fillna(0.0)
    if not features.isin(table.index).any():  # probes, each of which shows its gene's weight
        merged = Signature.from_json(stored["signature"]["json"]).preparation.probes or {}
        features = features.map({probe: gene for gene, probes in merged.items() for probe in probes.split("///")})
    table = table.reindex(features)
    # HDF5 does not allow "/" in a name.
    names = ["weight"] if table.shape[1] == 1 else [f"weight_{level}".replace("/", "_") for level in table]
    return dict(zip(names, table.to_numpy(float).T, strict=False))


def _written(frame: pd.DataFrame, key: str, columns: dict[str, np.ndarray]) -> list[str]:
    """Those that still hold what the analysis wrote. One that was changed since is the user's."""
    return [
        str(name)
        for name, found in frame.items()
        for ending, values in columns.items()
        if str(name).startswith(f"{key}_{ending}") and found.dtype.kind == "f"
        if np.array_equal(found.to_numpy(float), values, equal_nan=True)
    ]


def _analyses(adata: AnnData) -> dict[str, Mapping[str, Any]]:
    return {
        key: item
        for key, item in adata.uns.items()
        if isinstance(item, Mapping) and "format_version" in item and str(item.get("type")) == "Analysis"
    }


def score_columns(adata: AnnData) -> list[str]:
    """The columns of `.obs` that analyses wrote, which say nothing of donors or batches."""
    analyses = _analyses(adata).items()
    return [name for key, stored in analyses for name in _written(adata.obs, key, _scores(stored, adata.obs_names))]


def remove_columns(adata: AnnData, key: str) -> None:
    """Take away those of the analysis under `key`, before another takes its place."""
    if stored := _analyses(adata).get(key):
        adata.obs = adata.obs.drop(columns=_written(adata.obs, key, _scores(stored, adata.obs_names)))
        adata.var = adata.var.drop(columns=_written(adata.var, key, _weights(stored, adata.var_names)))


def write_columns(adata: AnnData, key: str) -> None:
    """Show the analysis under `key` where scanpy's plots look."""
    stored = adata.uns[key]
    for frame, columns in (adata.obs, _scores(stored, adata.obs_names)), (adata.var, _weights(stored, adata.var_names)):
        for ending, values in columns.items():
            name = wanted = f"{key}_{ending}"
            numbers = count(2)
            # scanpy refuses a name that is both a column of `.obs` and a gene.
            while name in frame or name in adata.var_names:
                name = f"{wanted}_{next(numbers)}"
            if name != wanted:
                warnings.warn(f"The name {wanted!r} is taken, so the column is named {name!r}.", stacklevel=3)
            frame[name] = values
