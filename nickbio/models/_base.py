"""What NICK's classifier, ridge regression and Cox regression share: all but the loss."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from .._parallel import n_workers
from ..network import Laplacian, Network, Smoother
from ..network._checks import check_beta
from ..network._smoother import EXACT
from ..stats._outcome import Kind, Outcome
from ._genes import induced_network
from ._spaces import Space
from ._trainer import Fit, Trainer


class NICKModel(BaseEstimator, ABC):
    """A linear model with the penalty ½ wᵀ(I + βB)w. A subclass gives the loss, in `solve`."""

    kind: ClassVar[Kind]
    smoother_type: ClassVar[type[Smoother]] = Smoother

    def __init__(
        self,
        network: Network | None = None,
        beta: float | Sequence[float] = 1.0,
        C: float | Sequence[float] = 1.0,
        *,
        select: Any = None,
        restrict: Literal["genes", "pivots"] = "genes",
        normalize: bool = True,
        laplacian: Laplacian = "combinatorial",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.network = network
        self.beta = beta
        self.C = C
        self.select = select
        self.restrict = restrict
        self.normalize = normalize
        self.laplacian = laplacian
        self.random_state = random_state
        self.n_jobs = n_jobs

    @abstractmethod
    def _outcome(self, y: Any) -> Outcome:
        """Check and encode `y`."""

    @abstractmethod
    def solve(
        self, space: Space, outcome: Outcome, C: float, start: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The dual coefficients (samples x scores) and intercepts. `start` is the dual for a smaller C.

        :meta private:
        """

    @property
    def betas(self) -> list[float]:
        """:meta private:"""
        return sorted(np.ravel(self.beta).tolist())

    @property
    def Cs(self) -> list[float]:
        """:meta private:"""
        return sorted(np.ravel(self.C).tolist())

    def check_parameters(self) -> None:
        """:meta private:"""
        for beta in self.betas or [np.nan]:
            check_beta(beta)
        if not self.Cs or not all(isinstance(C, Real) and 0 < C < np.inf for C in self.Cs):
            raise ValueError(f"C is {self.C!r}. Use a positive number, or several to choose from.")
        if self.restrict not in ("genes", "pivots"):
            raise ValueError(f"restrict is {self.restrict!r}. Use 'genes' or 'pivots'.")

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit on samples x genes. With a network, `X` is a DataFrame whose columns are gene names.

        Parameters
        ----------
        groups
            Samples that share a value stay together in the inner folds, which tune and calibrate.
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        values = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        check_consistent_length(values, y, groups)
        everyone = np.arange(values.shape[0])
        trainer = Trainer(
            self,
            values,
            getattr(self, "feature_names_in_", None),
            network=induced_network(self),
            outcome=self._outcome(y),
            groups=everyone if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0],
            tolerance=EXACT,
        )
        trainer.prepare(n_workers(self.n_jobs))
        self._keep(trainer.fit(everyone))
        return self

    def _keep(self, fit: Fit) -> None:
        self._fit = fit
        self.beta_, self.C_ = fit.beta, fit.C
        self.coef_: np.ndarray = fit.weights
        self.intercept_: Any = fit.intercept - fit.weights @ fit.center
        if self.kind != "classes":
            self.coef_, self.intercept_ = self.coef_[0], float(self.intercept_[0])
        everything = np.arange(self.n_features_in_)
        self.support_ = np.isin(everything, everything if fit.selected is None else fit.selected)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.asarray(values @ np.atleast_2d(self.coef_).T + self.intercept_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        return tags
