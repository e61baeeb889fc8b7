"""NanoString's nCounter: RCC files, and the tables that nSolver makes of them."""

import csv
import io
import re
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from ..._errors import FileError
from ...notes._instruments import CONTROLS
from ...notes._reading import ORIENTED
from .._text._bytes import read_text
from .._text._cells import joined_words, some
from .._text._table import Table
from ._grid import read_column
from ._reading import Reading, Source, new_anndata
from ._sample_names import best_spelling, name_files
from ._wide import read_wide_table

RCC_NAME = re.compile(r"(?i)\.rcc(\.gz|\.txt)?$")
_GENE_CLASS = re.compile(r"(?i)endogenous\d?|housekeeping")
_CONTROL_CLASS = re.compile(r"(?i)(positive|negative|spike.?in|ligation|binding|purification)\d?")
_CONTROL_PROBE = re.compile(r"(POS|NEG)_[A-H]([ (.][\d.()]*)?")
_NAMES = ("probename", "name", "genename", "gene", "genesymbol", "symbol", "targetname")
_STATISTIC = re.compile(r"(?i)(avg|average|min|max|median)\W*counts?|%.*|std\W*dev.*|.* flag")
_MOST_PROBES = 2000


def _without(adata: AnnData, is_dropped: np.ndarray) -> AnnData:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Variable names are not unique")
        return adata[:, ~is_dropped].copy()


def drop_control_probes(reading: Reading, kept: Collection[str]) -> Reading:
    """Leave out the control probes of any table, by their class or else by their names, unless they are `kept`."""
    var = reading.adata.var
    # Data with a history are as their maker left them.
    if len(var) > _MOST_PROBES or reading.adata.uns:
        return reading
    is_control = var.index.str.fullmatch(_CONTROL_PROBE)
    for _, column in var.items():
        classes = column.astype(str)
        if classes.str.fullmatch(_GENE_CLASS).any():
            is_control |= classes.str.fullmatch(_CONTROL_CLASS).to_numpy(bool)
    is_control &= ~var.index.isin(kept)
    if is_control.any() and not is_control.all():
        reading.notes.append(CONTROLS(names=var.index[is_control]))
        reading.adata = _without(reading.adata, is_control)
    return reading


def _under_one_header(table: Table) -> Table:
    """RCC Collector names the lanes in its first row, and the probes' columns below the lanes' attributes."""
    rows = list(table.all_rows())
    at = next((i for i, cells in enumerate(rows) if cells[0].strip() == "Code Class"), 0)
    lanes = next((cells for cells in rows[:at] if len(cells) > 3 and all(cells[3:])), None)
    if lanes is None or any(rows[at][3:]):
        return table
    header = [*rows[at][:3], *(RCC_NAME.sub("", name) for name in lanes[3:])]
    return _as_table([header, *rows[at + 1 :]], table, at)


def _as_table(rows: list[list[str]], like: Table, n_lines_above: int) -> Table:
    text = io.StringIO()
    csv.writer(text, delimiter=like.separator).writerows(rows)
    return Table(like.path, "\n" * n_lines_above + text.getvalue())


def read_nsolver(source: Source) -> Reading | None:
    table = _under_one_header(source.table) if b"Code Class" in source.start else source.table
    header = table.header
    if not any("class" in name.lower() for name in header[:12]):
        return None
    top = table.top(100)
    classes = {j for row in top for j, cell in enumerate(row[:12]) if re.fullmatch(r"(?i)endogenous\d?", cell)}
    keys = [joined_words(name) for name in header[:12]]
    name = next((keys.index(key) for key in _NAMES if key in keys), None)
    if len(classes) != 1 or name is None or {"count", "counts", "value"} & set(keys):
        return None
    [kind] = classes
    order = [name, *(j for j, title in enumerate(header) if j != name and not _STATISTIC.fullmatch(title))]
    # Rows without a class hold the lanes' attributes.
    rows = [header, *(cells for _, cells in table.rows() if cells[kind].strip())]
    probes = replace(source, orientation="genes")
    probes.table = _as_table([[cells[j] for j in order] for cells in rows], table, table.header_line - 1)
    reading = read_wide_table(probes)
    reading.notes = [note for note in reading.notes if note.kind != ORIENTED.name]
    reading.layout = "a NanoString table"
    reading.scale = "counts" if (reading.adata.X % 1 == 0).all() else None
    return reading


def _read_rcc(path: Path) -> tuple[str, pd.DataFrame]:
    """Give the sample's id, and its probes in the order of their names."""
    text = read_text(path)
    summary = re.search(r"(?s)<Code_Summary>[^\r\n]*(.*?)\"?</Code_Summary>", text)
    if summary is None:
        raise FileError(f"{path} is cut short, or is no RCC file: it has no whole <Code_Summary>. Copy it again.")
    table = Table(path, "\n" * text.count("\n", 0, summary.start()) + summary[1])
    probes = table.frame()
    if lacking := {"CodeClass", "Name", "Count"} - set(probes):
        raise FileError(f"{path} has no column {some(sorted(lacking))} in its <Code_Summary>. Copy it again.")
    if probes["CodeClass"].str.fullmatch(r"Endogenous\ds").any():
        raise FileError(f"{path} is of a PlexSet, with several samples in a lane. Export a table from nSolver.")
    probes["Count"] = read_column(probes["Count"], path, table.number_style())
    sample = re.search(r"(?s)<Sample_Attributes>[^<]*?\n\"?ID\"?[,;\t]\"?([^,;\t\"\r\n]*)", text)
    return sample[1].strip() if sample else "", probes.sort_values("Name", kind="stable")


def read_rcc_files(paths: list[Path], source: Source) -> Reading:
    ids, lanes = zip(*map(_read_rcc, paths), strict=True)
    for path, lane in zip(paths, lanes, strict=True):
        if not np.array_equal(lane["Name"], lanes[0]["Name"]):
            differing = some(sorted(set(lane["Name"]) ^ set(lanes[0]["Name"]))) or "their repeats"
            raise FileError(f"{path} and {paths[0]} differ in the probes {differing}. Read one panel at a time.")
    # Files are named date_cartridge_sample_lane, and any of these may hold an underscore.
    parts = [RCC_NAME.sub("", path.name).split("_") for path in paths]
    spans = [(i, j) for j in (None, -1, -2) for i in range(min(map(len, parts)) - 1)]
    spellings = [list(ids), *(["_".join(each[i:j]) for each in parts] for i, j in spans)]
    by_file = name_files([RCC_NAME.sub("", str(path.absolute())) for path in paths], source.samples)
    whole = [path.name for path in paths]
    names = best_spelling([*spellings, by_file, whole, by_file], source.samples)
    order = np.argsort(lanes[0].index)
    var = lanes[0].iloc[order].drop(columns="Count").set_index("Name").rename_axis(None)
    counts = np.array([lane["Count"].to_numpy()[order] for lane in lanes])
    layout = f"{len(paths):,} RCC files" if len(paths) > 1 else "an RCC file"
    return Reading(new_anndata(counts, pd.DataFrame(index=names), var), layout, scale="counts")


def read_rcc(source: Source) -> Reading | None:
    return read_rcc_files([source.path], source) if b"<Sample_Attributes>" in source.start else None
