"""From single cells to one sample for each donor."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .. import get
from .._errors import InputError
from ..get._matrices import matrix
from ..get._steps import declared_scale
from ..samples._levels import levels
from ..stats._values._scale import appearance, inspected

_COUNTS_LAYER = re.compile(r"(?i)(x_|raw_?|umi_?)?(counts?|umis?)(_raw|_rna)?|raw")
_STEPS_ON_VALUES = {"log_transform", "normalize", "impute"}


def _are_counts(values: Any) -> bool:
    rows = inspected(values)
    rows = rows[~np.isnan(rows)]
    return bool(rows.any() and (rows >= 0).all() and (rows == rows.round()).all())


def _without_logs(values: Any, base: float) -> Any:
    values = values.astype(np.float64)
    stored = values.data if sparse.issparse(values) else values
    np.expm1(stored * np.log(base), out=stored)
    return values


def _log_base(values: Any, uns: Any) -> float | None:
    """The base of log(1 + x): the one that gives every cell the same total, or else the one on record."""
    rows = inspected(values)
    rows = rows[rows.any(axis=1)]
    if (rows < 0).any() or not rows.size:
        return None
    for base in (np.e, 2, 10):
        totals = np.nansum(_without_logs(rows, base), axis=1)
        if len(totals) > 2 and np.ptp(totals) < 0.01 * totals.mean():
            return base
    return (uns["log1p"].get("base") or np.e) if "log1p" in uns else None


def _summable(adata: AnnData, layer: str | None) -> tuple[Any, pd.DataFrame, str]:
    """Values that may be added up, their features, and what they are."""
    where = "" if layer is None else f" in the layer {layer!r}"
    if (layer is not None or adata.X is not None) and _are_counts(matrix(adata, layer)):
        return matrix(adata, layer), adata.var, f"counts{where}"
    if layer is None:
        for name in filter(_COUNTS_LAYER.fullmatch, filter(None, adata.layers)):
            if _are_counts(counts := matrix(adata, name)) or appearance(counts) != "log":
                return counts, adata.var, f"counts in the layer {name!r}"
        if adata.raw is not None and _are_counts(counts := adata.raw.X[:]):
            return counts, adata.raw.var, "counts in .raw"
    values = matrix(adata, layer)
    totals = np.nansum(rows := inspected(values), axis=1)
    if not (rows < 0).any() and (appearance(values) != "log" or np.ptp(totals) < 1e-4 * totals.mean()):
        estimated = declared_scale(adata, layer) == "counts"
        return values, adata.var, f"{'counts' if estimated else 'linear values'}{where}"
    if (base := _log_base(values, adata.uns)) is not None:
        return _without_logs(values, base), adata.var, f"normalised values{where}, with their logarithm undone,"
    others = [name for name in adata.layers if name not in (None, layer)]
    raise InputError(
        f"The values{where} run from {np.nanmin(rows):.3g} to {np.nanmax(rows):.3g}, so they are logged or scaled, "
        "and their sums would mean nothing. Keep the cells' counts in a layer named 'counts'"
        + (f", or name their layer with `layer`: the data has {', '.join(others)}." if others else ".")
    )


def _sums(membership: sparse.csr_array, values: Any) -> np.ndarray:
    sums = membership @ values
    return np.asarray(sums.toarray() if sparse.issparse(sums) else sums, dtype=np.float64)


def _shared_columns(obs: pd.DataFrame, codes: np.ndarray) -> pd.DataFrame:
    """The columns on which the cells of each group agree, where they are known."""
    grouped = obs.groupby(codes)
    shared = grouped[[name for name in obs if grouped[name].nunique().max() <= 1]].first()
    for name in [name for name in shared if shared[name].dtype.kind == "O" or shared[name].dtype == "string"]:
        shared[name] = shared[name].astype("category").cat.remove_unused_categories()
    return shared


def pseudobulk(adata: AnnData, by: str | Sequence[str], *, layer: str | None = None, min_cells: int = 1) -> AnnData:
    """Sum the counts of each donor's cells, so that a question about donors is answered on donors.

    Cells of one donor are not independent samples: treating them so makes any difference look certain.

    Parameters
    ----------
    by
        The column that names the donor. With more columns, such as `["donor", "cell_type"]`, each donor has
        a row for each cell type; select one type before an analysis, or it keeps a donor's rows in one fold.
    layer
        The layer of counts. By default they are sought in `.X`, a layer such as `counts`, then `.raw`.
        Failing those, log(1 + x) is undone and the normalised values are summed. Other logged or scaled
        values are refused.
    min_cells
        Groups with fewer cells are left out.

    Returns
    -------
    A new AnnData with rows named by `by`, joined with `_`. `.obs` keeps the columns that are constant in
    each group, and gains `n_cells`. Layers of counts are summed too.

    Examples
    --------
    >>> from anndata import AnnData
    >>> cells = AnnData(pd.DataFrame({"TP53": [1, 2, 7]}, index=["c1", "c2", "c3"]))
    >>> cells.obs["donor"] = ["A", "A", "B"]
    >>> nb.pp.pseudobulk(cells, by="donor").to_df()
       TP53
    A   3.0
    B   7.0
    """
    columns = [get.column(adata, name) for name in ([by] if isinstance(by, str) else by)]
    if not columns:
        raise InputError("`by` is empty. Name the column of donors.")
    keys = pd.concat({column.name: levels(column) for column in columns}, axis="columns").reset_index(drop=True)
    sizes = keys.groupby(list(keys), observed=True)[keys.columns[0]].transform("size")
    cells = np.flatnonzero(keys.notna().all(axis="columns") & (sizes >= min_cells))
    if not cells.size:
        raise InputError(
            f"No {' and '.join(keys)} has {min_cells} cells or more. Check the column, or lower `min_cells`."
        )
    keys = keys.iloc[cells]
    codes = keys.groupby(list(keys), observed=True).ngroup().to_numpy()
    names = pd.Index(keys.groupby(codes).first().astype(str).agg("_".join, axis="columns").tolist())
    if names.has_duplicates:
        raise InputError(f"Two groups would be named {names[names.duplicated()][0]!r}. Rename the levels without '_'.")
    membership = sparse.csr_array((np.ones(len(cells)), (codes, cells)), shape=(len(names), adata.n_obs))

    values, var, summed = _summable(adata, layer)
    obs = adata.obs.iloc[cells].copy()
    for name in keys:
        if not pd.api.types.is_numeric_dtype(obs[name]):
            obs[name] = keys[name].to_numpy()  # in one spelling
    shared = _shared_columns(obs, codes).assign(n_cells=np.bincount(codes)).set_axis(names)
    bulk = AnnData(_sums(membership, values), obs=shared, var=var.reset_index(drop=True).rename(index=str))
    bulk.var_names = var.index
    history = get.steps(adata)
    if var.index.equals(adata.var_names):
        bulk.varp = {key: value.copy() for key, value in adata.varp.items()}
        counted = (name for name in filter(None, adata.layers) if _are_counts(matrix(adata, name)))
        bulk.layers.update({name: _sums(membership, matrix(adata, name)) for name in counted})
    bulk.uns["nickbio_steps"] = history[~history["step"].isin(_STEPS_ON_VALUES)].reset_index(drop=True)

    detail = (
        f"The {summed} of {len(cells):,} cells were summed by {' and '.join(keys)} into {len(names):,} samples of "
        f"{shared['n_cells'].min():,} to {shared['n_cells'].max():,} cells."
    )
    if len(cells) < adata.n_obs:
        reason = "have no label" + f", or are in groups of under {min_cells}" * (min_cells > 1)
        detail += f" Left out {adata.n_obs - len(cells):,} cells that {reason}."
    mixed = [str(name) for name in obs if name not in shared]
    get.record_step(bulk, "pseudobulk", detail, params={"scale": "counts", "by": list(keys), "mixed": mixed})
    return bulk
