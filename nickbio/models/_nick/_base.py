"""What NICK's classifier, ridge regression and Cox regression share: all but the loss."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Real
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ..._errors import ArgumentError, TargetError
from ..._parallel import n_workers
from ..._params import ModelSettings
from ...network import Laplacian, Network, Smoother
from ...network._checks import check_beta
from ...network._smoother import EXACT
from ...stats._outcomes._outcome import Kind, Outcome
from .._checks import NetworkArgument, induced_network, own_network, refuse_counts
from .._contract import Abilities, Fit, Samples
from ._averaging import AveragingTrainer
from ._spaces import Solved, Space
from ._trainer import KernelTrainer


class NICKModel(BaseEstimator, ABC):
    """A linear model with the penalty ½ wᵀ(I + βB)w. A subclass gives the loss, in `solve`.

    Examples
    --------
    >>> nb.models.NICKCox().abilities
    Abilities(kinds=('survival',), network=False, shared_kernel=True, linear=True)
    """

    kind: ClassVar[Kind]
    loss: ClassVar[str] = "a linear model"
    """The model without its network, in the words of a methods section."""
    squared_loss: ClassVar[bool] = False
    """`solve` needs only `space.ridge`, which is much quicker on very many samples."""

    def __init__(
        self,
        network: NetworkArgument = "auto",
        beta: float | Sequence[float] = 1.0,
        C: float | Sequence[float] = 1.0,
        *,
        select: int | BaseEstimator | None = None,
        restrict: Literal["genes", "pivots"] = "genes",
        normalize: bool = True,
        laplacian: Laplacian | None = None,
        average: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.network = network
        self.beta = beta
        self.C = C
        self.select = select
        self.restrict = restrict
        self.normalize = normalize
        self.laplacian = laplacian
        self.average = average
        self.random_state = random_state
        self.n_jobs = n_jobs

    @abstractmethod
    def _outcome(self, y: ArrayLike) -> Outcome:
        """Check and encode `y`."""

    @abstractmethod
    def solve(self, space: Space, outcome: Outcome, C: float, start: np.ndarray | None) -> Solved:
        """Minimise the penalised loss. `start` is the dual for a smaller C.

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

    @property
    def abilities(self) -> Abilities:
        """:meta private:"""
        # The shared kernel stands in for these methods, so a subclass that changes one must do without it.
        methods = (getattr(type(self), name, NICKModel.fit) for name in ("fit", "predict", "decision_function"))
        stock = all(method.__module__.startswith("nickbio.") for method in methods)
        uses_network = own_network(self) is not None and any(self.betas)
        return Abilities(kinds=(self.kind,), network=uses_network, shared_kernel=stock, linear=True)

    @property
    def _laplacian(self) -> Laplacian:
        return self.laplacian or ("equalized" if self.normalize else "combinatorial")

    def smoother(self, network: Network, beta: float) -> Smoother:
        """:meta private:"""
        return network.smoother(beta, laplacian=self._laplacian)

    @property
    def settings(self) -> ModelSettings:
        """What a result records of the model, for its methods text.

        :meta private:
        """
        n_selected = getattr(self.select, "k", self.select)
        return {
            "loss": self.loss,
            "kernel": self._laplacian if self.abilities.network else None,
            "normalize": self.normalize,
            "balanced": getattr(self, "class_weight", None) == "balanced",
            "average": self.average,
            "betas": self.betas,
            "Cs": self.Cs,
            "select": int(n_selected) if isinstance(n_selected, int | np.integer) else None,
        }

    def trainer(
        self, samples: Samples, networks: list[Network], tolerance: float = Smoother.tolerance
    ) -> KernelTrainer:
        """:meta private:"""
        kind = AveragingTrainer if self.average else KernelTrainer
        return kind(self, samples, networks, tolerance)

    def check_parameters(self) -> None:
        """:meta private:"""
        for beta in self.betas or [np.nan]:
            check_beta(beta)
        if not self.Cs or not all(isinstance(C, Real) and 0 < C < np.inf for C in self.Cs):
            raise ArgumentError(f"C is {self.C!r}. Use a positive number, or several to choose from.")
        if self.restrict not in ("genes", "pivots"):
            raise ArgumentError(f"restrict is {self.restrict!r}. Use 'genes' or 'pivots'.")

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit on samples x genes. With a network, `X` is a DataFrame whose columns are gene names.

        Parameters
        ----------
        groups
            Samples that share a value stay together in the inner folds, which tune and calibrate.
        """
        if y is None:
            raise TargetError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        values = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        values = sparse.csr_array(values) if sparse.issparse(values) else values
        refuse_counts(values)
        check_consistent_length(values, y, groups)
        everyone = np.arange(values.shape[0])
        codes = everyone if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        network = induced_network(self)
        samples = Samples(values, getattr(self, "feature_names_in_", None), self._outcome(y), codes)
        trainer = self.trainer(samples, [] if network is None else [network], EXACT)
        trainer.prepare(n_workers(self.n_jobs))
        self._keep(trainer.fit(everyone, calibrate=is_classifier(self) or self.average))
        return self

    def _keep(self, fit: Fit) -> None:
        self._fit = fit
        self.beta_, self.C_ = fit.beta, fit.C
        intercept = fit.intercept - fit.weights @ fit.center
        self.coef_ = fit.weights if is_classifier(self) else fit.weights[0]
        self.intercept_ = intercept if is_classifier(self) else float(intercept[0])
        everything = np.arange(self.n_features_in_)
        self.support_ = np.isin(everything, everything if fit.selected is None else fit.selected)

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.asarray(values @ np.atleast_2d(self.coef_).T + self.intercept_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        return tags
