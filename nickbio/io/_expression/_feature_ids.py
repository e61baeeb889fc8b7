"""Undoing what spreadsheets and pipelines do to the ids of features."""

import datetime
import re
import warnings
from collections.abc import Collection

import numpy as np
import pandas as pd

from ...notes._reading import DATES_RESTORED, EMPTY_Y_COPIES
from .._text._cells import warn_of_dates
from ._reading import Reading

_MONTHS = {"mar": 3, "mrz": 3, "mär": 3, "sep": 9, "sept": 9, "dec": 12, "dez": 12}
_DAY, _MONTH, _NAMED = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<month>[^\W\d]{3,4})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY}[-. ]+{_NAMED}(?:[- ]\d{{2,4}})?",
        rf"{_NAMED}-(?P<day>\d\d)",
        rf"{_DAY}([./]){_MONTH}\2\d{{2,4}}",
        rf"{_MONTH}/{_DAY}/\d{{2,4}}",
        # The first of a month in 2001 to 2015 may be a symbol whose number was taken for the year.
        rf"(?!20(?:0\d|1[0-5]).\d\d.01)\d{{4}}[-/]{_MONTH}[-/]{_DAY}(?: 00:00:00)?",
    )
]
_SERIAL = re.compile(r"(3[7-9]|4\d)\d{3}")  # a spreadsheet's count of days, for the years 2001 to 2036
# 1 and 2 March are absent: each may be a MARCH or a MARC gene.
_SYMBOLS = {
    **{(3, day): f"MARCH{day}" for day in range(3, 12)},
    **{(9, day): f"SEPT{day}" for day in range(1, 15)},
    (9, 15): "SEP15",
    (12, 1): "DEC1",
}
_SYMBOL_AND_ENTREZ = r"^([^|\s]*)\|(\d+)$"


def _symbol(name: str) -> str | None:
    """The symbol that a date once was, if only one reading of it gives a gene."""
    if _SERIAL.fullmatch(name):
        name = str(datetime.date(1899, 12, 30) + datetime.timedelta(int(name)))
    dates = [(date["month"].lower(), int(date["day"])) for pattern in _DATES if (date := pattern.fullmatch(name))]
    days = {(int(month) if month.isdecimal() else _MONTHS.get(month, 0), day) for month, day in dates}
    possible = [day for day in days if day in _SYMBOLS or day in {(3, 1), (3, 2)}]
    return _SYMBOLS.get(possible[0]) if len(possible) == 1 else None


def _undo_dates(reading: Reading, kept: Collection[str]) -> None:
    names = reading.adata.var_names
    # Among Entrez ids or probe numbers, a number is no date.
    is_number = names.str.isdecimal()
    is_suspect = names.str.match(r"\d+[-./ ]|\w{3,4}-\d\d$")
    if is_number.sum() <= 40 and is_number.mean() < 0.5:
        is_suspect |= is_number
    symbols = {name: symbol for name in names[is_suspect] if name not in kept and (symbol := _symbol(name))}
    if not symbols:
        return
    if 2 * sum(name.istitle() for name in names) > len(names):  # the mouse's spelling
        symbols = {name: symbol.capitalize() for name, symbol in symbols.items()}
    reading.adata.var_names = pd.Index([symbols.get(name, name) for name in names], name=names.name)
    reading.notes.append(DATES_RESTORED(n=len(symbols), symbols=list(symbols.values())))


def _drop_empty_y_copies(reading: Reading, kept: Collection[str]) -> None:
    """GENCODE lists the pseudoautosomal genes twice, and aligners give all reads to the copy on X."""
    adata = reading.adata
    is_copy = adata.var_names.str.endswith("_PAR_Y") & ~adata.var_names.isin(kept)
    if is_copy.any() and isinstance(adata.X, np.ndarray):
        is_copy[is_copy] = ~np.nan_to_num(adata.X[:, is_copy]).any(axis=0)
        if is_copy.any():
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Variable names are not unique")
                reading.adata = adata[:, ~is_copy].copy()
            reading.notes.append(EMPTY_Y_COPIES(n=is_copy.sum()))


def tidy_feature_ids(reading: Reading, source: object, kept: Collection[str]) -> None:
    """Repair the features' ids, apart from those in `kept`, which a signature or network uses as they are."""
    if not reading.adata.n_vars:
        return
    _undo_dates(reading, kept)
    _drop_empty_y_copies(reading, kept)
    var = reading.adata.var
    if var.index[:200].str.match(_SYMBOL_AND_ENTREZ).mean() > 0.5 and not {"symbol", "entrez"} & set(var.columns):
        both = var.index.str.extract(_SYMBOL_AND_ENTREZ)
        var["symbol"], var["entrez"] = (both[j].fillna("").replace("?", "").to_numpy() for j in (0, 1))
    warn_of_dates(var.index, source)
