"""The ids in any plain table or list, without knowing where they stand."""

from itertools import zip_longest

from .._text._bytes import StrPath
from .._text._cells import warn_of_dates
from .._text._table import Table

_MOST_COLUMNS, _MOST_ROWS = 30, 5
_EMPTY = {"", "NA", "NaN", "nan", "null"}


def id_lists(path: StrPath) -> list[list[str]]:
    """The first columns and the first rows, of which the caller takes the one that names most genes."""
    top: list[list[str]] = []
    rows = []
    for cells in Table(path).all_rows():
        if len(top) < _MOST_ROWS:
            top.append(cells)
        # An expression table may list a gene that it never measured.
        if len(cells) <= _MOST_COLUMNS or not _EMPTY.issuperset(cells[1:]):
            rows.append(cells[:_MOST_COLUMNS])
    lists = [[cell.strip() for cell in cells if cell.strip()] for cells in (*zip_longest(*rows, fillvalue=""), *top)]
    warn_of_dates(lists[0], path)
    return lists
