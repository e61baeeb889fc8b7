"""Fitting a NICK model on any subset of one cohort. `fit` and cross-validation both come here."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import check_random_state

from ..network import Network, Smoother
from ..stats._calibration import Calibration
from ..stats._folds import inner_splits
from ..stats._outcome import Outcome
from ._geometry import Cohort, Geometry, SelectedGenes, SelectedPivots
from ._selection import selected_columns
from ._spaces import Space

if TYPE_CHECKING:
    from ._base import NICKModel

_NONE = np.empty(0, dtype=int)


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model fitted on the training samples says of the test samples."""

    scores: np.ndarray
    probabilities: np.ndarray | None = None
    beta: float = np.nan
    C: float = np.nan
    inner_scores: np.ndarray | None = None
    """Out-of-fold scores of the training samples themselves."""
    seconds: float = np.nan


@dataclass(frozen=True, eq=False)
class Fit:
    """A linear model: scores are (X - center) weightsᵀ + intercept."""

    weights: np.ndarray
    center: np.ndarray
    intercept: np.ndarray
    beta: float
    C: float
    selected: np.ndarray | None
    calibration: Calibration | None


def _near_best(merits: np.ndarray) -> np.ndarray:
    """The settings whose paired difference from the best is within one corrected standard error."""
    n_folds = merits.shape[-1]
    by_setting = merits.reshape(-1, n_folds)
    shortfall = by_setting[by_setting.mean(axis=1).argmax()] - merits
    error = 0.0
    if n_folds > 1:
        error = np.sqrt(shortfall.var(axis=-1, ddof=1) * (1 / n_folds + 1 / (n_folds - 1)))
    return np.argwhere(shortfall.mean(axis=-1) <= error + 1e-12)


class Trainer:
    """Holds what folds share: kernels, which need no outcome, and each fold's selected genes."""

    releases_gil = True

    def __init__(
        self,
        model: NICKModel,
        values: Any,
        genes: Any,
        *,
        network: Network | None,
        outcome: Outcome,
        groups: np.ndarray,
        tolerance: float = Smoother.tolerance,
    ) -> None:
        model.check_parameters()
        self.model, self.network, self.outcome, self.groups = model, network, outcome, groups
        self.cohort = Cohort(values)
        self._genes, self._tolerance = genes, tolerance
        self._seed = check_random_state(model.random_state).randint(2**31)
        self._geometries: dict[float, Geometry] = {}
        self._selections: dict[bytes, np.ndarray] = {}

    def with_network(self, network: Network) -> Trainer:
        other = copy(self)
        other.network, other._geometries = network, {}
        return other

    def with_outcome(self, outcome: Outcome) -> Trainer:
        other = copy(self)
        other.outcome, other._selections = outcome, {}
        return other

    def with_penalty(self, *, beta: Any, C: Any) -> Trainer:
        other = copy(self)
        other.model = copy(self.model).set_params(beta=beta, C=C)
        other.model.check_parameters()
        return other

    def with_selection(self, n_genes: int) -> Trainer:
        other = copy(self)
        other.model = copy(self.model).set_params(select=n_genes)
        other._geometries, other._selections = {}, {}
        return other

    def prepare(self, n_workers: int = 1) -> None:
        """Compute the kernels now, so that workers do not each compute them."""
        missing = [beta for beta in self.model.betas if beta not in self._geometries]
        self.cohort.require(n_copies=len(missing), n_workers=n_workers)
        for beta in missing:
            self._geometry(beta, n_workers)

    def _geometry(self, beta: float, n_jobs: int = 1) -> Geometry:
        if beta not in self._geometries:
            smoother = Smoother(None, _NONE)
            if self.network is not None:
                smoother = self.network.smoother(beta, laplacian=self.model.laplacian)
            smoother = self.model.smoother_type(smoother.penalty, smoother.members, n_jobs, self._tolerance)
            restricted = SelectedGenes if self.model.restrict == "genes" else SelectedPivots
            geometry = (Geometry if self.model.select is None else restricted)(self.cohort, smoother)
            # From here on the folds are what runs in parallel.
            geometry.smoother = replace(smoother, n_jobs=1)
            self._geometries[beta] = geometry
        return self._geometries[beta]

    def _selected(self, train: np.ndarray) -> np.ndarray | None:
        if self.model.select is None:
            return None
        key = train.tobytes()
        if key not in self._selections:
            values = self.cohort.values[train]
            if not self.cohort.in_gene_space:
                values += self.cohort.mean
            self._selections[key] = selected_columns(self.model.select, values, self.outcome[train], self._genes)
        return self._selections[key]

    def _space(self, train: np.ndarray, test: np.ndarray, beta: float) -> Space:
        return self._geometry(beta).space(train, test, self._selected(train), normalize=self.model.normalize)

    def _path(self, train: np.ndarray, test: np.ndarray, beta: float, Cs: list[float]) -> list[np.ndarray]:
        """The test scores for each of the rising `Cs`; each solution starts the next."""
        space, outcome = self._space(train, test, beta), self.outcome[train]
        scores, dual = [], None
        for C in Cs:
            dual, intercept = self.model.solve(space, outcome, C, dual)
            scores.append(space.predicted(dual) + intercept)
        return scores

    def _tune(self, train: np.ndarray) -> tuple[float, float, np.ndarray]:
        """Choose β and C by cross-validation within `train`, and return their out-of-fold scores.

        Of the settings that may be the best, take the least β and then the C nearest 1. On a cohort of
        the usual size the very best of a dozen is mostly noise.
        """
        outcome, betas, Cs = self.outcome[train], self.model.betas, self.model.Cs
        everyone = np.arange(len(train))
        # A class of one sample allows no folds, which leaves the training scores.
        splits = inner_splits(outcome, self.groups[train], np.random.default_rng(self._seed))
        splits = splits or [(everyone, everyone)]
        merits = np.empty((len(betas), len(Cs), len(splits)))
        scores = np.empty((len(betas), len(Cs), len(train), outcome.n_scores))
        for fold, (fit_on, score_on) in enumerate(splits):
            held_out = outcome[score_on]
            for b, beta in enumerate(betas):
                path = self._path(train[fit_on], train[score_on], beta, Cs)
                scores[b][:, score_on] = path
                merits[b, :, fold] = [held_out.score(scored) for scored in path]
        b, c = min(_near_best(merits), key=lambda pair: (pair[0], abs(np.log(Cs[pair[1]]))))
        return betas[b], Cs[c], scores[b, c]

    def _settings(self, train: np.ndarray, *, inner: bool) -> tuple[float, float, np.ndarray | None]:
        if inner or len(self.model.betas) * len(self.model.Cs) > 1:
            return self._tune(train)
        return self.model.betas[0], self.model.Cs[0], None

    def predict(self, train: np.ndarray, test: np.ndarray, *, detailed: bool = False) -> Prediction:
        """Fit on `train` and score `test`. `detailed` adds inner scores and probabilities."""
        beta, C, inner_scores = self._settings(train, inner=detailed)
        (scores,) = self._path(train, test, beta, [C])
        probabilities = None
        if detailed and inner_scores is not None and self.outcome.kind == "classes":
            probabilities = Calibration.fit(inner_scores, self.outcome.values[train]).probabilities(scores)
        return Prediction(scores, probabilities, beta, C, inner_scores)

    def fit(self, train: np.ndarray, *, calibrate: bool = True) -> Fit:
        """The model on the original genes."""
        outcome = self.outcome[train]
        calibrate = calibrate and outcome.kind == "classes"
        beta, C, inner_scores = self._settings(train, inner=calibrate)
        space, selected = self._space(train, _NONE, beta), self._selected(train)
        dual, intercept = self.model.solve(space, outcome, C, None)
        # One product gives Xᵀa for each score, and the training mean.
        mixing = np.zeros((self.cohort.n_samples, dual.shape[1] + 1))
        shares = np.column_stack([(dual - dual.mean(axis=0)) / space.scale, np.full(len(train), 1 / len(train))])
        np.add.at(mixing, train, shares)  # a bootstrap repeats samples
        mixed = (self.cohort.values.T @ mixing).T
        center = mixed[-1] if self.cohort.in_gene_space else mixed[-1] + self.cohort.mean
        calibration = None
        if calibrate and inner_scores is not None:
            calibration = Calibration.fit(inner_scores, outcome.values)
        weights = np.ascontiguousarray(self._geometry(beta).weights(mixed[:-1], selected))
        return Fit(weights, center, intercept, beta, C, selected, calibration)
