"""The one reader of plain tables: delimited text, compressed or not, and workbooks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter, methodcaller

import numpy as np
import pandas as pd

from ..._errors import FileError
from ._bytes import StrPath, is_workbook, read_text
from ._cells import NumberStyle, is_number, number_style
from ._workbook import workbook_text

_SNIFFED_ROWS = 60
# A cell that opens with a quote mark but is not a quoted cell.
_STRAY_QUOTE = re.compile(r'(?:^|\t)"[^"\t\n]*(?:\t|"[^"\t\r\n])', re.M)
_GROUPED_COUNT, _SMALL_COUNT = re.compile(r"[1-9]\d{0,2}(\.\d{3})+"), re.compile(r"\d{0,3}|NA")
_COMMENTS = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n))*")


def table_text(path: StrPath) -> str:
    return workbook_text(path) if is_workbook(path) else read_text(path)


def _span(cells: list[str]) -> int:
    """Count the cells up to the last that holds anything."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


class Table:
    """A table as text, with the header found below any title or comments.

    Rows are parsed as they are asked for, so a large matrix never exists as millions of strings.
    """

    def __init__(self, path: StrPath, text: str | None = None) -> None:
        self.path = path
        text = table_text(path) if text is None else text
        self._has_stray_quotes = '"' in text and "\t" in text and _STRAY_QUOTE.search(text) is not None
        self._data = text.encode()
        self._skipped = self._count_comment_lines(text)
        self.separator = self._find_separator()
        self.header_line, self.header = self._find_header()

    @staticmethod
    def _count_comment_lines(text: str) -> int:
        comments = _COMMENTS.match(text)
        lines = comments[0].rstrip().splitlines() if comments else []
        may_be_header = bool(lines) and (not lines[-1].startswith("# ") or "\t" in lines[-1])
        return len(lines) - 1 if may_be_header else len(lines)

    def _parse(self, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
        lines = io.TextIOWrapper(io.BytesIO(self._data), encoding="utf-8", newline="")
        reader = csv.reader(
            islice(lines, self._skipped, None),
            delimiter=separator,
            quoting=csv.QUOTE_NONE if separator == "\t" and self._has_stray_quotes else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=strict,
        )
        last = self._skipped
        try:
            for cells in reader:
                first, last = last + 1, self._skipped + reader.line_num
                swallowed = last > first and any("\n" in c and c.count(separator) >= len(cells) for c in cells)
                if strict and swallowed and separator == "\t":
                    raise csv.Error("it takes in the next row")
                if any(map(str.strip, cells)):
                    yield first, cells
        except csv.Error as error:
            if strict:
                raise FileError(
                    f"{self.path}, line {last + 1}: a quote mark is not paired ({error}). "
                    "Remove it, or check whether the file was cut short."
                ) from error

    def _find_separator(self) -> str:
        def agreeing_rows(separator: str) -> float:
            rows = [cells for _, cells in islice(self._parse(separator, strict=False), _SNIFFED_ROWS)]
            width = _usual_width(rows)
            count = sum(len(row) >= max(2, width - 1) for row in rows)
            # Spaces and bars are common inside cells, so they separate only when nothing else does.
            return count / 2.1 if separator in "| " else count

        return max("\t;,| ", key=agreeing_rows)

    def _find_header(self) -> tuple[int, list[str]]:
        top = list(islice(self._parse(self.separator, strict=False), _SNIFFED_ROWS))
        rows = [[cell.strip() for cell in cells] for _, cells in top]
        usual = _usual_width(rows)
        width = max((_span(row) for row in rows if len(row) == usual), default=0)
        if width == 0:
            raise FileError(f"{self.path} holds no table. Check the file.")
        self._margin = min(next(i for i, cell in enumerate(row) if cell) for row in rows)
        chosen = next((i for i in range(len(rows)) if self._is_header(rows[i:], width)), 0)
        header = rows[chosen]
        # R's write.table gives the row names no header cell.
        if len(header) == usual - 1 == width - 1:
            header = ["", *header]
        header = header[self._margin : max(width, _span(header))]
        return top[chosen][0], header + [""] * (width - self._margin - len(header))

    def _is_header(self, rows: list[list[str]], width: int) -> bool:
        row, *below = (cells[self._margin :] for cells in rows)
        width -= self._margin
        filled = sum(map(bool, row))
        if filled >= width or (filled == width - 1 and not row[0]) or not below:
            return True
        if 2 * filled <= width and len(row) != width - 1:
            return False
        # A title can be as wide as a header with gaps; then the row below it is the one that names things.
        return sum(map(bool, below[0][1:])) < width - 1 or any(
            is_number(cell) or any(cell in later[i : i + 1] for later in below[1:])
            for i, cell in enumerate(below[0][1:100], start=1)
        )

    def rows(self, *, pad: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Give the line number and the cells of each row below the header."""
        width = len(self.header)
        for line, cells in self._parse(self.separator, strict=True):
            if line <= self.header_line:
                continue
            cells = cells[self._margin :] if self._margin else cells
            if len(cells) != width:
                if cells[0].startswith("#"):
                    continue
                if _span(cells) > width or (len(cells) < width and not pad):
                    raise FileError(
                        f"{self.path}, line {line}: the row {cells[0][:40]!r} has {len(cells)} cells, but "
                        f"the header has {width}. Look for a lost or extra separator, or a file that was cut "
                        "short."
                    )
                cells = cells[:width] + [""] * (width - len(cells))
            yield line, cells

    def all_rows(self) -> Iterator[list[str]]:
        """Give every row, with any title and header, whatever its width."""
        return (cells for _, cells in self._parse(self.separator, strict=False))

    def plain_lines(self) -> list[str] | None:
        """The lines below the header, if each is a row that splitting at the separator reads as `rows` would."""
        data, separator = self._data, self.separator
        if self._margin or separator == " " or b'"' in data or data.count(b"\r") != data.count(b"\r\n"):
            return None
        lines = data.decode().replace("\r", "").rstrip("\n").split("\n")[self.header_line :]
        is_even = set(map(methodcaller("count", separator), lines)) == {len(self.header) - 1}
        starts = set(map(itemgetter(slice(1)), lines))
        return lines if is_even and all(start.strip().strip(separator) for start in starts) else None

    def top(self, count: int) -> list[list[str]]:
        """Give the first rows below the header, trimmed, whatever their widths."""
        rows = (cells for line, cells in self._parse(self.separator, strict=False) if line > self.header_line)
        return [[cell.strip() for cell in cells[self._margin :]] for cells in islice(rows, count)]

    def frame(self, *, pad: bool = False) -> pd.DataFrame:
        """Give every cell as trimmed text, indexed by line number."""
        if lines := self.plain_lines():
            flat = np.array(list(map(str.strip, self.separator.join(lines).split(self.separator))), dtype=object)
            numbers = self.header_line + 1 + np.arange(len(lines))
            return pd.DataFrame(flat.reshape(len(lines), -1), index=numbers, columns=self.header, dtype=object)
        rows = {line: [cell.strip() for cell in cells] for line, cells in self.rows(pad=pad)}
        return pd.DataFrame(list(rows.values()), index=list(rows), columns=self.header, dtype=object)

    def unnumbered_frame(self) -> pd.DataFrame:
        """As `frame`, with short rows padded and without a column of row numbers."""
        frame = self.frame(pad=True)
        is_numbered = frame.shape[1] > 2 and is_row_numbering(self.header[0], frame.iloc[:, 0].tolist())
        return frame.iloc[:, 1:] if is_numbered else frame

    def _has_thousands_points(self) -> bool:
        """Tell counts written as 12, 980 and 1.300: no column of decimals mixes those two forms alone."""
        rows = [cells[1:200] for _, cells in islice(self.rows(), 200)]
        dotted = [column for column in zip(*rows, strict=True) if any(_GROUPED_COUNT.fullmatch(c) for c in column)]
        return bool(dotted) and all(
            all(_GROUPED_COUNT.fullmatch(cell) or _SMALL_COUNT.fullmatch(cell) for cell in column)
            and sum(map(str.isdecimal, column)) >= max(3, len(column) / 10)
            for column in dotted
        )

    def number_style(self) -> NumberStyle:
        if self._has_thousands_points():
            return "comma"
        if b"," not in self._data or (self.separator == "," and b'"' not in self._data):
            return "point"
        cells = (cell.strip() for _, row in self.rows() for cell in row[1:] if "," in cell or "." in cell)
        return number_style(islice(cells, 100_000), self.separator)


def is_row_numbering(name: str, cells: list[str]) -> bool:
    """Tell the unnamed first column that R and pandas add to a table."""
    unnamed = name in {"", "Unnamed: 0"}
    return unnamed and any(cells == [str(i + first) for i in range(len(cells))] for first in (0, 1))
