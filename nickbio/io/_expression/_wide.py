"""Tables with a row or column for each sample."""

import re

import numpy as np
import pandas as pd

from ..._errors import FileError
from ...notes._reading import DESCRIBING, FEATURES_UNNAMED, ORIENTED, TOTALS
from .._annotation._samples import require_unique
from .._text._cells import NumberStyle, column_names, typed_frame, words
from .._text._headers import names_ids
from ._grid import GROUPED_WHOLE, Grid
from ._orientation import Layout, find_layout
from ._quantifiers import FEATURECOUNTS
from ._reading import Reading, Source, new_anndata
from ._sample_names import name_alignments


def _describing_columns(grid: Grid, layout: Layout, rows: np.ndarray) -> pd.DataFrame:
    kept = layout.describing_columns & np.array(grid.column_ids).astype(bool)
    numeric = np.zeros_like(kept)
    if layout.statistics is not None and layout.statistics.any():
        # There may be several for each sample, too many to hold as text. Whole numbers may be ids.
        numeric = kept & layout.statistics & ~grid.is_text[rows].any(axis=0)
        numeric &= ~np.array([names_ids(name) or "id" in words(name) for name in grid.column_ids])
    frame = grid.frame(rows, np.flatnonzero(kept & ~numeric))
    if numeric.any():
        names = np.array(grid.column_ids)[numeric].tolist()
        numbers = pd.DataFrame(grid.values[np.ix_(rows, numeric)], index=frame.index, columns=names)
        frame = pd.concat([frame, numbers], axis="columns")
    return frame.set_axis(column_names(frame.columns), axis="columns")


def split_grid(grid: Grid, layout: Layout, source: Source, kind: str) -> Reading:
    """Part a grid into the expression and what describes its samples and genes."""
    path = grid.table.path
    rows, columns = np.flatnonzero(~layout.describing_rows), np.flatnonzero(~layout.describing_columns)
    values = grid.block(rows, columns)
    by_row = _describing_columns(grid, layout, rows)
    by_column = grid.frame(np.flatnonzero(layout.describing_rows), columns).T
    obs, var, values = (by_row, by_column, values) if layout.rows == "samples" else (by_column, by_row, values.T)
    if "" in obs.index:
        raise FileError(f"Sample {obs.index.tolist().index('') + 1} of {path} has no id. Name it or delete it.")
    require_unique(obs.index, path)
    obs.index = name_alignments(obs.index.tolist(), source.samples)

    other = "genes" if layout.rows == "samples" else "samples"
    notes = [ORIENTED(rows=layout.rows, reason=layout.reason, other=other)]
    if grid.summaries:
        notes.append(TOTALS(names=list(grid.summaries)))
    for frame, subject in ((obs, "samples"), (var, "features")):
        if frame.shape[1]:
            notes.append(DESCRIBING(subject=subject, names=frame.columns))
    if not (has_id := var.index != "").any():
        raise FileError(f"The features of {path} have no ids. Name each by its gene or probe.")
    if not has_id.all():
        notes.append(FEATURES_UNNAMED(n=(~has_id).sum()))
        values, var = values[:, has_id], var[has_id]
    # Beside a column of other ids, the symbols must be a column too, or those ids would pass for the genes' names.
    if "symbol" in grid.corner.lower() and any(re.search("(?i)entrez|ensembl|gene.?id", name) for name in var):
        var = var.assign(symbol=var.get("symbol", var.index))
    adata = new_anndata(values, typed_frame(obs, grid.table.separator), var)
    return Reading(adata, kind, layout.rows, scale="ct" if grid.has_cycles else None, notes=notes)


def read_wide_table(source: Source) -> Reading:
    grid = Grid(source.table)
    return split_grid(grid, find_layout(grid, source), source, "a table")


def read_featurecounts(source: Source) -> Reading | None:
    table = source.table
    if tuple(name.lower() for name in table.header[:6]) != FEATURECOUNTS.marks:
        return None
    # Lengths are whole, so a mark in them separates thousands.
    lengths = "".join(row[5] for row in table.top(200) if len(row) > 5 and GROUPED_WHOLE.fullmatch(row[5]))
    style: NumberStyle = "comma" if "." in lengths else "point"
    grid = Grid(table, style if lengths else None)
    reading = split_grid(grid, find_layout(grid, source), source, "a featureCounts table")
    # The same columns are often kept beside normalised values.
    reading.scale = "counts" if (reading.adata.X % 1 == 0).all() else None
    return reading
