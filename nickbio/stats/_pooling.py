"""One estimate from those of several cohorts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ._inference import CROSS_TRAINING


class Pooled(NamedTuple):
    value: float
    low: float
    high: float
    tau: float
    i_squared: float
    heterogeneity_p: float


def standard_errors(lows: ArrayLike, highs: ArrayLike) -> np.ndarray:
    """Those that 95% intervals imply."""
    return np.maximum((np.asarray(highs) - np.asarray(lows)) / (2 * special.ndtri(0.975)), 1e-6)


def random_effects(values: np.ndarray, errors: np.ndarray, *, cross_trained: bool = False) -> Pooled:
    """DerSimonian and Laird's (1986) mean with its 95% interval, τ, I², and the p-value of Cochran's Q.

    The variance between cohorts is known only from as many values as there are cohorts. The interval allows for that
    as Knapp and Hartung's (2003) does, whose variance is never below the plain one. It needs independent cohorts.
    Those that are `cross_trained` trained one another's models, so their sampling errors go together: that part of
    the variance is raised, and the degrees of freedom are Satterthwaite's.
    """
    weights, freedom = errors**-2.0, len(values) - 1.0
    q = weights @ (values - np.average(values, weights=weights)) ** 2
    excess, p_value = max(q - freedom, 0), float(special.chdtrc(freedom, q))
    between = excess / (weights.sum() - weights @ weights / weights.sum())
    weights = 1 / (errors**2 + between)
    mean = float(np.average(values, weights=weights))
    if cross_trained:
        shares = weights / weights.sum()
        of_cohorts = between * shares @ shares
        variance = CROSS_TRAINING * shares**2 @ errors**2 + of_cohorts
        freedom = freedom * (variance / of_cohorts) ** 2 if of_cohorts else np.inf
    else:
        variance = max(1, weights @ (values - mean) ** 2 / freedom) / weights.sum()
    reach = float(special.stdtrit(freedom, 0.975) * np.sqrt(variance))
    i_squared = float(excess / q) if excess else 0.0
    return Pooled(mean, mean - reach, mean + reach, float(np.sqrt(between)), i_squared, p_value)
