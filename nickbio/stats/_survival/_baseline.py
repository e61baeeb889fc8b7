"""Turning survival scores into absolute risks and risk groups."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from ..._errors import ArgumentError
from ._cox import RiskSets, maximise

GROUP_NAMES = {2: ("low risk", "high risk"), 3: ("low risk", "intermediate risk", "high risk")}
# Per standard deviation. Scores without signal keep their order, and scores without error stay finite.
_SLOPES = (1e-3, 10.0)
CROWD = 5
"""A saved model holds no figure or level that rests on fewer patients than this."""
_MAX_STEPS = 40


@dataclass(frozen=True, eq=False)
class Baseline:
    """The risk of an event by time t is 1 - exp(-hazard(t) · exp(slope · (score - center)))."""

    slope: float
    center: float
    times: np.ndarray
    hazard: np.ndarray
    """Cumulative, at each of `times`, which are evenly spaced and date no event."""
    follow_up: float
    """The longest in training, rounded up, beyond which nothing is known."""
    percentiles: np.ndarray
    """The 0th to 100th of the training samples' out-of-fold scores, smoothed."""
    n_groups: int = 2
    """The risk groups were of equal size in training."""
    gradual: bool = False
    """The hazard rises in a straight line between `times`. Up to format 2 it rose in steps."""

    @classmethod
    def fit(cls, scores: np.ndarray, time: np.ndarray, event: np.ndarray) -> "Baseline":
        """Cox regression on out-of-fold scores. The slope stays positive: without signal, all get the mean risk."""
        center, spread = float(scores.mean()), float(scores.std()) or 1.0
        sets = RiskSets(time, event, (scores - center) / spread)
        slope = np.clip(maximise([sets], 1), *_SLOPES)
        sets.move_to(slope)
        times = _even_times(time)
        last = np.flatnonzero(np.diff(sets.times, append=np.inf))
        counts = np.diff(np.sort(time[event.astype(bool)]).searchsorted(sets.times[last], side="right"), prepend=0)
        hazard = _smooth_hazard(sets.times[last], np.diff(sets.hazard()[last], prepend=0), counts, times)
        percentiles = _smooth_percentiles(scores)
        return cls(slope[0] / spread, center, times, hazard, float(times[-1]), percentiles, gradual=True)

    def probabilities(self, scores: np.ndarray) -> None:
        """There are no classes to give a probability."""

    def risk(self, scores: np.ndarray, at: float) -> np.ndarray:
        hazard = np.append(0, self.hazard)[self.times.searchsorted(at, side="right")]
        if self.gradual:
            hazard = np.interp(at, np.append(0, self.times), np.append(0, self.hazard))
        return -np.expm1(-hazard * np.exp(np.minimum(self.slope * (scores[:, 0] - self.center), 300)))

    def places(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        return risk_places(scores, self.percentiles, self.n_groups)


def _even_times(time: np.ndarray) -> np.ndarray:
    """Round times up to just beyond the end of follow-up."""
    steps = np.outer(10.0 ** np.arange(-9, 18), [1, 2, 5]).ravel()
    step = steps[steps.searchsorted(time.max() / _MAX_STEPS)]
    times = np.round(step * np.arange(1, time.max() // step + 2), 9)
    # Follow-up that ends on one day for many patients is the study's own limit.
    is_shared = np.count_nonzero(time == time.max()) >= CROWD
    return np.append(times[times < time.max()], time.max()) if is_shared else times


def _smooth_hazard(event_times: np.ndarray, jumps: np.ndarray, counts: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The cumulative hazard at `times`, with the `jumps` of each `CROWD` of events spread evenly around their mean."""
    hazard, start, totals = np.zeros(len(times)), 0, np.append(0, counts.cumsum())
    for stop in range(1, len(totals)):
        n_here, n_later = totals[stop] - totals[start], totals[-1] - totals[stop]
        if stop < len(totals) - 1 and min(n_here, n_later) < CROWD:
            continue
        when, sizes, start = event_times[start:stop], jumps[start:stop], stop
        if sizes.sum() > 0:
            mean = np.average(when, weights=sizes)
            reach = np.sqrt(3 * np.average((when - mean) ** 2, weights=sizes)) + 1e-9 * times[-1]
            ramp = [max(mean - reach, 0), min(mean + reach, times[-1])]
            hazard += sizes.sum() * (np.interp(times, ramp, [0, 1]) if len(when) > 1 else times >= when[0])
    return hazard


def _smooth_percentiles(scores: np.ndarray) -> np.ndarray:
    """A line through the means of each `CROWD` of neighbouring scores, carried on to both ends."""
    ordered = np.sort(scores.ravel())
    crowds = np.array_split(np.arange(len(ordered)), min(max(len(ordered) // CROWD, 2), 100))
    places = np.array([100 * crowd.mean() / (len(ordered) - 1) for crowd in crowds])
    means = np.array([ordered[crowd].mean() for crowd in crowds])
    slopes = np.diff(means) / np.diff(places)
    ends = means[0] - slopes[0] * places[0], means[-1] + slopes[-1] * (100 - places[-1])
    return np.interp(np.arange(101), [0, *places, 100], [ends[0], *means, ends[1]])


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
        raise ArgumentError(f"`at` is {at!r}. Give a time above 0, in the unit of the follow-up.")
    if at > follow_up:
        raise ArgumentError(
            f"The time {at:g} lies beyond {whose} follow-up, which ends at {follow_up:g}{f' {unit}' if unit else ''}, "
            "so the risk by then is unknown. Give `at` an earlier time, in that unit."
        )
