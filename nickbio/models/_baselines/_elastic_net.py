"""The lasso and the elastic net, by coordinate descent along a path (Friedman, Hastie and Tibshirani 2010)."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator

from ..._jit import njit
from ...stats._outcomes._folds import Split, inner_splits
from ...stats._outcomes._outcome import Classes, Continuous, Outcome, Rows, Survival, survival_outcome
from ...stats._survival._curves import CoxLikelihood
from .._checks import coded_classes, refuse_counts
from .._contract import Abilities, ScoredClassifier

Likelihood = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""From linear predictors to the log-likelihood, its gradient, and a diagonal that stands in for its curvature."""

# As shares of the least penalty that keeps no gene.
_PENALTIES = np.geomspace(0.9, 0.03, 16)
_MAX_STEPS = 200
# The search ends after so many penalties that fit worse than the best. The smallest take by far the longest.
_PATIENCE = 3


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    genes: np.ndarray, weights: np.ndarray, gradient: np.ndarray, curvature: np.ndarray, l1: float, l2: float
) -> float:
    """Minimise the penalised quadratic over `weights` in place. Gives the change of the intercept."""
    bends, shift = genes**2 @ curvature, 0.0
    for sweep in range(200):
        step = gradient.sum() / curvature.sum()
        gradient -= step * curvature
        shift, largest = shift + step, 0.0
        for j in range(len(weights)):
            if weights[j] == 0 and sweep % 5:
                continue
            pull = bends[j] * weights[j]
            for i in range(len(gradient)):
                pull += genes[j, i] * gradient[i]
            step = np.sign(pull) * max(abs(pull) - l1, 0.0) / (bends[j] + l2) - weights[j]
            weights[j] += step
            largest = max(largest, abs(step))
            if not step:
                continue
            for i in range(len(gradient)):
                gradient[i] -= step * curvature[i] * genes[j, i]
        if largest < 1e-4 and not sweep % 5:
            break
    return shift


def likelihood(outcome: Outcome, column: int, weights: np.ndarray, rows: Rows) -> Likelihood:
    outcome, weights = outcome[rows], weights[rows]
    if isinstance(outcome, Survival):
        risk_sets = CoxLikelihood(outcome.time, outcome.event)

        def cox(predictor: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            local = risk_sets.at(predictor)
            return local.value, local.gradient, outcome.event - local.gradient + 1e-6

        return cox

    def exponential_family(predictor: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        if not isinstance(outcome, Classes):
            errors = outcome.values - predictor
            return -weights @ errors**2 / 2, weights * errors, weights
        member, fitted = outcome.indicators[:, column], special.expit(predictor)
        value = weights @ (member * predictor - np.logaddexp(0, predictor))
        return value, weights * (member - fitted), weights * np.maximum(fitted * (1 - fitted), 1e-4)

    return exponential_family


def path(
    genes: np.ndarray, at: Likelihood, penalties: np.ndarray, l1_ratio: float
) -> Iterator[tuple[np.ndarray, float]]:
    """The weights and intercept for each falling penalty, which is per sample. `genes` are standardised rows."""
    n = genes.shape[1]
    weights, intercept, predictor = np.zeros(len(genes)), 0.0, np.zeros(n)
    pulls = np.abs(genes @ at(predictor)[1])
    for penalty in n * penalties:
        l1, used = penalty * l1_ratio, weights != 0
        for attempt in range(_MAX_STEPS):
            # Only genes that the gradient would move off 0 need a visit.
            if not (wanted := (pulls > l1) & ~used).any() and attempt:
                break
            used |= wanted
            rows, own = genes[used], weights[used]
            for _ in range(_MAX_STEPS):
                intercept += _descend(rows, own, *at(predictor)[1:], l1, penalty - l1)
                before, predictor = predictor, own @ rows + intercept
                if np.abs(predictor - before).max() < 1e-2:
                    break
            weights[used], pulls = own, np.abs(genes @ at(predictor)[1])
        yield weights.copy(), intercept


class ElasticNet(BaseEstimator):
    """Linear or Cox regression on standardised genes, with the penalty of least cross-validated deviance."""

    def __init__(self, l1_ratio: float = 1.0, *, kind: str = "continuous", random_state: int | None = 0) -> None:
        self.l1_ratio = l1_ratio
        self.kind = kind
        self.random_state = random_state

    @property
    def abilities(self) -> Abilities:
        return Abilities(kinds=(self.kind,), network=False, shared_kernel=False, linear=True)

    def _outcome(self, y: ArrayLike) -> Outcome:
        return survival_outcome(y) if self.kind == "survival" else Continuous(np.asarray(y, dtype=float))

    def _tuned(
        self, genes: np.ndarray, among: Callable[[Rows], Likelihood], splits: list[Split]
    ) -> tuple[np.ndarray, float, float]:
        """The weights, the intercept and the penalty."""
        whole, n = among(slice(None)), genes.shape[1]
        _, gradient, curvature = whole(np.zeros(n))
        pull = np.abs(genes @ (gradient - curvature * gradient.sum() / curvature.sum())).max()
        penalties, merits = _PENALTIES * pull / n / self.l1_ratio, []
        parts = [(train, among(train)) for train, _ in splits]
        paths = [path(np.ascontiguousarray(genes[:, train]), part, penalties, self.l1_ratio) for train, part in parts]
        for fits in zip(*paths, strict=True):
            predictors = (weights @ genes + intercept for weights, intercept in fits)
            # The difference is the test samples' part, in a partial likelihood too.
            merits.append(
                sum(whole(one)[0] - part(one[train])[0] for one, (train, part) in zip(predictors, parts, strict=True))
            )
            if len(merits) - np.argmax(merits) > _PATIENCE:
                break
        penalties = penalties[: np.argmax(merits or [0]) + 1]
        *_, (weights, intercept) = path(genes, whole, penalties, self.l1_ratio)
        return weights, 0.0 if self.kind == "survival" else intercept, penalties[-1]

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: np.ndarray | None = None, sample_weight: np.ndarray | None = None
    ) -> Self:
        """Samples that share a value of `groups` stay together in the folds that choose the penalty."""
        values, outcome, unit = np.asarray(X, dtype=np.float64), self._outcome(y), 1.0
        refuse_counts(values)
        if isinstance(outcome, Continuous):
            unit = outcome.values.std() or 1.0
            outcome = Continuous(outcome.values / unit)
        center, spread = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
        genes = np.ascontiguousarray(((values - center) / spread).T)
        counts = np.ones(len(values)) if sample_weight is None else sample_weight / np.mean(sample_weight)
        groups = np.arange(len(values)) if groups is None else groups
        splits = inner_splits(outcome, groups, np.random.default_rng(self.random_state))
        fits = [self._tuned(genes, partial(likelihood, outcome, k, counts), splits) for k in range(outcome.n_scores)]
        weights, intercepts, self.penalty_ = map(np.array, zip(*fits, strict=True))
        self.coef_ = unit * weights / spread
        self.intercept_ = unit * intercepts - self.coef_ @ center
        return self

    def _scores(self, X: ArrayLike) -> np.ndarray:
        return np.asarray(X) @ self.coef_.T + self.intercept_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The number, or the log hazard ratio."""
        return self._scores(X)[:, 0]


class ElasticNetClassifier(ScoredClassifier, ElasticNet):
    """Logistic regression; beyond two classes, of each against the rest."""

    def __init__(self, l1_ratio: float = 1.0, *, kind: str = "classes", random_state: int | None = 0) -> None:
        super().__init__(l1_ratio, kind=kind, random_state=random_state)

    def _outcome(self, y: ArrayLike) -> Outcome:
        self.classes_, outcome = coded_classes(y)
        return outcome
