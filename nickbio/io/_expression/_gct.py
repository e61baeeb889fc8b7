"""GSEA's and GenePattern's files: GCT for expression, CLS for classes."""

import re

import numpy as np
import pandas as pd

from ..._errors import FileError
from .._text._bytes import StrPath, read_text, text_start
from .._text._cells import some, typed_frame
from .._text._table import Table
from ._grid import Grid
from ._orientation import Layout
from ._reading import Reading, Source
from ._wide import split_grid

# A spreadsheet pads the two opening lines with separators.
_GCT = re.compile(r'[\s;,]*"?#1[.,][23]"?[\s;,]+((?:"?\d+"?[\t ;,]*){2,4})(?=[\r\n])')
_CLS = re.compile(r"\s*(\d+[ \t,;]+\d+[ \t,;]+1[\s,;]+#|#numeric\b)")


def read_gct(source: Source) -> Reading | None:
    path, text = source.path, source.text
    if not (opening := _GCT.match(text[: 2**16])):
        return None
    start = opening.end()
    # Version 1.2 gives two numbers, and always has one column of descriptions.
    n_genes, n_samples, n_columns, n_rows = [*map(int, re.findall(r"\d+", opening[1])), 1, 0][:4]
    grid = Grid(Table(path, "\n" * text.count("\n", 0, start) + text[start:]))
    found = (len(grid.row_ids) + len(grid.summaries) - n_rows, len(grid.column_ids) - n_columns)
    if found[1] != n_samples or not found[0] - len(grid.summaries) <= n_genes <= found[0]:
        raise FileError(
            f"{path} announces {n_genes:,} genes and {n_samples:,} samples on its second line, but holds "
            f"{found[0]:,} and {found[1]:,}. If it was not cut short, correct that line."
        )
    describing = np.arange(len(grid.row_ids)) < n_rows, np.arange(len(grid.column_ids)) < n_columns
    layout = Layout(source.orientation or "genes", "as stated" if source.orientation else "by the format", *describing)
    return split_grid(grid, layout, source, "a GCT file")


def is_cls(path: StrPath) -> bool:
    return _CLS.match(text_start(path)) is not None


def _named_classes(labels: list[str], names: list[str], path: StrPath) -> list[str]:
    used = list(dict.fromkeys(labels))
    if set(used) <= set(names):
        return labels
    if len(used) != len(names):
        raise FileError(f"{path} names the classes {some(names)}, but has the labels {some(used)}. Correct it.")
    if all(map(str.isdecimal, used)) and used != sorted(used, key=int):
        raise FileError(
            f"{path} starts with the label {used[0]}, which is {names[0]!r} to GSEA but another class to "
            f"GenePattern. Write the names ({some(names)}) in place of the numbers on its third line."
        )
    return [names[used.index(label)] for label in labels]


def read_cls(path: StrPath, samples: pd.Index) -> pd.DataFrame:
    """Give the classes, or the numeric traits, of `samples`, which the file knows only by position."""
    lines = [cells for line in read_text(path).splitlines() if (cells := re.findall(r"[^\s,;]+", line))]
    columns: dict[str, list[str]] = {}
    if lines[0][0] == "#numeric":
        for cells in lines[1:]:
            if cells[0].startswith("#") or not columns:
                columns[name := " ".join(cells).strip("# ")] = []
            else:
                columns[name] += cells
    else:
        names = " ".join(lines[1]).lstrip("#").split()
        columns["class"] = _named_classes([label for cells in lines[2:] for label in cells], names, path)
    for labels in columns.values():
        if len(labels) != len(samples):
            raise FileError(
                f"{path} has {len(labels)} labels, but the expression has {len(samples)} samples. A CLS file "
                "needs one label for each sample, in their order."
            )
    return typed_frame(pd.DataFrame(columns, index=samples, dtype=object))
