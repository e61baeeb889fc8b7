"""Boolean rules from a time course or a table of transitions."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, stats
from .._errors import InputError
from ..evaluation import BooleanRules
from ..get._matrices import gene_mask
from ..stats._reveal import binarize, check_search_size
from ._store import stored


def reveal(
    adata: AnnData,
    time: str | None = None,
    *,
    series: str | None = None,
    next_layer: str | None = None,
    max_inputs: int = 3,
    threshold: str | float = "kmeans",
    layer: str | None = None,
    mask_var: Any = None,
    key_added: str = "reveal",
    copy: bool = False,
) -> AnnData | None:
    """Infer each gene's Boolean rule by REVEAL; see :func:`nickbio.stats.reveal`.

    A transition is left out if a gene is missing on either side of it.

    Parameters
    ----------
    time
        The `.obs` column that orders the samples: numbers, dates or ordered categories. By default the rows
        are in order. Each sample and the next make one transition, whatever the time between them.
    series
        The `.obs` column that tells separate time courses apart.
    next_layer
        For a table of transitions: the layer with the state that follows each row.
    max_inputs
        The most inputs that a gene may have.
    threshold
        A gene is on above this number, or above its own ``"median"`` or ``"mean"``, or in the upper group of
        its best split in two (``"kmeans"``). Data that are all 0 and 1 are taken as they are.
    mask_var
        The genes to model. Three inputs allow a few hundred.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]` to a
    :class:`~nickbio.evaluation.BooleanRules`.

    Examples
    --------
    >>> from anndata import AnnData
    >>> course = pd.DataFrame({"A": [2.1, 7.9, 8.2, 1.8, 2], "B": [3, 3.2, 6, 6.1, 3]}, index=list("vwxyz"))
    >>> adata = AnnData(course)
    >>> adata.obs["hour"] = [0, 2, 4, 6, 8]
    >>> nb.tl.reveal(adata, "hour")
    >>> nb.get.result(adata, "reveal").table[["gene", "status", "rule"]]
      gene  status   rule
    0    A  unique  NOT B
    1    B  unique      A
    """
    if next_layer is None:
        first, second = _consecutive_rows(adata, time, series)
    elif time is None and series is None:
        first, second = np.arange(2 * adata.n_obs).reshape(2, -1)
    else:
        raise InputError("next_layer already pairs the states. Leave out `time` and `series`.")
    check_search_size(int(gene_mask(adata, mask_var).sum()), len(first), max_inputs)
    layers = [layer] if next_layer is None else [layer, next_layer]
    values = pd.concat([get.expression(adata, layer=name, mask_var=mask_var) for name in layers])

    complete = values.notna().all(axis=1).to_numpy()
    usable = complete[first] & complete[second]
    if usable.sum() < 2 <= len(usable):
        raise InputError(
            f"Only {usable.sum()} of {len(usable)} transitions have no missing value. Leave out the genes "
            f"that lack most, such as {values.isna().sum().idxmax()!r}, with mask_var."
        )
    if len(usable) < 2:
        raise InputError(f"The samples give {len(usable)} transitions. REVEAL needs at least 2.")
    states = pd.DataFrame(binarize(values.to_numpy(), threshold), columns=values.columns)
    rules = stats.reveal(states.iloc[first[usable]], states.iloc[second[usable]], max_inputs=max_inputs)

    edges = rules.loc[rules["n_inputs"] > 0, ["gene", "candidate", "inputs", "signs"]].explode(
        ["inputs", "signs"], ignore_index=True
    )
    result = BooleanRules(
        table=rules.drop(columns=["inputs", "signs"]),
        edges=edges.rename(columns={"inputs": "input", "signs": "sign"}).astype({"sign": int}),
        n_transitions=int(usable.sum()),
        n_incomplete=int((~usable).sum()),
        max_inputs=max_inputs,
        params={
            "time": time,
            "series": series,
            "next_layer": next_layer,
            "threshold": threshold,
            "layer": layer,
        },
    )
    return stored(adata, key_added, result, copy=copy)


def _consecutive_rows(adata: AnnData, time: str | None, series: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows at the start and at the end of each transition."""
    columns = {name: get.column(adata, name) for name in (time, series) if name is not None}
    for name, column in columns.items():
        if column.isna().any():
            raise InputError(f"Sample {column.isna().idxmax()!r} has no {name!r}. Fill it in or drop the sample.")
    courses = np.zeros(adata.n_obs) if series is None else pd.factorize(columns[series])[0]
    times = np.arange(adata.n_obs) if time is None else _as_numbers(columns[time])
    order = np.lexsort((times, courses))
    same_course = courses[order[:-1]] == courses[order[1:]]
    first, second = order[:-1][same_course], order[1:][same_course]
    if (tied := np.flatnonzero(times[first] == times[second])).size:
        raise InputError(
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
        raise InputError(
            f"The time {times[numbers.isna()].iloc[0]!r} in {times.name!r} is not a number. "
            "Give numbers, dates or ordered categories."
        )
    return numbers.to_numpy()
