"""The grammar of GEO's SOFT files: entities, their attributes and their tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from ..._errors import FileError
from .._text._block import Block, as_text
from .._text._bytes import StrPath, read_chunks, read_start
from .._text._cells import column_names

_BEGIN = re.compile(rb"\n!\w+_table_begin([^\n]*)\n", re.I)
_END = re.compile(rb"\n!\w+_table_end[^\n]*", re.I)
_UNMARKED_HEADER = re.compile(rb"\n(?=ID(_REF)?\t)")


@dataclass
class SoftTable:
    name: str
    header: list[str]
    body: bytes
    path: StrPath
    first_line: int

    def block(self) -> Block:
        return Block.parse(self.body, self.header, path=self.path, first_line=self.first_line)

    def frame(self) -> pd.DataFrame:
        block = self.block()
        columns = {name: as_text(block.column(i)) for i, name in enumerate(column_names(self.header))}
        return pd.DataFrame(columns, dtype=object)


@dataclass
class Entity:
    kind: str
    name: str
    attributes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    tables: list[SoftTable] = field(default_factory=list)
    labels: list[tuple[str, str]] = field(default_factory=list)  # from a DataSet's subsets
    ends_mid_line: bool = False

    def first(self, attribute: str) -> str:
        return next(iter(self.attributes.get(attribute, ())), "")


def geo_format(path: StrPath) -> str | None:
    """Tell "matrix" from "soft" by the first line; `None` if the file is neither."""
    start = read_start(path).removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if start.startswith((b"!series_", b"!sample_")):
        return "matrix"
    return "soft" if re.match(rb"\^(database|series|dataset|platform|annotation|sample)\b", start) else None


def _split_entities(path: StrPath) -> Iterator[bytes]:
    parts: list[bytes] = []
    for chunk in read_chunks(path):
        start = 0
        caret = chunk.find(b"^")
        while caret >= 0:
            if caret == 0 or chunk[caret - 1] == ord("\n"):
                yield b"".join([*parts, chunk[start:caret]])
                parts, start = [], caret
            caret = chunk.find(b"^", caret + 1)
        parts.append(chunk[start:])
    yield b"".join(parts)


def _parse_entity(data: bytes, path: StrPath, line: int) -> Entity:
    kind, _, name = data[: data.find(b"\n") + 1 or None].decode().partition("=")
    entity = Entity(kind.strip("^ \r\n").lower(), name.strip(), ends_mid_line=not data.endswith(b"\n"))

    def add_table(title: bytes, start: int, stop: int) -> None:
        header, _, body = data[start:stop].partition(b"\n")
        first_line = line + data.count(b"\n", 0, start) + 1
        if header.strip():
            title_text = title.decode().strip(" =\r")
            entity.tables.append(SoftTable(title_text, as_text(header.split(b"\t")), body, path, first_line))

    outside, position = [], 0
    while begin := _BEGIN.search(data, position):
        end = _END.search(data, begin.end() - 1)
        if end is None:
            last_line = line + data.rstrip().count(b"\n")
            raise FileError(
                f"{path} is truncated: at line {last_line} the table of {entity.name or entity.kind} stops "
                "without its table_end line. Download the file again."
            )
        outside.append(data[position : begin.start()])
        add_table(begin[1], begin.end(), end.start() + 1)
        position, entity.ends_mid_line = end.end(), False
    if not position and (unmarked := _UNMARKED_HEADER.search(data)):  # the layout of GEO's first years
        outside.append(data[: unmarked.start()])
        add_table(b"", unmarked.end(), len(data))
    else:
        outside.append(data[position:])

    for text in b"".join(outside).decode().split("\n"):
        if text.startswith("!"):
            key, _, value = text.partition("=")
            entity.attributes[key.partition("_")[2].strip().lower()].append(value.strip())
    return entity


def read_entities(path: StrPath) -> Iterator[Entity]:
    """Stream the entities of a SOFT file. Attribute names lose their prefix, as in `title`."""
    line = 1
    for data in _split_entities(path):
        if data.strip():
            entity = _parse_entity(data, path, line)
            declares_rows = entity.first("data_row_count") not in {"", "0"}
            line += data.count(b"\n")
            cut_in_table = entity.ends_mid_line and entity.tables
            if cut_in_table or (entity.kind == "sample" and declares_rows and not entity.tables):
                raise FileError(
                    f"{path} is truncated: at line {line} the table of {entity.name} is missing or stops "
                    "early. Download the complete file."
                )
            yield entity
