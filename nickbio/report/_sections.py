"""The sections for results about predicting an outcome."""

from dataclasses import replace

import pandas as pd

from .. import pl
from ..evaluation import (
    Analysis,
    Borrowing,
    CohortValidation,
    Comparison,
    Controls,
    PermutationTest,
    Stability,
    Sweep,
)
from ..evaluation._performance._performance import METRIC_NAMES
from ._blocks import Section, Table, figure, numbers, ranges
from ._genes import genes, short_signature
from ._names import model_titles
from ._pathways import pathways
from ._prediction import covariates_table, difference_columns, performance, score_columns

_TESTED_MODEL = (
    "The test uses a model whose settings are fixed in advance, so that the real network, the random ones and none "
    "meet on equal terms. Its scores therefore differ from the one at the top, which is the one to report."
)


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
    first, *power = result.grounds()
    paragraphs = [f"{result.full_verdict().heading} {first}", *power]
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
    columns = {"Model": model_titles(result, with_names=True)} | score_columns(table, result.metric)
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
    listing = Table(f"Differences are from “{result.reference}”.", columns, ["Model"], terms=terms)
    return [Section("Comparison of models", [text], figures=[drawn], tables=[listing])]


def _cohorts_test(result: CohortValidation, test: PermutationTest) -> Section:
    (section,), table = network_test(test), result.table
    columns = {
        "Cohort": table["cohort"].tolist(),
        "With the network": numbers(table["nick"]),
        "Without": numbers(table["no_network"]),
    }
    listing = Table(
        f"The {METRIC_NAMES[result.metric]} of the test's model in each cohort.",
        columns | difference_columns(table),
        ["Cohort"],
    )
    return replace(section, paragraphs=[*section.paragraphs, _TESTED_MODEL], tables=[*section.tables, listing])


def cohorts(result: CohortValidation) -> list[Section]:
    table = result.table
    columns = {
        "Cohort": table["cohort"].tolist(),
        METRIC_NAMES[result.metric]: numbers(table["score"]),
        "95% interval": ranges(table["ci_low"], table["ci_high"]),
        "Scored": numbers(table["n_samples"], ","),
        "Left out": numbers(table["n_overlap"], ","),
    }
    if "difference" in table and "nick" not in table:  # format 1 had one model only
        columns |= difference_columns(table)
    terms = {
        "Difference": "From no network; zero where the model did not use the network.",
        "Left out": "Samples of patients who are also in a training cohort.",
    }
    paragraphs, caption = ["Each cohort was scored by a model built like the saved one, and trained on the others."], ""
    if n_shared := table["n_overlap"].sum():
        n_scored = table["n_samples"].sum()
        paragraphs[0] += (
            f" Of the {n_scored + n_shared:,} samples, {n_scored:,} were scored. The rest are of patients who are in "
            "several cohorts, and served for training only."
        )
    if result.pooled is not None and result.signature is not None:
        caption = " The pooled estimate weighs them by their precision, and allows for true differences."
        paragraphs += [result.pooled_words(), result.saved_model_words()]
    drawn = figure(pl.forest, result, f"The mean gives every cohort the same weight.{caption}")
    listing = Table("Each held-out cohort, scored by a model of the others.", columns, ["Cohort"], terms=terms)
    test = [] if result.network_test is None else [_cohorts_test(result, result.network_test)]
    return [Section("Across cohorts", paragraphs, figures=[drawn], tables=[listing]), *test]


def _borrowing(result: Borrowing) -> Section:
    sources = result.sources
    columns = {
        "Source": sources["source"].tolist(),
        f"{METRIC_NAMES[result.metric]} alone": numbers(sources["score"]),
        "Share": numbers(sources["share"], ".0%"),
        "Trained on": numbers(sources["n_samples"], ",.0f"),
        "Genes found": numbers(sources["n_genes"], ","),
        "Weight lost": numbers(sources["weight_lost"], ".0%"),
        "Direction": ["reversed" if flipped else "as given" for flipped in sources["reversed"]],
        "Shared patients": [f"{row.n_overlap:,}" if row.overlap_checked else "unknown" for row in sources.itertuples()],
    }
    terms = {
        "Share": "Of the borrowed score.",
        "Weight lost": "The share of the source's weight on genes that this cohort lacks.",
        "Shared patients": "Those of this cohort that the source was trained on. They were left out.",
    }
    drawn = figure(pl.borrowing, result, "All on the same folds. Each training set chose the borrowed weight.")
    table = Table("What was borrowed.", columns, ["Source", "Direction"], terms=terms)
    return Section("Borrowing", result.findings(), figures=[drawn], tables=[table])


def controls(result: Controls) -> list[Section]:
    caption = "Bars are 95% intervals."
    if result.label_null is not None:
        caption += " For shuffled outcomes and random genes they are the middle 95% of the draws."
    text = "Could something duller than the biology explain the score?"
    drawn = figure(pl.controls, result, caption)
    tables = [] if result.covariates is None else [covariates_table(result, result.covariates)]
    return [Section("Controls", [text], result.findings(), [drawn], tables)]


def stability(result: Stability) -> list[Section]:
    if result.null is None:
        return [Section("Stability", result.findings())]
    caption = "Any network makes gene lists look steadier, so the fair comparison is with random ones."
    return [Section("Stability", result.findings(), figures=[figure(pl.stability, result, caption)])]


def _test_and_sweep(result: Analysis) -> list[Section]:
    if result.network_test is None or result.sweep is None:
        return []
    (test,), (swept,) = network_test(result.network_test), sweep(result.sweep)
    paragraphs = list(test.paragraphs)
    if result.network_test.observed != result.cross_validation.score:
        paragraphs.append(_TESTED_MODEL)
    figures, tables = [*test.figures, *swept.figures], [*test.tables, *swept.tables]
    return [replace(test, paragraphs=paragraphs, figures=figures, tables=tables)]


def analysis(result: Analysis) -> list[Section]:
    scores, *further = performance(result.cross_validation)
    return [
        replace(scores, paragraphs=[*scores.paragraphs, result.saved_model_words()]),
        *further,
        *_test_and_sweep(result),
        *([_borrowing(result.borrowing)] if result.borrowing else []),
        *(controls(result.controls) if result.controls else []),
        *pathways(result),
        *([genes(result)] if result.signature else []),
        *(stability(result.stability) if result.stability else []),
        *(short_signature(result.short_signature) if result.short_signature else []),
    ]
