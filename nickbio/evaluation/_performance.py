"""How well held-out samples were predicted: the score, and the tables behind its figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..stats._outcome import METRICS, Classes, Outcome, Survival
from ..stats._survival import kaplan_meier
from ._headline import Headline

METRIC_NAMES = {metric: kind.metric_name for metric, kind in METRICS.items()}
_ROC_GRID = np.linspace(0, 1, 101)
_SAMPLES_PER_BIN = 20


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Performance(Headline):
    """What cross-validation and external validation have in common.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.get.result(adata, "cross_validate").confusion.columns.tolist()
    ['observed', 'prediction', 'count']
    """

    metric: str
    """`"auc"`, `"c_index"` or `"r2"`."""
    score: float
    ci: np.ndarray
    """The 95% interval."""
    n_samples: int
    predictions: pd.DataFrame
    """One row a sample: `sample`, `score`, for classes `probability` and `prediction`, `observed`, and for
    survival `time`, with the event in `observed`, and `risk`, `risk_group` and `percentile`. With a horizon also
    `time`, `event` and the censoring `weight`, which is 0 where `observed` is "censored before ..."."""
    notes: pd.DataFrame
    """What was done to the data: one sentence a row, in `note`."""
    threshold: float | None = None
    """The probability above which `prediction` is the positive class."""
    roc: pd.DataFrame | None = None
    """`class`, `fpr`, `tpr`: the positive class's curve, or each class's against the rest."""
    confusion: pd.DataFrame | None = None
    """`observed`, `prediction`, `count`."""
    calibration: pd.DataFrame | None = None
    """Equal bins of probability or risk: `predicted`, `observed`, its interval `low` and `high`, and `n`."""
    survival: pd.DataFrame | None = None
    """Kaplan-Meier curves of the risk groups, from the lowest: `group`, `time`, `at_risk`, `events`, `censored`,
    `survival`, and its 95% band `low` and `high`."""
    measures: pd.DataFrame | None = None
    """`measure`, `value`, `low`, `high` (missing without an interval). The first is the metric. Then, where they
    apply: `hazard_ratio`, `adjusted_hazard_ratio`, `sensitivity`, `specificity`, `ppv`, `npv`, `brier`,
    `brier_base_rate`, `calibration_slope`, `calibration_intercept`, `mean_predicted`, `observed_rate`."""
    hazard_ratios: pd.DataFrame | None = None
    """Cox models: `model` ("alone" or "adjusted"), `term` (the score first), `hazard_ratio`, `low`, `high`,
    `p_value`, `proportional_p` (small if the ratio changes over time), `n`, `events`."""
    time_auc: pd.DataFrame | None = None
    """The AUC for an event by each `time`, weighted for censoring: `auc`, `low`, `high`, `events`, `at_risk`."""
    risk_groups: pd.DataFrame | None = None
    """`group`, `n`, `events`, the mean `predicted` risk by `at`, the `observed` one with `low` and `high`, and against
    the lowest group `hazard_ratio`, `ratio_low`, `ratio_high`."""
    decision_curve: pd.DataFrame | None = None
    """At each `threshold` of risk, the net benefit of treating by the `model` and of `treat_all`."""
    counts: pd.DataFrame | None = None
    """The samples scored: `n` of each `level`, which is a class, or "event" or "censored"."""
    flow: pd.DataFrame | None = None
    """From the samples read to those scored: each `step`, the `n` that remain, and how many it `left_out`."""
    characteristics: pd.DataFrame | None = None
    """The outcome, follow-up and covariates of the samples scored: `variable`, `level`, `n`, `share`. A number has
    an empty level, and its `median` and quartiles `q1` and `q3`. Empty cells are the level "missing"."""
    joint: "Performance | None" = None
    """The same figures for the model of the covariates and expression together."""

    def summary(self) -> str:
        """The result in plain words."""
        return f"{score_words(self.metric, self.score, self.ci)} on {self.n_samples:,} samples."


def score_words(metric: str, score: float, ci: Any) -> str:
    return f"{METRIC_NAMES[metric]} {score:.3f} (95% interval {ci[0]:.3f} to {ci[1]:.3f})"


def difference_words(difference: float, ci: Any) -> str:
    return f"{difference:+.3f} (95% interval {ci[0]:+.3f} to {ci[1]:+.3f})"


def notes_table(notes: list[str]) -> pd.DataFrame:
    return pd.DataFrame({"note": pd.Series(notes, dtype=object)})


def _true_positive_rates(member: np.ndarray, scores: np.ndarray) -> np.ndarray:
    slot = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (np.append(0, np.cumsum(np.bincount(slot, weights=w))) / w.sum() for w in (member, ~member))
    return np.interp(_ROC_GRID, alarms, hits)


def _mean_rates(sets: list[tuple[Any, np.ndarray]], k: int) -> np.ndarray:
    """Averaged over folds at each false positive rate, and over batches as the AUC weighs them."""
    by_fold = []
    for outcome, scores in sets:
        batches = np.zeros(len(outcome)) if outcome.batches is None else outcome.batches
        parts = [(outcome.indicators[batches == code, k], scores[batches == code, k]) for code in np.unique(batches)]
        if parts := [(member, scored) for member, scored in parts if member.any() and not member.all()]:
            pairs = [member.sum() * (~member).sum() for member, _ in parts]
            by_fold.append(np.average([_true_positive_rates(*part) for part in parts], axis=0, weights=pairs))
    return np.mean(by_fold, axis=0) if by_fold else _ROC_GRID * np.nan


def _roc(sets: list[tuple[Outcome, np.ndarray]]) -> pd.DataFrame:
    classes = sets[0][0].classes
    curves = [
        pd.DataFrame({"class": name, "fpr": np.append(0, _ROC_GRID), "tpr": np.append(0, _mean_rates(sets, k))})
        for k, name in enumerate(classes if len(classes) > 2 else classes[1:])
    ]
    return pd.concat(curves, ignore_index=True)


def _calibration(probability: np.ndarray, happened: np.ndarray) -> pd.DataFrame:
    bins = np.array_split(np.argsort(probability), np.clip(len(probability) // _SAMPLES_PER_BIN, 2, 10))
    n, observed = np.array([len(rows) for rows in bins]), np.array([happened[rows].mean() for rows in bins])
    z = 1.96
    middle, reach = observed + z**2 / (2 * n), z * np.sqrt(observed * (1 - observed) / n + z**2 / (4 * n**2))
    low, high = np.clip(np.array([middle - reach, middle + reach]) / (1 + z**2 / n), 0, 1)
    predicted = [probability[rows].mean() for rows in bins]
    return pd.DataFrame({"predicted": predicted, "observed": observed, "low": low, "high": high, "n": n})


def performance_tables(
    predictions: pd.DataFrame, outcome: Outcome, scores: np.ndarray, *, sets: list[tuple[Outcome, np.ndarray]]
) -> dict[str, Any]:
    """The tables of a `Performance`, from one score a sample and from the separately scored `sets`."""
    tables = {"predictions": predictions.assign(**outcome.observed)}
    if isinstance(outcome, Survival):
        high = scores[:, 0] > np.median(scores[:, 0])
        curves = {
            name: kaplan_meier(outcome.time[i], outcome.event[i])
            for name, i in [("low risk", ~high), ("high risk", high)]
            if i.any()
        }
        tables["survival"] = pd.concat(curves, names=["group"]).reset_index(0).reset_index(drop=True)
    if isinstance(outcome, Classes):
        k, codes = len(outcome.classes), pd.Index(outcome.classes).get_indexer(predictions["prediction"])
        pairs = pd.MultiIndex.from_product([outcome.classes] * 2, names=["observed", "prediction"])
        counts = np.bincount((outcome.values * k + codes)[outcome.known], minlength=k * k)
        tables |= {"roc": _roc(sets), "confusion": pairs.to_frame(index=False).assign(count=counts)}
        if predictions["probability"].notna().all():
            happened = outcome.values == (codes if k > 2 else 1)
            tables["calibration"] = _calibration(predictions["probability"].to_numpy(), happened)
    return tables
