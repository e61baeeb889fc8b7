"""Who was scored: their number, their outcomes and their characteristics."""

import numpy as np
import pandas as pd

from ...stats._outcomes._outcome import Outcome


def flow_table(n_read: int, n_labelled: int, n_new: int, n_unscored: int = 0) -> pd.DataFrame:
    steps = {"read": n_read, "no usable outcome or no values": n_labelled}
    if n_unscored:
        steps["could not be scored"] = n_labelled - n_unscored
    if n_new < n_labelled - n_unscored:
        steps["training patients"] = n_new
    counts = np.array(list(steps.values()))
    return pd.DataFrame({"step": list(steps), "n": counts, "left_out": -np.diff(counts, prepend=n_read)})


def outcome_counts(outcome: Outcome) -> pd.DataFrame | None:
    if outcome.classes:
        counts = pd.Series(outcome.observed["observed"]).value_counts()
        counts = counts.reindex(dict.fromkeys([*outcome.classes, *counts.index]), fill_value=0)
    elif follow_up := outcome.follow_up:
        counts = pd.Series({"event": follow_up.event.sum(), "censored": (~follow_up.event).sum()})
    else:
        return None
    return pd.DataFrame({"level": counts.index, "n": counts.to_numpy()})


def _described(name: str, cells: pd.Series) -> list[dict[str, object]]:
    known, rows = cells.dropna(), []
    # A number with few values, such as a grade, reads better as levels.
    if cells.dtype == "category" or known.nunique() <= 5:
        counts = known.value_counts().sort_index()
        rows += [{"level": level if isinstance(level, str) else f"{level:g}", "n": n} for level, n in counts.items()]
    else:
        quartiles = dict(zip(("median", "q1", "q3"), known.quantile([0.5, 0.25, 0.75]), strict=True))
        rows.append({"level": "", "n": len(known)} | quartiles)
    if len(known) < len(cells):
        rows.append({"level": "missing", "n": len(cells) - len(known)})
    return [{"variable": name} | row for row in rows]


def characteristics(outcome: Outcome, covariates: pd.DataFrame | None) -> pd.DataFrame:
    if (counts := outcome_counts(outcome)) is None:
        rows = _described("Outcome", pd.Series(outcome.values))
    else:
        rows = counts.assign(variable="Outcome").to_dict("records")
    if follow_up := outcome.follow_up:
        rows += _described("Time to event or censoring", pd.Series(follow_up.time))
    for name, cells in () if covariates is None else covariates.items():
        rows += _described(str(name), cells)
    table = pd.DataFrame(rows, columns=["variable", "level", "n", "share", "median", "q1", "q3"])
    return table.assign(share=table["n"] / len(outcome))
