"""The top of the page: the answer in plain words."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..evaluation import (
    Analysis,
    CohortValidation,
    Comparison,
    Controls,
    Performance,
    PermutationTest,
    Result,
    Validation,
)
from ..evaluation._performance import METRIC_NAMES, score_words
from ..stats._outcome import METRICS

_VERDICTS = {"helps": "Yes, it helps", "no evidence": "No evidence", "hurts": "No, it hurts"}
_NO_EVIDENCE = (
    "This is a result, and a common one. It does not prove that the network has no effect: "
    "any difference within the interval remains possible."
)


@dataclass(frozen=True)
class Gauge:
    """An estimate and its interval on a line, as percentages of its length."""

    value: float
    low: float
    high: float
    mark: float
    labels: tuple[str, str, str]
    """Of the left end, the mark and the right end."""


@dataclass(frozen=True)
class Card:
    question: str
    answer: str
    detail: str
    paragraphs: list[str]
    gauge: Gauge | None = None
    tone: str = "plain"


def _gauge(value: float, ci: Any, *, line: tuple[float, float, float], labels: tuple[str, str, str]) -> Gauge:
    start, mark, end = line
    at, low, high, marked = np.interp([value, *ci, mark], [start, end], [0, 100]).round(1).tolist()
    return Gauge(at, low, high, marked, labels)


def _meaning(result: Performance) -> str:
    share = f"{result.score:.0%}"
    if result.metric == "r2":
        if result.score <= 0:
            return "The predictions are no closer to the held-out values than their mean is."
        return f"The predictions explain {share} of the variance among held-out samples."
    if result.roc is None:
        return (
            "Of two held-out samples, the model gives the higher risk to the one with the earlier event "
            f"{share} of the time. Guessing gives 50%."
        )
    classes = result.roc["class"].unique()
    pair = f"one in class “{classes[0]}”" if len(classes) == 1 else "one in a given class"
    average = "" if len(classes) == 1 else f", on average over the {len(classes)} classes"
    return (
        f"Of two held-out samples, {pair} and one outside it, the model ranks them rightly {share} of the "
        f"time{average}. Guessing gives 50%."
    )


def _performance_card(result: Performance) -> Card:
    chance, (low, high) = METRICS[result.metric].chance, result.ci
    finding = "That is better than chance." if low > chance else "That is not clearly better than chance."
    external = isinstance(result, Validation)
    start = np.clip(min(low, chance - 0.2), -1, None)
    paragraphs = [f"{finding} {_meaning(result)}"]
    if isinstance(result, Validation) and len(result.overlap) and not result.n_overlap:
        paragraphs.append("Training patients were scored too, which flatters the model.")
    if isinstance(result, Validation) and result.weight_lost >= 0.01:
        paragraphs.append(f"The cohort lacks genes that carry {result.weight_lost:.0%} of the model's weight.")
    return Card(
        "How well is a new cohort predicted?" if external else "How well is the outcome predicted?",
        f"{METRIC_NAMES[result.metric]} {result.score:.2f}",
        f"95% interval {low:.2f} to {high:.2f}, {'with the frozen model' if external else 'cross-validated'}",
        paragraphs,
        _gauge(result.score, result.ci, line=(start, chance, 1), labels=("", "chance", "perfect")),
    )


def _network_card(result: PermutationTest) -> Card:
    reach = max(0.05, 1.25 * np.abs(result.difference_ci).max())
    paragraphs = result.grounds()
    if result.verdict == "no evidence" and result.planted_gains is None:
        paragraphs.append(_NO_EVIDENCE)
    return Card(
        "Does the network help?",
        _VERDICTS[result.verdict],
        f"{result.difference:+.3f} in {METRIC_NAMES[result.metric]} against no network",
        paragraphs,
        _gauge(
            result.difference,
            result.difference_ci,
            line=(-reach, 0, reach),
            labels=("worse", "no change", "better"),
        ),
        tone=result.verdict.replace(" ", "-"),
    )


def _comparison_card(result: Comparison) -> Card:
    table = result.table
    best = table.loc[table[result.metric].idxmax()]
    others = table[table["model"] != result.reference]
    lines = [
        f"Clearly {word} than {result.reference}: {', '.join(names)}."
        for word, side in [("better", others["difference"] > 0), ("worse", others["difference"] < 0)]
        if (names := others.loc[side & (others["fdr"] <= 0.05), "model"].tolist())
    ]
    if len(others):
        lines = lines or [f"No model differs clearly from {result.reference}."]
        lines.append("“Clearly” means a false discovery rate of at most 5%. The top score of several is optimistic.")
    detail = score_words(result.metric, best[result.metric], best[["ci_low", "ci_high"]].tolist())
    return Card("Which model scored highest?", best["model"], detail, lines)


def _cohorts_card(result: CohortValidation) -> Card:
    table = result.table
    n_clear = (table["ci_low"] > METRICS[result.metric].chance).sum()
    n_gains, n_losses = (table["difference_low"] > 0).sum(), (table["difference_high"] < 0).sum()
    return Card(
        "Does it carry over between cohorts?",
        f"{METRIC_NAMES[result.metric]} {result.score:.2f}",
        f"the mean of {len(table)} cohorts, from {table['score'].min():.2f} to {table['score'].max():.2f}",
        [
            f"The 95% interval lies above chance in {n_clear} of {len(table)}. Against no network, the "
            f"model is clearly better in {n_gains} and clearly worse in {n_losses}."
        ],
    )


def cards(result: Result) -> list[Card]:
    match result:
        case Analysis():
            return [_performance_card(result.cross_validation), _network_card(result.network_test)]
        case Performance():
            return [_performance_card(result)]
        case PermutationTest():
            return [_network_card(result)]
        case Comparison():
            return [_comparison_card(result)]
        case CohortValidation():
            return [_cohorts_card(result)]
    return []


def batch_warning(result: Result) -> str | None:
    if batches := " and ".join(f"“{name}”" for name in result.params.get("batch_columns", [])):
        return (
            f"The batch {batches} tracks the outcome, so the scores and the verdict on this page compare samples "
            "within a batch only."
        )
    controls = result.controls if isinstance(result, Analysis) else result
    if not (isinstance(controls, Controls) and controls.batch_warning):
        return None
    return (
        f"The outcome differs between batches (p = {controls.batch_p:.2g}), and the batch alone gives "
        f"{METRIC_NAMES[controls.metric]} {controls.batch_score:.2f}. The model may have learnt the batch "
        "instead of the biology, so the scores on this page may not hold elsewhere. Confirm them in "
        "another cohort."
    )


def facts(result: Result) -> list[str]:
    """The size of the study, for the line under the title."""
    nouns = {"n_samples": "samples", "n_genes": "genes", "n_edges": "network edges"}
    return [f"{count:,} {noun}" for name, noun in nouns.items() if (count := getattr(result, name, None))]
