"""The sections on a signature that was validated in several cohorts."""

from functools import partial

import pandas as pd

from .. import pl
from ..evaluation import PooledValidation
from ..evaluation._performance._performance import METRIC_NAMES
from ..evaluation._pooled import RATIOS
from ._blocks import Section, Table, figure, numbers
from ._heading import origin
from ._patients import _described
from ._prediction import _MEASURES, _estimate, _estimates

_TERMS = {
    "τ": "The standard deviation of the cohorts' true values; for a hazard ratio, of their logarithms.",
    "I²": "The share of the variation between cohorts that is more than sampling error.",
    "p": "Cochran's test of whether the cohorts differ. With few cohorts it misses much.",
    "Training patients": "Samples left out because the model was trained on their patients.",
    "Shared": "Samples left out because an earlier cohort has their patients.",
    "With them": "The cohort's score with those shared samples, as in a validation of its own.",
    "Weight lost": "The share of the signature's weight on genes that this cohort lacks.",
}


def _outcome(row: pd.Series) -> str:
    if pd.notna(row["horizon"]):
        return f"{row['target']} by {row['horizon']:g} {row['time_unit']}".strip()
    return f"time to {row['target']}" if row["time"] else row["target"]


def _cohorts_table(result: PooledValidation) -> Table:
    table = result.cohorts
    columns = {
        "Cohort": table["cohort"].tolist(),
        "Outcome": [_outcome(row) for _, row in table.iterrows()],
        "Scored": numbers(table["n_samples"], ","),
        "Events" if result.metric == "c_index" else "Positive": [
            f"{row.n_positive:,} (“{row.positive}”)" if row.positive else "" for row in table.itertuples()
        ],
        METRIC_NAMES[result.metric]: _estimates(table, [result.metric, "ci_low", "ci_high"], ".3f"),
        "Weight lost": numbers(table["weight_lost"], ".0%"),
    }
    if result.n_overlap:
        columns["Training patients"] = numbers(table["n_overlap"], ",")
    if result.n_shared:
        columns["Shared"] = numbers(table["n_shared"], ",")
        columns["With them"] = numbers(table["score_alone"].where(table["n_shared"] > 0))
    columns["Adjusted for"] = table["covariates"].tolist()
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    return Table("Each cohort, with 95% intervals.", columns, ["Cohort", "Outcome", "Adjusted for"], terms=_TERMS)


def _pooled_table(table: pd.DataFrame) -> Table:
    columns = {
        "Measure": [_MEASURES[name][0] for name in table["measure"]],
        "Pooled": [_estimate(row.value, row.low, row.high, _MEASURES[row.measure][1]) for row in table.itertuples()],
        "Cohorts": numbers(table["n_cohorts"], ","),
        "τ": numbers(table["tau"]),
        "I²": numbers(table["i_squared"], ".0%"),
        "p": numbers(table["heterogeneity_p"], ".2g"),
    }
    return Table("Random-effects means, with 95% intervals and heterogeneity.", columns, ["Measure"], None, _TERMS)


def _by_cohort(caption: str, heading: str, cells: dict[str, dict[str, str]]) -> Table:
    """A column for each cohort, from its cells by the row's name."""
    rows = list(dict.fromkeys(name for column in cells.values() for name in column))
    heading += " " if heading in cells else ""
    columns = {heading: rows} | {cohort: [column.get(name, "") for name in rows] for cohort, column in cells.items()}
    return Table(caption, columns, [heading], None)


def _details(result: PooledValidation) -> Section:
    measures: dict[str, dict[str, str]] = {name: {} for name in result.cohorts["cohort"]}
    for row in result.measures.itertuples():
        name, form, _ = _MEASURES[row.measure]
        measures[row.cohort][name] = _estimate(row.value, row.low, row.high, form)
    patients = {name: _described(table) for name, table in result.characteristics.groupby("cohort", sort=False)}
    for row in result.cohorts.itertuples():
        if pd.notna(row.at):
            measures[row.cohort]["Risks are of an event by"] = f"{row.at:.4g} {row.time_unit}".strip()
        if row.time_unit:
            patients[row.cohort] = {"Unit of time": row.time_unit, **patients[row.cohort]}
    caption = "Patient characteristics: the number (share), or the median (quartiles)."
    tables = [
        _by_cohort("Performance, with 95% intervals.", "Measure", measures),
        _by_cohort(caption, "Characteristic", patients),
    ]
    return Section("Cohort by cohort", tables=tables)


def _survival(result: PooledValidation, curves: pd.DataFrame) -> Section:
    cuts = "cut-offs frozen in training" if result.params["frozen_groups"] else "the cohort's own median"
    figures = []
    for name in curves["cohort"].unique():
        caption = (
            f"Kaplan-Meier curves in {name}, of groups split at {cuts}. Bands are 95% intervals, and ticks mark "
            "censored samples."
        )
        figures.append(figure(partial(pl.survival, cohort=name), result, caption))
    return Section("Survival", figures=figures)


def _signatures(result: PooledValidation, each: pd.DataFrame, pooled: pd.DataFrame) -> Section:
    measures = {METRIC_NAMES[result.metric]: (["score", "ci_low", "ci_high"], ".3f")}
    if "hazard_ratio" in each:
        measures["Hazard ratio per standard deviation"] = (["hazard_ratio", "ratio_low", "ratio_high"], ".2f")
    tables = []
    for name, (columns, form) in measures.items():
        parts = [*each.groupby("cohort", sort=False), ("All, pooled", pooled)]
        cells = {
            cohort: dict(zip(table["signature"], _estimates(table, columns, form), strict=True))
            for cohort, table in parts
        }
        tables.append(_by_cohort(f"{name} of each signature, with 95% intervals.", "Signature", cells))
    gains = _estimates(pooled, ["difference", "difference_low", "difference_high"], "+.3f")
    first = result.signature_name
    caption = f"Paired differences in {METRIC_NAMES[result.metric]} from “{first}”, pooled, with 95% intervals."
    differences = {"Signature": pooled["signature"].tolist()[1:], "Difference": gains[1:]}
    tables.insert(1, Table(caption, differences, ["Signature"], None))
    text = f"In each cohort all were scored on the same patients. The other sections are about “{first}”."
    return Section("Signatures compared", [text], tables=tables)


def _shared(pairs: pd.DataFrame) -> Section:
    names = {"Sample": "sample", "Cohort": "cohort", "Counted as": "match", "In": "first_cohort"}
    columns = {title: pairs[name].tolist() for title, name in names.items()}
    caption = "The samples whose expression matches a patient of an earlier cohort."
    table = Table(caption, columns | {"Correlation": numbers(pairs["correlation"])}, list(names))
    return Section("Shared patients", tables=[table])


def pooled_validation(result: PooledValidation) -> list[Section]:
    paragraphs = [
        origin(result),
        "Each cohort was scored by the frozen model. The pooled figure is the mean over cohorts like these, in which "
        "each counts by its precision. A further cohort may well lie outside its interval.",
    ]
    if result.training_score is not None and result.training_metric is not None:
        name = METRIC_NAMES[result.training_metric]
        paragraphs[0] += f" In the training cohort, cross-validation gave {name} {result.training_score:.3f}."
    figures = []
    for measure in result.pooled["measure"]:
        what = _MEASURES[measure][0]
        if measure in RATIOS:
            what += " per standard deviation of the score"
        caption = f"{what} in each cohort. Bars are 95% intervals, and the diamond spans that of the pooled estimate."
        figures.append(figure(partial(pl.forest, measure=measure), result, caption))
    tables = [_cohorts_table(result), _pooled_table(result.pooled)]
    sections = [Section("Validation", paragraphs, figures=figures, tables=tables)]
    if result.survival is not None:
        sections.append(_survival(result, result.survival))
    if result.comparison is not None and result.signatures is not None:
        sections.append(_signatures(result, result.comparison, result.signatures))
    sections.append(_details(result))
    return sections if result.shared is None else [*sections, _shared(result.shared)]
