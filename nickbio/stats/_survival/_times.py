"""Units of follow-up, and the round times at which to report."""

import re

import numpy as np

from ..._errors import ArgumentError
from .._outcomes._outcome import Outcome, Survival
from ._baseline import Baseline, check_time

_DAYS = {"d": 1.0, "w": 7.0, "mo": 365.25 / 12, "y": 365.25}
_STEPS = {"d": [1, 7, 30, 90, 180, 365, 730, 1825], "mo": [1, 3, 6, 12, 24, 60]}
_MAX_TIMES = 8
# Studies differ in length, but seldom as much as years do from months.
_SUSPECT_RATIO = 5
# Months and weeks, the nearest units, differ by more than this.
_SUSPECT_RATE = 3.5


def _unit(words: str | None) -> str | None:
    return next((start for start in _DAYS if (words or "").strip().lower().startswith(start)), None)


def round_times(outcome: Survival, unit: str | None) -> np.ndarray:
    """A few evenly spaced times, from the first event until only a tenth of the samples are still followed."""
    last = float(np.quantile(outcome.time, 0.9))
    decimal = np.outer(10.0 ** np.arange(-9, 18), [1, 2, 5]).ravel()
    steps = [*_STEPS.get(_unit(unit) or "", []), *decimal] if last > 2 else decimal
    step = next(step for step in steps if last / step < _MAX_TIMES + 1)
    times = np.round(step * np.arange(1, last // step + 1), 9)
    return times[(times >= outcome.time[outcome.event].min()) & (times < outcome.time.max())]


def reporting_time(outcome: Outcome, at: float | None, unit: str | None, *, limit: float = np.inf) -> float | None:
    """The time that risks refer to: the horizon, `at`, or the round time up to `limit` nearest the median one."""
    if not isinstance(outcome, Survival):
        horizon = getattr(outcome, "horizon", None)
        if at not in (None, horizon):
            raise ArgumentError(
                f"`at` is {at!r}, which needs follow-up times in `time` and no `horizon`. Leave it out."
            )
        return horizon
    if at is None:
        times = round_times(outcome, unit)
        return min(times[times <= limit].tolist(), key=lambda time: abs(time - np.median(outcome.time)), default=None)
    check_time(at, outcome.time.max(), "this cohort's", unit)
    if at < (first := outcome.time[outcome.event].min()):
        raise ArgumentError(f"No sample has an event by the time {at:g}; the first is at {first:g}. Raise `at`.")
    return float(at)


def same_time(time: float, unit: str | None, trained: float, trained_unit: str | None) -> bool:
    """Whether two times agree, to within a rounding of months or years. An unstated unit may be any."""
    own, theirs = (
        [_DAYS[known]] if (known := _unit(words)) else list(_DAYS.values()) for words in (unit, trained_unit)
    )
    return bool((np.abs(np.divide.outer(own, theirs) * time / trained - 1) < 0.02).any())


def conversion(unit: str | None, longest: float, trained_unit: str | None, trained_longest: float) -> float | None:
    """How many of the training cohort's units make one of this cohort's; `None` if unstated and seemingly unlike."""
    if (own := _unit(unit)) and (trained := _unit(trained_unit)):
        return _DAYS[own] / _DAYS[trained]
    alike = trained_longest / _SUSPECT_RATIO < longest < trained_longest * _SUSPECT_RATIO
    return 1.0 if alike or (unit and unit == trained_unit) else None


def _named_unit(column: str | None) -> str | None:
    found = re.search("day|week|month|year", str(column).lower())
    return _unit(found[0]) if found else None


def trained_units(
    outcome: Survival, baseline: Baseline, units: tuple[str | None, str | None], columns: tuple[str | None, str | None]
) -> float | None:
    """How many of training's units make one of this cohort's, or `None` if that is not known.

    `units` and `columns` are this cohort's and training's. A column's name can speak against a common unit, or
    confirm it, but only stated units convert times.
    """
    stated = [_unit(words) for words in units]
    if stated[0] and stated[1]:
        return _DAYS[stated[0]] / _DAYS[stated[1]]
    if units[0] and units[0] == units[1]:
        return 1.0
    own, trained = (unit or _named_unit(column) for unit, column in zip(stated, columns, strict=True))
    if own and trained:
        return 1.0 if own == trained else None
    if any(stated) and columns[0] != columns[1]:
        return None
    # Nothing is said, so both the length of follow-up and the pace of events must agree.
    at = min(float(np.median(outcome.time)), baseline.follow_up)
    expected = np.interp(
        np.minimum(outcome.time, at), np.append(0, baseline.times), np.append(0, baseline.hazard)
    ).sum()
    observed = np.count_nonzero(outcome.event & (outcome.time <= at))
    if abs(np.log((observed + 2) / (expected + 2))) > np.log(_SUSPECT_RATE):
        return None
    return conversion(None, outcome.time.max(), None, baseline.follow_up)
