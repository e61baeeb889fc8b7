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
    PooledValidation,
    Result,
    Validation,
)
from ..evaluation._controls import added_verdict
from ..evaluation._performance._performance import METRIC_NAMES, Interval
from ..evaluation._summary import against_chance, drivers, grade, standing, why_no_network
from ..evaluation._verdict import ALPHA, Verdict
from ..models import Signature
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


def _graded(metric: str, score: float, ci: Interval) -> str:
    return f"{grade(metric, score, ci)}: {METRIC_NAMES[metric]} {score:.2f}"


def _performance_card(result: Performance) -> Card:
    chance, (low, high) = METRICS[result.metric].chance, result.ci
    finding, external = against_chance(result.metric, result.ci), isinstance(result, Validation)
    if external and high < chance and result.metric != "r2":
        finding += " Check that the outcome runs the same way as in training."
    paragraphs = [f"{finding or 'That is better than chance.'} {_meaning(result)}"]
    if ratios := result.ratio_words():
        paragraphs.append(ratios)
    return Card(
        "How well is this cohort predicted?" if external else "How well does expression predict?",
        _graded(result.metric, result.score, result.ci),
        f"95% interval {low:.2f} to {high:.2f}, {'with the frozen model' if external else 'cross-validated'}",
        paragraphs,
        _score_gauge(result.metric, result.score, result.ci),
        tone="plain" if low > chance else "unclear",
    )


def _drivers_card(signature: Signature | None, *, predicts: bool) -> Card | None:
    if signature is None or not (sides := drivers(signature)):
        return None
    paragraphs = [f"Towards {side}: {', '.join(genes)}." for side, genes in sides.items()]
    caution = "A weight is no proof of cause." if predicts else "Without a clear prediction, these may be chance."
    paragraphs.append(f"Higher expression moves the score that way. {caution}")
    names = ", ".join(genes[0] for genes in sides.values())
    detail = f"the heaviest for each side, of {len(signature.genes):,} genes"
    return Card("What drives it?", names, detail, paragraphs, tone="plain" if predicts else "unclear")


def _verdict_card(question: str, verdict: Verdict, paragraphs: list[str]) -> Card:
    reach = max(0.05, 1.25 * np.abs(verdict.interval).max())
    gauge = _gauge(verdict.gain, verdict.interval, line=(-reach, 0, reach), labels=("worse", "no change", "better"))
    if evidence := verdict.evidence():
        paragraphs = [" ".join(evidence), *paragraphs]
    tone = "unclear" if verdict.is_slight else verdict.word.replace(" ", "-")
    return Card(question, verdict.answer, verdict.change, paragraphs, gauge, tone)


def _network_card(result: PermutationTest, headline: float | None = None) -> Card:
    question, paragraphs = "Does the network help?", []
    if result.networks is not None:
        question, (best, *others) = "Does any of the networks help?", result.networks.itertuples()
        paragraphs.append(f"That is for the best, “{best.network}”, corrected for testing {len(result.networks)}.")
        if helping := [one.network for one in others if one.verdict == "helps"]:
            paragraphs[0] += f" The verdict is the same for {quoted(helping)}."
    if headline is not None and headline != result.observed:
        paragraphs.append(
            f"This is for a test model with fixed settings, and not the first card's: {result.observed:.3f} with "
            f"{result.params.get('network', 'the network')}, {result.no_network:.3f} without."
        )
    if result.verdict == "no evidence":
        if (gain := result.detectable_gain) is None or not result.n_planted_found:
            paragraphs.append(_NO_EVIDENCE)
        else:
            paragraphs.append(f"This cohort could have shown a gain of about {gain:.2f}, and can miss a smaller one.")
    return _verdict_card(question, result.full_verdict(), paragraphs)


def _model_cards(result: Analysis | CohortValidation, score: float, ci: Interval | None) -> list[Card | None]:
    """What follows the score of a model that was trained here."""
    genes = _drivers_card(result.signature, predicts=ci is not None and not against_chance(result.metric, ci))
    if result.network_test is not None:
        return [genes, _network_card(result.network_test, score)]
    if ci is None:  # format 1 tested no network across cohorts
        return [genes]
    return [genes, Card("Does the network help?", "Not tested", "", [why_no_network(result)], tone="unclear")]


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
    question, names = f"Is one {noun} clearly the best?", table["name"].tolist()
    leaders, beaten_by = standing(table, names)
    lines = [f"“{name}” is clearly worse than {quoted(better)}." for name, better in beaten_by.items()]
    lines = lines or [f"No {noun} differs clearly from “{names[0]}”."]
    lines.append(f"“Clearly” rests on paired tests against “{names[0]}”, with a false discovery rate of at most 5%.")
    best, second = table["score"].nlargest(2)
    lead = f"leads the next by {best - second:.3f}"
    if len(leaders) == 1:
        return Card(question, leaders[0], lead, lines, tone="helps")
    detail = f"“{leaders[0]}” {lead}, which may be chance"
    if not beaten_by:
        return Card(question, "No clear winner", detail, lines, tone="unclear")
    behind = f"“{next(iter(beaten_by))}” is" if len(beaten_by) == 1 else f"{len(beaten_by)} {noun}s are"
    return Card(question, f"{behind} clearly behind", detail, lines)


def _comparison_card(result: Comparison) -> Card:
    table = result.table.rename(columns={result.metric: "score"}).assign(name=model_titles(result))
    if len(table) > 1:
        return _winner_card(table, "model")
    (only,) = table.itertuples()
    detail = f"95% interval {only.ci_low:.2f} to {only.ci_high:.2f}, cross-validated"
    return Card(
        f"How well does “{only.name}” predict?",
        _graded(result.metric, only.score, (only.ci_low, only.ci_high)),
        detail,
        [],
    )


def _cohorts_card(result: CohortValidation) -> Card:
    table, question, name = result.table, "Does it carry over between cohorts?", METRIC_NAMES[result.metric]
    chance, span = METRICS[result.metric].chance, f"from {table['score'].min():.2f} to {table['score'].max():.2f}"
    paragraphs = [f"The 95% interval lies above chance in {(table['ci_low'] > chance).sum()} of {len(table)} cohorts."]
    if result.pooled is None or result.pooled_ci is None:
        return Card(question, f"{name} {result.score:.2f}", f"the mean of {len(table)} cohorts, {span}", paragraphs)
    low, high = result.pooled_ci
    paragraphs[0] += f" They range {span}, each scored by a model of the others."
    if result.heterogeneity_p is not None and result.heterogeneity_p <= ALPHA:
        paragraphs.append(f"They differ by more than chance (I² = {result.i_squared:.0%}), and so may the next one.")
    detail = f"95% interval {low:.2f} to {high:.2f}, pooled over {len(table)} held-out cohorts"
    gauge = _score_gauge(result.metric, result.pooled, result.pooled_ci)
    answer = _graded(result.metric, result.pooled, result.pooled_ci)
    return Card(question, answer, detail, paragraphs, gauge, "plain" if low > chance else "unclear")


def _pooled_cards(result: PooledValidation) -> list[Card | None]:
    metric, (low, high), scores = result.metric, result.ci, result.cohorts[result.metric]
    finding = against_chance(metric, result.ci)
    overall = Card(
        "How well are these cohorts predicted?",
        _graded(metric, result.score, result.ci),
        f"95% interval {low:.2f} to {high:.2f}, pooled over {len(scores)} cohorts",
        list(filter(None, [finding or "That is better than chance.", result.ratio_words()])),
        _score_gauge(metric, result.score, result.ci),
        tone="unclear" if finding else "plain",
    )
    answer = "They differ" if result.heterogeneity_p <= ALPHA else "No clear difference"
    span = f"{METRIC_NAMES[metric]} from {scores.min():.2f} to {scores.max():.2f}"
    return [overall, Card("Do the cohorts agree?", answer, span, [result.agreement_words()])]


def cards(result: Result) -> list[Card]:
    found: list[Card | None] = []
    match result:
        case Analysis():
            scored = result.cross_validation
            found = [_performance_card(scored), *_model_cards(result, scored.score, scored.ci)]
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
        case PooledValidation():
            found = _pooled_cards(result)
        case CohortValidation():
            found = [_cohorts_card(result), *_model_cards(result, result.score, result.pooled_ci)]
    return [card for card in found if card is not None]
