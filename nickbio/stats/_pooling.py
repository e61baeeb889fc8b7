"""One estimate from those of several cohorts."""

from typing import Any

import numpy as np
from scipy import special, stats

from ._inference import CROSS_TRAINING


def random_effects(values: np.ndarray, errors: np.ndarray) -> dict[str, Any]:
    """DerSimonian and Laird's (1986) mean with its 95% interval, τ, I², and the p-value of Cochran's Q.

    The cohorts trained one another's models, so their sampling errors go together. The variance between them is
    known only from as many values as there are cohorts, which Satterthwaite's degrees of freedom allow for.
    """
    weights, freedom = errors**-2.0, len(values) - 1
    q = weights @ (values - np.average(values, weights=weights)) ** 2
    excess = max(q - freedom, 0)
    between = excess / (weights.sum() - weights @ weights / weights.sum())
    weights = 1 / (errors**2 + between)
    mean = np.average(values, weights=weights)
    shares = weights / weights.sum()
    of_cohorts = between * shares @ shares
    variance = CROSS_TRAINING * shares**2 @ errors**2 + of_cohorts
    steadiness = freedom * (variance / of_cohorts) ** 2 if of_cohorts else np.inf
    return {
        "pooled": float(mean),
        "pooled_ci": mean + stats.t.ppf([0.025, 0.975], steadiness) * np.sqrt(variance),
        "tau": float(np.sqrt(between)),
        "i_squared": float(excess / q) if excess else 0.0,
        "heterogeneity_p": float(special.chdtrc(freedom, q)),
    }
