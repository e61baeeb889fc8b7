"""How well scores rank an outcome."""

import numpy as np
from numba import njit


def auc(positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive sample outscores a negative one, with ties counting half."""
    cases, controls = scores[positive], np.sort(scores[~positive])
    if not (len(cases) and len(controls)):
        return np.nan
    wins = controls.searchsorted(cases, "left") + controls.searchsorted(cases, "right")
    return int(wins.sum()) / (2 * len(cases) * len(controls))


@njit(cache=True, nogil=True)
def c_index(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    """Harrell's C: of the pairs whose order of events is known, the share that `risk` orders rightly."""
    wins, pairs = 0.0, 0
    for i in range(len(time)):
        if event[i]:
            for j in range(len(time)):
                if time[j] > time[i] or (time[j] == time[i] and not event[j]):
                    wins += (risk[i] > risk[j]) + 0.5 * (risk[i] == risk[j])
                    pairs += 1
    return wins / pairs if pairs else 0.5


def r_squared(values: np.ndarray, predicted: np.ndarray) -> float:
    """The share of variance explained; below 0 when the mean would predict better."""
    total = np.sum((values - values.mean()) ** 2)
    return float(1 - np.sum((values - predicted) ** 2) / total) if total > 0 else 0.0
