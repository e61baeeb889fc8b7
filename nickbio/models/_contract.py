"""What a model can do, and what the cross-validation loop may ask of it."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass, replace
from typing import Self, TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin

from .._typing import Matrix
from ..network import Network
from ..stats._outcomes._calibration import Calibration
from ..stats._outcomes._folds import Split, inner_splits
from ..stats._outcomes._outcome import Outcome, predicted_codes
from ..stats._survival._baseline import Baseline

NO_SAMPLES = np.empty(0, dtype=int)


@dataclass(frozen=True)
class Abilities:
    """A model's own `abilities`; those of other scikit-learn estimators are read off their parts."""

    kinds: tuple[str, ...]
    """The kinds of outcome that it fits."""
    network: bool
    """It uses a network."""
    shared_kernel: bool
    """One kernel serves all its folds, and it can be refitted with another β or number of genes."""
    linear: bool
    """It has weights on the genes, and so can be saved as a signature."""


class ScoredClassifier(ClassifierMixin):
    """A classifier whose `_scores` gives one column for two classes, and otherwise one a class."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Each sample's score for each class. Of two classes, a score above 0 predicts `classes_[1]`."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the highest score."""
        codes = predicted_codes(self._scores(X))
        return self.classes_[codes]


@dataclass(frozen=True, eq=False)
class Samples:
    """The cohort of which a trainer fits subsets."""

    values: Matrix
    genes: pd.Index | None
    outcome: Outcome
    groups: np.ndarray


class SampleChanges(TypedDict, total=False):
    values: Matrix
    genes: pd.Index | None
    outcome: Outcome
    groups: np.ndarray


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
    calibration: Calibration | Baseline | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    """A linear model: scores are (X - center) weightsᵀ + intercept."""

    weights: np.ndarray
    center: np.ndarray
    intercept: np.ndarray
    selected: np.ndarray | None
    beta: float = np.nan
    C: float = np.nan
    calibration: Calibration | Baseline | None = None
    inner_scores: np.ndarray | None = None
    """The out-of-fold scores that `calibration` was fitted on."""
    network_shares: np.ndarray | None = None
    """For an averaged model, each network's weight in it, from 0 to 1."""


class Trainer(ABC):
    """Fits one model on any subset of one cohort. It is all that the loop knows of a model."""

    releases_gil = False

    def __init__(
        self, model: BaseEstimator, samples: Samples, networks: list[Network], abilities: Abilities, seed: int
    ) -> None:
        self.model, self.samples, self.networks, self.abilities, self._seed = model, samples, networks, abilities, seed

    @abstractmethod
    def with_networks(self, networks: list[Network]) -> Self:
        """The same model on other networks, already matched to the genes. With none, it has no network."""

    def with_samples(self, **changes: Unpack[SampleChanges]) -> Self:
        """The same model on another outcome or other values."""
        other = copy(self)
        other.samples = replace(self.samples, **changes)
        return other

    def with_random_network(self, network: Network) -> Self:
        """For one draw of a null distribution, whose error need only be far below the spread of the draws."""
        return self.with_networks([network])

    def with_signal(self, signal: np.ndarray, shift: np.ndarray, outcome: Outcome) -> Self:
        """The same model on another outcome, with each sample's `signal` times each gene's `shift` added."""
        planted = sparse.csr_array(signal[:, None]) @ sparse.csr_array(shift[None])
        return self.with_samples(values=self.samples.values + planted, outcome=outcome)

    def settled(self, fit: Fit) -> Self:  # noqa: ARG002
        """The model with the settings that `fit` chose."""
        return self

    def prepare(self, n_workers: int = 1) -> None:  # noqa: B027
        """Do now what the folds share, so that workers do not each do it."""

    @abstractmethod
    def predict(self, train: np.ndarray, test: np.ndarray, *, calibrate: bool = False) -> Prediction:
        """Fit on `train` and score `test`. `calibrate` adds inner scores, and probabilities made from them."""

    @abstractmethod
    def fit(self, train: np.ndarray, *, calibrate: bool = True) -> Fit:
        """A linear model's weights on the original genes."""

    def fitted_weights(self, trains: list[np.ndarray]) -> list[np.ndarray]:
        """The weights of an uncalibrated fit on each training set."""
        return [self.fit(train, calibrate=False).weights for train in trains]

    def _inner_splits(self, train: np.ndarray) -> list[Split]:
        splits = inner_splits(
            self.samples.outcome[train], self.samples.groups[train], np.random.default_rng(self._seed)
        )
        # A class of one sample allows no folds, which leaves the training scores.
        return splits or [(np.arange(len(train)),) * 2]

    def _calibrated(self, prediction: Prediction, train: np.ndarray) -> Prediction:
        calibration = self.samples.outcome[train].calibrate(prediction.inner_scores)  # type: ignore[arg-type]
        probabilities = calibration.probabilities(prediction.scores) if calibration else None
        return replace(prediction, probabilities=probabilities, calibration=calibration)
