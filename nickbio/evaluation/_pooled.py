"""The validations of a frozen model in several cohorts, taken together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._params import Params
from ..notes import Note, Spelling, notes_table
from ..notes._note import in_python
from ..notes._samples import EVENT, HORIZON, TWO_CLASSES, UNLABELLED
from ..notes._scoring import REPEATED_PATIENTS
from ..notes._verbs import NOT_RECALIBRATED
from ..stats._outcomes._outcome import METRICS, samples
from ..stats._pooling import Pooled, random_effects, standard_errors
from . import _summary
from ._performance._hazards import RATIO_COLUMNS
from ._results._result import Summarised
from ._validation import Validation, overlap_words
from ._verdict import ALPHA

RATIOS = ("hazard_ratio", "adjusted_hazard_ratio")
# Up to here the t quantile is more than twice the normal one.
_FEW_COHORTS = 3
# Said of every cohort, these would drown the summary. The table of cohorts gives their gist.
_ROUTINE = {kind.name for kind in (EVENT, HORIZON, TWO_CLASSES, UNLABELLED, REPEATED_PATIENTS)}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PooledValidation(Summarised):
    """The result of `tl.validate` on several cohorts. `score` and `ci` also stand under the metric's name.

    Examples
    --------
    >>> training = nb.datasets.simulate()
    >>> nb.tl.analyze(training, "outcome", n_repeats=1, network_key=False)
    >>> cohorts = {"Oslo": nb.datasets.simulate(rng=1), "Leiden": nb.datasets.simulate(rng=2)}
    >>> nb.get.result(nb.tl.validate(cohorts, "outcome", training), "validate").n_samples
    240
    """

    metric: str
    score: float
    """The mean by random effects, in which a cohort counts by its precision."""
    ci: np.ndarray
    auc: float | None = None
    auc_ci: np.ndarray | None = None
    c_index: float | None = None
    c_index_ci: np.ndarray | None = None
    r2: float | None = None
    r2_ci: np.ndarray | None = None
    hazard_ratio: float | None = None
    """Per standard deviation of the score within a cohort, pooled as a logarithm."""
    hazard_ratio_ci: np.ndarray | None = None
    adjusted_hazard_ratio: float | None = None
    """The same over the cohorts that have covariates, each adjusted for its own."""
    adjusted_hazard_ratio_ci: np.ndarray | None = None
    tau: float
    """The standard deviation of the cohorts' true scores."""
    i_squared: float
    """The share of the scores' variance that is more than sampling error."""
    heterogeneity_p: float
    n_samples: int
    n_overlap: int
    """The samples that were left out as training patients."""
    n_shared: int
    """The samples that were left out because an earlier cohort has their patients."""
    weight_lost: float
    """The share of the weight on missing genes, in the cohort that lacks most."""
    cohorts: pd.DataFrame
    """One row a `cohort`: `n_samples`, the metric under its name, `ci_low`, `ci_high`, any of the other figures that
    head a `Validation`, `n_overlap`, `n_shared`, `n_unscored`, `n_genes`, `weight_lost`, `overlap_checked`,
    `log_rank_p`, the `positive` level or event with its `n_positive`, and the settings.
    `score_alone` is with the shared patients, as in a validation of its own."""
    pooled: pd.DataFrame
    """One row a `measure`: `value`, `low`, `high`, `tau` (for a ratio, of its logarithm), `i_squared`,
    `heterogeneity_p`, `n_cohorts`."""
    measures: pd.DataFrame
    """Each `cohort`'s table of that name in a `Validation`. So are the next four."""
    predictions: pd.DataFrame
    characteristics: pd.DataFrame
    survival: pd.DataFrame | None = None
    comparison: pd.DataFrame | None = None
    signatures: pd.DataFrame | None = None
    """The `comparison`, pooled: `signature`, `score`, `ci_low`, `ci_high`, and against the first `difference`,
    `difference_low`, `difference_high`. With follow-up also `hazard_ratio`, `ratio_low`, `ratio_high`."""
    shared: pd.DataFrame | None = None
    """The pairs that are one patient: `cohort`, `sample`, `first_cohort`, `match`, `correlation`."""
    signature_name: str | None = None
    model: str | None = None
    training_target: str | None = None
    training_metric: str | None = None
    training_score: float | None = None
    notes: pd.DataFrame

    def recorded_notes(self) -> list[Note]:
        """:meta private:"""
        return [note for note in super().recorded_notes() if note.kind not in _ROUTINE]

    def ratio_words(self) -> str:
        """The pooled hazard ratio, alone and adjusted, if there is one."""
        sentences = []
        for row in self.pooled[self.pooled["measure"].isin(RATIOS)].itertuples():
            lead = "The hazard ratio per standard deviation is" if row.measure == "hazard_ratio" else "Adjusted, it is"
            some = f" in {row.n_cohorts} cohorts" if row.n_cohorts < len(self.cohorts) else ""
            interval = f"95% interval {row.low:.2f} to {row.high:.2f}; I² = {row.i_squared:.0%}"
            sentences.append(f"{lead} {row.value:.2f}{some} ({interval}).")
        return " ".join(sentences)

    def agreement_words(self) -> str:
        """How far the cohorts tell the same story."""
        n_clear, n_cohorts = (self.cohorts["ci_low"] > METRICS[self.metric].chance).sum(), len(self.cohorts)
        differ = "differ by more than chance" if self.heterogeneity_p <= ALPHA else "do not clearly differ"
        words = (
            f"{n_clear} of {n_cohorts} cohorts {'is' if n_clear == 1 else 'are'} clearly above chance. The cohorts "
            f"{differ} (I² = {self.i_squared:.0%}, p = {self.heterogeneity_p:.2g})."
        )
        if n_cohorts <= _FEW_COHORTS:
            words += " So few say little of how cohorts vary, which widens the pooled interval."
        return words

    def caveats(self) -> list[str]:
        """What the figures cannot be read rightly without."""
        sentences, table = [], self.cohorts
        if self.n_overlap:
            sentences.append(overlap_words(self.n_overlap))
        if not table["overlap_checked"].all():
            sentences.append("Overlap with the training patients could not be fully checked.")
        if n_unscored := table["n_unscored"].sum():
            sentences.append(f"{samples(n_unscored)} could not be scored.")
        worst = table.loc[table["weight_lost"].idxmax()]
        if round(worst["weight_lost"], 2):
            sentences.append(f"Missing genes carry up to {worst['weight_lost']:.0%} of the weight ({worst['cohort']}).")
        return sentences

    def summary(self, spell: Spelling = in_python) -> str:
        """The answer in labelled lines. `spell` writes an option as another front end names it."""
        which = "" if self.signatures is None else f" by {self.signature_name}"
        how = f"pooled over {len(self.cohorts)} cohorts ({self.n_samples:,} new samples){which}"
        prediction = _summary.prediction_line(self, self.metric, self.score, self.ci, how)
        lines = {
            "Prediction": f"{prediction} {self.ratio_words()}",
            "Cohorts": "; ".join(_cohort_words(row, self.metric) for _, row in self.cohorts.iterrows()) + ".",
            "Agreement": self.agreement_words(),
        }
        if self.signatures is not None:
            each = (f"{row.signature} {row.score:.3f}" for row in self.signatures.itertuples())
            lines["Signatures"] = ", ".join(each) + "."
        return _summary.summary_text(self, spell, lines, self.caveats())


def _cohort_words(row: pd.Series, metric: str) -> str:
    size = f"{row['n_samples']:,} samples"
    if row["positive"]:
        level = row["positive"] if pd.notna(row["horizon"]) else f"{row['target']} {row['positive']!r}"
        size = f"{level} in {row['n_positive']:,} of {row['n_samples']:,}"
    return f"{row['cohort']} {row[metric]:.3f} ({size})"


def _pool(estimates: pd.DataFrame, measure: str) -> dict[str, float]:
    """From columns of the value and the two ends of its interval. Empty unless two cohorts have the measure."""
    with np.errstate(divide="ignore"):
        rows = np.log(estimates.to_numpy(float)) if measure in RATIOS else estimates.to_numpy(float)
    values, lows, highs = rows[np.isfinite(rows).all(axis=1)].T
    if len(values) < 2:
        return {}
    found = random_effects(values, standard_errors(lows, highs))
    limits = np.array(found[:3])
    if measure in RATIOS:
        with np.errstate(over="ignore"):
            limits = np.exp(limits)
    elif measure in METRICS:
        limits = np.clip(limits, METRICS[measure].lowest, 1)
    return dict(zip(Pooled._fields, [*limits.tolist(), *found[3:]], strict=True)) | {"n_cohorts": len(values)}


def _signatures(comparison: pd.DataFrame, metric: str) -> pd.DataFrame:
    groups = {
        metric: ["score", "ci_low", "ci_high"],
        "difference": ["difference", "difference_low", "difference_high"],
    }
    if "hazard_ratio" in comparison:
        groups["hazard_ratio"] = RATIO_COLUMNS
    rows: list[dict[str, object]] = []
    for name, table in comparison.groupby("signature", sort=False):
        row: dict[str, object] = {"signature": name}
        for measure, columns in groups.items():
            pooled = _pool(table[columns], measure) if rows or measure != "difference" else {}
            row |= zip(columns, (pooled.get(end, np.nan) for end in ("value", "low", "high")), strict=True)
        rows.append(row)
    return pd.DataFrame(rows)


def _positives(one: Validation) -> dict[str, object]:
    """The level that a high score stands for, and its samples."""
    said = {note.kind: note.values for note in one.recorded_notes()}
    for kind in (HORIZON, TWO_CLASSES):
        if kind.name in said:
            return {"positive": said[kind.name]["positive"], "n_positive": said[kind.name]["n_positive"]}
    event = said.get(EVENT.name, {})
    return {"positive": event.get("level", ""), "n_positive": event.get("n_events", 0)}


def _row(name: str, one: Validation, alone: Validation) -> dict[str, object]:
    row: dict[str, object] = {"cohort": name, "n_samples": one.n_samples, one.metric: one.score}
    row |= {"ci_low": one.ci[0], "ci_high": one.ci[1]}
    if one.measures is not None:
        row |= zip(one.measures["measure"], one.measures["value"], strict=True)
    row |= {"n_shared": alone.n_samples - one.n_samples, "score_alone": alone.score}
    for field in ("n_overlap", "n_unscored", "n_genes", "weight_lost", "overlap_checked", "log_rank_p", "at"):
        row[field] = np.nan if getattr(one, field) is None else getattr(one, field)
    row |= _positives(one)
    params = one.params
    row |= {key: params.get(key) or "" for key in ("target", "time", "time_unit", "harmonize")}
    return row | {"horizon": params["horizon"] or np.nan, "covariates": ", ".join(params["covariates"])}


def _stacked(found: Mapping[str, Validation], field: str) -> pd.DataFrame | None:
    tables = {name: table for name, one in found.items() if (table := getattr(one, field)) is not None}
    return pd.concat(tables, names=["cohort"]).reset_index(0).reset_index(drop=True) if tables else None


def _notes(found: Mapping[str, Validation]) -> list[Note]:
    """What holds for every cohort is said once."""
    each = {
        name: [note for note in one.recorded_notes() if note.kind != NOT_RECALIBRATED.name]
        for name, one in found.items()
    }
    common = [note for note in next(iter(each.values())) if all(note in notes for notes in each.values())]
    said = [("Every cohort", note) for note in common]
    said += [(name, note) for name, notes in each.items() for note in notes if note not in common]
    return [note.of(f"{name}, {note.about}" if note.about else name) for name, note in said]


def pooled_validation(
    found: Mapping[str, Validation], alone: Mapping[str, Validation], shared: pd.DataFrame | None, notes: list[Note]
) -> PooledValidation:
    """`found` has each patient once, and `alone` is each cohort as if there were no others."""
    first = next(iter(found.values()))
    cohorts = pd.DataFrame([_row(name, one, alone[name]) for name, one in found.items()])
    names = ("measures", "predictions", "characteristics", "survival", "comparison")
    fields: dict[str, Any] = {name: _stacked(found, name) for name in names}
    measures, rows = fields["measures"], []
    for measure in (first.metric, *RATIOS):
        if row := _pool(measures.loc[measures["measure"] == measure, ["value", "low", "high"]], measure):
            fields |= {measure: row["value"], f"{measure}_ci": np.array([row["low"], row["high"]])}
            rows.append({"measure": measure, **row})
    fields |= {name: rows[0][name] for name in ("tau", "i_squared", "heterogeneity_p")}
    fields |= {name: int(cohorts[name].sum()) for name in ("n_samples", "n_overlap", "n_shared")}
    for name in ("signature_name", "model", "training_target", "training_metric", "training_score"):
        fields[name] = getattr(first, name)
    params: Params = {
        "cohorts": list(found),
        "training": first.params["training"],
        "frozen_groups": first.params["frozen_groups"],
        "rng": first.params["rng"],
        "versions": first.params["versions"],
    }
    return PooledValidation(
        metric=first.metric,
        score=fields[first.metric],
        ci=fields[f"{first.metric}_ci"],
        weight_lost=float(cohorts["weight_lost"].max()),
        cohorts=cohorts,
        pooled=pd.DataFrame(rows),
        signatures=None if first.comparison is None else _signatures(fields["comparison"], first.metric),
        shared=shared,
        notes=notes_table(notes + _notes(found)),
        params=params,
        **fields,
    )
