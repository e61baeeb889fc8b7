"""From single cells to one sample for each donor."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .. import get
from .._errors import ArgumentError, DesignError
from .._typing import Matrix
from ..get._matrices import matrix
from ..notes._values import CELLS_TOO_FEW, CELLS_UNLABELLED, LOGS_UNDONE, SUMMED, SUMMED_FROM
from ..preparation._cells import are_counts, summable
from ..samples._levels import levels

_STEPS_ON_VALUES = {"log_transform", "normalize", "impute"}


def _sums(membership: sparse.csr_array, values: Matrix) -> np.ndarray:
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
        raise ArgumentError("`by` is empty. Name the column of donors.")
    keys = pd.concat({column.name: levels(column) for column in columns}, axis="columns").reset_index(drop=True)
    sizes = keys.groupby(list(keys), observed=True)[keys.columns[0]].transform("size")
    cells = np.flatnonzero(keys.notna().all(axis="columns") & (sizes >= min_cells))
    if not cells.size:
        raise DesignError(
            f"No {' and '.join(keys)} has {min_cells} cells or more. Check the column, or lower `min_cells`."
        )
    keys = keys.iloc[cells]
    codes = keys.groupby(list(keys), observed=True).ngroup().to_numpy()
    names = pd.Index(keys.groupby(codes).first().astype(str).agg("_".join, axis="columns").tolist())
    if names.has_duplicates:
        raise DesignError(f"Two groups would be named {names[names.duplicated()][0]!r}. Rename the levels without '_'.")
    membership = sparse.csr_array((np.ones(len(cells)), (codes, cells)), shape=(len(names), adata.n_obs))

    values, var, what, place = summable(adata, layer)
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
        counted = (name for name in filter(None, adata.layers) if are_counts(matrix(adata, name)))
        bulk.layers.update({name: _sums(membership, matrix(adata, name)) for name in counted})
    bulk.uns["nickbio_steps"] = history[~history["step"].isin(_STEPS_ON_VALUES)].reset_index(drop=True)

    kind = SUMMED_FROM if place else SUMMED
    span = {"least": shared["n_cells"].min(), "most": shared["n_cells"].max()}
    notes = [kind(what=what, place=place, n_cells=len(cells), by=list(keys), n_samples=len(names), **span)]
    if what == "normalised values":
        notes.append(LOGS_UNDONE())
    if len(cells) < adata.n_obs:
        kind = CELLS_TOO_FEW if min_cells > 1 else CELLS_UNLABELLED
        notes.append(kind(n=adata.n_obs - len(cells), least=min_cells))
    mixed = [str(name) for name in obs if name not in shared]
    get.record_step(bulk, "pseudobulk", notes, params={"scale": "counts", "by": list(keys), "mixed": mixed})
    return bulk
