"""Who was studied, and what happened to their data."""

import pandas as pd

from .. import pl
from ..evaluation import Performance, Result, Validation
from ._blocks import Section, Table, figure, listed


def _described(characteristics: pd.DataFrame) -> dict[str, str]:
    cells = {}
    for row in characteristics.itertuples():
        if row.level:
            cells[f"{row.variable}: {row.level}"] = f"{row.n:,} ({row.share:.0%})"
        else:
            cells[row.variable] = f"{row.median:.4g} ({row.q1:.4g} to {row.q3:.4g})"
    return cells


def _with_shared_levels(training: pd.DataFrame, new: pd.DataFrame) -> list[pd.DataFrame]:
    """Two classes that the cohorts name differently share their rows, which come first."""
    pairs = zip(training["level"][:2], new["level"][:2], strict=True)
    names = [" / ".join(dict.fromkeys(pair)) for pair in pairs]
    return [table.assign(level=[*names, *table["level"][2:]]) for table in (training, new)]


def _characteristics(result: Performance) -> Table:
    cohorts, units = {f"Scored (n = {result.n_samples:,})": result.characteristics}, [result.params]
    if isinstance(result, Validation) and result.training_characteristics is not None:
        tables, units = [result.training_characteristics, result.characteristics], [result.params["training"], *units]
        if result.threshold is not None:
            tables = _with_shared_levels(*tables)
        titles = [f"Training (n = {result.training_n_samples:,})", f"Validation (n = {result.n_samples:,})"]
        cohorts = dict(zip(titles, tables, strict=True))
    rows = pd.concat(cohorts.values()).drop_duplicates(["variable", "level"])
    names = list(_described(rows.iloc[pd.factorize(rows["variable"])[0].argsort(kind="stable")]))
    columns = {"Characteristic": names}
    for title, cells in zip(cohorts, map(_described, cohorts.values()), strict=True):
        columns[title] = [cells.get(name, "") for name in names]
    caption = "Patient characteristics: the number (share), or the median (quartiles)."
    timed = [params.get("time_unit") or f"the unit of “{params['time']}”" for params in units if params.get("time")]
    if len(set(timed)) > 1:
        caption += f" Times are in {timed[0]} in training, and in {timed[1]} in validation."
    elif timed:
        caption += f" Times are in {timed[0]}."
    return Table(caption, columns, ["Characteristic"], None)


def patients(result: Result, notes: list[str]) -> list[Section]:
    scored, figures, tables = getattr(result, "cross_validation", result), [], []
    if isinstance(scored, Performance) and scored.flow is not None and scored.flow["left_out"].any():
        losses, n_read = scored.flow[scored.flow["left_out"] > 0], scored.flow["n"].iloc[0]
        reasons = listed([f"{row.left_out:,} ({row.step})" for row in losses.itertuples()])
        caption = f"Of {n_read:,} samples read, {scored.n_samples:,} were scored. Left out: {reasons}."
        figures.append(figure(pl.flow, scored, caption))
    elif isinstance(scored, Performance) and scored.flow is not None:
        notes = [*notes, f"The analysis left out none of its {scored.n_samples:,} samples."]
    if isinstance(scored, Performance) and scored.characteristics is not None:
        tables.append(_characteristics(scored))
    return [Section("Patients and data", items=notes, figures=figures, tables=tables)] if notes or tables else []
