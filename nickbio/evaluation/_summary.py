"""The answer in about 150 words: how well, by which genes, with the network's help or not, and what to know.

The command line, `summary()` and R print these lines, and the top of the report shares their parts.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ..models._signature._signature import Signature
from ..notes import Note, Spelling
from ..notes._note import labelled
from ..notes._verbs import UNKNOWN_FEATURES
from ..stats._outcomes._outcome import METRICS
from ._performance._performance import METRIC_NAMES, Interval, Performance, difference_words, score_words
from ._results._result import Summarised
from ._verdict import ALPHA, ROUNDING, Verdict

if TYPE_CHECKING:
    from ._analysis import Analysis
    from ._cohorts import CohortValidation
    from ._comparison import Comparison
    from ._controls import Controls
    from ._validation import Validation

_GRADES = ("Weak", "Moderate", "Good", "Excellent")
_GRADE_STARTS = {"auc": (0.65, 0.75, 0.9), "c_index": (0.65, 0.75, 0.9), "r2": (0.1, 0.3, 0.7)}
_N_DRIVERS = 6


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


def validation_caveats(result: "Validation") -> list[str]:
    sentences = []
    if result.n_overlap:
        sentences.append(f"{result.n_overlap:,} samples were left out as training patients.")
    if not result.overlap_checked:
        fully = "fully " if result.n_overlap or result.comparison is not None else ""
        sentences.append(f"Overlap with the training patients could not be {fully}checked.")
    if result.n_missing_genes:
        lost = f"with {result.weight_lost:.0%} of its weight"
        sentences.append(f"{result.n_missing_genes:,} of the signature's genes were missing, {lost}.")
    if result.cohort_wide and any(
        one is not None for one in (result.mean_predicted, result.confusion, result.risk_groups)
    ):
        sentences.append("Risks and calls rest on harmonising the whole cohort, and do not hold for a patient alone.")
    return sentences


def _text(result: Summarised, spell: Spelling, lines: dict[str, str], more: Iterable[str] = ()) -> str:
    rows = [*lines.items(), ("Note", " ".join([*caveats(result.recorded_notes(), spell), *more]))]
    rows += [("Warning", note.words(spell)) for note in result.recorded_notes() if note.weight == "warning"]
    return "\n".join(labelled(label, text.strip()) for label, text in rows if text.strip())


def _prediction(result: Summarised, metric: str, score: float, ci: Interval, how: str) -> str:
    if batches := " and ".join(map(repr, result.params.get("batch_columns", []))):
        how += f", comparing only samples with the same {batches}"
    words = f"{grade(metric, score, ci)}: {score_words(metric, score, ci)} {how}."
    return f"{words} {against_chance(metric, ci)}".strip()


def _performance(result: Performance, how: str) -> str:
    sentences = [_prediction(result, result.metric, result.score, result.ci, how)]
    if result.overall_score is not None:
        sentences.append(f"Over all samples it is {result.overall_score:.3f}.")
    if result.sensitivity is not None and result.specificity is not None:
        sentences.append(f"Sensitivity is {result.sensitivity:.0%} and specificity {result.specificity:.0%}.")
    return " ".join([*sentences, result.ratio_words()])


def _drivers(signature: Signature | None, *, predicts: bool) -> str:
    if signature is None:
        return "This model has no weights on the genes, so no signature is saved."
    sides = "; ".join(f"{', '.join(genes)} towards {side}" for side, genes in drivers(signature).items())
    if not sides:
        return "No gene has a weight."
    doubt = "" if predicts else ", perhaps by chance"
    return f"{sides} (the heaviest of {len(signature.genes):,} genes{doubt})."


def _change(verdict: Verdict, subject: str, where: str = "") -> str:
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


def _network(result: "Analysis | CohortValidation", *, is_headline: bool) -> str:
    if (test := result.network_test) is None:
        return why_no_network(result)
    name, others = test.params.get("network", "The network"), ""
    if test.networks is not None:
        best, *rest = test.networks.itertuples()
        name = f"The best of {len(test.networks)}, {best.network!r},"
        if helping := [repr(row.network) for row in rest if row.verdict == "helps"]:
            others = f" Also helping: {', '.join(helping)}."
    return _change(test.full_verdict(), name, "" if is_headline else " in a fixed test model") + others


def _covariates(table: pd.DataFrame | None, metric: str) -> str:
    from ._controls import added_verdict  # its module needs the comparison's, which needs this one

    if table is None:
        return ""
    alone, _, both = table.itertuples()
    words = f"Alone they reach {alone.score:.3f}. {_change(added_verdict(table, metric), 'Adding expression')}"
    if n_incomplete := getattr(both, "n_incomplete", 0):
        words += f" That leaves out {n_incomplete:,} with a missing covariate."
    return words


def _controls(controls: "Controls") -> str:
    tests = {"shuffled outcomes": controls.label_p, "random genes": controls.genes_p}
    return " ".join(
        f"{'Beats' if p <= ALPHA else 'Not clearly above'} {name} (p = {p:.2g})."
        for name, p in tests.items()
        if p is not None
    )


def of_analysis(result: "Analysis", spell: Spelling) -> str:
    found, test, more = result.cross_validation, result.network_test, []
    how = f"for {result.params['target']!r}, cross-validated on {result.n_samples:,} samples"
    lines = {
        "Prediction": _performance(found, how),
        "Drivers": _drivers(result.signature, predicts=found.ci[0] > METRICS[result.metric].chance),
        "Network": _network(result, is_headline=test is not None and test.observed == found.score),
    }
    if (loan := result.borrowing) is not None:
        lines["Borrowing"] = _change(loan.full_verdict(), "Borrowing")
        if not loan.sources["overlap_checked"].all():
            more.append("Overlap with the borrowed patients could not be checked, and would flatter the gain.")
    if result.controls is not None:
        lines["Covariates"] = _covariates(result.controls.covariates, result.metric)
        lines["Controls"] = _controls(result.controls)
        if result.controls.batch_warning and not result.params.get("batch_columns"):
            more.append("The batch predicts the outcome, so the score may not hold elsewhere.")
    if (short := result.short_signature) is not None:
        lines["Signature"] = f"{short.n_genes} genes alone reach {score_words(short.metric, short.score, short.ci)}."
    return _text(result, spell, lines, more)


def _ranking(table: pd.DataFrame, names: list[str], scores: "pd.Series[float]") -> dict[str, str]:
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


def of_validation(result: "Validation", spell: Spelling) -> str:
    which = "" if result.comparison is None else f" by {result.signature_name}"
    lines = {
        "Prediction": _performance(
            result, f"for {result.params['target']!r}{which}, on {result.n_samples:,} new samples"
        )
    }
    if result.mean_predicted is not None and result.observed_rate is not None:
        by = "" if result.at is None else f" by {result.at:g} {result.time_unit or ''}".rstrip()
        lines["Risks"] = (
            f"The mean predicted risk{by} is {result.mean_predicted:.0%}; {result.observed_rate:.0%} was observed."
        )
    lines["Covariates"] = _covariates(result.covariates, result.metric)
    if (table := result.comparison) is not None:
        lines |= _ranking(table, table["signature"].tolist(), table["score"])
    return _text(result, spell, lines, validation_caveats(result))


def of_comparison(result: "Comparison", spell: Spelling) -> str:
    table, metric = result.table, result.metric
    best = table.loc[table[metric].idxmax()]
    which = best["model"] if len(table) == 1 else f"{best['model']}, the highest of {len(table)}"
    how = f"for {result.params['target']!r} by {which}, cross-validated on {result.n_samples:,} samples"
    lines = {"Prediction": _prediction(result, metric, best[metric], (best["ci_low"], best["ci_high"]), how)}
    if len(table) > 1:
        lines |= _ranking(table, table["model"].tolist(), table[metric])
    return _text(result, spell, lines)


def of_cohorts(result: "CohortValidation", spell: Spelling) -> str:
    table, metric, more = result.table, result.metric, []
    each = ", ".join(f"{row.cohort} {row.score:.3f}" for row in table.itertuples()) + "."
    if result.heterogeneity_p is not None and result.heterogeneity_p <= ALPHA:
        each += " They differ by more than chance."
    if n_overlap := table["n_overlap"].sum():
        more.append(f"{n_overlap:,} samples were left out as training patients.")
    over = f"over {len(table)} held-out cohorts ({table['n_samples'].sum():,} samples)"
    if result.pooled is None or result.pooled_ci is None:
        lines = {"Prediction": f"The mean {METRIC_NAMES[metric]} {over} is {result.score:.3f}.", "Cohorts": each}
        return _text(result, spell, lines, more)
    lines = {
        "Prediction": _prediction(result, metric, result.pooled, result.pooled_ci, f"pooled {over}"),
        "Cohorts": each,
        "Drivers": _drivers(result.signature, predicts=result.pooled_ci[0] > METRICS[metric].chance),
        "Network": _network(result, is_headline=False),
    }
    if result.signature is not None and result.signature.cohort_wide:
        more.append("The saved model scores cohorts, and not single patients.")
    return _text(result, spell, lines, more)
