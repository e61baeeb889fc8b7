"""Undoing what spreadsheets and pipelines do to the ids of features."""

import re
import warnings
from collections.abc import Collection

import numpy as np
import pandas as pd

from ._cells import dates_notice, some
from ._reading import Reading

_MONTHS = {"mar": 3, "mrz": 3, "mär": 3, "sep": 9, "sept": 9, "dec": 12, "dez": 12}
_DATES = (
    r"(?P<day>\d{1,2})[-. ]+(?P<month>[^\W\d]{3,4})(?:[- ]\d{2,4})?",
    r"(?P<month>[^\W\d]{3})-(?P<day>\d\d)",
    # The first of a month in 2001 to 2015 may be a symbol whose number was taken for the year.
    r"(?!20(?:0\d|1[0-5])-\d\d-01)\d{4}-(?P<month>\d\d)-(?P<day>\d\d)(?: 00:00:00)?",
)
# 1 and 2 March are absent: each may be a MARCH or a MARC gene.
_SYMBOLS = {
    **{(3, day): f"MARCH{day}" for day in range(3, 12)},
    **{(9, day): f"SEPT{day}" for day in range(1, 15)},
    (9, 15): "SEP15",
    (12, 1): "DEC1",
}
_SYMBOL_AND_ENTREZ = r"^([^|\s]*)\|(\d+)$"


def _symbol(name: str) -> str | None:
    date = next(filter(None, (re.fullmatch(pattern, name) for pattern in _DATES)), None)
    if date is None:
        return None
    month = date["month"].lower()
    return _SYMBOLS.get((int(month) if month.isdecimal() else _MONTHS.get(month, 0), int(date["day"])))


def _undo_dates(reading: Reading, kept: Collection[str]) -> None:
    names = reading.adata.var_names
    dates = [name for name in names[names.str.contains(r"\d[-. ]|-\d\d$")] if name not in kept]
    symbols = {name: symbol for name in dates if (symbol := _symbol(name))}
    if not symbols:
        return
    if 2 * sum(name.istitle() for name in names) > len(names):  # the mouse's spelling
        symbols = {name: symbol.capitalize() for name, symbol in symbols.items()}
    reading.adata.var_names = pd.Index([symbols.get(name, name) for name in names], name=names.name)
    reading.notes.append(f"{len(symbols)} symbols that had become dates were restored: {some(symbols.values())}.")


def _drop_empty_y_copies(reading: Reading, kept: Collection[str]) -> None:
    """GENCODE lists the pseudoautosomal genes twice, and aligners give all reads to the copy on X."""
    adata = reading.adata
    is_copy = adata.var_names.str.endswith("_PAR_Y") & np.array([name not in kept for name in adata.var_names])
    if is_copy.any() and isinstance(adata.X, np.ndarray):
        is_copy[is_copy] = ~np.nan_to_num(adata.X[:, is_copy]).any(axis=0)
        if is_copy.any():
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Variable names are not unique")
                reading.adata = adata[:, ~is_copy].copy()
            reading.notes.append(f"Left out {is_copy.sum()} empty _PAR_Y copies of genes.")


def tidy_feature_ids(reading: Reading, source: object, kept: Collection[str]) -> None:
    """Repair the features' ids, apart from those in `kept`, which a signature or network uses as they are."""
    _undo_dates(reading, kept)
    _drop_empty_y_copies(reading, kept)
    var = reading.adata.var
    both = var.index.str.extract(_SYMBOL_AND_ENTREZ)
    if both[1].notna().mean() > 0.5 and not {"symbol", "entrez"} & set(var.columns):
        var["symbol"], var["entrez"] = (both[j].fillna("").replace("?", "").to_numpy() for j in (0, 1))
    if notice := dates_notice(var.index):
        warnings.warn(f"{source}: {notice}", stacklevel=3)
