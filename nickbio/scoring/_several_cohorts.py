"""Validating frozen signatures on several cohorts, in which each patient counts once."""

from collections.abc import Mapping

import pandas as pd
from anndata import AnnData

from .._errors import DesignError, SignatureError, TargetError
from ..evaluation._performance._performance import METRIC_NAMES
from ..evaluation._pooled import PooledValidation, pooled_validation
from ..evaluation._validation import Validation
from ..get._column import required_column
from ..io._annotation._outside import Outside
from ..notes import Note
from ..notes._validation import COUNTED_ONCE, OTHER_HORIZONS, SHARED_UNCHECKED
from ..samples._named_cohorts import in_cohort
from ..stats._patients._duplicates import MIN_GENES, matching_samples
from ..stats._survival._times import same_time
from ._overlap import measured, share_unmatched
from ._trained_outcome import trained_outcome
from ._training_patients import under_names
from ._validation import Settings, validation


def _check(cohorts: Mapping[str, AnnData], settings: Mapping[str, Settings], sources: list[Outside]) -> None:
    """Refuse what the sample tables alone show to be wrong, before any cohort is scored."""
    metrics: dict[str, str] = {}
    for name, adata in cohorts.items():
        own = settings[name]
        with in_cohort(name):
            metrics.setdefault(trained_outcome(adata, own.outcome, sources)[2].metric, name)
            for column in (own.groups, own.batch, own.covariates, own.biology):
                for one in [column] if isinstance(column, str) else column or []:
                    required_column(adata, one, DesignError)
    if len(metrics) > 1:
        kinds = " and ".join(f"{name!r} by its {METRIC_NAMES[metric]}" for metric, name in metrics.items())
        raise TargetError(
            f"The cohorts would be judged differently, {kinds}, which cannot be pooled. Give each a `time`, or turn "
            "follow-up into two classes with `horizon`."
        )


def _same_patients(expression: pd.DataFrame, earlier: pd.DataFrame, name: str) -> tuple[pd.DataFrame, bool]:
    """The pairs of `sample` and `match` that are one patient, and whether enough genes were there to tell."""
    earlier = under_names(earlier, expression.columns)
    genes = expression.columns.intersection(earlier.columns)
    pairs = pd.DataFrame({"row": [], "match": [], "correlation": []}).astype({"row": int, "match": int})
    if len(genes):
        ours, theirs = expression[genes].to_numpy(), earlier[genes].to_numpy()
        pairs = matching_samples(ours, theirs)
        if share_unmatched(theirs, ours, genes, ~expression.index.isin(expression.index[pairs["row"]])):
            raise SignatureError(
                f"It shares patients with {name!r} who cannot be told one by one, and would count twice. Leave out "
                "one of the two cohorts, or the shared patients."
            )
    names = {"sample": expression.index[pairs["row"]], "first_cohort": name, "match": earlier.index[pairs["match"]]}
    return pd.DataFrame(names | {"correlation": pairs["correlation"]}), len(genes) >= MIN_GENES


def _horizon_notes(found: Mapping[str, Validation]) -> list[Note]:
    times = [(horizon, one.time_unit) for one in found.values() if (horizon := one.params["horizon"])]
    if all(same_time(*time, *times[0]) for time in times):
        return []
    return [OTHER_HORIZONS(horizons=list(dict.fromkeys(f"{time:g} {unit or ''}".strip() for time, unit in times)))]


def validation_of_several(
    cohorts: Mapping[str, AnnData], settings: Mapping[str, Settings], sources: list[Outside]
) -> PooledValidation:
    """A patient who is in several cohorts counts in the first that scores them."""
    _check(cohorts, settings, sources)
    found: dict[str, Validation] = {}
    alone: dict[str, Validation] = {}
    profiles: dict[str, pd.DataFrame] = {}
    shared, notes = [], []
    for name, adata in cohorts.items():
        with in_cohort(name):
            models = settings[name].applied(adata, sources)
            found[name] = alone[name] = validation(adata, settings[name], models)
            expression = models[0].expression[(models[0].reasons == "").to_numpy()]
            values, genes = measured(expression)
            profile, counted = pd.DataFrame(values, expression.index, genes), set()
            for other, earlier in profiles.items():
                pairs, checked = _same_patients(profile, earlier, other)
                if not checked:
                    notes.append(SHARED_UNCHECKED(cohorts=[other, name]))
                scored = pairs["sample"].isin(alone[name].predictions["sample"])
                if len(pairs := pairs[scored & pairs["match"].isin(alone[other].predictions["sample"])]):
                    shared.append(pairs.assign(cohort=name)[["cohort", *pairs]])
                    notes.append(COUNTED_ONCE(n=pairs["sample"].nunique(), cohort=name, first=other))
                    counted.update(pairs["sample"])
            if counted:
                found[name] = validation(adata, settings[name], models, counted=counted)
            profiles[name] = profile
    table = pd.concat(shared, ignore_index=True) if shared else None
    return pooled_validation(found, alone, table, notes + _horizon_notes(found))
