"""Fitting a NICK model on any subset of one cohort. `fit` and cross-validation both come here."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, Unpack

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from ...network import Network, Smoother
from ...network._smoother import ROUGH
from ...stats._outcomes._folds import Split
from ...stats._outcomes._outcome import Outcome
from .._contract import NO_SAMPLES, Fit, Prediction, SampleChanges, Samples, Trainer
from .._selection import selected_columns
from ._cohort import Cohort, ShiftedCohort
from ._geometry import NO_SMOOTHING, Geometry, Selected, SelectedGenes, SelectedPivots
from ._spaces import Solved, Space

_KEPT_OUTCOMES = 100


@dataclass(frozen=True, eq=False)
class Solution:
    """One setting, solved on one training set."""

    scores: np.ndarray
    """Of the test samples, without the intercept."""
    intercept: np.ndarray
    weights: Callable[[], np.ndarray]
    """Works out the weights on the genes, which cross-validation never needs."""
    network_shares: np.ndarray | None = None


def _near_best(merits: np.ndarray) -> np.ndarray:
    """The settings whose paired difference from the best is within one corrected standard error."""
    n_folds = merits.shape[-1]
    by_setting = merits.reshape(-1, n_folds)
    shortfall = by_setting[by_setting.mean(axis=1).argmax()] - merits
    error = 0.0
    if n_folds > 1:
        error = np.sqrt(shortfall.var(axis=-1, ddof=1) * (1 / n_folds + 1 / (n_folds - 1)))
    return np.argwhere(shortfall.mean(axis=-1) <= error + 1e-12)


def _within(train: np.ndarray, splits: list[Split]) -> list[Split]:
    return [(train[fit_on], train[score_on]) for fit_on, score_on in splits]


class KernelTrainer(Trainer):
    """Holds what folds share: kernels, which need no outcome, and each fold's selected genes."""

    releases_gil = True

    def __init__(
        self, model: BaseEstimator, samples: Samples, networks: list[Network], tolerance: float = Smoother.tolerance
    ) -> None:
        model.check_parameters()
        seed = check_random_state(model.random_state).randint(2**31)
        super().__init__(model, samples, networks, model.abilities, seed)
        self.cohort, self._tolerance = Cohort(samples.values, squared_loss=model.squared_loss), tolerance
        self._geometries: dict[tuple[Network | None, float], Geometry] = {}
        self._selections: dict[bytes, np.ndarray] = {}
        self._outcomes: dict[bytes, Outcome] = {}

    def with_networks(self, networks: list[Network]) -> Self:
        other = copy(self)
        other.networks = networks
        if not set(networks) <= set(self.networks):
            # A random network's kernel is used once, and must not pile up in the shared store.
            other._geometries = {}
        return other

    def with_samples(self, **changes: Unpack[SampleChanges]) -> Self:
        other = super().with_samples(**changes)
        other._selections = {}
        if "outcome" in changes:
            other._outcomes = {}
        if "values" in changes:
            other.cohort, other._geometries = Cohort(other.samples.values, squared_loss=self.model.squared_loss), {}
        return other

    def with_params(self, **params: object) -> Self:
        """The model with another `beta`, `C` or `select`."""
        other = copy(self)
        other.model = copy(self.model).set_params(**params)
        other.model.check_parameters()
        if "select" in params:
            other._geometries, other._selections = {}, {}
        return other

    def with_random_network(self, network: Network) -> Self:
        return self.with_networks([network]).rough()

    def rough(self) -> Self:
        """For the draws of a null distribution."""
        other = copy(self)
        # The ridge must dwarf the kernel's error: it does so for a scaled kernel, but an SVM has none.
        has_ridge = self.model.squared_loss or self.samples.outcome.kind == "survival"
        if has_ridge and self.model.normalize and max(self.model.Cs) <= 1 and self.model.select is None:
            other._tolerance, other._geometries = ROUGH, {}
        return other

    def with_signal(self, signal: np.ndarray, shift: np.ndarray, outcome: Outcome) -> Self:
        if self.model.select is not None:
            return super().with_signal(signal, shift, outcome)
        # Only the choice of genes reads `samples.values`, so they can stay as they are.
        other = self.with_samples(outcome=outcome)
        cohort = other.cohort = ShiftedCohort(self.cohort, signal, shift)
        networks = {None, *self.networks}
        other._geometries = {key: one.shifted(cohort) for key, one in self._geometries.items() if key[0] in networks}
        return other

    def settled(self, fit: Fit) -> Self:
        return self.with_params(beta=fit.beta, C=fit.C)

    def _used_networks(self) -> list[Network | None]:
        return [self.networks[0] if self.networks else None]

    def prepare(self, n_workers: int = 1) -> None:
        wanted = [(network, beta) for network in self._used_networks() for beta in self.model.betas]
        self.cohort.require(n_copies=len(set(wanted) - set(self._geometries)), n_workers=n_workers)
        for network, beta in wanted:
            self._geometry(network, beta, n_workers)

    def _geometry(self, network: Network | None, beta: float, n_jobs: int = 1) -> Geometry:
        key = (network, beta) if network is not None and beta else (None, 0.0)
        if key not in self._geometries:
            smoother = NO_SMOOTHING if key[0] is None else self.model.smoother(network, beta)
            smoother = replace(smoother, n_jobs=n_jobs, tolerance=self._tolerance)
            restricted = SelectedGenes if self.model.restrict == "genes" else SelectedPivots
            kind = Geometry if self.model.select is None else restricted
            geometry = kind(self.cohort, smoother, squared_loss=self.model.squared_loss)
            # From here on the folds are what runs in parallel.
            geometry.smoother = replace(smoother, n_jobs=1)
            self._geometries[key] = geometry
        return self._geometries[key]

    def _outcome(self, train: np.ndarray) -> Outcome:
        """Kept with its response and its order of events, which every random network needs again."""
        key = train.tobytes()
        if (outcome := self._outcomes.get(key)) is None:
            outcome = self.samples.outcome[train]
            if len(self._outcomes) < _KEPT_OUTCOMES:
                self._outcomes[key] = outcome
        return outcome

    def _selected(self, train: np.ndarray) -> np.ndarray | None:
        if self.model.select is None:
            return None
        key = train.tobytes()
        if key not in self._selections:
            values, outcome = self.samples.values[train], self.samples.outcome[train]
            self._selections[key] = selected_columns(self.model.select, values, outcome, self.samples.genes)
        return self._selections[key]

    def _weights(self, geometry: Geometry, train: np.ndarray, selected: Selected, dual: np.ndarray) -> np.ndarray:
        return geometry.weights(self.cohort.mixed(train, dual - dual.mean(axis=0)), selected)

    def _solution(
        self, geometry: Geometry, space: Space, train: np.ndarray, selected: Selected, solved: Solved
    ) -> Solution:
        dual, intercept = solved
        weights = partial(self._weights, geometry, train, selected, dual / space.scale)
        return Solution(space.predicted(dual), intercept, weights)

    def _paths(self, splits: list[Split], beta: float, Cs: list[float]) -> Iterator[list[Solution]]:
        """For each split, a solution for each of the rising `Cs`; each starts the next."""
        geometry = self._geometry(self._used_networks()[0], beta)
        for train, test in splits:
            selected, outcome = self._selected(train), self._outcome(train)
            space = geometry.space(train, test, selected, normalize=self.model.normalize)
            solutions, solved = [], (None, None)
            for C in Cs:
                solved = self.model.solve(space, outcome, C, solved[0])
                solutions.append(self._solution(geometry, space, train, selected, solved))
            yield solutions

    def _tune(self, train: np.ndarray) -> tuple[float, float, np.ndarray]:
        """Choose β and C by cross-validation within `train`, and return their out-of-fold scores.

        Of the settings that may be the best, take the least β and then the C nearest 1. On a cohort of
        the usual size the very best of a dozen is mostly noise.
        """
        outcome, betas, Cs = self.samples.outcome[train], self.model.betas, self.model.Cs
        splits = self._inner_splits(train)
        merits = np.empty((len(betas), len(Cs), len(splits)))
        scores = np.empty((len(betas), len(Cs), len(train), outcome.n_scores))
        for b, beta in enumerate(betas):
            for fold, path in enumerate(self._paths(_within(train, splits), beta, Cs)):
                score_on = splits[fold][1]
                scores[b][:, score_on] = [one.scores + one.intercept for one in path]
                merits[b, :, fold] = [outcome[score_on].score(scored[score_on]) for scored in scores[b]]
        b, c = min(_near_best(np.nan_to_num(merits)), key=lambda pair: (pair[0], abs(np.log(Cs[pair[1]]))))
        return betas[b], Cs[c], scores[b, c]

    def _solve(
        self, train: np.ndarray, test: np.ndarray, *, inner: bool
    ) -> tuple[Solution, float, float, np.ndarray | None]:
        """The solution, its β and C, and the inner scores if they were needed."""
        beta, C, inner_scores = self.model.betas[0], self.model.Cs[0], None
        splits = []
        if len(self.model.betas) * len(self.model.Cs) > 1:
            beta, C, inner_scores = self._tune(train)
        elif inner:
            splits, inner_scores = self._inner_splits(train), np.empty((len(train), self.samples.outcome.n_scores))
        *parts, whole = (path[0] for path in self._paths([*_within(train, splits), (train, test)], beta, [C]))
        for (_, score_on), part in zip(splits, parts, strict=True):
            inner_scores[score_on] = part.scores + part.intercept  # type: ignore[index]
        return whole, beta, C, inner_scores

    def predict(self, train: np.ndarray, test: np.ndarray, *, calibrate: bool = False) -> Prediction:
        solution, beta, C, inner_scores = self._solve(train, test, inner=calibrate)
        prediction = Prediction(solution.scores + solution.intercept, None, beta, C, inner_scores)
        return self._calibrated(prediction, train) if calibrate else prediction

    def fitted_weights(self, trains: list[np.ndarray]) -> list[np.ndarray]:
        model = self.model
        if model.average or model.select is not None or len(model.betas) * len(model.Cs) > 1:
            return super().fitted_weights(trains)
        # A network smooths a block of rows as quickly as one.
        geometry, directions = self._geometry(self._used_networks()[0], model.betas[0]), []
        for train in trains:
            space = geometry.space(train, NO_SAMPLES, None, normalize=model.normalize)
            dual = model.solve(space, self._outcome(train), model.Cs[0], None)[0]
            directions.append(self.cohort.mixed(train, dual - dual.mean(axis=0)) / space.scale)
        return np.split(geometry.weights(np.concatenate(directions), None), len(trains))

    def fit(self, train: np.ndarray, *, calibrate: bool = True) -> Fit:
        outcome = self.samples.outcome[train]
        solution, beta, C, inner_scores = self._solve(train, NO_SAMPLES, inner=calibrate)
        return Fit(
            weights=np.ascontiguousarray(solution.weights()),
            center=self.cohort.center(train),
            intercept=solution.intercept,
            selected=self._selected(train),
            beta=beta,
            C=C,
            calibration=outcome.calibrate(np.asarray(inner_scores)) if calibrate else None,
            inner_scores=inner_scores,
            network_shares=solution.network_shares,
        )
