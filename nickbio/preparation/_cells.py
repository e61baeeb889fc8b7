"""Which values of single cells may be added up."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import ScaleError
from .._typing import Matrix
from ..get._matrices import matrix
from ..get._steps import declared_scale
from ..stats._values._scale import appearance, inspected

_COUNTS_LAYER = re.compile(r"(?i)(x_|raw_?|umi_?)?(counts?|umis?)(_raw|_rna)?|raw")


class Summable(NamedTuple):
    values: Matrix
    var: pd.DataFrame
    what: Literal["counts", "linear values", "normalised values"]
    place: str
    """Empty for `.X`."""


def are_counts(values: Matrix) -> bool:
    rows = inspected(values)
    rows = rows[~np.isnan(rows)]
    return bool(rows.any() and (rows >= 0).all() and (rows == rows.round()).all())


def _without_logs(values: Matrix, base: float) -> Matrix:
    natural = values.astype(np.float64) * np.log(base)
    return np.expm1(natural) if isinstance(natural, np.ndarray) else natural.expm1()


def _log_base(values: Matrix, adata: AnnData) -> float | None:
    """The base of log(1 + x): the one that gives every cell the same total, or else the one on record."""
    rows = inspected(values)
    rows = rows[rows.any(axis=1)]
    if (rows < 0).any() or not rows.size:
        return None
    for base in (np.e, 2, 10):
        totals = np.nansum(_without_logs(rows, base), axis=1)
        if len(totals) > 2 and np.ptp(totals) < 0.01 * totals.mean():
            return base
    return (adata.uns["log1p"].get("base") or np.e) if "log1p" in adata.uns else None


def summable(adata: AnnData, layer: str | None) -> Summable:
    place = "" if layer is None else f"the layer {layer!r}"
    if (layer is not None or adata.X is not None) and are_counts(matrix(adata, layer)):
        return Summable(matrix(adata, layer), adata.var, "counts", place)
    if layer is None:
        for name in filter(_COUNTS_LAYER.fullmatch, filter(None, adata.layers)):
            if are_counts(counts := matrix(adata, name)) or appearance(counts) != "log":
                return Summable(counts, adata.var, "counts", f"the layer {name!r}")
        if adata.raw is not None and are_counts(counts := adata.raw.X[:]):
            return Summable(counts, adata.raw.var, "counts", ".raw")
    values = matrix(adata, layer)
    totals = np.nansum(rows := inspected(values), axis=1)
    if not (rows < 0).any() and (appearance(values) != "log" or np.ptp(totals) < 1e-4 * totals.mean()):
        estimated = declared_scale(adata, layer) == "counts"
        return Summable(values, adata.var, "counts" if estimated else "linear values", place)
    if (base := _log_base(values, adata)) is not None:
        return Summable(_without_logs(values, base), adata.var, "normalised values", place)
    others = [name for name in adata.layers if name not in (None, layer)]
    where = f" in {place}" if place else ""
    raise ScaleError(
        f"The values{where} run from {np.nanmin(rows):.3g} to {np.nanmax(rows):.3g}, so they are logged or scaled, "
        "and their sums would mean nothing. Keep the cells' counts in a layer named 'counts'"
        + (f", or name their layer with `layer`: the data has {', '.join(others)}." if others else ".")
    )
