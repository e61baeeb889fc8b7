"""The cells of an expression table as numbers."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np
import pandas as pd

from ..._errors import FileError
from ...stats._values._scale import LAST_CYCLE, like_cycles
from .._text._bytes import StrPath
from .._text._cells import NumberStyle, some, to_number, words
from .._text._headers import is_headless, names_ids
from .._text._table import Table, is_row_numbering

# Sums added in a spreadsheet, and the tallies that HTSeq and STAR put among the genes.
SUMMARY = re.compile(r"(?i:(grand )?total|sum|mean|average)|__[a-z_Q]+|N_(unmapped|multimapping|noFeature|ambiguous)")
GROUPED_WHOLE = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_AS_NAN = dict.fromkeys(["", "NA", "null"], "nan")
UNDETECTED = re.compile(r"(?i)\s*(undet(ermined|ected|\.)?|no ?(ct|cq|amp)|not detected)\s*")
"""What qPCR instruments write in place of a Ct."""
_Cell = TypeVar("_Cell")
_FRACTION = re.compile(r"-?\d*[.,]\d+([eE][+-]?\d+)?")


def read_numbers(cells: list[str], style: NumberStyle, suspects: Sequence[int] = ()) -> tuple[np.ndarray, np.ndarray]:
    """Give the numbers, and which cells are text. All but the `suspects` are converted at once, if they can be."""
    plain = list(map(_AS_NAN.get, cells, cells))
    for j in suspects:
        plain[j] = "nan"
    joined = "\t".join(plain)
    values, is_text = np.empty(len(cells)), np.zeros(len(cells), dtype=bool)
    singly: Iterable[int] = range(len(cells))
    if "_" not in joined and not (style == "comma" and "." in joined):
        with contextlib.suppress(ValueError):
            plain = joined.replace(",", ".").split("\t") if style == "comma" else plain
            values[:], singly = np.array(plain, dtype=float), suspects
    for j in singly:
        number = to_number(cells[j], style)
        values[j], is_text[j] = (np.nan, True) if number is None else (number, False)
    return values, is_text


def bad_cell(place: str, cell: str, style: NumberStyle) -> FileError:
    fault = "is not a number. Replace it with a number, or leave the cell empty"
    if to_number(cell, style) is not None:
        fault = "is infinite. If it is the log of zero, use the values from before the log"
    elif style == "ambiguous" and to_number(cell, "comma") is not None:
        fault = "may have a decimal comma or a thousands separator. Save the numbers without commas"
    elif _FRACTION.fullmatch(cell):
        fault = "is not a number by the decimal mark of the rest of the table. Use one mark throughout"
    return FileError(f"{place}: {cell[:40]!r} {fault}.")


def read_column(cells: pd.Series, path: StrPath, style: NumberStyle) -> np.ndarray:
    """Read a named column of text, indexed by line, as finite or missing numbers."""
    values, is_text = read_numbers(cells.tolist(), style)
    if (bad := np.flatnonzero(is_text | np.isinf(values))).size:
        raise bad_cell(f"{path}, line {cells.index[bad[0]]}, column {cells.name!r}", cells.iloc[bad[0]], style)
    return values


def _find_ids(table: Table) -> tuple[int, bool]:
    """Give the column of ids, and whether the table's first column merely numbers the rows."""
    header = table.header
    top = [[cell.strip() for cell in cells] for _, cells in islice(table.rows(), 200)]
    if not top:
        raise FileError(f"{table.path} has a header but no rows. Check the file.")
    first, second = ([row[j] for row in top] for j in (0, 1))
    if is_row_numbering(header[0], first) and 2 * len(set(second)) > len(top):
        has_text = any(to_number(cell, "point") is None and not _FRACTION.fullmatch(cell) for cell in second)
        if has_text or (names_ids(header[1]) and all(cell.isdecimal() for cell in second)):
            return 1, True
    if not header[0] or names_ids(header[0]) or "id" in words(header[0]):
        return 0, False
    measured = any(_FRACTION.fullmatch(cell) for cell in first) and all(
        _FRACTION.fullmatch(cell) or UNDETECTED.fullmatch(cell) or to_number(cell, "point") is not None
        for cell in first
    )
    named = [j for j, name in enumerate(header) if names_ids(name)]
    counted = all(cell.isdecimal() for cell in first) and named == [len(header) - 1]
    if named and (measured or counted or 2 * len(set(first)) <= len(top)):
        return named[0], False
    if measured or (all(cell.isdecimal() for cell in first) and first.count("0") > 1):
        raise FileError(
            f"The first column of {table.path} holds values ({some(first, 3)}). "
            "Add a first column of gene or sample ids."
        )
    return 0, False


class Grid:
    """A table's cells as numbers, with a mark on those that are text. The ids are set apart."""

    def __init__(self, table: Table, style: NumberStyle | None = None) -> None:
        header = table.header
        if len(header) < 2:
            raise FileError(f"{table.path} has one column ({header[0][:40]!r}). It needs ids, then columns of values.")
        if header[0] and not names_ids(header[0]) and all(map(_FRACTION.fullmatch, header[1:])):
            raise FileError(
                f"{table.path} starts with values ({some(header)}). Add a header row that names the columns."
            )
        self.table, self.style = table, style or table.number_style()
        self._id_column, self._numbered = _find_ids(table)
        self._has_total = len(header) > 3 and header[-1].lower() in {"total", "sum", "mean", "average"}
        self.corner, self.column_ids = header[self._id_column], self._without_ids(header)
        self.summaries = {header[-1]: None} if self._has_total else {}
        self.has_cycles = False
        if not self._read_at_once():
            self._read_by_rows()

    def _read_at_once(self) -> bool:
        """Read the commonest table, ids and then nothing but numbers, several times faster."""
        separator, columns = self.table.separator, self._without_ids(list(range(len(self.table.header))))
        if self.style != "point" or self._id_column or not columns or not (lines := self.table.plain_lines()):
            return False
        self.row_ids = [line.partition(separator)[0].strip() for line in lines]
        if any(map(SUMMARY.fullmatch, self.row_ids)):
            return False

        def with_nan(line: str) -> str:
            line += separator
            for word in _AS_NAN:
                # Neighbouring cells share a separator, so one pass may leave some.
                while (cell := f"{separator}{word}{separator}") in line:
                    line = line.replace(cell, f"{separator}nan{separator}")
            return line

        try:
            self.values = np.loadtxt(map(with_nan, lines), delimiter=separator, usecols=columns, comments=None, ndmin=2)
        except ValueError:
            return False
        self.is_text = np.zeros(self.values.shape, dtype=bool)
        return True

    def _read_by_rows(self) -> None:
        table, header = self.table, self.table.header
        self.row_ids, rows = [], []
        suspects: list[int] = []
        undetected = []
        for _, name, cells in self._rows():
            self.row_ids.append(name)
            rows.append(read_numbers(cells, self.style, suspects))
            suspects = np.flatnonzero(rows[-1][1]).tolist()
            undetected += [(len(rows) - 1, j) for j in suspects if UNDETECTED.fullmatch(cells[j])]
        if "__no_feature" in self.summaries and is_headless(header):
            raise FileError(f"{table.path} starts with counts ({some(header)}). Add a row that names the samples.")
        if not rows or not self.column_ids:
            raise FileError(f"{table.path} holds ids or totals, but no values. Check the file.")
        self.values, self.is_text = (np.array(part) for part in zip(*rows, strict=True))
        if undetected and (like_cycles(self.values) or np.isnan(self.values).all()):
            self._read_undetected(undetected)

    def _read_undetected(self, cells: list[tuple[int, int]]) -> None:
        """A row or column that holds other words and no number describes the samples, as a receptor's status does."""
        marked = np.zeros_like(self.is_text)
        marked[tuple(np.transpose(cells))] = True
        words, numbers = self.is_text & ~marked, ~np.isnan(self.values)
        words &= ~self.has_other_mark(words.sum(axis=0) > 0)
        for axis in (0, 1):
            marked &= ~(words.sum(axis=axis, keepdims=True) > numbers.sum(axis=axis, keepdims=True))
        self.values[marked], self.is_text[marked], self.has_cycles = LAST_CYCLE, False, bool(marked.any())

    def _without_ids(self, cells: list[_Cell]) -> list[_Cell]:
        before = [] if self._numbered else cells[: self._id_column]
        return before + cells[self._id_column + 1 : -1 if self._has_total else None]

    def _rows(self) -> Iterator[tuple[int, str, list[str]]]:
        for line, cells in self.table.rows():
            name = cells[self._id_column].strip()
            if SUMMARY.fullmatch(name):
                self.summaries[name] = None
            else:
                yield line, name, self._without_ids(cells)

    def _text(self, rows: Iterable[int], columns: Sequence[int]) -> list[tuple[int, list[str]]]:
        """Read some cells again as they were written, with their line numbers."""
        wanted = set(rows)
        if not wanted or not columns:
            return []
        return [
            (line, [cells[j].strip() for j in columns])
            for i, (line, _, cells) in enumerate(self._rows())
            if i in wanted
        ]

    def has_other_mark(self, columns: np.ndarray) -> np.ndarray:
        """Tell which of the marked columns are text only because their numbers have the other decimal mark."""
        found, chosen = np.zeros_like(columns), np.flatnonzero(columns)
        top = [self._without_ids(cells) for _, cells in islice(self.table.rows(), 200)] if chosen.size else []
        for j in chosen:
            found[j] = sum(bool(_FRACTION.fullmatch(cells[j].strip())) for cells in top) > 0.5 * len(top)
        return found

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Give some rows and columns, in their order, which must hold finite numbers or be missing."""
        values, is_text = self.values, self.is_text
        if (len(rows), len(columns)) != values.shape:
            values, is_text = values[np.ix_(rows, columns)], is_text[np.ix_(rows, columns)]
        if (bad := is_text | np.isinf(values)).any():
            row, column = np.unravel_index(bad.argmax(), bad.shape)
            [(line, [cell])] = self._text([rows[row]], [columns[column]])
            place = f"{self.table.path}, line {line}, row {self.row_ids[rows[row]]!r}"
            raise bad_cell(f"{place}, column {self.column_ids[columns[column]]!r}", cell, self.style)
        return values

    def frame(self, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        """Give some rows and columns as they were written."""
        return pd.DataFrame(
            [cells for _, cells in self._text(rows.tolist(), columns.tolist())] or None,
            index=[self.row_ids[i] for i in rows],
            columns=[self.column_ids[j] for j in columns],
        )
