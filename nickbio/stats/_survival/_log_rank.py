"""The log-rank test."""

import numpy as np
from scipy import special


def log_rank_p(time: np.ndarray, event: np.ndarray, groups: np.ndarray, strata: np.ndarray | None = None) -> float:
    """Mantel's (1966) test that groups have the same hazard within strata. It is missing if none can be compared."""
    codes = np.unique(groups, return_inverse=True)[1]
    n_groups, strata = codes.max() + 1, np.zeros(len(time)) if strata is None else strata
    surplus, variance = np.zeros(n_groups), np.zeros((n_groups, n_groups))
    for rows in (strata == stratum for stratum in np.unique(strata)):
        times, slot = np.unique(time[rows], return_inverse=True)
        leaving, events = np.zeros((2, len(times), n_groups))
        np.add.at(leaving, (slot, codes[rows]), 1)
        np.add.at(events, (slot, codes[rows]), event[rows])
        at_risk = np.cumsum(leaving[::-1], axis=0)[::-1]
        n_at_risk, n_events = at_risk.sum(axis=1), events.sum(axis=1)
        shares = at_risk / n_at_risk[:, None]
        # The hypergeometric variance, which allows for ties.
        weights = n_events * (n_at_risk - n_events) / np.maximum(n_at_risk - 1, 1)
        surplus += events.sum(axis=0) - n_events @ shares
        variance += np.diag(weights @ shares) - shares.T @ (weights[:, None] * shares)
    if not (freedom := np.linalg.matrix_rank(variance, tol=1e-9)):
        return np.nan
    return float(special.chdtrc(freedom, surplus @ np.linalg.pinv(variance, 1e-9) @ surplus))
