"""Whether a batch tracks the outcome."""

import numpy as np

from ._outcome import Outcome


def tracking_p_value(outcome: Outcome, batches: np.ndarray, groups: np.ndarray) -> float:
    """A test of the outcome between batches, in which a group's like samples of one batch count once."""
    rows = np.unique(np.c_[groups, batches, outcome.strata], axis=0, return_index=True)[1]
    return outcome[rows].batch_p_value(batches[rows]) if batches.max() else 1.0
