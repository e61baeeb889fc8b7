"""Follow-up times as registries give them: in one column or several, and sometimes only as a lower bound."""

import pandas as pd
from anndata import AnnData

from .._errors import TargetError
from .._vocabulary import LOWER_BOUND
from ..get._column import matching_columns, required_column
from ._levels import levels, numbers


def time_columns(adata: AnnData, time: str) -> list[pd.Series]:
    """The column called `time`, or else those that it lists with commas."""
    names = [time] if matching_columns(adata, time) else str(time).split(",")
    return [required_column(adata, name, TargetError) for name in names]


def _times(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The numbers, and which of them are written as a lower bound."""
    if pd.api.types.is_numeric_dtype(cells):
        return numbers(cells), pd.Series(False, index=cells.index)
    text = levels(cells)
    bare = text.map(lambda cell: LOWER_BOUND.sub("", cell), na_action="ignore")
    return numbers(bare), text.notna() & (bare != text)


def follow_up(columns: list[pd.Series], event: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The time of each sample of `event`, missing where unknown, and whether it is only a lower bound.

    Of several columns, the one that is emptiest for the censored holds the times of the events. The
    censored take the latest of the others. An event without a time does not take the last visit's.
    """
    times, bounds = (
        pd.concat(parts, axis="columns", ignore_index=True)
        for parts in zip(*(_times(cells[event.index]) for cells in columns), strict=True)
    )
    # Between columns that are equally empty for the censored, the one with more times of events wins.
    of_events = (times[~event].count() - times[event].count() / (len(event) + 1)).idxmin()
    last_seen = times.drop(columns=of_events) if len(columns) > 1 else times
    return times[of_events].where(event, last_seen.max(axis="columns")), bounds[of_events] & event
