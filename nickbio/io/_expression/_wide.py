"""Tables with a row or column for each sample."""

import re

import numpy as np

from ..._errors import FileError
from .._annotation._samples import require_unique
from .._text._cells import column_names, some, typed_frame
from .._text._table import Table
from ._grid import GROUPED_WHOLE, Grid
from ._layout import Layout, find_layout
from ._reading import Hints, Reading, new_anndata
from ._sample_names import name_alignments

_FEATURECOUNTS = ["geneid", "chr", "start", "end", "strand", "length"]


def split_grid(grid: Grid, layout: Layout, hints: Hints, kind: str) -> Reading:
    """Part a grid into the expression and what describes its samples and genes."""
    path = grid.table.path
    rows, columns = np.flatnonzero(~layout.describing_rows), np.flatnonzero(~layout.describing_columns)
    values = grid.block(rows, columns)
    by_row = grid.frame(rows, np.flatnonzero(layout.describing_columns & np.array(grid.column_ids).astype(bool)))
    by_row.columns = column_names(by_row.columns)
    by_column = grid.frame(np.flatnonzero(layout.describing_rows), columns).T
    obs, var, values = (by_row, by_column, values) if layout.rows == "samples" else (by_column, by_row, values.T)
    if "" in obs.index:
        raise FileError(f"Sample {obs.index.tolist().index('') + 1} of {path} has no id. Name it or delete it.")
    require_unique(obs.index, path)
    obs.index = name_alignments(obs.index.tolist(), hints.samples)

    notes = [f"Left out the totals {some(grid.summaries)}."] if grid.summaries else []
    for frame, subject in ((obs, "samples"), (var, "features")):
        if frame.shape[1]:
            notes.append(f"Taken as describing the {subject}, not as expression: {some(frame.columns, 12)}.")
    if not (has_id := var.index != "").any():
        raise FileError(f"The features of {path} have no ids. Name each by its gene or probe.")
    if not has_id.all():
        notes.append(f"Left out {(~has_id).sum()} features that have no id.")
        values, var = values[:, has_id], var[has_id]
    # Beside a column of other ids, the symbols must be a column too, or those ids would pass for the genes' names.
    if "symbol" in grid.corner.lower() and any(re.search("(?i)entrez|ensembl|gene.?id", name) for name in var):
        var = var.assign(symbol=var.get("symbol", var.index))
    adata = new_anndata(values, typed_frame(obs, grid.table.separator), var)
    return Reading(adata, f"{kind} with {layout.rows} in rows ({layout.reason})", layout.rows, notes=notes)


def read_wide_table(table: Table, hints: Hints) -> Reading:
    if [name.lower() for name in table.header[:6]] != _FEATURECOUNTS:
        grid = Grid(table)
        return split_grid(grid, find_layout(grid, hints), hints, "a table")
    # Lengths are whole, so a mark in them separates thousands.
    lengths = "".join(row[5] for row in table.top(200) if len(row) > 5 and GROUPED_WHOLE.fullmatch(row[5]))
    grid = Grid(table, "comma" if "." in lengths else "point" if lengths else None)
    reading = split_grid(grid, find_layout(grid, hints), hints, "a featureCounts table")
    # The same columns are often kept beside normalised values.
    reading.scale = "counts" if (reading.adata.X % 1 == 0).all() else None
    return reading
