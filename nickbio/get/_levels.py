"""Reading an outcome column as people type it, and deciding which level is the positive one."""

import re
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._vocabulary import missing_levels

_NEGATIVE = re.compile(
    r"^(n|-|wt)$|\b(no|non|not|never|without|free|false|neg|negative|control|controls|ctrl|normal|"
    r"healthy|benign|alive|living|censored|absent|good|low|wild|untreated)\b|^non|-$"
)
_POSITIVE = re.compile(
    r"^(y|\+)$|\b(yes|true|pos|positive|case|cases|tumou?r|cancer|disease|diseased|relapsed?|recurrence|"
    r"metastasis|dead|death|died|deceased|event|present|poor|high|mutant|treated)\b|\+$"
)


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value)
    text = " ".join(str(value).split())
    # 1, 1.0 and "1.0" are one level.
    return text.partition(".")[0] if re.fullmatch(r"-?\d+\.0+", text) else text


def levels(column: pd.Series) -> pd.Series:
    """Text, missing where unlabelled. Spellings that differ in case or spaces take the commonest one."""
    text = column.astype(object).map(_text, na_action="ignore").astype(object)
    folded = text.map(str.casefold, na_action="ignore")
    labelled = ~text.isin(missing_levels(text.dropna().unique()))
    counts = text[labelled].value_counts().sort_index().sort_values(kind="stable")
    return folded.map({spelling.casefold(): spelling for spelling in counts.index}).astype(object)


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
        raise ValueError(
            f"The column {column.name!r} must hold numbers, but sample {bad.idxmax()!r} has "
            f"{str(column[bad].iloc[0])!r}. Correct it, or leave the cell empty."
        )
    return values


def in_order(labels: pd.Series) -> list[str]:
    found = pd.Series(sorted(labels.dropna().unique(), key=str.casefold), dtype=object)
    values = pd.to_numeric(found, errors="coerce")
    return list(found[values.argsort()] if len(found) and values.notna().all() else found)


def counted(labels: pd.Series) -> str:
    counts = labels.value_counts()
    shown = ", ".join(f"{level!r} ({count})" for level, count in counts.head(12).items())
    return shown + (f" and {len(counts) - 12:,} more" if len(counts) > 12 else "")


def named_level(labels: pd.Series, wanted: Any, option: str) -> str:
    """The level that the user means by `wanted`."""
    spellings = {_text(wanted).casefold()}
    if isinstance(wanted, Real) and wanted in (0, 1):
        spellings |= {str(bool(wanted)).casefold(), str(int(float(wanted)))}
    for level in labels.dropna().unique():
        if level.casefold() in spellings:
            return str(level)
    raise ValueError(f"{option} is {wanted!r}, but {labels.name!r} has the levels {counted(labels)}. Choose one.")


def leaning(level: str) -> int:
    """1 if the level reads as positive (`yes`, `tumour`, `1`), -1 if as negative, and otherwise 0."""
    words = level.casefold().replace("_", " ")
    if words == "0" or _NEGATIVE.search(words):
        return -1
    return int(words == "1" or bool(_POSITIVE.search(words)))


def negative_then_positive(labels: pd.Series) -> tuple[list[str], bool]:
    """Two levels, and whether their names settle the order. If they do not, the later in order is positive."""
    pair = in_order(labels)
    if pd.to_numeric(pd.Series(pair), errors="coerce").notna().all():
        return pair, True
    return sorted(pair, key=leaning), leaning(pair[0]) != leaning(pair[1])
