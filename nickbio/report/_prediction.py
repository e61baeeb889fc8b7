"""The sections on how well held-out samples, or a new cohort, were predicted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import pl
from ..evaluation import Controls, Performance, ShortSignature, Validation
from ..evaluation._performance._performance import METRIC_NAMES
from ..pl._comparisons import COVARIATE_ROWS
from ..pl._words import time_words
from ._blocks import Figure, Section, Table, figure, listed, numbers, ranges
from ._heading import origin
from ._names import covariate_words, joint_words

_MAX_CLASSES_DRAWN = 30
_MAX_GENES_NAMED = 5
# Each measure's name, form and meaning.
_MEASURES = {metric: (name, ".3f", "") for metric, name in METRIC_NAMES.items()} | {
    "hazard_ratio": ("Hazard ratio", ".2f", "Per standard deviation of the score."),
    "adjusted_hazard_ratio": ("Adjusted hazard ratio", ".2f", "The same, with the covariates in the Cox model."),
    "sensitivity": ("Sensitivity", ".0%", "The share of the positives that are called positive."),
    "specificity": ("Specificity", ".0%", "The share of the negatives that are called negative."),
    "ppv": ("Positive predictive value", ".0%", "The share of positive calls that are right, at this cohort's rate."),
    "npv": ("Negative predictive value", ".0%", "The same for negative calls."),
    "brier": ("Brier score", ".3f", "The mean squared error of the risks. Lower is better."),
    "brier_base_rate": (
        "Brier score of the base rate",
        ".3f",
        "Of giving everyone the observed rate: the one to beat.",
    ),
    "calibration_slope": ("Calibration slope", ".2f", "1 is right. Below 1 the risks are too extreme."),
    "calibration_intercept": ("Calibration intercept", ".2f", "0 is right. Below 0 the risks are too high."),
    "mean_predicted": ("Mean predicted risk", ".0%", ""),
    "observed_rate": ("Observed rate", ".0%", ""),
}


def _estimate(value: float, low: float, high: float, form: str) -> str:
    if not np.isfinite(value):
        return ""
    return format(value, form) + (f" ({low:{form}} to {high:{form}})" if low == low else "")


def _estimates(table: pd.DataFrame, columns: list[str], form: str) -> list[str]:
    return [_estimate(value, low, high, form) for value, low, high in table[columns].to_numpy(dtype=float)]


def difference_columns(table: pd.DataFrame) -> dict[str, list[str]]:
    """Paired differences. The row that the others are compared with has none."""
    own = table["p_value"].isna() if "p_value" in table else np.zeros(len(table), dtype=bool)
    gains = table[["difference", "difference_low", "difference_high"]].mask(pd.Series(own, table.index), axis=0)
    return {
        "Difference": numbers(gains["difference"], "+.3f"),
        "Its 95% interval": ranges(gains["difference_low"], gains["difference_high"], "+.3f"),
    } | {name: numbers(table[column], ".2g") for column, name in [("p_value", "p"), ("fdr", "FDR")] if column in table}


def score_columns(table: pd.DataFrame, metric: str) -> dict[str, list[str]]:
    return {
        METRIC_NAMES[metric]: numbers(table["score" if "score" in table else metric]),
        "95% interval": ranges(table["ci_low"], table["ci_high"]),
    } | difference_columns(table)


def covariates_table(result: Controls | ShortSignature | Validation, table: pd.DataFrame) -> Table:
    columns = {"Model": [COVARIATE_ROWS[name] for name in table["model"]]}
    caption = f"Differences are from {joint_words(result)} alone."
    return Table(caption, columns | score_columns(table, result.metric), ["Model"], None)


def _measures_table(result: Performance) -> Table:
    sides: dict[str, pd.DataFrame] = {
        "Validation" if isinstance(result, Validation) else "Cross-validated": result.measures
    }
    caption = "Performance, with 95% intervals."
    if result.at is not None:
        caption += f" Risks are of an event by {time_words(result, result.at)}."
    if result.threshold is not None:
        caption += f" A sample is called positive above a probability of {result.threshold:.3g}."
    if result.params.get("scheme") in ("kfold", "random"):
        caption += f" The {METRIC_NAMES[result.metric]} is a mean over the folds."
    if result.joint is not None:
        caption += f" The joint model adds {joint_words(result)}."
        sides["Joint model"] = result.joint.measures
    if isinstance(result, Validation) and result.training_measures is not None:
        sides["Training, cross-validated"] = result.training_measures
        trained = result.params["training"].get("covariates")
        if trained and result.adjusted_hazard_ratio is not None and trained != result.params["covariates"]:
            caption += (
                f" The hazard ratio is adjusted for {covariate_words(result)}; in training, for {listed(trained)}."
            )
        if result.training_at != result.at and result.training_at is not None:
            unit = result.params["training"].get("time_unit") or "in that cohort's unit"
            caption += f" In training, risks were of an event by {result.training_at:.4g} {unit}."
    cells = {
        title: {
            row.measure: _estimate(row.value, row.low, row.high, _MEASURES[row.measure][1])
            for row in table.itertuples()
        }
        for title, table in sides.items()
    }
    shown = [measure for measure in _MEASURES if any(column.get(measure) for column in cells.values())]
    columns = {"Measure": [_MEASURES[measure][0] for measure in shown]}
    columns |= {title: [column.get(measure, "") for measure in shown] for title, column in cells.items()}
    if any(meanings := [_MEASURES[measure][2] for measure in shown]):
        columns["Meaning"] = meanings
    return Table(caption, columns, ["Measure", "Meaning"], None)


def _hazard_table(table: pd.DataFrame) -> Table:
    columns = {
        "Term": table["term"].where(table["model"].duplicated(), "Score, per standard deviation").tolist(),
        "Model": table["model"].tolist(),
        "Hazard ratio": _estimates(table, ["hazard_ratio", "low", "high"], "#.3g"),
        "p": numbers(table["p_value"], ".2g"),
        "p, constant ratio": numbers(table["proportional_p"], ".2g"),
        "Patients": numbers(table["n"], ","),
        "Events": numbers(table["events"], ","),
    }
    terms = {
        "p, constant ratio": "The check of proportional hazards. If small, the ratio is an average of changing ones."
    }
    return Table("Cox regression, with 95% intervals.", columns, ["Term", "Model"], None, terms)


def _groups_table(result: Performance, table: pd.DataFrame) -> Table:
    columns = {
        "Group": [name.capitalize() for name in table["group"]],
        "Patients": numbers(table["n"], ","),
        "Events": numbers(table["events"], ","),
        "Predicted risk": numbers(table["predicted"], ".0%"),
        "Observed risk": _estimates(table, ["observed", "low", "high"], ".0%"),
        "Hazard ratio": _estimates(table, ["hazard_ratio", "ratio_low", "ratio_high"], "#.3g"),
    }
    risks = "" if result.at is None else f" Risks are of an event by {time_words(result, result.at)}."
    caption = f"Risk groups, with 95% intervals.{risks} Ratios are against the lowest group."
    return Table(caption, {name: cells for name, cells in columns.items() if any(cells)}, ["Group"], None)


def _risk_figures(result: Performance) -> list[Figure]:
    figures = []
    if result.calibration is not None:
        caption = (
            "Predicted against observed, in groups of equal size with 95% intervals. Near the dotted line, the "
            "predictions can be taken at face value."
        )
        figures.append(figure(pl.calibration, result, caption))
    if result.decision_curve is not None:
        caption = (
            "The net benefit of treating those above each risk. The model is of use where it lies above both "
            "treating all and treating none."
        )
        figures.append(figure(pl.decision_curve, result, caption))
    return figures


def _class_figures(result: Performance, n_curves: int) -> list[Figure]:
    curve = "Each class's ROC curve against the rest" if n_curves > 1 else "The ROC curve"
    caption = f"{curve}, on held-out samples. The dotted line is chance, and the AUC has its 95% interval in brackets."
    figures = [figure(pl.roc, result, caption)]
    figures += _risk_figures(result)
    if result.confusion is not None:
        unknown = "" if result.at is None else " Those censored earlier are not counted."
        figures.append(
            figure(pl.confusion, result, f"Held-out samples by their observed and predicted class.{unknown}")
        )
    if len(figures) < 4 and n_curves <= _MAX_CLASSES_DRAWN:
        figures.append(figure(pl.predictions, result, "One point a sample."))
    return figures


def cut_words(result: Performance) -> str:
    """Where the risk groups were cut."""
    if result.risk_groups is None:
        return "at the median score"
    if not isinstance(result, Validation):
        return "at quantiles of the out-of-fold scores"
    return "at cut-offs frozen in training" if result.params["frozen_groups"] else "at this cohort's own quantiles"


def _survival(result: Performance) -> Section:
    figures, tables, paragraphs = [], [], []
    if result.survival is not None:
        bands = "Bands are 95% intervals, and ticks" if "low" in result.survival else "Ticks"
        caption = f"Kaplan-Meier curves of groups split {cut_words(result)}. {bands} mark censored samples."
        if isinstance(result, Validation) and result.log_rank_p is not None:
            within = " within batches" if result.params.get("batch_columns") else ""
            caption += f" The log-rank test{within} gives p = {result.log_rank_p:.2g}."
        figures.append(figure(pl.survival, result, caption))
    if result.time_auc is not None:
        caption = "How well those with an event by each time are told from those without, allowing for censoring."
        figures.append(figure(pl.time_auc, result, caption))
    if result.hazard_ratios is not None:
        tables.append(_hazard_table(result.hazard_ratios))
        if len(result.hazard_ratios) > 1:
            caption = (
                "Hazard ratios with 95% intervals. The score counts per standard deviation, and a numeric covariate "
                "per unit."
            )
            figures.append(figure(pl.hazard_ratios, result, caption))
        if (p_value := result.hazard_ratios.drop_duplicates("model")["proportional_p"].min()) <= 0.05:
            paragraphs.append(
                f"The score's hazard ratio changes over time (p = {p_value:.2g}), so the one given is an average. "
                "Read the AUC at each time too."
            )
    if result.risk_groups is not None:
        tables.append(_groups_table(result, result.risk_groups))
    return Section("Survival", paragraphs, figures=figures, tables=tables)


def performance(result: Performance) -> list[Section]:
    if result.roc is not None:
        figures = _class_figures(result, result.roc["class"].nunique())
    elif result.survival is not None:
        caption = "Each sample's held-out score and its follow-up. In a good model, high scores have early events."
        figures = _risk_figures(result) or [figure(pl.predictions, result, caption)]
    else:
        figures = [figure(pl.predictions, result, "One point a sample. Perfect predictions lie on the dotted line.")]
    text = " ".join([*result.findings(), "No sample was scored by a model that had been trained on it."])
    tables = [_measures_table(result)] if result.measures is not None and len(result.measures) > 1 else []
    sections = [Section("Prediction", [text], figures=figures, tables=tables)]
    return sections + ([] if result.survival is None and result.hazard_ratios is None else [_survival(result)])


def _signatures(result: Validation, table: pd.DataFrame) -> Section:
    columns = {"Signature": table["signature"].tolist()} | score_columns(table, result.metric)
    if "hazard_ratio" in table:
        columns["Hazard ratio"] = _estimates(table, ["hazard_ratio", "ratio_low", "ratio_high"], ".2f")
    columns |= {"Genes": numbers(table["n_genes"], ","), "Weight lost": numbers(table["weight_lost"], ".0%")}
    terms = {
        "Hazard ratio": "Per standard deviation of the signature's score.",
        "Weight lost": "The share of the signature's weight on genes that this cohort lacks.",
    }
    first = table["signature"].iloc[0]
    text = f"All were scored on the same patients. The rest of this page is about “{first}”."
    drawn = figure(pl.comparison, result, "The paired differences tell more than whether these intervals overlap.")
    listing = Table(f"Differences are from “{first}”.", columns, ["Signature"], terms=terms)
    return Section("Signatures compared", [text], figures=[drawn], tables=[listing])


def _overlap(pairs: pd.DataFrame) -> Section:
    columns = {
        "Sample": pairs["sample"].tolist(),
        "Training sample": pairs["training_sample"].tolist(),
        "Correlation": numbers(pairs["correlation"]),
    }
    table = Table("The samples whose expression matches a training patient's.", columns, ["Sample", "Training sample"])
    return Section("Shared patients", tables=[table])


def _missing_genes(result: Validation, genes: pd.DataFrame) -> Section:
    columns = {"Gene": genes["gene"].tolist(), "Share of the model": numbers(genes["share"], ".2%")}
    caption = f"The genes of the signature that this cohort lacks, with {result.weight_lost:.0%} of its weight in all."
    return Section("Missing genes", tables=[Table(caption, columns, ["Gene"], "largest share first", of_genes=True)])


def validation(result: Validation) -> list[Section]:
    scores, *sections = performance(result)
    paragraphs = [origin(result), result.opening_words()]
    if result.missing_genes is not None:
        names = result.missing_genes["gene"].tolist()
        which = "Missing" if len(names) <= _MAX_GENES_NAMED else "The most important of the missing"
        paragraphs[-1] += f" {which}: {listed(names[:_MAX_GENES_NAMED])}."
        sections.append(_missing_genes(result, result.missing_genes))
    if result.training_score is not None and result.training_metric is not None:
        name = METRIC_NAMES[result.training_metric]
        paragraphs.append(f"In the training cohort, cross-validation gave {name} {result.training_score:.3f}.")
    if result.cohort_wide:
        paragraphs.append(
            "Genes were harmonised across this cohort, which assumes a similar mix of patients and makes each "
            "patient's call depend on the others."
        )
    if result.covariates is not None:
        sections.append(Section("With the covariates", tables=[covariates_table(result, result.covariates)]))
    if result.comparison is not None:
        sections.append(_signatures(result, result.comparison))
    if len(result.overlap):
        sections.append(_overlap(result.overlap))
    return [replace(scores, title="Validation", paragraphs=paragraphs), *sections]
