"""One estimate from those of several cohorts."""

from typing import Any

import numpy as np
from scipy import special


def random_effects(values: np.ndarray, errors: np.ndarray) -> dict[str, Any]:
    """DerSimonian and Laird's (1986) mean with its 95% interval, τ, I², and the p-value of Cochran's Q."""
    weights, freedom = errors**-2.0, len(values) - 1
    q = weights @ (values - np.average(values, weights=weights)) ** 2
    excess = max(q - freedom, 0)
    between = excess / (weights.sum() - weights @ weights / weights.sum())
    weights = 1 / (errors**2 + between)
    mean = np.average(values, weights=weights)
    return {
        "pooled": float(mean),
        "pooled_ci": mean + special.ndtri([0.025, 0.975]) / np.sqrt(weights.sum()),
        "tau": float(np.sqrt(between)),
        "i_squared": float(excess / q) if excess else 0.0,
        "heterogeneity_p": float(special.chdtrc(freedom, q)),
    }
