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
    PermutationTest,
    ShortSignature,
    Stability,
    Sweep,
)
from ._blocks import Section, Table, figure, numbers, ranges
from ._names import covariate_words, model_titles
from ._prediction import covariates_table, performance, score_columns

_MAX_GENE_ROWS = 50_000
_GENE_TERMS = {
    "Effect": "The weight times the gene's standard deviation: how far the gene moves the score.",
    "Its 95% range": "Of the weight, over models refitted on resamples of the cohort.",
    "Same sign": "The share of those models in which the weight has this sign.",
    "Degree": "How many of the genes used it is linked to in the network; with weighted edges, their total weight.",
    "Module": "Of the top 100 genes that have links, those that connect share a number. 1 is the largest set.",
}


def _networks_table(networks: pd.DataFrame) -> Table:
    columns = {
        "Network": networks["network"].tolist(),
        "Verdict": networks["verdict"].tolist(),
        "Gain": numbers(networks["difference"], "+.3f"),
        "Its 95% interval": ranges(networks["difference_low"], networks["difference_high"], "+.3f"),
        "p": numbers(networks["p_value"], ".3g"),
        "Detectable gain": numbers(networks["detectable_gain"], ".2f"),
        "Edges": numbers(networks["n_edges"], ","),
    }
    caption = f"Each network against none, with p and the interval corrected for testing {len(networks)}."
    terms = {"Detectable gain": "After “no evidence”, the gain that this cohort would show four times in five."}
    return Table(caption, columns, ["Network", "Verdict"], terms=terms)


def network_test(result: PermutationTest) -> list[Section]:
    # The summary ends with a line for each of several networks, which the table gives here.
    paragraphs = result.summary().splitlines()[: 1 + (result.planted_gains is not None)]
    clear = "its gain over no network must be above zero"
    if result.params.get("clear_gain", True):
        clear = "the whole interval of its gain over no network must lie above zero"
    paragraphs.append(
        f"To help, the network must beat random networks (p ≤ 0.05), and {clear}. It hurts when the interval of that "
        "gain lies below zero."
    )
    tables = [] if result.networks is None else [_networks_table(result.networks)]
    caption = "A network that carries real information stands to the right of the random ones."
    if result.stopped_early:
        caption += " Drawing stopped early, once more draws could not change the verdict."
    return [Section("The network test", paragraphs, figures=[figure(pl.null, result, caption)], tables=tables)]


def sweep(result: Sweep) -> list[Section]:
    along_beta = result.parameter == "beta"
    setting = {"β" if along_beta else "Genes": numbers(result.table["value"], "g")}
    table = Table(
        "Each setting, and its paired difference from no network.",
        setting | score_columns(result.table, result.metric),
    )
    meaning = "β is the weight of the network, and 0 ignores it. " if along_beta else ""
    caption = f"{meaning}The best score of a sweep is optimistic, since it is picked on the same folds."
    title = "The sweep over β" if along_beta else "The sweep over genes"
    return [Section(title, figures=[figure(pl.sweep, result, caption)], tables=[table])]


def comparison(result: Comparison) -> list[Section]:
    table = result.table
    columns = {"Name": table["model"].tolist(), "Model": model_titles(result)} | score_columns(table, result.metric)
    columns |= {"Mean rank": numbers(table["mean_rank"], ".1f"), "Seconds": numbers(table["seconds"], ".2f")}
    text = (
        "Every model saw the same folds, so the paired differences tell more than whether the intervals of "
        "two scores overlap. The top score of several is optimistic, since it is picked on those folds."
    )
    drawn = figure(pl.comparison, result, "Scores, and the time to cross-validate.")
    terms = {
        "FDR": "The p-value of the difference, adjusted for the number of models.",
        "Mean rank": "Over the folds; 1 is the best.",
    }
    listing = Table(f"Differences are from {result.reference}.", columns, ["Name", "Model"], terms=terms)
    return [Section("Comparison of models", [text], figures=[drawn], tables=[listing])]


def cohorts(result: CohortValidation) -> list[Section]:
    table = result.table
    columns = {
        "Cohort": table["cohort"].tolist(),
        "Scored": numbers(table["n_samples"], ","),
        "Left out": numbers(table["n_overlap"], ","),
        "β": numbers(table["beta"], "g"),
    } | score_columns(table, result.metric)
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
    tables = []
    if result.covariates is not None:
        text += f" The covariates are {covariate_words(result)}." * ("covariates" in result.params)
        tables = [covariates_table(result)]
    return [Section("Controls", [text], result.summary().splitlines(), [drawn], tables)]


def stability(result: Stability) -> list[Section]:
    caption = "Any network makes gene lists look steadier, so the fair comparison is with random ones."
    return [Section("Stability", [result.summary()], figures=[figure(pl.stability, result, caption)])]


def short_signature(result: ShortSignature) -> list[Section]:
    signature = result.signature
    order = (-signature.weight_shares).argsort()
    columns = {"Gene": [signature.genes[k] for k in order]}
    if len(signature.weights) == 1:
        columns["Weight"] = numbers(signature.weights[0, order], "+.3g")
    columns["Share of the model"] = numbers(signature.weight_shares[order], ".1%")
    drawn = figure(pl.short_signature, result, "The genes were chosen anew inside each fold.")
    table = Table("The short signature, fitted on all samples.", columns, ["Gene"], "largest share first")
    return [Section("Short signature", [result.summary()], figures=[drawn], tables=[table])]


def _fixed_point(values: pd.Series) -> str:
    """The same decimals for a whole column, enough for three digits of a typical value near its top."""
    typical = values.head(1000).abs().median()
    return f"+.{int(np.clip(2 - np.floor(np.log10(typical)), 0, 12)) if typical > 0 else 3}f"


def _gene_table(result: Analysis) -> Table:
    top = result.genes if len(result.genes) <= _MAX_GENE_ROWS else result.genes.drop_duplicates("gene")
    columns = {"Gene": top["gene"].tolist(), "Rank": numbers(top.index + 1, "d")}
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
    caption = "The genes of the saved model" + ("." if top is result.genes else ", each with its largest effect.")
    if unused := result.universe.loc[~result.universe["gene"].isin(top["gene"]), "gene"].tolist():
        caption += f" Empty rows are the {len(unused):,} genes that it gave no weight."
        columns = {name: cells + (unused if name == "Gene" else [""] * len(unused)) for name, cells in columns.items()}
    absent = "It may have another name here, was not measured, or was left out before modelling (see the data above)."
    return Table(caption, columns, ["Gene", "Class"], "largest effect first", _GENE_TERMS, absent)


def _genes(result: Analysis) -> Section:
    text = (
        "These genes move the model's score most. Correlated genes share their weight, and another cohort "
        "would rank them differently: read the list as leads, not as causes."
    )
    links = (
        "The model did not use these links."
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
    (scores, *further), (test,), (swept,) = (
        performance(result.cross_validation),
        network_test(result.network_test),
        sweep(result.sweep),
    )
    paragraphs = list(test.paragraphs)
    if result.network_test.observed != result.cross_validation.score:
        paragraphs.append(
            "The test uses a model whose settings are fixed in advance, so that the real network, the random ones and "
            "none meet on equal terms. Its scores therefore differ from the one at the top, which is the one to report."
        )
    return [
        replace(scores, paragraphs=[*scores.paragraphs, result.saved_model_words()]),
        *further,
        replace(
            test, paragraphs=paragraphs, figures=[*test.figures, *swept.figures], tables=[*test.tables, *swept.tables]
        ),
        *(controls(result.controls) if result.controls else []),
        *([_genes(result)] if result.signature else []),
        *(stability(result.stability) if result.stability else []),
        *(short_signature(result.short_signature) if result.short_signature else []),
    ]
