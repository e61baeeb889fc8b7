"""What the classifiers that compare whole samples have in common."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import ClassWeight, NetworkArgument, coded_classes, induced_network, refuse_counts
from .._contract import ScoredClassifier
from .._selection import selected_columns


class ProfileClassifier(ScoredClassifier, BaseEstimator):
    """A classifier on selected genes, which a subclass may first smooth over the network."""

    network: NetworkArgument
    select: int | BaseEstimator | None
    class_weight: ClassWeight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select genes and fit the model on samples x genes `X` and classes `y`."""
        values, labels = validate_data(self, X, y, dtype=np.float64)
        refuse_counts(values)
        self.classes_, outcome = coded_classes(labels)
        self.network_ = induced_network(self)
        values = self._smooth(values)
        self.support_ = np.ones(values.shape[1], dtype=bool)
        if self.select is not None:
            chosen = selected_columns(self.select, values, outcome, getattr(self, "feature_names_in_", None))
            self.support_ = np.isin(np.arange(values.shape[1]), chosen)
        ballots = np.where(outcome.indicators, 1.0, -1 / (len(self.classes_) - 1))
        votes = ballots * compute_sample_weight(self.class_weight, labels)[:, None]
        self._fit_profiles(values[:, self.support_], votes)
        return self

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, dtype=np.float64)
        return self._score_profiles(self._smooth(values)[:, self.support_])

    def _smooth(self, values: np.ndarray) -> np.ndarray:
        beta = self.get_params(deep=False).get("beta", 0)
        if self.network_ is None or beta == 0:
            return values
        return self.network_.smoother(beta).root(values)

    def _fit_profiles(self, profiles: np.ndarray, votes: np.ndarray) -> None:
        """Learn from the selected genes.

        `votes` is samples x scores: a sample's class weight for its own class, spread against the others.
        """
        raise NotImplementedError

    def _score_profiles(self, profiles: np.ndarray) -> np.ndarray:
        raise NotImplementedError
