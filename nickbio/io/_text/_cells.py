"""What the text of a cell means: a number, a missing value, a level or a name."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..._vocabulary import LOWER_BOUND, MISSING, MISSING_NUMBER, alphabetical, usual_spellings

NumberStyle = Literal["point", "comma", "ambiguous"]
_WITH_MARK = re.compile(r"[+-]?\d[\d.,]*[.,]\d+([eE][+-]?\d+)?")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([^\d{mark}]\d+)?") for mark in ",."}
_SPACED = re.compile(r"[+-]?\d{1,3}([ \xa0\u202f'’]\d{3})+([.,]\d+)?")
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")
_DATE = re.compile(
    r"\d{1,2}[-. ]+(Feb|Mar|Mrz|Apr|Sep|Sept|Oct|Okt|Nov|Dec|Dez)([- ]\d{2,4})?"
    r"|(Mar|Sep|Dec)-\d\d|\d{4}-\d\d-\d\d( 00:00:00)?|\d{1,2}/\d{1,2}/\d{2,4}"
)


def some(ids: Iterable[object], count: int = 5) -> str:
    """List the first few of some ids, for a message."""
    listed = [str(item)[:60] for item in ids]
    return ", ".join(listed[:count]) + (", ..." if len(listed) > count else "")


def warn_of_dates(genes: Iterable[str], source: object) -> None:
    if dates := list(dict.fromkeys(filter(_DATE.fullmatch, genes))):
        warnings.warn(
            f"{source}: {len(dates)} gene names are dates ({some(dates)}): a spreadsheet has changed symbols such as "
            "SEPT2 and MARCH1. They match no gene; export the table again with that column as text.",
            stacklevel=3,
        )


def number_style(cells: Iterable[str], separator: str) -> NumberStyle:
    """Tell the decimal mark from the cells that can be read in only one way."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if _WITH_MARK.fullmatch(cell):
            last = max(",.", key=cell.rfind)
            if cell.count(last) > 1:
                if _GROUPED[last].fullmatch(cell):
                    votes["." if last == "," else ","] += 1
            else:
                votes[last + "?" if _GROUPED[last].fullmatch(cell) else last] += 1
    if votes[","] or votes["."]:
        return "comma" if votes[","] + votes[",?"] >= votes["."] + votes[".?"] and votes[","] else "point"
    if votes[",?"] > votes[".?"]:
        return "comma" if separator == ";" else "ambiguous"
    return "point"


def to_number(cell: str, style: NumberStyle) -> float | None:
    """Read a number; NaN if it is missing and `None` if it is text."""
    if style == "point" and "_" not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    cell = cell.strip().replace("−", "-")
    if cell.lower() in MISSING_NUMBER:
        return np.nan
    thousands, decimal = (".", ",") if style == "comma" else (",", ".")
    if _SPACED.fullmatch(cell):
        cell = re.sub(r"[ \xa0\u202f'’]", "", cell)
    if thousands in cell:
        if style == "ambiguous" or not _GROUPED[thousands].fullmatch(cell):
            return None
        cell = cell.replace(thousands, "")
    try:
        return None if "_" in cell else float(cell.replace(decimal, "."))
    except ValueError:
        return None


def is_number(cell: str) -> bool:
    """With either decimal mark. A missing value counts as a number."""
    return to_number(cell, "point") is not None or to_number(cell, "comma") is not None


def _decimal_mark(cells: Iterable[str]) -> NumberStyle:
    """The style of a column of numbers, or "ambiguous" if no cell shows it."""
    marked = [cell for cell in cells if _WITH_MARK.fullmatch(cell)]
    plain = [cell for cell in marked if not re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", cell)]
    return number_style(marked, ",") if plain else "ambiguous"


def _column_style(cells: Sequence[str], separator: str, table_style: NumberStyle) -> NumberStyle:
    """Read `2.545` by the other cells of its column, and failing that by the other columns."""
    if (style := _decimal_mark(cells)) != "ambiguous":
        return style
    marked = [cell for cell in cells if _WITH_MARK.fullmatch(cell)]
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 16]
    # Among 224, 583 and 938, it is no small fraction.
    if marked and len(whole) >= 3 and max(whole) < 1000 and np.median(whole) > max(int(cell[:-4]) for cell in marked):
        return "comma" if "." in marked[0] else "point"
    return number_style(cells, separator) if table_style == "ambiguous" else table_style


def as_levels(cells: Sequence[str]) -> pd.Categorical:
    usual = usual_spellings(Counter(cells))
    return pd.Categorical([usual.get(cell) for cell in cells], categories=alphabetical(usual.values()))


def typed_column(
    cells: Sequence[str], separator: str = "\t", table_style: NumberStyle = "ambiguous"
) -> np.ndarray | pd.Categorical:
    """Make numbers or levels of a column; levels that differ only in case take their commonest spelling."""
    cells = [cell.strip() for cell in cells]
    bare = {cell: LOWER_BOUND.sub("", cell) for cell in set(cells)}
    style = _column_style([bare[cell] for cell in cells], separator, table_style)
    numbers = {cell: None if _IDENTIFIER.fullmatch(text) else to_number(text, style) for cell, text in bare.items()}
    if None in numbers.values():
        return as_levels(cells)
    values = np.array([numbers[cell] for cell in cells], dtype=float)
    if any(cell != text for cell, text in bare.items()):
        # Times such as >72 stay text, in the one spelling of numbers that is read later.
        return as_levels([cell.replace(bare[cell], f"{x:.15g}", 1) for cell, x in zip(cells, values, strict=True)])
    if not np.isfinite(values).any() and any(cell.lower() not in MISSING for cell in bare):
        return as_levels(cells)
    whole = np.isfinite(values).all() and (values == values.round()).all()
    return values.astype(np.int64) if whole and (abs(values) < 2**53).all() else values


def column_names(names: Iterable[str]) -> list[str]:
    """Make names unique and fit for an .h5ad file, where "/" would start a group."""
    unique: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, name in enumerate(names, start=1):
        stem = " ".join(name.split()).replace("/", "_")
        name = stem = f"column_{position}" if stem in {"", ".", "_index"} else stem
        while name in unique:
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        unique[name] = None
    return list(unique)


def typed_frame(text: pd.DataFrame, separator: str = "\t") -> pd.DataFrame:
    names = column_names(map(str, text.columns))
    cells = [text.iloc[:, i].tolist() for i in range(len(names))]
    marks = {_decimal_mark(column) for column in cells} - {"ambiguous"}
    style: NumberStyle = marks.pop() if len(marks) == 1 else "ambiguous"
    columns = {name: typed_column(column, separator, style) for name, column in zip(names, cells, strict=True)}
    return pd.DataFrame(columns, index=text.index)


def words(name: str) -> list[str]:
    """Split a header such as `TIMEsurvival`, `geneID` or `os_months` into lower-case words."""
    return [word.lower() for word in re.findall(r"[A-Z]{2,}|[A-Z]?[a-z]+|[A-Z]|\d+", name)]


def joined_words(name: str) -> str:
    """The same for `Sample ID`, `SampleID` and `sample_id`."""
    return "".join(words(name))
