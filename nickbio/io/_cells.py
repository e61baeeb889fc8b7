"""What the text of a cell means: a number, a missing value, a level or a name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from .._vocabulary import MISSING, MISSING_NUMBER, missing_levels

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


def dates_notice(genes: Iterable[str]) -> str:
    """Name the gene symbols that a spreadsheet has turned into dates; empty if there are none."""
    dates = list(dict.fromkeys(gene for gene in genes if _DATE.fullmatch(gene)))
    if not dates:
        return ""
    return (
        f"{len(dates)} gene names are dates ({some(dates)}): a spreadsheet has changed symbols such as "
        "SEPT2 and MARCH1. They match no gene; export the table again with that column as text."
    )


def number_style(cells: Iterable[str], separator: str) -> NumberStyle:
    """Tell the decimal mark from the cells that can be read in only one way."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if _WITH_MARK.fullmatch(cell):
            last = max(",.", key=cell.rfind)
            if cell.count(last) > 1:
                votes["." if last == "," else ","] += bool(_GROUPED[last].fullmatch(cell))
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


def _level_key(level: str) -> str:
    is_genotype = len(level) == 2 and level.isalpha() and level[0].lower() == level[1].lower()
    return level if is_genotype else " ".join(unicodedata.normalize("NFKC", level).lower().rstrip(".").split())


def typed_column(cells: Sequence[str], separator: str = "\t") -> np.ndarray | pd.Categorical:
    """Make numbers or levels of a column; levels that differ only in case take their commonest spelling."""
    cells = [cell.strip() for cell in cells]
    style = number_style(cells, separator)
    numbers = [None if _IDENTIFIER.fullmatch(cell) else to_number(cell, style) for cell in cells]
    present = [cell for cell in cells if cell.lower() not in MISSING]
    if None not in numbers:
        values = np.array(numbers, dtype=float)
        if np.isfinite(values).any() or not present:
            whole = np.isfinite(values).all() and (values == values.round()).all()
            return values.astype(np.int64) if whole and (abs(values) < 2**53).all() else values
    gaps = missing_levels(cells)
    spellings: dict[str, str] = {}
    for level, _ in Counter(cells).most_common():
        spellings.setdefault(_level_key(level), level)
    return pd.Categorical([None if cell in gaps else spellings[_level_key(cell)] for cell in cells])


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
    columns = {name: typed_column(text.iloc[:, i].tolist(), separator) for i, name in enumerate(names)}
    return pd.DataFrame(columns, index=text.index)


def words(name: str) -> list[str]:
    """Split a header such as `TIMEsurvival`, `geneID` or `os_months` into lower-case words."""
    return [word.lower() for word in re.findall(r"[A-Z]{2,}|[A-Z]?[a-z]+|[A-Z]|\d+", name)]
