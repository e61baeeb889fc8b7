"""The shipped table, in which a gene is a row number. See data/README.md."""

import lzma
from functools import cache
from importlib.resources import files


@cache
def columns() -> dict[str, list[str]]:
    header, _, body = lzma.decompress((files(__package__) / "data/genes.tsv.xz").read_bytes()).decode().partition("\n")
    names, cells = header.split("\t"), body.removesuffix("\n").replace("\n", "\t").split("\t")
    return {name: cells[i :: len(names)] for i, name in enumerate(names)}


@cache
def rows(column: str) -> dict[str, int]:
    """Give the row of each id in a column. Human symbols are in upper case."""
    fold = column in {"symbol", "previous", "alias"}
    cells = enumerate(columns()[column])
    return {name: row for row, cell in cells if cell for name in (cell.upper() if fold else cell).split()}
