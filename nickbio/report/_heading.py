"""What stands around the answer: the title, the size of the study, and what the reader must know."""

from typing import NamedTuple

from ..evaluation import Analysis, CohortValidation, Comparison, Controls, Performance, Result, Validation, _summary
from ..evaluation._performance._performance import score_words, unexplained_columns
from ..evaluation._pooled import PooledValidation
from ..evaluation._results._result import Summarised
from ..evaluation._saved_model import PANEL
from ..notes._note import Spelling, in_python
from ..notes._samples import LIKELY_BATCH, TRACKING_BATCH
from ..notes._scoring import OVERLAP_KEPT
from ..pl._words import outcome_words
from ._blocks import quoted
from ._names import model_title

_MAX_COUNTED_CLASSES = 4


class Alert(NamedTuple):
    headline: str
    text: str


def title(result: Result) -> str:
    if isinstance(result, PooledValidation):
        return f"Validating {result.signature_name} in {len(result.cohorts)} cohorts"
    if "target" not in result.params:
        return "Gene expression report"
    if isinstance(result, Comparison):
        return f"Comparing models that predict {outcome_words(result)}"
    if not isinstance(result, Validation):
        return f"Predicting {outcome_words(result)} from gene expression"
    return f"Validating {result.signature_name or 'a signature'} on {outcome_words(result)}"


def origin(result: Validation | PooledValidation) -> str:
    """Which model was validated, and what it was trained on."""
    training = result.params.get("training", {})
    refitted = training.get("recalibrated_on")
    again = f" It was recalibrated on {refitted:,} samples of a further cohort." if refitted else ""
    if result.model == "published" or "n_samples" not in training:
        return f"The model is a published list of genes and weights.{again}"
    model = f"“{model_title(training, result.training_metric or 'auc')}”" if "model" in training else "linear"
    if training.get("model") == PANEL:
        model = "a short signature, whose markers are weighted in the direction of their own association"
    # Recalibrating replaces the record of the target.
    target = "" if refitted else f" to predict {result.training_target or quoted([training['target']])}"
    if training.get("beta") == 0 and (settings := training.get("model_settings")) and settings["kernel"]:
        again = f" It does not use the network.{again}"
    return f"The model is {model}, trained on {training['n_samples']:,} samples{target}.{again}"


def _counts(result: Performance) -> str:
    if result.counts is not None:
        counts = result.counts.set_index("level")["n"]
    elif result.confusion is not None:
        counts = result.confusion.groupby("observed", sort=False, observed=True)["count"].sum()
    else:
        return ""
    if result.metric == "c_index":
        return f" ({counts.get('event', 0):,} events)"
    few = 0 < len(counts) <= _MAX_COUNTED_CLASSES
    return f" ({', '.join(f'{n:,} “{level}”' for level, n in counts.items())})" if few else ""


def facts(result: Result) -> list[str]:
    """The lines under the title."""
    scored = getattr(result, "cross_validation", result)
    nouns = {"n_samples": "samples", "n_genes": "genes", "n_edges": "network edges"}
    if isinstance(scored, Performance):
        nouns["n_samples"] += f" scored{_counts(scored)}"
    sizes = [f"{count:,} {noun}" for name, noun in nouns.items() if (count := getattr(result, name, None))]
    if isinstance(result, CohortValidation):
        sizes.insert(0, f"{result.table['n_samples'].sum():,} samples scored in {len(result.table)} cohorts")
        if n_overlap := result.table["n_overlap"].sum():
            sizes[0] += f", without {n_overlap:,} whose patients are in a training cohort too"
    if isinstance(result, Validation) and result.cohort:
        sizes[0] = f"In {result.cohort}: {sizes[0]}"
    if donors := result.params.get("group_columns"):
        sizes.append(f"split by {quoted(donors)}")
    return [" · ".join(sizes), *([origin(result)] if isinstance(result, Validation | PooledValidation) else [])]


def caveats(result: Result, spell: Spelling = in_python) -> list[str]:
    """As in the summary, but for batches, which have an alert."""
    notes = result.recorded_notes() if isinstance(result, Summarised) else []
    if isinstance(result, PooledValidation):
        return [*_summary.caveats(notes, spell), *result.caveats()]
    notes = [note for note in notes if note.kind not in (LIKELY_BATCH.name, TRACKING_BATCH.name)]
    more = result.caveats() if isinstance(result, Validation) else []
    return [*_summary.caveats(notes, spell), *more]


def alerts(result: Result, spell: Spelling = in_python) -> list[Alert]:
    notes = result.recorded_notes() if isinstance(result, Summarised) else []
    # Training patients have an alert of their own, which older results get too.
    warnings = [
        note
        for note in notes
        if note.weight == "warning" and (note.kind != OVERLAP_KEPT.name or isinstance(result, PooledValidation))
    ]
    return [*_design_alerts(result), *(Alert("Warning", note.words(spell)) for note in warnings)]


def _design_alerts(result: Result) -> list[Alert]:
    if isinstance(result, Validation) and len(result.overlap) and not result.n_overlap:
        text = f"{result.overlap['sample'].nunique():,} samples match training patients, which flatters the model."
        return [Alert("Warning: training patients were scored too", text)]
    if unknown := unexplained_columns(result.params):
        text = (
            "Its levels differ in expression and in outcome or follow-up, as batches do. So the scores and the verdict "
            "on this page compare samples within its levels only. If it is biology, name it in the option “biology”."
        )
        if (
            isinstance(result, Analysis | Performance)
            and result.overall_score is not None
            and result.overall_ci is not None
        ):
            overall = score_words(result.metric, result.overall_score, result.overall_ci)
            text += f" Only then does the score over all samples hold: {overall}."
        return [Alert(f"{quoted(unknown)} may be a batch", text)]
    if batches := result.params.get("batch_columns"):
        text = "So the scores and the verdict on this page compare samples within a batch only."
        return [Alert(f"The batch {quoted(batches)} tracks the outcome", text)]
    controls = result.controls if isinstance(result, Analysis) else result
    if isinstance(controls, Controls) and controls.batch_warning:
        text = (
            f"The outcome differs between batches (p = {controls.batch_p:.2g}). The model may have learnt the batch "
            "instead of the biology, so the scores on this page may not hold elsewhere. Confirm them in another cohort."
        )
        return [Alert("Warning: the batch predicts the outcome", text)]
    return []
