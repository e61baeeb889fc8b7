"""Telling calendar dates from lengths of follow-up."""

import re

import pandas as pd

from .._errors import TargetError

_WRITTEN = r"\d{1,4}([-/. ])(?:\d\d?|[^\W\d]{3,9})\1\d{1,4}(?:[ T].*)?|[^\W\d]{3,9}\.? \d\d?,? \d{4}"
_DIGITS = ("%Y%m%d", "%d%m%Y", "%m%d%Y")
# A spreadsheet's days from 1970 to 2040, and Unix's seconds from 1990 to 2040.
_COUNTS = ((25_569, 51_500), (6.3e8, 2.24e9))
# Calendar years, and R's, SAS's and Stata's days, may also be durations. They are dates under a name that says so.
_NAMED_COUNTS = {"date|year|yr": (1950, 2040), "date": (7_000, 51_500)}
_SHORT_UNIT = re.compile(r"hour|minute|second(?!ar)|(?<![a-z])(h|hrs?|mins?|s|secs?|ms)(?![a-z])")
# A few cells may be placeholders, such as 99999999.
_SHARE = 0.95
# Fewer durations may all lie in a range of dates by chance.
_MIN_COUNTS = 5


def _are_dates(cells: pd.Series, unit: str | None) -> bool:
    text = cells.astype(str).str.strip()
    if text.str.fullmatch(_WRITTEN).mean() > 0.5:
        return True
    values = pd.to_numeric(text, errors="coerce")
    values = values[values > 0]
    if (values > 1e6).any():
        digits = values.map("{:08.0f}".format)
        years = (pd.to_datetime(digits, format=layout, errors="coerce").dt.year for layout in _DIGITS)
        if any(year.between(1900, 2100).mean() >= _SHARE for year in years):
            return True
    name = str(cells.name).lower()
    if len(values) < _MIN_COUNTS or _SHORT_UNIT.search(f"{name} {unit or ''}".lower()):
        return False
    ranges = [*_COUNTS, *(limits for word, limits in _NAMED_COUNTS.items() if re.search(word, name))]
    return any(values.between(*limits).mean() >= _SHARE for limits in ranges)


def refuse_dates(column: pd.Series, unit: str | None) -> None:
    cells = column.dropna()
    if len(cells) and _are_dates(cells, unit):
        raise TargetError(
            f"The time {column.name!r} holds dates, such as {str(cells.iloc[0]).removesuffix('.0')}, and not lengths "
            "of follow-up. Subtract each patient's starting date, such as that of diagnosis, and give the difference "
            "as `time`. If these are hours, minutes or seconds, say so with `time_unit`."
        )
