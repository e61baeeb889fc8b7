"""Reading an outcome column as people type it."""

import re
from numbers import Real

import numpy as np
import pandas as pd

from .._errors import TargetError
from .._vocabulary import alphabetical, usual_spellings


def _text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value)
    text = " ".join(str(value).split())
    # 1, 1.0 and "1.0" are one level.
    return text.partition(".")[0] if re.fullmatch(r"-?\d+\.0+", text) else text


def levels(column: pd.Series) -> pd.Series:
    """Text, missing where unlabelled. Spellings of a level take the commonest one, but a categorical keeps its own."""
    codes, found = pd.factorize(column)
    text = pd.Series([*map(_text, found), np.nan], dtype=object).iloc[codes]
    usual = usual_spellings(text.value_counts().to_dict(), declared=column.dtype == "category")
    return text.map(usual).astype(object).set_axis(column.index).rename(column.name)


def numbers(column: pd.Series) -> pd.Series:
    """Floats, missing where unlabelled."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.astype(float)
        bad = np.isinf(values)
    else:
        text = levels(column)
        values = pd.to_numeric(text, errors="coerce").astype(float)
        bad = text.notna() & ~np.isfinite(values)
    if bad.any():
        raise TargetError(
            f"The column {column.name!r} must hold numbers, but sample {bad.idxmax()!r} has "
            f"{str(column[bad].iloc[0])!r}. Correct it, or leave the cell empty."
        )
    return values


def in_order(labels: pd.Series) -> list[str]:
    found = pd.Series(alphabetical(labels.dropna().unique()), dtype=object)
    values = pd.to_numeric(found, errors="coerce")
    return list(found[values.argsort()] if len(found) and values.notna().all() else found)


def level_sizes(labels: pd.Series) -> dict[str, int]:
    """The largest first."""
    return labels.value_counts().to_dict()


def counted(labels: pd.Series) -> str:
    counts = labels.value_counts()
    shown = ", ".join(f"{level!r} ({count})" for level, count in counts.head(12).items())
    return shown + (f" and {len(counts) - 12:,} more" if len(counts) > 12 else "")


def matching_levels(labels: pd.Series, wanted: object) -> list[str]:
    """The levels that the user may mean by `wanted`."""
    found = labels.dropna().unique().tolist()
    if _text(wanted) in found:
        return [_text(wanted)]
    spellings = {_text(wanted).casefold()}
    if isinstance(wanted, Real) and wanted in (0, 1):
        spellings |= {str(bool(wanted)).casefold(), str(int(float(wanted)))}
    return [level for level in found if level.casefold() in spellings]


def named_level(labels: pd.Series, wanted: object, option: str) -> str:
    if len(alike := matching_levels(labels, wanted)) == 1:
        return alike[0]
    raise TargetError(f"`{option}` is {wanted!r}, but {labels.name!r} has the levels {counted(labels)}. Choose one.")
