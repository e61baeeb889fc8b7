"""Applying a saved model to a cohort that has outcomes, and fitting its risks to that cohort."""

from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

import numpy as np
import pandas as pd

from .._errors import ArgumentError
from .._params import Params
from ..models._signature._clinical import JointModel, split_calibration
from ..models._signature._signature import Signature, prediction_table
from ..notes import Note
from ..notes._evaluation import RISKS_BEYOND_TRAINING, RISKS_OF_OTHER_HORIZON, RISKS_OF_UNKNOWN_UNIT
from ..stats._outcomes._accuracy import Accuracy
from ..stats._outcomes._calibration import Calibration
from ..stats._outcomes._outcome import Outcome, Survival
from ..stats._survival._baseline import GROUP_NAMES, Baseline, check_time, percentiles_of, risk_places
from ..stats._survival._times import reporting_time, same_time, trained_units
from ..stats._values._missing import filled, standardised
from ._performance._clinical import grouped

Harmonization = Literal["zscore", "center", "none"]


def _on_own_references(expression: pd.DataFrame, signature: Signature) -> pd.DataFrame:
    """Levelled by this cohort's means, so that a sample which lacks one reference gene keeps its level."""
    if not signature.reference_genes:
        return expression
    means = expression.reindex(columns=signature.genes).mean().fillna(0).to_numpy()
    return replace(signature, center=means).levelled(expression)


def harmonized(expression: pd.DataFrame, signature: Signature, method: Harmonization) -> pd.DataFrame:
    """Move each of the signature's genes, the columns here, onto its training distribution."""
    if method not in get_args(Harmonization):
        raise ArgumentError(f"harmonize is {method!r}. Use 'zscore', 'center' or 'none'.")
    if method == "none":
        return expression
    scaling = signature.spread if method == "zscore" else 1.0
    moved = standardised(_on_own_references(expression, signature), scale=method == "zscore") * scaling
    # The reference genes have done their work.
    moved.loc[:, expression.columns.isin(signature.reference_genes)] = 0
    return moved + signature.center


@dataclass(frozen=True)
class Timing:
    """The time that a validation's risks refer to."""

    at: float | None
    trained_at: float | None = None
    """The same in the training cohort's unit, if the signature can give a risk by then."""
    note: Note | None = None
    other_horizon: bool = False
    """The signature's probabilities are those of an event by another time."""


def timing(signature: Signature, outcome: Outcome, at: float | None, unit: str | None, column: str | None) -> Timing:
    """By default the time of the training cohort's figures, if enough of this cohort is followed so long."""
    own, trained_unit = reporting_time(outcome, at, unit), signature.provenance.get("time_unit")
    horizon = signature.provenance.get("horizon")
    if horizon and own and outcome.classes and not same_time(own, unit, horizon, trained_unit):
        return Timing(own, note=RISKS_OF_OTHER_HORIZON(trained=horizon, horizon=own), other_horizon=True)
    if (baseline := signature.baseline) is None or (follow_up := outcome.follow_up) is None:
        return Timing(own)
    factor = trained_units(follow_up, baseline, (unit, trained_unit), (column, signature.provenance.get("time")))
    if factor is None:
        whose = "training" if unit else "both cohorts"
        longest = f"{baseline.follow_up:g}"
        if trained_unit:
            whose, longest = "this cohort", f"{longest} {trained_unit}"
        note = RISKS_OF_UNKNOWN_UNIT(longest=follow_up.time.max(), trained=longest, whose=whose)
        return Timing(own, note=note)
    if at is not None:
        check_time(at, baseline.follow_up / factor, "the training cohort's", unit)
    elif isinstance(outcome, Survival):
        trained = (signature.provenance.get("at") or np.nan) / factor
        suits = outcome.time[outcome.event].min() <= trained <= np.quantile(outcome.time, 0.9)
        own = trained if suits else reporting_time(outcome, None, unit, limit=baseline.follow_up / factor)
    if own is None or own > baseline.follow_up / factor:
        return Timing(own, note=RISKS_BEYOND_TRAINING())
    return Timing(own, own * factor)


def frozen_predictions(
    model: Signature | JointModel, scores: np.ndarray, samples: pd.Index, outcome: Outcome, trained_at: float | None
) -> pd.DataFrame:
    """What the model says of this outcome. Only a model without cut-offs of its own is split at the median here."""
    probabilities = model.calibration.probabilities(scores) if model.calibration else None
    table = prediction_table(samples, scores, probabilities, outcome.classes, model.threshold)
    if model.baseline and trained_at is not None:
        table["probability" if outcome.classes else "risk"] = model.baseline.risk(scores, trained_at)
    if not isinstance(outcome, Survival):
        # A call needs a threshold from training. That a score is above 0 says nothing.
        return table if model.calibration else table.drop(columns="prediction", errors="ignore").dropna(axis="columns")
    if probabilities is not None:
        return table.assign(risk_group=np.take(GROUP_NAMES[2], probabilities[:, 1] > model.threshold))
    places = model.baseline.places(scores) if model.baseline else risk_places(scores, percentiles_of(scores), 2)
    return table.assign(**places)


def _on_these_levels(signature: Signature, expression: pd.DataFrame, method: Harmonization) -> Signature:
    """A signature that gives each sample by itself the score that it has after harmonisation.

    `expression` has all the cohort's genes.
    """
    if method == "none":
        return signature
    expression = _on_own_references(expression, signature)
    measured = expression.dropna(axis="columns", how="all")
    expression = pd.DataFrame(expression.reindex(columns=signature.genes).to_numpy(), columns=signature.genes)
    spread = expression.std(ddof=0).to_numpy()
    is_reference = expression.columns.isin(signature.reference_genes) & ~np.isnan(spread)
    kept = np.flatnonzero((spread > 1e-9) | is_reference)
    scaling = signature.spread[kept] / np.maximum(spread[kept], 1e-9) if method == "zscore" else 1.0
    weights, references = signature.weights[:, kept] * scaling, is_reference[kept]
    if references.any():
        weights[:, references] = -weights[:, ~references].sum(axis=1, keepdims=True) / references.sum()
    moved = replace(
        signature,
        genes=expression.columns[kept].tolist(),
        reference_genes=expression.columns[is_reference].tolist(),
        weights=weights,
        center=expression.mean().to_numpy()[kept],
        spread=spread[kept],
    )
    return moved.with_training_range(expression.to_numpy()[:, kept]).with_likeness(
        filled(measured.to_numpy()), measured.columns
    )


def _logistic_calibration(outcome: Outcome, scores: np.ndarray) -> Calibration:
    """The likeliest positive slope, or Platt's if the classes separate; and the offset that gives the observed rate."""
    accuracy, ones, centred = Accuracy(outcome), np.ones_like(scores), scores - scores.mean()
    slope = accuracy.logistic(np.c_[centred, ones])[0][0]
    if not slope > 0 and isinstance(platt := outcome.calibrate(centred), Calibration):
        slope = platt.slope
    return Calibration(slope, np.array([accuracy.logistic(ones, slope * centred[:, 0])[0][0] - slope * scores.mean()]))


def recalibrated(
    signature: Signature,
    expression: pd.DataFrame,
    method: Harmonization,
    *,
    scores: np.ndarray,
    outcome: Outcome,
    params: Params,
) -> Signature | None:
    """The same ranking of patients, with the gene levels of this cohort and the risks of its scored samples."""
    if not (len(outcome.classes) == 2 or isinstance(outcome, Survival)):
        return None
    threshold, fitted = outcome.threshold, None
    if outcome.classes:
        fitted = _logistic_calibration(outcome, scores)
        if wanted := signature.provenance.get("sensitivity"):
            threshold = Accuracy(outcome).threshold_for(wanted, fitted.probabilities(scores)[:, 1])
    n_groups = (signature.baseline or Baseline).n_groups
    trained = {name: value for name, value in signature.provenance.items() if name not in ("estimates", "at", "score")}
    return replace(
        _on_these_levels(signature, expression, method),
        kind=outcome.kind,
        classes=list(outcome.classes),
        threshold=threshold,
        joint=None,
        cohort_wide=False,
        provenance=cast(Params, trained) | params | {"covariates": [], "recalibrated_on": len(outcome)},
        **split_calibration(fitted or grouped(outcome.calibrate(scores), n_groups)),
    )
