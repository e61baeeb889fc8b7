"""Who was studied, and what happened to their data."""

import pandas as pd

from .. import pl
from ..evaluation import Performance, Result, Validation
from ._blocks import Section, Table, figure


def _described(characteristics: pd.DataFrame) -> dict[str, str]:
    cells = {}
    for row in characteristics.itertuples():
        if row.level:
            cells[f"{row.variable}: {row.level}"] = f"{row.n:,} ({row.share:.0%})"
        else:
            cells[row.variable] = f"{row.median:.4g} ({row.q1:.4g} to {row.q3:.4g})"
    return cells


def _characteristics(result: Performance) -> Table:
    cohorts = {f"Scored (n = {result.n_samples:,})": result.characteristics}
    if isinstance(result, Validation) and result.training_characteristics is not None:
        cohorts = {
            f"Training (n = {result.training_n_samples:,})": result.training_characteristics,
            f"Validation (n = {result.n_samples:,})": result.characteristics,
        }
    described = {name: _described(table) for name, table in cohorts.items()}
    rows = pd.concat(cohorts.values()).drop_duplicates(["variable", "level"])
    names = list(_described(rows.iloc[pd.factorize(rows["variable"])[0].argsort(kind="stable")]))
    columns = {"Characteristic": names} | {
        title: [cells.get(name, "") for name in names] for title, cells in described.items()
    }
    return Table(
        "Patient characteristics: the number (share), or the median (quartiles).", columns, ["Characteristic"], None
    )


def patients(result: Result, notes: list[str]) -> list[Section]:
    scored, figures, tables = getattr(result, "cross_validation", result), [], []
    if isinstance(scored, Performance) and scored.flow is not None and scored.flow["left_out"].any():
        losses = scored.flow[scored.flow["left_out"] > 0]
        reasons = "; ".join(f"{row.left_out:,} {row.step}" for row in losses.itertuples())
        caption = (
            f"Of {scored.flow['n'].iloc[0]:,} samples read, {scored.n_samples:,} were scored. Left out: {reasons}."
        )
        figures.append(figure(pl.flow, scored, caption))
    if isinstance(scored, Performance) and scored.characteristics is not None:
        tables.append(_characteristics(scored))
    return [Section("Patients and data", items=notes, figures=figures, tables=tables)] if notes or tables else []
