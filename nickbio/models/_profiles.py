"""What the classifiers that compare whole samples have in common."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..network import Network
from ._genes import induced_network
from ._selection import TTestSelector

ClassWeight = str | dict[Any, float] | None


class ProfileClassifier(ClassifierMixin, BaseEstimator):
    """A two-class model on selected genes, which a subclass may first smooth over the network."""

    network: Network | None
    select: int | BaseEstimator | None
    class_weight: ClassWeight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select genes and fit the model on samples x genes `X` and two classes `y`."""
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported. The outcome has {len(self.classes_)} class(es). "
                "Choose two levels."
            )
        self.network_ = induced_network(self)
        values = self._smooth(values)
        self.support_ = np.ones(values.shape[1], dtype=bool)
        if self.select is not None:
            self.support_ = as_selector(self.select).fit(values, codes).get_support()
        votes = (2 * codes - 1) * compute_sample_weight(self.class_weight, labels)
        self._fit_profiles(values[:, self.support_], votes)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score each sample; above 0 means the second of `classes_`."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, dtype=np.float64)
        return self._score_profiles(self._smooth(values)[:, self.support_])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give each sample's class."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def _smooth(self, values: np.ndarray) -> np.ndarray:
        beta = self.get_params(deep=False).get("beta", 0)
        if self.network_ is None or beta == 0:
            return values
        return self.network_.smoother(beta).root(values)

    def _fit_profiles(self, profiles: np.ndarray, votes: np.ndarray) -> None:
        """Learn from the selected genes. A vote is the class weight, negative for the first class."""
        raise NotImplementedError

    def _score_profiles(self, profiles: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def as_selector(select: int | BaseEstimator) -> BaseEstimator:
    """Give an unfitted selector; a number means that many genes by t-test."""
    return clone(select) if isinstance(select, BaseEstimator) else TTestSelector(select)


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse a parameter that is not a whole number of at least `least`."""
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} is {value!r}. Give a whole number of at least {least}.")
