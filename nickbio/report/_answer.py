"""The top of the page: the answer in plain words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binomtest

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
from ..evaluation._controls import added_verdict
from ..evaluation._performance._performance import METRIC_NAMES, Interval, unexplained_columns
from ..evaluation._verdict import ALPHA, Verdict
from ..pl._words import time_words
from ..stats._outcomes._outcome import METRICS
from ._blocks import quoted
from ._names import joint_words, model_titles

_NO_EVIDENCE = "This does not prove that the network has no effect: any gain within the interval remains possible."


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


def _gauge(value: float, ci: Interval, *, line: tuple[float, float, float], labels: tuple[str, str, str]) -> Gauge:
    start, mark, end = line
    at, low, high, marked = np.interp([value, *ci, mark], [start, end], [0, 100]).round(1).tolist()
    return Gauge(at, low, high, marked, labels)


def _score_gauge(metric: str, score: float, ci: Interval) -> Gauge:
    chance = METRICS[metric].chance
    start = np.clip(min(ci[0], chance - 0.2), -1, None)
    return _gauge(score, ci, line=(start, chance, 1), labels=("", "chance", "perfect"))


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
    if external and high < chance and result.metric != "r2":
        finding = "That is worse than chance: check that the outcome runs the same way as in training."
    paragraphs = [f"{finding} {_meaning(result)}"]
    if result.overall_score is not None and result.overall_ci is not None:
        columns = quoted(unexplained_columns(result.params))
        paragraphs[0] += (
            f" That is within the levels of {columns}. Over all samples the {METRIC_NAMES[result.metric]} is "
            f"{result.overall_score:.2f} ({result.overall_ci[0]:.2f} to {result.overall_ci[1]:.2f}), which holds only "
            "if that is biology."
        )
    if ratios := result.ratio_words():
        paragraphs.append(ratios)
    if isinstance(result, Validation) and result.weight_lost >= 0.01:
        paragraphs.append(f"The cohort lacks genes that carry {result.weight_lost:.0%} of the model's weight.")
    if isinstance(result, Validation) and not result.overlap_checked:
        paragraphs.append("Without the training data, patients who were also trained on could not be ruled out.")
    return Card(
        "How well is this cohort predicted?" if external else "How well does expression predict?",
        f"{METRIC_NAMES[result.metric]} {result.score:.2f}",
        f"95% interval {low:.2f} to {high:.2f}, {'with the frozen model' if external else 'cross-validated'}",
        paragraphs,
        _score_gauge(result.metric, result.score, result.ci),
        tone="plain" if low > chance else "unclear",
    )


def _verdict_card(question: str, verdict: Verdict, paragraphs: list[str]) -> Card:
    reach = max(0.05, 1.25 * np.abs(verdict.interval).max())
    gauge = _gauge(verdict.gain, verdict.interval, line=(-reach, 0, reach), labels=("worse", "no change", "better"))
    if evidence := verdict.evidence():
        paragraphs = [" ".join(evidence), *paragraphs]
    return Card(question, verdict.answer, verdict.change, paragraphs, gauge, tone=verdict.word.replace(" ", "-"))


def _network_card(result: PermutationTest) -> Card:
    question, paragraphs = "Does the network help?", []
    if result.networks is not None:
        question, (best, *others) = "Does any of the networks help?", result.networks.itertuples()
        paragraphs.append(f"That is for the best, “{best.network}”, corrected for testing {len(result.networks)}.")
        if helping := [one.network for one in others if one.verdict == "helps"]:
            paragraphs[0] += f" The verdict is the same for {quoted(helping)}."
    if result.verdict == "no evidence":
        if (gain := result.detectable_gain) is None or not result.n_planted_found:
            paragraphs.append(_NO_EVIDENCE)
        else:
            paragraphs.append(f"This cohort could have shown a gain of about {gain:.2f}, and can miss a smaller one.")
    return _verdict_card(question, result.full_verdict(), paragraphs)


def _covariates_card(result: Controls | Validation | None) -> Card | None:
    if result is None or result.covariates is None:
        return None
    _, expression, _ = result.covariates.itertuples()
    alone = "not clearly better" if expression.difference > 0 else "no better"
    if expression.difference_low > 0 or expression.difference_high < 0:
        alone = "clearly better" if expression.difference > 0 else "clearly worse"
    question, verdict = (
        f"Does expression add to {joint_words(result)}?",
        added_verdict(result.covariates, result.metric),
    )
    return _verdict_card(question, verdict, [f"By itself, expression is {alone} than the covariates."])


def _rates(result: Performance) -> tuple[float, ...] | None:
    """The mean predicted probability, and the observed rate with its interval."""
    if result.measures is not None and result.mean_predicted is not None:
        return result.mean_predicted, *result.measures.set_index("measure").loc["observed_rate"]
    if result.calibration is None or result.roc is None or result.roc["class"].nunique() > 1:
        return None
    bins = result.calibration  # all that format 1 holds
    test = binomtest(round(bins["observed"] @ bins["n"]), bins["n"].sum())
    return bins["predicted"] @ bins["n"] / test.n, test.statistic, *test.proportion_ci(method="wilson")


def _calibration_card(result: Validation) -> Card | None:
    if (rates := _rates(result)) is None:
        return None
    predicted, observed, low, high = rates
    slope = pd.DataFrame() if result.measures is None else result.measures.query("measure == 'calibration_slope'")
    slopes = list(slope.itertuples())
    checks = {"too high": predicted > high, "too low": predicted < low}
    checks |= {"too extreme": any(row.high < 1 for row in slopes), "too cautious": any(row.low > 1 for row in slopes)}
    faults = [fault for fault, found in checks.items() if found]
    if result.at is None and result.roc is not None:
        what = f"were “{result.roc['class'].iloc[0]}”"
    else:
        what = f"had the event by {time_words(result, result.at or 0)}"
    paragraphs = [f"The model predicts {predicted:.0%} on average, where {observed:.0%} {what}."]
    paragraphs[0] += "".join(f" The calibration slope is {row.value:.2f}, and 1 is right." for row in slopes)
    if faults and result.recalibrated is not None:
        paragraphs.append(
            "For patients like these, use the recalibrated signature (recalibrated_signature.json, or the result's "
            "“recalibrated”). It ranks them alike, and its risks have not been validated themselves."
        )
    return Card(
        "Can its risks be taken at face value?",
        f"No, {faults[0]}" if faults else "No clear bias",
        f"{predicted:.0%} predicted, {observed:.0%} observed (95% interval {low:.0%} to {high:.0%})",
        paragraphs,
        _gauge(observed, (low, high), line=(0, np.clip(predicted, 1e-9, 1 - 1e-9), 1), labels=("", "predicted", "")),
        tone="hurts" if faults else "plain",
    )


def _winner_card(table: pd.DataFrame, noun: str) -> Card:
    """`table` has a `name` and a `score` for each, and paired differences from the first."""
    question, table = f"Is one {noun} clearly the best?", table.reset_index(drop=True)
    first, best = table.iloc[0], table.loc[table["score"].idxmax()]
    rest, clear = table.drop(best.name), table["fdr"] <= ALPHA
    # Two that differ from the first by intervals that do not overlap differ from each other too.
    beats_rest = clear[best.name] and best["difference_low"] > rest["difference_high"].max()
    wins = clear[1:].all() and (rest["difference"] < 0).all() if best.name == 0 else beats_rest
    lines = [
        f"Clearly {word} than “{first['name']}”: {quoted(names)}."
        for word, side in [("better", table["difference"] > 0), ("worse", table["difference"] < 0)]
        if (names := table.loc[side & clear, "name"].tolist())
    ]
    lines = lines or [f"No {noun} differs clearly from “{first['name']}”."]
    lines.append("“Clearly” means a paired test with a false discovery rate of at most 5%.")
    lead = f"leads the next by {best['score'] - rest['score'].max():.3f}"
    if wins:
        return Card(question, best["name"], lead, lines, tone="helps")
    return Card(question, "No clear winner", f"“{best['name']}” {lead}, which may be chance", lines, tone="unclear")


def _comparison_card(result: Comparison) -> Card:
    table = result.table.rename(columns={result.metric: "score"}).assign(name=model_titles(result))
    if len(table) > 1:
        return _winner_card(table, "model")
    (only,) = table.itertuples()
    detail = f"95% interval {only.ci_low:.2f} to {only.ci_high:.2f}, cross-validated"
    return Card(f"How well does “{only.name}” predict?", f"{METRIC_NAMES[result.metric]} {only.score:.2f}", detail, [])


def _cohorts_card(result: CohortValidation) -> Card:
    table, question, name = result.table, "Does it carry over between cohorts?", METRIC_NAMES[result.metric]
    chance, span = METRICS[result.metric].chance, f"from {table['score'].min():.2f} to {table['score'].max():.2f}"
    paragraphs = [f"The 95% interval lies above chance in {(table['ci_low'] > chance).sum()} of {len(table)} cohorts."]
    if result.pooled is None or result.pooled_ci is None:
        return Card(question, f"{name} {result.score:.2f}", f"the mean of {len(table)} cohorts, {span}", paragraphs)
    low, high = result.pooled_ci
    paragraphs[0] += f" They range {span}."
    if result.heterogeneity_p is not None and result.heterogeneity_p <= ALPHA:
        paragraphs.append(f"They differ by more than chance (I² = {result.i_squared:.0%}), and so may the next one.")
    detail = f"95% interval {low:.2f} to {high:.2f}, pooled over {len(table)} held-out cohorts"
    gauge = _score_gauge(result.metric, result.pooled, result.pooled_ci)
    return Card(
        question, f"{name} {result.pooled:.2f}", detail, paragraphs, gauge, "plain" if low > chance else "unclear"
    )


def cards(result: Result) -> list[Card]:
    found: list[Card | None] = []
    match result:
        case Analysis():
            found = [_performance_card(result.cross_validation), _network_card(result.network_test)]
            found.append(_covariates_card(result.controls))
            if (loan := result.borrowing) is not None:
                found.append(_verdict_card("Does borrowing help?", loan.full_verdict(), loan.overlap_words()))
        case Validation():
            found = [_performance_card(result), _calibration_card(result), _covariates_card(result)]
            if result.comparison is not None:
                found.append(_winner_card(result.comparison.rename(columns={"signature": "name"}), "signature"))
        case Performance():
            found = [_performance_card(result)]
        case PermutationTest():
            found = [_network_card(result)]
        case Controls():
            found = [_covariates_card(result)]
        case Comparison():
            found = [_comparison_card(result)]
        case CohortValidation():
            found = [_cohorts_card(result), _network_card(result.network_test) if result.network_test else None]
    return [card for card in found if card is not None]
