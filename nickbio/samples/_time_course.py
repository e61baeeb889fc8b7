"""The order of the samples in one or several time courses."""

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import DesignError


def consecutive_rows(adata: AnnData, time: str | None, series: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows at the start and at the end of each transition."""
    columns = {name: get.column(adata, name) for name in (time, series) if name is not None}
    for name, column in columns.items():
        if column.isna().any():
            raise DesignError(f"Sample {column.isna().idxmax()!r} has no {name!r}. Fill it in or drop the sample.")
    courses = np.zeros(adata.n_obs) if series is None else pd.factorize(columns[series])[0]
    times = np.arange(adata.n_obs) if time is None else _as_numbers(columns[time])
    order = np.lexsort((times, courses))
    same_course = courses[order[:-1]] == courses[order[1:]]
    first, second = order[:-1][same_course], order[1:][same_course]
    if (tied := np.flatnonzero(times[first] == times[second])).size:
        raise DesignError(
            f"Samples {adata.obs_names[[first[tied[0]], second[tied[0]]]].tolist()} have the same "
            f"{time!r}. Average the replicates, or name the column that separates their courses as `series`."
        )
    return first, second


def _as_numbers(times: pd.Series) -> np.ndarray:
    if isinstance(times.dtype, pd.CategoricalDtype):
        if times.cat.ordered:
            return times.cat.codes.to_numpy()
        times = times.astype(object)
    numbers = pd.to_numeric(times, errors="coerce")
    if numbers.isna().any():
        # As text, "10h" would sort before "2h".
        raise DesignError(
            f"The time {times[numbers.isna()].iloc[0]!r} in {times.name!r} is not a number. "
            "Give numbers, dates or ordered categories."
        )
    return numbers.to_numpy()
