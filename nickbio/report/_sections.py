"""The sections for results about predicting an outcome."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import pl
from ..evaluation import (
    Analysis,
    CohortValidation,
    Comparison,
    Controls,
    Performance,
    PermutationTest,
    ShortSignature,
    Stability,
    Sweep,
    Validation,
)
from ..evaluation._performance import METRIC_NAMES
from ._blocks import MAX_TABLE_ROWS, Figure, Section, Table, figure, numbers, ranges

_MAX_CLASSES_DRAWN = 30


def _class_figures(result: Performance, classes: pd.Series) -> list[Figure]:
    curve = "a class's curve, against all other classes," if classes.nunique() > 2 else "the ROC curve"
    figures = [figure(pl.roc, result, f"The further {curve} rises above the dotted line of chance, the better.")]
    if result.calibration is not None:
        caption = "Near the dotted line, probabilities can be taken at face value. Bars are 95% intervals."
        figures.append(figure(pl.calibration, result, caption))
    figures.append(figure(pl.confusion, result, "Held-out samples by their observed and predicted class."))
    if classes.nunique() <= _MAX_CLASSES_DRAWN:
        figures.append(figure(pl.predictions, result, "One point a sample, marked by whether its class was predicted."))
    return figures


def performance(result: Performance) -> list[Section]:
    if result.confusion is not None:
        figures = _class_figures(result, result.confusion["observed"])
    elif result.survival is not None:
        curves = "Kaplan-Meier curves above and below the median held-out risk. Ticks mark censored samples."
        risks = "Each sample's held-out risk and its follow-up. In a good model, high risks have early events."
        figures = [figure(pl.survival, result, curves), figure(pl.predictions, result, risks)]
    else:
        figures = [figure(pl.predictions, result, "One point a sample. Perfect predictions lie on the dotted line.")]
    text = f"{result.summary()} No sample was scored by a model that had been trained on it."
    return [Section("Survival" if result.survival is not None else "Prediction", [text], figures=figures)]


def validation(result: Validation) -> list[Section]:
    before = (
        f"In the training cohort, cross-validation gave {METRIC_NAMES[result.training_metric]} "
        f"{result.training_score:.3f}."
    )
    pairs = result.overlap.head(MAX_TABLE_ROWS)
    columns = {
        "Sample": pairs["sample"].tolist(),
        "Training sample": pairs["training_sample"].tolist(),
        "Correlation": numbers(pairs["correlation"]),
    }
    caption = f"Samples that match training patients ({len(pairs):,} of {len(result.overlap):,} pairs)."
    tables = [Table(caption, columns, ["Sample", "Training sample"])] if len(pairs) else []
    (section,) = performance(result)
    return [replace(section, title="Validation", paragraphs=[result.summary(), before], tables=tables)]


def network_test(result: PermutationTest) -> list[Section]:
    paragraphs = [
        *result.summary().splitlines(),
        "To help, the network must beat random networks (p ≤ 0.05), and the whole interval of its gain over no "
        "network must lie above zero. It hurts when that interval lies below zero.",
    ]
    caption = "A network that carries real information stands to the right of the random ones."
    if result.stopped_early:
        caption += " Drawing stopped early, once more draws could not change the verdict."
    return [Section("The network test", paragraphs, figures=[figure(pl.null, result, caption)])]


def _score_columns(table: pd.DataFrame, metric: str) -> dict[str, list[str]]:
    return {
        METRIC_NAMES[metric]: numbers(table["score" if "score" in table else metric]),
        "95% interval": ranges(table["ci_low"], table["ci_high"]),
        "Difference": numbers(table["difference"], "+.3f"),
        "Its 95% interval": ranges(table["difference_low"], table["difference_high"], "+.3f"),
    } | {name: numbers(table[column], ".2g") for column, name in [("p_value", "p"), ("fdr", "FDR")] if column in table}


def sweep(result: Sweep) -> list[Section]:
    along_beta = result.parameter == "beta"
    setting = {"β" if along_beta else "Genes": numbers(result.table["value"], "g")}
    table = Table(
        "Each setting, and its paired difference from no network.",
        setting | _score_columns(result.table, result.metric),
    )
    meaning = "β is the weight of the network, and 0 ignores it. " if along_beta else ""
    caption = f"{meaning}The best score of a sweep is optimistic, since it is picked on the same folds."
    title = "The sweep over β" if along_beta else "The sweep over genes"
    return [Section(title, figures=[figure(pl.sweep, result, caption)], tables=[table])]


def comparison(result: Comparison) -> list[Section]:
    table = result.table
    columns = {"Model": table["model"].tolist()} | _score_columns(table, result.metric)
    columns |= {"Mean rank": numbers(table["mean_rank"], ".1f"), "Seconds": numbers(table["seconds"], ".2f")}
    text = (
        "Every model saw the same folds, so the paired differences tell more than whether the intervals of "
        "two scores overlap."
    )
    drawn = figure(pl.comparison, result, "Scores, and the time to cross-validate.")
    caption = f"Differences are from {result.reference}. Rank 1 is the best in a fold."
    return [Section("Comparison of models", [text], figures=[drawn], tables=[Table(caption, columns, ["Model"])])]


def cohorts(result: CohortValidation) -> list[Section]:
    table = result.table
    columns = {
        "Cohort": table["cohort"].tolist(),
        "Scored": numbers(table["n_samples"], ","),
        "Left out": numbers(table["n_overlap"], ","),
        "β": numbers(table["beta"], "g"),
    } | _score_columns(table, result.metric)
    text = "Each cohort was scored by a model that was trained on the others."
    caption = (
        "Differences are from no network, and are zero where the model gave the network no say. Patients who are "
        "also in a training cohort were left out."
    )
    drawn = figure(pl.forest, result, "The mean gives every cohort the same weight.")
    return [Section("Across cohorts", [text], figures=[drawn], tables=[Table(caption, columns, ["Cohort"])])]


def controls(result: Controls) -> list[Section]:
    caption = "Bars are 95% intervals, or for shuffled outcomes and random genes the middle 95% of the draws."
    text = "Could something duller than the biology explain the score?"
    drawn = figure(pl.controls, result, caption)
    return [Section("Controls", [text], result.summary().splitlines(), [drawn])]


def stability(result: Stability) -> list[Section]:
    caption = "Any network makes gene lists look steadier, so the fair comparison is with random ones."
    return [Section("Stability", [result.summary()], figures=[figure(pl.stability, result, caption)])]


def short_signature(result: ShortSignature) -> list[Section]:
    signature = result.signature
    order = (-signature.weight_shares).argsort()[:MAX_TABLE_ROWS]
    columns = {"Gene": [signature.genes[k] for k in order]}
    if len(signature.weights) == 1:
        columns["Weight"] = numbers(signature.weights[0, order], "+.3g")
    columns["Share of the model"] = numbers(signature.weight_shares[order], ".1%")
    drawn = figure(pl.short_signature, result, "The genes were chosen anew inside each fold.")
    table = Table("The short signature, fitted on all samples.", columns, ["Gene"])
    return [Section("Short signature", [result.summary()], figures=[drawn], tables=[table])]


def _fixed_point(values: pd.Series) -> str:
    """The same decimals for a whole column, enough for three digits of a typical value."""
    typical = values.abs().median()
    return f"+.{int(np.clip(2 - np.floor(np.log10(typical)), 0, 12)) if typical > 0 else 3}f"


def _gene_table(result: Analysis) -> Table:
    top = result.genes.head(MAX_TABLE_ROWS)
    columns = {"Rank": numbers(range(1, len(top) + 1), "d"), "Gene": top["gene"].tolist()}
    if len(result.signature.classes) > 2:
        columns["Class"] = top["class"].tolist()
    form = _fixed_point(top["weight"])
    columns |= {
        "Effect": numbers(top["effect"], _fixed_point(top["effect"])),
        "Weight": numbers(top["weight"], form),
        "Its 95% range": ranges(top["weight_low"], top["weight_high"], form),
        "Same sign": numbers(top["same_sign"], ".0%"),
        "Degree": numbers(top["degree"], ".4g"),
        "Module": [str(module or "") for module in top["module"]],
    }
    caption = (
        f"The {len(top):,} largest of {len(result.genes):,} effects. An effect is the weight times the "
        "gene's standard deviation. The range and the share with the same sign are over resamples of the "
        "cohort."
    )
    return Table(caption, columns, ["Gene", "Class"])


def _genes(result: Analysis) -> Section:
    text = (
        "These genes move the model's score most. Correlated genes share their weight, and another cohort "
        "would rank them differently: read the list as leads, not as causes."
    )
    links = (
        "The model did not use these links (β = 0)."
        if result.beta == 0
        else "The model favours linked genes, so modules appear even by chance."
    )
    spread = "Dots are the saved model. Bars cover 95% of the models refitted on resamples of the cohort."
    ring = f"A larger dot is a larger effect, and a band joins a module. {links}"
    figures = [
        figure(pl.weights, result, spread),
        figure(pl.subnetwork, result, ring),
    ]
    return Section("Genes", [text], figures=figures, tables=[_gene_table(result)])


def analysis(result: Analysis) -> list[Section]:
    (scores,), (test,), (swept,) = (
        performance(result.cross_validation),
        network_test(result.network_test),
        sweep(result.sweep),
    )
    return [
        replace(scores, paragraphs=[*scores.paragraphs, result.saved_model_words()]),
        replace(test, figures=[*test.figures, *swept.figures], tables=swept.tables),
        *(controls(result.controls) if result.controls else []),
        *([_genes(result)] if result.signature else []),
        *(stability(result.stability) if result.stability else []),
        *(short_signature(result.short_signature) if result.short_signature else []),
    ]
