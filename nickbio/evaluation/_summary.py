"""The answer in about 150 words: how well, by which genes, with the network's help or not, and what to know.

The command line, `summary()` and R print these lines, and the top of the report shares their parts.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..models._signature._signature import Signature
from ..notes import Note, Spelling
from ..notes._note import labelled
from ..notes._verbs import UNKNOWN_FEATURES
from ..stats._outcomes._outcome import METRICS, samples
from ._engine._network_test import PermutationTest
from ._performance._performance import METRIC_NAMES, Interval, Performance, difference_words, score_words
from ._results._result import Summarised
from ._verdict import ALPHA, ROUNDING, Verdict

_GRADES = ("Weak", "Moderate", "Good", "Excellent")
_GRADE_STARTS = {"auc": (0.65, 0.75, 0.9), "c_index": (0.65, 0.75, 0.9), "r2": (0.1, 0.3, 0.7)}
_N_DRIVERS = 6
_N_PATHWAYS, _MOST_PATHWAY_WORDS = 3, 14


def grade(metric: str, score: float, ci: Interval) -> str:
    """The score in a plain word. None is earned while the interval includes chance."""
    level = np.searchsorted(_GRADE_STARTS[metric], round(score, 2), side="right")
    if ci[0] > METRICS[metric].chance:
        return _GRADES[level]
    return "Uncertain" if level else "No clear signal"


def against_chance(metric: str, ci: Interval) -> str:
    """Nothing, if the score is clearly better."""
    if ci[0] > METRICS[metric].chance:
        return ""
    if ci[1] < METRICS[metric].chance:
        return "That is worse than chance."
    return "The interval includes chance."


def drivers(signature: Signature) -> dict[str, list[str]]:
    """The genes that move the score most, under what their higher expression speaks for."""
    effects = signature.weights * signature.spread
    if len(effects) > 1:
        sides = [repr(name) for name in signature.classes]
    else:
        effects = np.vstack([effects, -effects])
        sides = [repr(name) for name in signature.classes[::-1]]
        noun = "risk" if signature.kind == "survival" else "values"
        sides = sides or [f"higher {noun}", f"lower {noun}"]
    largest, found = effects.max(axis=0), dict[str, list[str]]()
    for gene in np.argsort(-largest, kind="stable")[:_N_DRIVERS]:
        if largest[gene] > 0:
            found.setdefault(sides[effects[:, gene].argmax()], []).append(signature.genes[gene])
    return {side: found[side] for side in sides if side in found}


class Standing(NamedTuple):
    """Of several models or signatures, by name."""

    leaders: list[str]
    """Those that no other clearly beats, the highest score first."""
    beaten_by: dict[str, list[str]]
    """For each of the rest, those that clearly beat it."""


def standing(table: pd.DataFrame, names: list[str]) -> Standing:
    """`table` has each one's paired `difference` from the first, with its interval and `fdr`."""
    clear, difference = (table["fdr"] <= ALPHA).to_numpy(), table["difference"].to_numpy()
    # Two whose differences from the first have intervals that do not overlap differ from each other too.
    beats = np.greater.outer(table["difference_low"].to_numpy(), table["difference_high"].to_numpy())
    beats &= np.logical_or.outer(clear, clear)
    beats[:, 0], beats[0] = clear & (difference > 0), clear & (difference < 0)
    order = np.argsort(-difference, kind="stable")
    better = {names[one]: [names[other] for other in order if beats[other, one]] for one in order}
    return Standing(
        [name for name, others in better.items() if not others],
        {name: others for name, others in better.items() if others},
    )


def caveats(notes: list[Note], spell: Spelling) -> list[str]:
    """What the figures cannot be read rightly without, warnings apart."""
    # What is said of all cohorts together need not be said of each.
    whole = {note.kind for note in notes if not note.about}
    briefs = [note.brief(spell) for note in notes if not (note.about and note.kind in whole)]
    return list(dict.fromkeys(filter(None, briefs)))


def summary_text(result: Summarised, spell: Spelling, lines: dict[str, str], more: Iterable[str] = ()) -> str:
    rows = [*lines.items(), ("Note", " ".join([*caveats(result.recorded_notes(), spell), *more]))]
    rows += [("Warning", note.words(spell)) for note in result.recorded_notes() if note.weight == "warning"]
    return "\n".join(labelled(label, text.strip()) for label, text in rows if text.strip())


def prediction_line(result: Summarised, metric: str, score: float, ci: Interval, how: str) -> str:
    if batches := " and ".join(map(repr, result.params.get("batch_columns", []))):
        how += f", comparing only samples with the same {batches}"
    words = f"{grade(metric, score, ci)}: {score_words(metric, score, ci)} {how}."
    return f"{words} {against_chance(metric, ci)}".strip()


def performance_line(result: Performance, how: str) -> str:
    sentences = [prediction_line(result, result.metric, result.score, result.ci, how)]
    if result.overall_score is not None:
        sentences.append(f"Over all samples it is {result.overall_score:.3f}.")
    if result.sensitivity is not None and result.specificity is not None:
        sentences.append(f"Sensitivity is {result.sensitivity:.0%} and specificity {result.specificity:.0%}.")
    return " ".join([*sentences, result.ratio_words()])


def drivers_line(signature: Signature | None, *, predicts: bool) -> str:
    if signature is None:
        return "This model has no weights on the genes, so no signature is saved."
    sides = "; ".join(f"{', '.join(genes)} towards {side}" for side, genes in drivers(signature).items())
    if not sides:
        return "No gene has a weight."
    doubt = "" if predicts else ", perhaps by chance"
    return f"{sides} (the heaviest of {len(signature.genes):,} genes{doubt})."


def pathways_words(leading: pd.DataFrame, positive: str | None, metric: str) -> str:
    side = (
        f" in {positive!r}" if positive else {"c_index": " at higher risk", "r2": " at higher values"}.get(metric, "")
    )
    named: list[str] = []
    for row in leading[leading["fdr"] <= ALPHA].head(_N_PATHWAYS).to_dict("records"):
        where = f" in {row['class']!r}" if "class" in row else ""
        words = f"{row['label']} ({'up' if row['statistic'] > 0 else 'down'}{where})"
        if named and len(" ".join([*named, words]).split()) > _MOST_PATHWAY_WORDS:
            break
        named.append(words)
    return f"Pathways{side}: {'; '.join(named)}." if named else f"No pathway passes an FDR of {ALPHA:.0%}."


def change_line(verdict: Verdict, subject: str, where: str = "") -> str:
    # "No evidence" would read as if the model itself had failed.
    said = verdict.word
    if said == "no evidence":
        said = "is not shown to help" if verdict.interval[0] > ROUNDING else "brings no clear gain"
    slight = ", but the change is too small to matter" if verdict.is_slight else ""
    rivals = f"; p = {verdict.p_value:.2g} against {verdict.rivals}" if verdict.rivals else ""
    change = f"{METRIC_NAMES[verdict.metric]} {difference_words(verdict.gain, verdict.interval)}{where}{rivals}"
    return f"{subject} {said}{slight}: {change}. {verdict.doubt()}".strip()


def why_no_network(result: Summarised) -> str:
    reasons = (note.words() for note in result.recorded_notes() if note.kind == UNKNOWN_FEATURES.name)
    return next(reasons, "No network was used.")


def network_line(result: Summarised, test: PermutationTest | None, *, is_headline: bool) -> str:
    if test is None:
        return why_no_network(result)
    name, others = test.params.get("network", "The network"), ""
    if test.networks is not None:
        best, *rest = test.networks.itertuples()
        name = f"The best of {len(test.networks)}, {best.network!r},"
        if helping := [repr(row.network) for row in rest if row.verdict == "helps"]:
            others = f" Also helping: {', '.join(helping)}."
    return change_line(test.full_verdict(), name, "" if is_headline else " in a fixed test model") + others


def ranking_lines(table: pd.DataFrame, names: list[str], scores: "pd.Series[float]") -> dict[str, str]:
    ranked = sorted(zip(names, scores, strict=True), key=lambda pair: -pair[1])
    leaders, beaten_by = standing(table, names)
    losers: dict[str, list[str]] = {}
    for name, better in beaten_by.items():
        losers.setdefault(", ".join(better), []).append(name)
    losses = "; ".join(f"{', '.join(worse)} clearly lost to {better}" for better, worse in losers.items())
    words = f"No clear winner: none differs clearly from {names[0]}."
    if losses:
        words = f"{leaders[0]} is clearly the best." if len(leaders) == 1 else f"{losses}."
    return {"Scores": ", ".join(f"{name} {score:.3f}" for name, score in ranked) + ".", "Ranking": words}


def covariates_line(table: pd.DataFrame, verdict: Verdict) -> str:
    alone, _, both = table.itertuples()
    words = f"Alone they reach {alone.score:.3f}. {change_line(verdict, 'Adding expression')}"
    if n_incomplete := getattr(both, "n_incomplete", 0):
        words += f" That leaves out {samples(n_incomplete)} with a missing covariate."
    return words


def controls_line(p_values: dict[str, float | None]) -> str:
    tested = {name: p for name, p in p_values.items() if p is not None}
    return " ".join(
        f"{'Beats' if p <= ALPHA else 'Not clearly above'} {name} (p = {p:.2g})." for name, p in tested.items()
    )
