"""What every reader of networks is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .._text._bytes import StrPath, is_workbook, read_lines, text_start
from .._text._table import Table
from ._organisms import archive_member


@dataclass
class Request:
    """A file, and the options of `read_network`."""

    path: StrPath
    min_score: float | None
    weighted: bool
    organism: str | int | None
    evidence: str | None
    ids: str | None
    names: StrPath | None

    @cached_property
    def start(self) -> str:
        """The first lines; none of a workbook."""
        return "" if is_workbook(self.path) else text_start(self.path, member=archive_member(self.path, self.organism))

    @cached_property
    def table(self) -> Table:
        return Table(self.path)

    @property
    def first_line(self) -> str:
        return self.start.lstrip().partition("\n")[0]

    def has_suffix(self, suffix: str) -> bool:
        return suffix in map(str.lower, Path(self.path).suffixes)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Stream the line numbers and the cells between tabs."""
        for number, line in read_lines(self.path, member=archive_member(self.path, self.organism)):
            yield number, line.split("\t")
