"""Whether a batch tracks the outcome, and how much of a score it accounts for."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from .._outcomes._outcome import Outcome


def _counted_once(outcome: Outcome, batches: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A group's like samples of one batch count once."""
    return np.unique(crossed(groups, batches, outcome.strata), return_index=True)[1]


def crossed(*codes: np.ndarray) -> np.ndarray:
    """A code from 0 for each combination that occurs."""
    joint = np.zeros(len(codes[0]), dtype=int)
    for one in codes:
        joint = np.unique(joint * (one.max() + 2) + one + 1, return_inverse=True)[1]
    return joint


def tracking_p_value(outcome: Outcome, batches: np.ndarray, groups: np.ndarray) -> float:
    """A test of the outcome between batches."""
    rows = _counted_once(outcome, batches, groups)
    return outcome[rows].batch_p_value(batches[rows]) if batches.max() else 1.0


def follow_up_p_value(outcome: Outcome, batches: np.ndarray, groups: np.ndarray) -> float:
    """A test of whether the batches differ in whose outcome is known."""
    rows = _counted_once(outcome, batches, groups)
    return outcome[rows].censoring_p_value(batches[rows]) if batches.max() else 1.0


def within(outcome: Outcome, batches: np.ndarray) -> Outcome:
    """The outcome, to be compared within these batches as well as its own."""
    return replace(outcome, batches=batches if outcome.batches is None else crossed(outcome.batches, batches))


def is_comparable(outcome: Outcome) -> bool:
    """Some batch holds samples whose outcomes differ."""
    return not np.isnan(outcome.score(np.zeros((len(outcome), outcome.n_scores))))


def level_means(columns: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return pd.DataFrame(columns).groupby(codes).transform("mean").to_numpy()


def shared_outcome(outcome: Outcome, codes: np.ndarray) -> float:
    """The share of the outcome's variance that lies between levels: 0 by chance, 1 if each level has one outcome."""
    response, n_levels = outcome.response, len(np.unique(codes))
    inside = ((response - level_means(response, codes)) ** 2).sum() / max(len(codes) - n_levels, 1)
    return float(1 - inside / ((response**2).sum() / (len(codes) - 1) or 1.0))


def further_p_value(outcome: Outcome, batches: np.ndarray) -> float:
    """An F-test of whether these batches say more of the outcome than its own do."""
    before = np.zeros(len(outcome), dtype=int) if outcome.batches is None else crossed(outcome.batches)
    after, response = crossed(before, batches), outcome.response
    left = ((response - level_means(response, after)) ** 2).sum()
    added, freedom = after.max() - before.max(), len(after) - after.max() - 1
    if not (added and freedom and left):
        return 1.0
    return float(special.fdtrc(added, freedom, max((response**2).sum() - left, 0) / added / (left / freedom)))


def explained_shares(outcome: Outcome, scores: np.ndarray, batches: np.ndarray) -> tuple[float, float, float]:
    """The score's lead over chance; the share of it that is lost within batches; and the share they reach alone."""
    lead = outcome.score(scores) - outcome.chance
    if not lead > 0:
        return 0.0, 0.0, 0.0
    lost = 1 - (within(outcome, batches).score(scores) - outcome.chance) / lead
    return lead, lost, (outcome.score(level_means(scores, batches)) - outcome.chance) / lead
