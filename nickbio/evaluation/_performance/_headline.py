"""The clinical figures that stand at the top level of an analysis and of a validation."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .._results._result import Summarised


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Headline(Summarised):
    """Figures of held-out samples, each `None` where it does not apply. `Performance.measures` has their intervals.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.get.result(adata, "cross_validate").hazard_ratio is None
    True
    """

    overall_score: float | None = None
    """The metric over all samples, where the headline compares them within a column of unknown meaning."""
    overall_ci: np.ndarray | None = None
    hazard_ratio: float | None = None
    """Per standard deviation of `score`."""
    hazard_ratio_ci: np.ndarray | None = None
    adjusted_hazard_ratio: float | None = None
    """The same with the covariates in the Cox model, among the samples that have them all."""
    adjusted_hazard_ratio_ci: np.ndarray | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    brier: float | None = None
    calibration_slope: float | None = None
    mean_predicted: float | None = None
    """The mean probability of the positive class, or of an event by the time `at`."""
    observed_rate: float | None = None
    """The share of the positive class, or Kaplan and Meier's risk by the time `at`."""
    at: float | None = None
    """The time that risks refer to: the horizon, or for survival a chosen one."""
    time_unit: str | None = None


def headline(result: Headline) -> dict[str, Any]:
    return {item.name: getattr(result, item.name) for item in fields(Headline) if item.name != "params"}
