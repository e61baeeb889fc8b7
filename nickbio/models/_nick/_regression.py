"""Ridge and Cox regression with NICK's penalty."""

import warnings
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import assert_all_finite, column_or_1d

from ...stats._outcomes._outcome import Continuous, Outcome, Survival, survival_outcome
from ._base import NICKModel
from ._spaces import Solved, Space

_MAX_NEWTON_STEPS = 100


class NICKRidge(RegressorMixin, NICKModel):
    """Ridge regression whose weights are smooth on a gene network.

    It minimises ½ wᵀ(I + βB)w + ½C Σ_i (y_i - w·x_i - b)². With `normalize=False` and no network that is
    scikit-learn's `Ridge(alpha=1 / C)`. The parameters and attributes are those of `NICKClassifier`;
    `select` ranks genes by correlation, and `coef_` has one dimension.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> model = nb.models.NICKRidge(nb.get.network(adata)).fit(adata.to_df(), adata.obs["time"])
    >>> model.coef_.shape
    (1000,)
    """

    kind, loss, squared_loss = "continuous", "ridge regression", True

    def _outcome(self, y: ArrayLike) -> Outcome:
        values = column_or_1d(y, dtype=np.float64, warn=True)
        assert_all_finite(values, input_name="y")
        return Continuous(values)

    def solve(self, space: Space, outcome: Outcome, C: float, _start: np.ndarray | None) -> Solved:
        """:meta private:"""
        return space.ridge(outcome.response, C), np.array([outcome.values.mean()])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """w·x + b."""
        return self._scores(X)[:, 0]


class NICKCox(NICKModel):
    """Cox regression whose weights are smooth on a gene network.

    It minimises ½ wᵀ(I + βB)w - C ℓ(w), ℓ being the log partial likelihood with Efron's treatment of ties.
    With `normalize=False` and no network that is R's `coxph` with `ridge(theta=1 / C, scale=FALSE)`.
    `y` has two columns, the time and the event (1, or 0 if censored). The parameters and attributes are
    those of `NICKClassifier`; `select` ranks genes by Cox's score, and `coef_` has one dimension.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> X, y = adata.to_df(), adata.obs[["time", "event"]]
    >>> nb.models.NICKCox(nb.get.network(adata)).fit(X, y).score(X, y) > 0.7
    True
    """

    kind, loss = "survival", "Cox regression (with Efron's treatment of ties)"

    def _outcome(self, y: ArrayLike) -> Outcome:
        return survival_outcome(y)

    def solve(self, space: Space, outcome: Outcome, C: float, start: np.ndarray | None) -> Solved:
        """:meta private:"""
        outcome = cast(Survival, outcome)
        likelihood = outcome.likelihood
        dual = np.zeros(len(outcome)) if start is None else start[:, 0].copy()
        if space.descend(outcome.event, likelihood.slots, C, dual):
            return dual[:, None], np.zeros(1)
        risk = space.fitted(dual)
        local = likelihood.at(risk)
        for _ in range(_MAX_NEWTON_STEPS):
            response = local.curvature(risk[:, None])[:, 0] + local.gradient
            step = space.least_squares(local.curvature, response, C) - dual
            change = space.fitted(step)
            # Newton's error is the square of its last step.
            if np.abs(change).max() < 1e-5:
                return (dual + step)[:, None], np.zeros(1)
            objective = dual @ risk / (2 * C) - local.value
            for length in 0.5 ** np.arange(30):
                new_dual, new_risk = dual + length * step, risk + length * change
                local = likelihood.at(new_risk)
                if new_dual @ new_risk / (2 * C) - local.value <= objective + 1e-10 * abs(objective):
                    break
            dual, risk = new_dual, new_risk
        message = "Cox regression stopped before its optimum. Use normalize=True or a smaller C."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return dual[:, None], np.zeros(1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The log hazard ratio against the average training sample."""
        return self._scores(X)[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Harrell's C-index."""
        return survival_outcome(y).score(self._scores(X))
