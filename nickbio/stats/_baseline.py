"""Turning survival scores into absolute risks and risk groups."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from ._cox import RiskSets, maximise

GROUP_NAMES = {2: ("low risk", "high risk"), 3: ("low risk", "intermediate risk", "high risk")}
# Per standard deviation. Scores without signal keep their order, and scores without error stay finite.
_SLOPES = (1e-3, 10.0)


@dataclass(frozen=True, eq=False)
class Baseline:
    """The risk of an event by time t is 1 - exp(-hazard(t) · exp(slope · (score - center)))."""

    slope: float
    center: float
    times: np.ndarray
    hazard: np.ndarray
    """Cumulative, from each of `times` on."""
    follow_up: float
    """The longest in training, beyond which nothing is known."""
    percentiles: np.ndarray
    """The 0th to 100th of the training samples' out-of-fold scores."""
    n_groups: int = 2
    """The risk groups were of equal size in training."""

    @classmethod
    def fit(cls, scores: np.ndarray, time: np.ndarray, event: np.ndarray) -> "Baseline":
        """Cox regression on out-of-fold scores. The slope stays positive: without signal, all get the mean risk."""
        center, spread = float(scores.mean()), float(scores.std()) or 1.0
        sets = RiskSets(time, event, (scores - center) / spread)
        slope = np.clip(maximise([sets], 1), *_SLOPES)
        sets.move_to(slope)
        last = np.flatnonzero(np.diff(sets.times, append=np.inf))
        percentiles = percentiles_of(scores)
        return cls(slope[0] / spread, center, sets.times[last], sets.hazard()[last], float(time.max()), percentiles)

    def probabilities(self, scores: np.ndarray) -> None:
        """There are no classes to give a probability."""

    def risk(self, scores: np.ndarray, at: float) -> np.ndarray:
        hazard = np.append(0, self.hazard)[self.times.searchsorted(at, side="right")]
        return -np.expm1(-hazard * np.exp(np.minimum(self.slope * (scores[:, 0] - self.center), 300)))

    def places(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return risk_places(scores, self.percentiles, self.n_groups)


def percentiles_of(scores: np.ndarray) -> np.ndarray:
    return np.percentile(scores, np.arange(101))


def risk_places(scores: np.ndarray, percentiles: np.ndarray, n_groups: int) -> dict[str, np.ndarray]:
    """Each sample's `risk_group` and `percentile`, among scores that have these `percentiles`."""
    cuts = np.interp(100 * np.arange(1, n_groups) / n_groups, np.arange(101), percentiles)
    return {
        "risk_group": np.array(GROUP_NAMES[n_groups], dtype=object)[cuts.searchsorted(scores[:, 0])],
        "percentile": np.interp(scores[:, 0], percentiles, np.arange(101.0)),
    }


def check_time(at: float, follow_up: float, whose: str, unit: str | None) -> None:
    if not (isinstance(at, Real) and at > 0):
        raise ValueError(f"`at` is {at!r}. Give a time above 0, in the unit of the follow-up.")
    if at > follow_up:
        raise ValueError(
            f"The time {at:g} lies beyond {whose} follow-up, which ends at {follow_up:g}{f' {unit}' if unit else ''}, "
            "so the risk by then is unknown. Give `at` an earlier time, in that unit."
        )
