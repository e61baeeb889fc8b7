"""How well held-out samples were predicted: the score, and the tables behind its figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..._params import Params
from ...stats._outcomes._outcome import METRICS
from ._headline import Headline

Interval: TypeAlias = Sequence[float] | np.ndarray
METRIC_NAMES = {metric: kind.metric_name for metric, kind in METRICS.items()}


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
    """What was done to the data: one sentence a row, in `note`, beside its record."""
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
    """From the samples read to those scored: each `step`, after the first a reason to leave out samples; the `n` that
    remain; and how many it `left_out`."""
    characteristics: pd.DataFrame | None = None
    """The outcome, follow-up and covariates of the samples scored: `variable`, `level`, `n`, `share`. A number has
    an empty level, and its `median` and quartiles `q1` and `q3`. Empty cells are the level "missing"."""
    joint: "Performance | None" = None
    """The same figures for the model of the covariates and expression together."""

    def findings(self) -> list[str]:
        score = f"{score_words(self.metric, self.score, self.ci)} on {self.n_samples:,} samples."
        return [score, *self.overall_words()]

    def overall_words(self) -> list[str]:
        """The score over all samples, if the headline is another."""
        if self.overall_score is None or self.overall_ci is None:
            return []
        names = " and ".join(map(repr, unexplained_columns(self.params)))
        return [
            f"That figure is within the levels of {names}, which may be a batch. Over all samples it is "
            f"{score_words(self.metric, self.overall_score, self.overall_ci)}, which holds only if {names} is biology."
        ]

    def ratio_words(self) -> str:
        """The hazard ratio, alone and adjusted, if there is one."""
        if self.hazard_ratio is None or self.hazard_ratio_ci is None:
            return ""
        words = f"The hazard ratio per standard deviation is {_ratio_words(self.hazard_ratio, self.hazard_ratio_ci)}"
        if self.adjusted_hazard_ratio is not None and self.adjusted_hazard_ratio_ci is not None:
            words += f", and {_ratio_words(self.adjusted_hazard_ratio, self.adjusted_hazard_ratio_ci)} adjusted"
        if (
            self.hazard_ratios is not None
            and (self.hazard_ratios.drop_duplicates("model")["proportional_p"] <= 0.05).any()
        ):
            return f"{words}; it changes over time."
        return f"{words}."


def unexplained_columns(params: Params) -> list[str]:
    """The columns of unknown meaning within whose levels a result compares samples."""
    return [decision["column"] for decision in params.get("design", []) if decision["role"] == "unexplained"]


def _ratio_words(ratio: float, ci: Interval) -> str:
    return f"{ratio:.2f} (95% interval {ci[0]:.2f} to {ci[1]:.2f})"


def score_words(metric: str, score: float, ci: Interval) -> str:
    return f"{METRIC_NAMES[metric]} {score:.3f} (95% interval {ci[0]:.3f} to {ci[1]:.3f})"


def difference_words(difference: float, ci: Interval) -> str:
    return f"{difference:+.3f} (95% interval {ci[0]:+.3f} to {ci[1]:+.3f})"
