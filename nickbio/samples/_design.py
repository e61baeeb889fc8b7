"""Which samples belong together: donors, who stay in one fold, and batches, within which samples are compared."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from anndata import AnnData

from ..get._column import column
from ..get._steps import step_params
from ..stats._batches import tracking_p_value
from ..stats._duplicates import matching_samples, merged_groups
from ..stats._outcome import Outcome
from ._design_columns import batch_columns, batch_labels, donor_columns, donor_labels
from ._levels import levels

Column = str | Literal[False] | None
"""A column's name, `None` to have it found, or `False` for none."""

_TRACKING_LEVEL = 0.05


def _joined(groups: np.ndarray, labels: pd.Series) -> np.ndarray:
    """Join the groups that share a label. A sample without one joins nobody."""
    known = labels.reset_index(drop=True).dropna()
    first = known.index.to_series().groupby(known.to_numpy()).transform("first")
    return merged_groups(groups, pd.DataFrame({"row": known.index, "match": first.to_numpy()}))


def donor_groups(
    adata: AnnData, rows: np.ndarray, named: Column, *, ignored: list[str], within: np.ndarray | None = None
) -> tuple[np.ndarray, list[str], list[str]]:
    """A code for each sample's donor, the columns that say so, and notes. A found id holds only `within` a cohort."""
    groups, obs = np.arange(len(rows)), adata.obs.iloc[rows].drop(columns=ignored)
    if named is None:
        summed_by = [params["by"][0] for params in step_params(adata, "pseudobulk")]
        repeating = [name for name in summed_by if name in obs and obs[name].duplicated().any()]
        columns = {name: donor_labels(obs[name]) for name in [*repeating, *donor_columns(obs)]}
        columns = {name: labels if within is None else labels + "\0" + within for name, labels in columns.items()}
    else:
        columns = {str(column(adata, named).name): levels(column(adata, named)).iloc[rows]} if named else {}
    for labels in columns.values():
        groups = _joined(groups, labels)
    if not columns:
        return groups, [], []
    names = " or ".join(map(repr, columns))
    found = "" if named else " The column reads as a donor's id; `groups=False` turns this off."
    return (
        groups,
        list(columns),
        [f"Samples with the same {names} stayed in one fold ({groups.max() + 1:,} groups).{found}"],
    )


def with_repeats(groups: np.ndarray, values: Any, names: pd.Index) -> tuple[np.ndarray, list[str]]:
    """Also join the samples whose expression shows them to be one patient."""
    pairs = matching_samples(values)
    pairs = pairs[groups[pairs["row"]] != groups[pairs["match"]]]
    if pairs.empty:
        return groups, []
    return merged_groups(groups, pairs), [
        f"{len(np.union1d(pairs['row'], pairs['match'])):,} samples look like repeats of one another, such as "
        f"{names[pairs['row'].iloc[0]]!r} and {names[pairs['match'].iloc[0]]!r}, and were never split between "
        "training and testing."
    ]


def _tracks(outcome: Outcome, batches: np.ndarray, groups: np.ndarray) -> float | None:
    """The p-value, if the batches track the outcome. Those that each hold one donor are never split anyway."""
    if len(np.unique(np.c_[batches, groups], axis=0)) == batches.max() + 1:
        return None
    p_value = tracking_p_value(outcome, batches, groups)
    # In a very small study even complete confounding is not significant.
    telling = np.bincount(batches).min() > 2 and np.isnan(_comparable(replace(outcome, batches=batches)))
    return p_value if p_value <= _TRACKING_LEVEL or telling else None


def _comparable(outcome: Outcome) -> float:
    return outcome.score(np.zeros((len(outcome), outcome.n_scores)))


def within_batches(
    adata: AnnData, rows: np.ndarray, named: Column, outcome: Outcome, groups: np.ndarray, *, ignored: list[str]
) -> tuple[Outcome, list[str], list[str]]:
    """The outcome, to be compared within the batches that track it; their columns; and notes."""
    if named is None:
        columns = batch_columns(adata.obs.iloc[rows].drop(columns=ignored))
    else:
        columns = {str(column(adata, named).name): batch_labels(column(adata, named)).iloc[rows]} if named else {}
    codes = {name: pd.factorize(labels, use_na_sentinel=False)[0] for name, labels in columns.items()}
    tracking = {name: p for name in codes if (p := _tracks(outcome, codes[name], groups)) is not None}
    notes = [f"The batch {name!r} does not clearly track the outcome." for name in codes if name not in tracking]
    if not tracking:
        return outcome, [], notes
    crossed = np.unique(np.column_stack([codes[name] for name in tracking]), axis=0, return_inverse=True)[1].ravel()
    outcome, names = replace(outcome, batches=crossed), " and ".join(map(repr, tracking))
    if np.isnan(_comparable(outcome)):
        raise ValueError(
            f"The batch {names} is confounded with the outcome: no batch holds {outcome.contrast}, so no model can "
            "tell the biology from the batch. Add samples that were processed together, or if that column is no "
            "batch, use `batch=False`."
        )
    note = (
        f"The batch {names} tracks the outcome (p = {min(tracking.values()):.2g}), so the {outcome.metric_name} and "
        "the verdict compare samples within a batch only; `batch=False` turns this off."
    )
    return outcome, list(tracking), [*notes, note]
