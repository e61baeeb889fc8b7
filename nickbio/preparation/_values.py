"""Fitting a `Preparation` to an AnnData, whatever part of it has been done already."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._errors import ScaleError
from .._typing import GeneMask, Matrix
from ..get._matrices import dense, gene_mask, matrix
from ..get._steps import declared_scale, pseudobulk_columns, recorded_logs
from ..models._signature._preparation import Preparation
from ..notes import Note
from ..notes._values import (
    ALSO_IMPOSSIBLE,
    FLOORED,
    IMPOSSIBLE,
    LENGTH_SCALED,
    LOGGED_COUNTS,
    NORMALIZATIONS,
    NOT_POSITIVE,
    SCALES,
)
from ..samples._levels import levels
from ..stats._values._counts import LENGTHS, are_logged_counts, typical_lengths, unlogged_counts
from ..stats._values._scale import (
    LARGEST_LOG_VALUE,
    SCALE_WORDS,
    all_whole,
    appearance,
    below_background,
    detect_scale,
    floored,
    inspected,
    without_impossible,
)
from ._history import merge_history


class Prepared(NamedTuple):
    values: Matrix
    preparation: Preparation
    notes: list[Note]


def possible(adata: AnnData, values: Matrix, scale: str) -> tuple[Matrix, list[Note]]:
    """`values`, which have the shape of `adata`, without those that cannot be on this scale; and a note of them."""
    if np.isinf(values.data if sparse.issparse(values) else values).any() and scale != "ranks":
        sample, gene = (positions[0] for positions in (abs(values) == np.inf).nonzero())
        raise ScaleError(
            f"The value of {adata.var_names[gene]!r} in sample {adata.obs_names[sample]!r} is infinite. "
            "Replace it with a number or a missing value; a logarithm of 0 is the usual cause."
        )
    cleaned, cells = without_impossible(values, scale)
    if not len(cells):
        return cleaned, []
    sample, gene = cells[0]
    place = {"gene": adata.var_names[gene], "sample": adata.obs_names[sample]}
    notes = [IMPOSSIBLE(n=len(cells), scale=SCALE_WORDS[scale], value=values[sample, gene], **place)]
    if len(cells) > 1:
        notes.append(ALSO_IMPOSSIBLE(n=len(cells) - 1, genes=adata.var_names[cells[1:, 1]].unique()))
    return cleaned, notes


def earlier_logs(adata: AnnData, layer: str | None, scale: str | None) -> dict[str, Any] | None:
    """The record of the logs that were taken, if the values are still logs and `scale` does not overrule it."""
    record = recorded_logs(adata, layer)
    if record is None or (record["scale"] == "log" and scale not in (None, "log", "ranks")):
        return None
    stated = record["stated"] and record["scale"] in ("log", "ranks")
    return record if stated or appearance(matrix(adata, layer)) == "log" else None


def kept_counts(adata: AnnData, layer: str | None, record: dict[str, Any]) -> Matrix | None:
    """The counts behind the log values, unless those were changed since, as by a batch correction."""
    if record.get("counts") not in [name for name in adata.layers if name is not None]:
        return None
    counts = matrix(adata, record["counts"])
    unmerged = np.ones(adata.n_vars, dtype=bool)
    if "probes" in adata.var:
        unmerged = ~adata.var["probes"].astype(str).str.contains("///").to_numpy()
    for raw, logs in zip(inspected(counts), inspected(matrix(adata, layer)), strict=True):
        known = unmerged & ~np.isnan(raw)
        if raw[known].any() and not (np.diff(logs[known][np.argsort(raw[known])]) > -1e-4).all():
            return None
    return counts


def _refuse_mixed_scales(adata: AnnData, values: Matrix) -> None:
    """A few samples that were never logged must not have the logarithm taken twice of all the others."""
    large = (values > LARGEST_LOG_VALUE).sum(axis=1) / adata.n_vars
    if np.median(large) == 0 and large.max() > 0.1:
        raise ScaleError(
            f"The samples are on different scales: most look like logarithms, but {adata.obs_names[large.argmax()]!r} "
            f"has {large.max():.0%} of its values above {LARGEST_LOG_VALUE}. Take logs of such samples or leave them "
            "out, or state the `scale` of all."
        )


def raw_values(adata: AnnData, layer: str | None, scale: str | None) -> Prepared:
    """Values that have not been logged, with their scale and without the impossible ones."""
    values, notes = matrix(adata, layer), []
    may_be_counts = scale in (None, "counts") and declared_scale(adata, layer) != "ct"
    if may_be_counts and are_logged_counts(values, expected=scale == "counts"):
        values, scale, notes = unlogged_counts(values), "counts", [LOGGED_COUNTS()]
    looks_like: str | None = appearance(values)
    if looks_like == "log" and all_whole(values):
        looks_like = None  # low counts, perhaps, which must not let logarithms pass for counts later
    # What a reader knew holds, unless logs were taken by other means since.
    declared = declared_scale(adata, layer)
    declared = None if looks_like == "log" and declared != "ct" else declared
    preparation = Preparation(scale=scale or declared or detect_scale(values), looks_like=looks_like)
    if not (scale or declared) and looks_like in ("linear", "abundance"):
        _refuse_mixed_scales(adata, values)
    values, impossible = possible(adata, values, preparation.scale)
    notes.append(SCALES[preparation.scale]())
    if preparation.scale == "linear":
        if n_below := int(below_background(values).sum()):
            preparation = replace(preparation, floor=1.0)
            notes.append(FLOORED(n=n_below))
        n_missing = (values != values).sum()
        if n_lost := int(np.prod(values.shape) - (floored(values, preparation.floor) > 0).sum() - n_missing):
            notes.append(NOT_POSITIVE(n=n_lost))
    return Prepared(values, preparation, notes + impossible)


def _cell_kind(adata: AnnData) -> dict[str, str]:
    found = {name: levels(adata.obs[name]).dropna() for name in pseudobulk_columns(adata) if name in adata.obs}
    return {name: str(labels.iloc[0]) for name, labels in found.items() if labels.nunique() == 1}


def prepared(adata: AnnData, *, layer: str | None, scale: str | None = None) -> Prepared:
    """A model's input for all samples and features, and the `Preparation` that gives it from the raw values."""
    scale = None if scale == "auto" else scale
    record, counts = earlier_logs(adata, layer, scale), None
    if record and record["ranked"]:
        scale = "ranks"
    if record is None:
        values, preparation, notes = raw_values(adata, layer, scale)
        counts = values if preparation.scale == "counts" else None
        values = values if preparation.scale in ("counts", "ranks") else preparation.logs(values)
    else:
        values, notes = possible(adata, matrix(adata, layer), "ranks" if "ranks" in (scale, record["scale"]) else "log")
        preparation = Preparation(
            scale=record["scale"], looks_like=record.get("looks_like"), floor=record.get("floor", 0.0)
        )
        if "counts" in record:
            counts = kept_counts(adata, layer, record)
            # No recipe leads from counts to values that were changed afterwards.
            preparation = Preparation() if counts is None else preparation
        elif record["scale"] == "counts":  # format 1 kept no counts
            preparation = replace(preparation, n_counted=record["n_features"])

    merged = merge_history(adata, record)
    preparation = replace(preparation, pseudobulk=pseudobulk_columns(adata), cell_kind=_cell_kind(adata), **merged)
    ranks = "ranks" in (scale, preparation.scale)
    if ranks and (counts is not None or not merged):
        preparation = replace(preparation, scale="ranks", log_before_collapse=not merged)
    if ranks or counts is not None:
        values = values if counts is None else counts
        if not ranks and LENGTHS in adata.layers:
            lengths = dense(matrix(adata, LENGTHS))
            typical = pd.Series(typical_lengths(lengths), adata.var_names).dropna()
            preparation = replace(preparation, lengths=typical.to_dict())
            values = preparation.length_scaled(values, lengths, adata.var_names)
            notes.append(LENGTH_SCALED())
        # Depth and ranks must rest on genes that the intended platform has.
        mask = gene_mask(adata, None)
        preparation = preparation.fitted(values if mask.all() else values[:, mask], adata.var_names[mask], ranks=ranks)
        values = preparation.normalized(values, adata.var_names)
        notes.append(NORMALIZATIONS[preparation.normalization]())
    return Prepared(values, preparation, notes)


def log_values(
    adata: AnnData, *, layer: str | None, mask_var: GeneMask = None, scale: str = "auto"
) -> tuple[pd.DataFrame, str]:
    """Samples x genes on a log scale, with missing values kept, and the scale that they came from."""
    values, preparation, _ = prepared(adata, layer=layer, scale=scale)
    mask = gene_mask(adata, mask_var)
    return pd.DataFrame(dense(values[:, mask]), adata.obs_names, adata.var_names[mask]), preparation.scale
