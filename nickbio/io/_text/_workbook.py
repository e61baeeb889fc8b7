"""A workbook's table as text."""

import datetime
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np

from ..._errors import FileError
from ._bytes import StrPath

# A lone cell this many rows or columns past the rest is a slip of the hand, and no part of the table.
_FAR = 50
_MOST_EMPTY_CELLS = 20_000_000
_Row = tuple[int, np.ndarray, str]  # its number, the columns that hold anything, and their text joined by tabs


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    cell = str(value).replace("\t", " ")
    return '"' + cell.replace('"', '""') + '"' if '"' in cell or "\n" in cell or "\r" in cell else cell


def _filled_rows(values: Iterable[tuple[object, ...]]) -> Iterator[_Row]:
    for number, row in enumerate(values):
        if columns := [j for j, value in enumerate(row) if value is not None]:
            yield number, np.array(columns, dtype=np.int16), "\t".join(_cell_text(row[j]) for j in columns)


def _extent(positions: np.ndarray, n_cells: np.ndarray) -> int:
    """Count the rows or columns that come before the lone, far ones."""
    stop = np.flatnonzero(n_cells > 1).max(initial=0) + 1
    while stop < len(positions) and positions[stop] - positions[stop - 1] <= _FAR:
        stop += 1
    return int(stop)


def _sheet_text(rows: list[_Row], path: StrPath) -> str:
    """Lay out the columns that hold anything. Empty rows stay empty lines, so that lines keep their numbers."""
    rows = rows[: _extent(np.array([row[0] for row in rows]), np.array([len(row[1]) for row in rows]))]
    used, n_cells = np.unique(np.concatenate([row[1] for row in rows]), return_counts=True)
    used = used[: _extent(used, n_cells)]
    if len(used) < 2:
        return ""
    if len(rows) * len(used) > _MOST_EMPTY_CELLS + 10 * n_cells.sum():
        raise FileError(
            f"{path} has {n_cells.sum():,} cells scattered over {len(rows):,} rows and {len(used):,} columns, "
            "which is no table. Copy the table to a workbook of its own."
        )
    lines, last = [], -1
    for number, columns, text in rows:
        if not np.array_equal(columns, used):
            cells = dict(zip(columns.tolist(), text.split("\t"), strict=True))
            text = "\t".join(cells.get(j, "") for j in used.tolist())
        lines.append("\n" * (number - last - 1) + text + "\n")
        last = number
    return "".join(lines)


def workbook_text(path: StrPath) -> str:
    """Give the first visible sheet that holds a table as tab-separated text."""
    import openpyxl

    try:
        with Path(path).open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                rows = list(_filled_rows(sheet.values)) if sheet.sheet_state == "visible" else []
                if rows and (text := _sheet_text(rows, path)):
                    return text
    except (zipfile.BadZipFile, KeyError, ParseError) as error:
        raise FileError(f"{path} is a damaged workbook ({error}). Save it again.") from error
    raise FileError(f"No sheet of {path} holds a table. Check the file.")
