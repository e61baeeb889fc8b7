"""From the predictions for held-out samples to the figures of a `Performance`."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...notes import Note, notes_table
from ...notes._validation import LOG_RANK_OF_FIRST
from ...stats._inference import Estimate, inflation_within
from ...stats._outcomes._accuracy import Accuracy, Limits, dependent_clusters, log_odds, proportion
from ...stats._outcomes._outcome import Classes, Outcome, Survival
from ...stats._survival._curves import observed_risk
from ...stats._survival._log_rank import log_rank_p
from ._hazards import cox, group_tables, hazard_notes, hazard_ratios, time_auc
from ._headline import Headline
from ._patients import characteristics, outcome_counts

_ROC_GRID = np.linspace(0, 1, 101)
_SAMPLES_PER_BIN = 20


def _true_positive_rates(member: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> np.ndarray:
    slot = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (np.append(0, np.cumsum(np.bincount(slot, weights * side))) for side in (member, ~member))
    return np.interp(_ROC_GRID, alarms / alarms[-1], hits / hits[-1])


def _mean_rates(sets: list[tuple[Any, np.ndarray]], k: int) -> np.ndarray:
    """Averaged over folds at each false positive rate, and over batches as the AUC weighs them."""
    by_fold = []
    for outcome, scores in sets:
        batches = np.zeros(len(outcome)) if outcome.batches is None else outcome.batches
        weights = np.ones(len(outcome)) if outcome.weights is None else outcome.weights
        member = outcome.indicators[:, k]
        curves, pairs = [], []
        for rows in (batches == code for code in np.unique(batches)):
            if n_pairs := weights[rows & member].sum() * weights[rows & ~member].sum():
                curves.append(_true_positive_rates(member[rows], weights[rows], scores[rows, k]))
                pairs.append(n_pairs)
        if curves:
            by_fold.append(np.average(curves, axis=0, weights=pairs))
    return np.mean(by_fold, axis=0) if by_fold else _ROC_GRID * np.nan


def _roc(sets: list[tuple[Outcome, np.ndarray]], outcome: Outcome) -> pd.DataFrame:
    classes = outcome.classes
    curves = [
        pd.DataFrame({"class": name, "fpr": np.append(0, _ROC_GRID), "tpr": np.append(0, _mean_rates(sets, k))})
        for k, name in enumerate(classes if len(classes) > 2 else classes[1:])
        if len(classes) == 2 or k in outcome.values
    ]
    return pd.concat(curves, ignore_index=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class HeldOut:
    """One prediction a sample, by a model that never saw it."""

    outcome: Outcome
    predictions: pd.DataFrame
    scores: np.ndarray
    estimate: Estimate
    groups: np.ndarray
    sets: list[tuple[Outcome, np.ndarray]]
    """The test sets that the metric scores separately."""
    threshold: float | None
    covariates: pd.DataFrame | None
    at: float | None
    time_unit: str | None
    has_calls: bool = True
    """The model was trained on these classes, so that its `prediction` means something."""
    inflation: float = 1.0
    """The variance of a figure of these predictions, over what it would be if one frozen model had made them."""
    calibrated_by_fold: bool = False
    """Each fold turned its scores into risks by a rule of its own."""

    @cached_property
    def _clusters(self) -> np.ndarray | None:
        return dependent_clusters(self.groups)

    @cached_property
    def _chances(self) -> np.ndarray | None:
        column = self.predictions.get("probability" if self.outcome.classes else "risk")
        return None if column is None or column.isna().any() else column.to_numpy()

    @cached_property
    def _calls(self) -> np.ndarray:
        return pd.Index(self.outcome.classes).get_indexer(self.predictions["prediction"])

    @cached_property
    def _yes_no(self) -> Accuracy | None:
        if isinstance(self.outcome, Survival):
            return None if self.at is None else Accuracy(self.outcome.by(self.at), self._clusters, self.inflation)
        return Accuracy(self.outcome, self._clusters, self.inflation) if len(self.outcome.classes) == 2 else None

    def _observed(self, rows: np.ndarray | slice) -> Limits:
        """How often what `_chances` speak of came true."""
        inflation = inflation_within(len(self.scores[rows]) / len(self.scores), self.inflation)
        if (follow_up := self.outcome.follow_up) and self.at is not None:
            return observed_risk(follow_up.time[rows], follow_up.event[rows], self.at, inflation)
        happened = (self.outcome.values == (1 if self._yes_no else self._calls))[rows]
        clusters = None if self._clusters is None else self._clusters[rows]
        return proportion(happened, np.ones(len(happened)), clusters, inflation)

    def _in_order_of_score(self, predicted: np.ndarray) -> np.ndarray:
        """The scores, at the spread of the `predicted` risks, log odds or log hazards.

        A fold that holds many events was trained on few, and gives all its patients a low risk. Ranked across folds,
        risks would therefore seem to run against the outcome.
        """
        if not self.calibrated_by_fold or self.scores.shape[1] > 1:
            return predicted
        return self.scores[:, 0] * predicted.std() / (self.scores.std() or 1.0)

    def _calibration(self, chances: np.ndarray) -> pd.DataFrame:
        bins = np.array_split(
            np.argsort(self._in_order_of_score(chances)), np.clip(len(chances) // _SAMPLES_PER_BIN, 2, 10)
        )
        rows = [[chances[rows].mean(), *self._observed(rows), len(rows)] for rows in bins]
        return pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "n"])

    def _measures(self) -> dict[str, Limits]:
        if (accuracy := self._yes_no) is None:
            return {}
        measures = accuracy.calls(self._calls == 1) if self.outcome.classes and self.has_calls else {}
        if (chances := self._chances) is None:
            return measures
        measures |= accuracy.brier(chances) | accuracy.calibration(chances)
        if isinstance(self.outcome, Survival):
            log_hazard = np.log(-np.log1p(-np.clip(chances, 1e-300, 1 - 1e-16)))
            fit = cox(self.outcome, self._in_order_of_score(log_hazard)[:, None], self._clusters)
            measures["calibration_slope"] = tuple(fit.inflated(self.inflation).limits[0])
        else:
            measures["calibration_slope"] = accuracy.slope(self._in_order_of_score(log_odds(chances)))
        mean = (chances.mean(), np.nan, np.nan)
        return measures | {"mean_predicted": mean, "observed_rate": self._observed(slice(None))}

    def _tables(self) -> dict[str, pd.DataFrame]:
        outcome, tables = self.outcome, {}
        if isinstance(outcome, Classes):
            tables["roc"] = _roc(self.sets, outcome)
        if outcome.classes and self.has_calls:
            k, pairs = len(outcome.classes), pd.MultiIndex.from_product([outcome.classes] * 2)
            counts = np.bincount((outcome.values * k + self._calls)[outcome.known], minlength=k * k)
            tables["confusion"] = pairs.to_frame(index=False, name=["observed", "prediction"]).assign(count=counts)
        if self._chances is not None:
            tables["calibration"] = self._calibration(self._chances)
            if self._yes_no is not None:
                tables["decision_curve"] = self._yes_no.decision_curve(self._chances)
        if outcome.follow_up:
            tables["hazard_ratios"] = hazard_ratios(
                outcome.follow_up, self.scores, self.covariates, self._clusters, self.inflation
            )
        if isinstance(outcome, Survival):
            tables["time_auc"] = time_auc(outcome, self.scores, self.at, self.time_unit, self._clusters, self.inflation)
            tables |= group_tables(outcome, self.predictions, self.at, self._clusters, self.inflation)
        return tables

    def log_rank_p(self, notes: list[Note]) -> float | None:
        """Of the risk groups. It holds only if one frozen model made them."""
        if not isinstance(self.outcome, Survival):
            return None
        rows = np.arange(len(self.groups))
        if self._clusters is not None:
            rows = np.unique(self._clusters, return_index=True)[1]
            notes.append(LOG_RANK_OF_FIRST(n=len(rows)))
        outcome, groups = self.outcome[rows], self.predictions["risk_group"].to_numpy()[rows]
        p_value = log_rank_p(outcome.time, outcome.event, groups, outcome.batches)
        return p_value if np.isfinite(p_value) else None

    def performance(self, notes: list[Note]) -> dict[str, Any]:
        """The fields of a `Performance`."""
        found, interval = self._tables(), self.estimate.interval()
        measures = {self.outcome.metric: (self.estimate.value, *interval)}
        if (ratios := found.get("hazard_ratios")) is not None:
            notes = notes + hazard_notes(ratios)
            of_score = ratios.drop_duplicates("model")[["hazard_ratio", "low", "high"]].to_numpy()
            measures |= zip(("hazard_ratio", "adjusted_hazard_ratio"), of_score, strict=False)
        measures = {name: limits for name, limits in (measures | self._measures()).items() if np.isfinite(limits[0])}
        headlines = {item.name for item in fields(Headline)}
        found |= {name: float(limits[0]) for name, limits in measures.items() if name in headlines}
        found |= {f"{name}_ci": np.array(limits[1:]) for name, limits in measures.items() if f"{name}_ci" in headlines}
        rows = [[name, *limits] for name, limits in measures.items()]
        return found | {
            "metric": self.outcome.metric,
            "score": self.estimate.value,
            "ci": interval,
            "predictions": self.predictions.assign(**self.outcome.observed),
            "notes": notes_table(notes),
            "threshold": self.threshold,
            "at": self.at,
            "time_unit": self.time_unit if self.outcome.follow_up else None,
            "measures": pd.DataFrame(rows, columns=["measure", "value", "low", "high"]),
            "counts": outcome_counts(self.outcome),
            "characteristics": characteristics(self.outcome, self.covariates),
        }
