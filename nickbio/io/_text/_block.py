"""Fast, strict reading of the machine-written tables inside GEO and STRING files."""

import contextlib
import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..._errors import FileError
from ..._vocabulary import MISSING
from ._bytes import StrPath

_AS_NAN = {case(text).encode(): b"nan" for text in MISSING for case in (str.lower, str.upper, str.title)}


def uneven_row(path: StrPath, line: int, cells: Sequence[str], width: int) -> FileError:
    return FileError(
        f"{path}, line {line}: the row {cells[0][:40]!r} has {len(cells)} cells, but the header has {width}. "
        "The file is damaged or cut short; download it again."
    )


@dataclass
class Block:
    """Rows of unquoted cells, all of one width, as a flat list."""

    cells: list[bytes]
    header: Sequence[str]
    path: StrPath
    first_line: int

    @classmethod
    def parse(
        cls, data: bytes, header: Sequence[str], *, path: StrPath, first_line: int, separator: bytes = b"\t"
    ) -> "Block":
        # Only LF ends a row: GEO cells can hold a bare CR.
        data = (data.replace(b"\r\n", b"\n") if b"\r" in data else data).rstrip(b"\n")
        if not data:
            return cls([], header, path, first_line)
        codes = np.frombuffer(data, dtype=np.uint8)
        marks = codes[(codes == separator[0]) | (codes == ord("\n"))]
        widths = np.diff(np.flatnonzero(marks == ord("\n")), prepend=-1, append=len(marks))
        if (widths != len(header)).any():
            rows = data.split(b"\n")
            for offset in np.flatnonzero(widths != len(header)).tolist():
                if rows[offset].strip():
                    cells = as_text(rows[offset].split(separator))
                    raise uneven_row(path, first_line + offset, cells, len(header))
            data = b"\n".join(row for row in rows if row.strip())
        return cls(data.replace(b"\n", separator).split(separator), header, path, first_line)

    def column(self, position: int) -> list[bytes]:
        return self.cells[position :: len(self.header)]

    def numbers(self, positions: Sequence[int]) -> np.ndarray:
        """Read some columns as a rows x columns array."""
        width = len(self.header)
        values = np.empty((len(self.cells) // width, len(positions)))
        for j, position in enumerate(positions):
            cells = self.column(position)
            try:
                values[:, j] = np.array(cells, dtype=float)
            except ValueError:
                values[:, j] = self._numbers_with_gaps(cells, position)
        if (infinite := np.argwhere(np.isinf(values))).size:
            raise self._fault(infinite[0, 0], positions[infinite[0, 1]], "is infinite")
        return values

    def _numbers_with_gaps(self, cells: list[bytes], position: int) -> list[float]:
        numbers = []
        for row, cell in enumerate(cells):
            try:
                numbers.append(float(_AS_NAN.get(bare := cell.strip(b'" '), bare)))
            except ValueError:
                raise self._fault(row, position, "is not a number") from None
        return numbers

    def _fault(self, row: int, position: int, fault: str) -> FileError:
        name, cell = as_text([self.column(0)[row], self.column(position)[row]])
        return FileError(
            f"{self.path}, line {self.first_line + row}, row {name!r}, column {self.header[position]!r}: "
            f"{cell[:40]!r} {fault}. Download the file again, or correct the cell."
        )


def read_wide(data: bytes, header: Sequence[str], *, path: StrPath, first_line: int) -> tuple[list[bytes], np.ndarray]:
    """Read rows of an id and many numbers with pandas. `Block` takes over to say what is wrong with them."""
    rows, positions = data.removesuffix(b"\n").split(b"\n"), range(1, len(header))
    # pandas would pad a short row, and would end a row at a bare CR.
    if all(row.count(b"\t") == len(positions) and row.find(b"\r", 0, -1) < 0 for row in rows):
        with contextlib.suppress(ValueError):
            values = pd.read_csv(
                io.BytesIO(data),
                sep="\t",
                header=None,
                usecols=positions,
                dtype=float,
                quoting=csv.QUOTE_NONE,
                na_values=["Null"],
                skip_blank_lines=False,
                encoding="latin_1",
            ).to_numpy()
            if not np.isinf(values).any():
                return [row[: row.index(b"\t")] for row in rows], values
    block = Block.parse(data, header, path=path, first_line=first_line)
    return block.column(0), block.numbers(positions)


def unquote(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def as_text(cells: list[bytes]) -> list[str]:
    return [unquote(cell) for cell in b"\n".join(cells).decode().split("\n")] if cells else []
