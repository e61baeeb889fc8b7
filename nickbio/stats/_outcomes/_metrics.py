"""How well scores rank an outcome."""

import numpy as np

from ..._jit import njit


def class_pairs(positive: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """How many pairs of a positive and a negative sample are in the right order, ties counting half, of how many."""
    cases, controls = scores[positive], np.sort(scores[~positive])
    wins = controls.searchsorted(cases, "left") + controls.searchsorted(cases, "right")
    return int(wins.sum()) / 2, len(cases) * len(controls)


def weight_below(scores: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each score, the weight of the `others` that are lower, ties counting half."""
    order = np.argsort(others)
    so_far, others = np.append(0, np.cumsum(weights[order])), others[order]
    return (so_far[others.searchsorted(scores, "left")] + so_far[others.searchsorted(scores, "right")]) / 2


@njit(cache=True, nogil=True)
def event_pairs(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> tuple[float, float]:
    """For Harrell's C: how many pairs `risk` orders rightly, of those whose order of events is known."""
    half_wins, pairs = 0, 0
    for i in range(len(time)):
        if event[i]:
            # Without branches, so that the processor compares many at once.
            for j in range(len(time)):
                later = (time[j] > time[i]) | ((time[j] == time[i]) & ~event[j])
                half_wins += (later & (risk[i] > risk[j])) + (later & (risk[i] >= risk[j]))
                pairs += later
    return half_wins / 2, float(pairs)
