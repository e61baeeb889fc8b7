"""Expression tables."""

import warnings
from collections.abc import Collection, Iterable
from typing import Literal

import anndata
import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .. import get
from . import _layout
from ._bytes import StrPath, read_start
from ._cells import column_names, dates_notice, some, typed_frame
from ._grid import Grid
from ._samples import SampleTable, require_unique
from ._table import Table


def new_anndata(values: np.ndarray, obs: pd.DataFrame, var: pd.DataFrame) -> AnnData:
    with warnings.catch_warnings():
        # Repeated features are legitimate, and the readers report them in their own words.
        warnings.filterwarnings("ignore", "Variable names are not unique")
        return AnnData(
            np.ascontiguousarray(values),
            obs=obs.set_axis(obs.index.astype(str)),
            var=var.set_axis(var.index.astype(str)),
        )


def _annotation_columns(grid: Grid, *, samples_in_rows: bool, declared: np.ndarray, data: np.ndarray) -> np.ndarray:
    """Tell the columns that describe the rows. `data` marks those known to be expression."""
    names = grid.column_ids
    recognise = _layout.names_sample_annotation if samples_in_rows else _layout.names_gene_annotation
    is_empty = np.isnan(grid.values).all(axis=0) & ~grid.is_text.any(axis=0)
    unnamed = np.array([not name for name in names])
    named = (declared | np.array([recognise(name) for name in names]) | (unnamed & is_empty)) & ~data
    annotation = named | (_layout.is_mostly_text(grid.values, grid.is_text) & ~data)
    # Words in the midst of the measurements are a fault, unless their header explains them.
    block = np.zeros_like(annotation)
    block[~named] = _layout.longest_run(~annotation[~named])
    outside = ~annotation & ~block
    if not samples_in_rows:
        return named if outside.any() or not block.any() else annotation
    if outside.sum() >= min(block.sum(), 100) or (outside & data).any():
        return named
    annotation |= outside
    return annotation | (_layout.coded_columns(grid.values, annotation) & ~data)


def _read_table(
    path: StrPath,
    samples: SampleTable | None,
    *,
    orientation: str | None,
    features: Collection[str],
    obs_columns: Collection[str],
) -> AnnData:
    grid = Grid(Table(path))
    names = grid.column_ids
    folded = {name.strip().lower() for name in obs_columns}
    obs_columns = {name for name in (*names, *grid.row_ids) if name.lower() in folded}
    samples_in_rows = orientation == "samples_in_rows"
    if orientation is None:
        samples_in_rows = _layout.has_samples_in_rows(
            [grid.corner, *names], grid.row_ids, samples=samples, features=features, obs_columns=obs_columns
        )
    described = {*obs_columns, *([] if samples is None else samples.text.columns)}
    known = features
    if not samples_in_rows:
        known = set() if samples is None else set(samples.ids(samples.best_column(names)[0]))
    # A gene that the sample table also lists, such as ESR1, stays a gene unless it is asked for by name.
    declared = {name for name in described if name in obs_columns or name.islower()}
    annotation = _annotation_columns(
        grid,
        samples_in_rows=samples_in_rows,
        declared=samples_in_rows & (np.isin(names, list(declared)) | _layout.clinical_ends(names, obs_columns)),
        data=np.array([name in known and name not in obs_columns for name in names]),
    )
    columns = np.flatnonzero(~annotation)
    if not columns.size:
        raise ValueError(f"{path} has no columns of expression, only {some(names)}. Is it the sample table?")

    # With genes in rows, the rows at the top or bottom may describe the samples.
    labels = np.zeros(len(grid.row_ids), dtype=bool)
    if not samples_in_rows:
        # A covariate of the sample table, such as ESR1, may be a gene as well.
        listed = [] if samples is None else samples.text.columns
        also_genes = {name for name in listed if name.isupper() and not _layout.names_sample_annotation(name)}
        labels = _layout.clinical_ends(grid.row_ids, set(obs_columns) - also_genes)
        for i, name in enumerate(grid.row_ids[:-1]):
            all_words = columns.size > 1 and grid.is_text[i, columns].all() and grid.style != "ambiguous"
            if name in features or not (labels[i] or all_words or _layout.names_sample_annotation(name)):
                break
            labels[i] = True
    rows = np.flatnonzero(~labels)
    values = grid.values[np.ix_(rows, columns)]
    if (bad := grid.is_text[np.ix_(rows, columns)] | np.isinf(values)).any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        grid.refuse(int(rows[row]), int(columns[column]))

    beside = [int(j) for j in np.flatnonzero(annotation) if names[j]]
    by_row = pd.DataFrame(
        [cells for _, cells in grid.text(rows, beside)] or None,
        index=[grid.row_ids[i] for i in rows],
        columns=column_names(names[j] for j in beside),
    )
    by_column = pd.DataFrame(
        [cells for _, cells in grid.text(np.flatnonzero(labels), columns.tolist())] or None,
        index=[grid.row_ids[i] for i in np.flatnonzero(labels)],
        columns=[names[j] for j in columns],
    ).T
    obs, var = (by_row, by_column) if samples_in_rows else (by_column, by_row)
    if "" in obs.index:
        raise ValueError(f"Sample {obs.index.tolist().index('') + 1} of {path} has no id. Name it or delete it.")
    require_unique(obs.index, path)
    values, has_id = values if samples_in_rows else values.T, var.index != ""
    adata = new_anndata(
        values if has_id.all() else values[:, has_id], typed_frame(obs, grid.table.separator), var[has_id]
    )

    side = "rows" if samples_in_rows else "columns"
    detail = f"Read {adata.n_obs} samples (in {side}) and {adata.n_vars:,} features."
    if grid.summaries:
        detail += f" Left out the totals {some(grid.summaries)}."
    if not has_id.all():
        detail += f" Left out {(~has_id).sum()} features that have no id."
    for frame, subject in ((obs, "samples"), (var, "features")):
        if frame.shape[1]:
            detail += f" Taken as describing the {subject}, not as expression: {some(frame.columns, 12)}."
    get.record_step(adata, "read_expression", detail)
    return adata


def _read_h5ad(path: StrPath) -> AnnData:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(Variable|Observation) names are not unique")
            with h5py.File(path) as file:
                if not {"obs", "var"} <= set(file):
                    raise OSError("it has no obs and var")
            adata = anndata.read_h5ad(path)
    except (OSError, KeyError) as error:
        raise ValueError(f"{path} is not a complete .h5ad file ({error}). Write or copy it again.") from error
    require_unique(adata.obs_names, path)
    if adata.X is None:
        return adata
    adata.X = values = adata.X.astype(np.float64, copy=False)
    if np.isinf(values.data if sparse.issparse(values) else values).any():
        rows, columns = (abs(values) == np.inf).nonzero()
        raise ValueError(
            f"{path}: the value of {adata.var_names[columns[0]]!r} in sample {adata.obs_names[rows[0]]!r} is "
            "infinite. If it is the log of zero, use the values from before the log."
        )
    return adata


def read_expression(
    path: StrPath,
    samples: StrPath | pd.DataFrame | None = None,
    *,
    orientation: Literal["genes_in_rows", "samples_in_rows"] | None = None,
    features: Iterable[str] | None = None,
    obs_columns: Iterable[str] = (),
) -> AnnData:
    """Read an expression table, and its sample table, as samples x features.

    Ids stay text and values are not transformed. Repeated feature ids are kept. Columns that describe
    genes go to `.var`, and those that describe samples to `.obs`; :func:`nickbio.get.steps` names them.

    Parameters
    ----------
    path
        CSV, TSV or .xlsx, compressed or not, with ids in the first column; or .h5ad.
    samples
        A sample table, joined as by :func:`join_samples`.
    orientation
        By default the ids of `samples` settle it, then `features`, then the header (`sample` in its first
        cell, or an outcome column). Failing all those, genes are in rows.
    features
        Gene or probe ids that the table is expected to hold.
    obs_columns
        Columns of the table itself that describe the samples, such as a numeric outcome.

    Examples
    --------
    >>> pd.DataFrame({"01": [5.1, 7.2], "02": [5.3, 6.9]}, index=["TP53", "MYC"]).to_csv("expression.csv")
    >>> nb.io.read_expression("expression.csv").to_df()
        TP53  MYC
    01   5.1  7.2
    02   5.3  6.9
    """
    if orientation not in {None, "genes_in_rows", "samples_in_rows"}:
        raise ValueError(f"orientation is {orientation!r}. Use 'genes_in_rows' or 'samples_in_rows'.")
    start = read_start(path)
    if start.removeprefix(b"\xef\xbb\xbf").lower().startswith((b"!series_", b"^")):
        raise ValueError(f"{path} is a GEO file. Read it with nickbio.io.read_geo.")
    sample_table = None if samples is None else SampleTable(samples)
    if start.startswith(b"\x89HDF"):
        adata = _read_h5ad(path)
    else:
        known = set(() if features is None else features)
        adata = _read_table(path, sample_table, orientation=orientation, features=known, obs_columns=set(obs_columns))
    if notice := dates_notice(adata.var_names):
        warnings.warn(f"{path}: {notice}", stacklevel=2)
    if sample_table is not None:
        sample_table.join(adata)
    return adata
