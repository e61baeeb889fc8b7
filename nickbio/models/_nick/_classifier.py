"""NICK's models of classes: the support vector machine, its spectral form, and ridge regression."""

from collections.abc import Mapping, Sequence
from typing import Literal, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, column_or_1d

from ..._errors import ArgumentError
from ..._params import ModelSettings
from ...network import Laplacian, Network
from ...network._smoother import HeatSmoother, Smoother
from ...stats._outcomes._outcome import Classes, Outcome
from .._checks import ClassWeight, NetworkArgument, coded_classes
from .._contract import ScoredClassifier
from ._base import NICKModel
from ._spaces import Solved, Space


class ClassesModel(ScoredClassifier, NICKModel):
    """A NICK model of classes. A subclass gives the loss."""

    kind = "classes"

    def _outcome(self, y: ArrayLike) -> Outcome:
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        self.classes_, outcome = coded_classes(y)
        return outcome

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Probabilities, calibrated on out-of-fold scores.

        They reflect how common each class was in training, and `predict` need not:
        it can name a rare class whose probability is below one half.
        """
        scores = self._scores(X)
        return self._fit.calibration.probabilities(scores)  # type: ignore[union-attr, return-value]


class NICKClassifier(ClassesModel):
    """A linear SVM whose weights are smooth on a gene network (Lavi, Dror and Shamir 2012).

    It minimises ½‖w‖² + ½β Σ_{j<k} A_jk (w_j - w_k)² + C Σ_i max(0, 1 - y_i (w·x_i + b)), which is the
    SVM with kernel X (I + βB)⁻¹ Xᵀ. With `normalize=False, class_weight=None` that is exactly the paper's
    problem. Beyond two classes it fits each against the rest.

    Parameters
    ----------
    network
        Matched to the columns of `X` by name. `None` gives a plain linear SVM. `"auto"` is the AnnData's
        network in the functions of `nickbio.tl`, and otherwise none.
    beta, C
        The strength of the network and the cost of a margin error. Given several values, inner
        cross-validation chooses among them.
    select
        How many genes to keep by t-test, or a scikit-learn selector such as `TTestSelector`. The kernel
        still comes from the network over all columns.
    restrict
        How to read the paper's section 3.4 when selecting. `"genes"` puts weight on the selected genes
        only. `"pivots"` keeps their Cholesky meta-features, and so depends on the order of the genes.
    normalize
        Scale the centred kernel to a mean diagonal of 1, so that C means the same for any β and any data.
    class_weight
        `"balanced"`, `None`, or a factor on C for each class.
    laplacian
        `"combinatorial"` (the paper's B = D - A), `"normalized"` (I - D^-½ A D^-½), or `"equalized"`: the
        paper's kernel, rescaled so that neither a gene's degree nor the unit of the edge weights sets its influence.
        `None` is `"equalized"` with `normalize`, and otherwise the paper's.
    average
        Average with a fit that favours the genes most correlated with the outcome, and use the network only
        in so far as it raises the marginal likelihood.
    random_state
        Seeds the inner folds.
    n_jobs
        Threads for the kernel.

    Attributes
    ----------
    coef_, intercept_
        The model on the original genes: one row for two classes, otherwise one a class.
    beta_, C_
        The values used.
    support_
        Which genes were selected.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> X, y = adata.to_df(), adata.obs["outcome"]
    >>> model = nb.models.NICKClassifier(nb.get.network(adata), beta=1.0).fit(X, y)
    >>> model.coef_.shape, model.predict_proba(X).shape
    ((1, 1000), (120, 2))
    """

    loss = "a linear support vector machine"

    def __init__(
        self,
        network: NetworkArgument = "auto",
        beta: float | Sequence[float] = 1.0,
        C: float | Sequence[float] = 1.0,
        *,
        select: int | BaseEstimator | None = None,
        restrict: Literal["genes", "pivots"] = "genes",
        normalize: bool = True,
        class_weight: ClassWeight = "balanced",
        laplacian: Laplacian | None = None,
        average: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            network,
            beta,
            C,
            select=select,
            restrict=restrict,
            normalize=normalize,
            laplacian=laplacian,
            average=average,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.class_weight = class_weight

    def _sample_weights(self, outcome: Classes, member: np.ndarray) -> np.ndarray:
        if self.class_weight is None:
            return np.ones(len(member))
        if self.class_weight == "balanced":
            share = np.average(member, weights=outcome.weights)
            return np.where(member, 0.5 / share, 0.5 / (1 - share))
        given = self.class_weight if isinstance(self.class_weight, Mapping) else {}
        # Cross-validation gives classes as codes, and `fit` as they are.
        names = list(getattr(self, "classes_", range(len(outcome.classes))))
        if not given or not set(given) <= set(names) or min(given.values()) <= 0:
            raise ArgumentError(
                f"class_weight is {self.class_weight!r}. Use 'balanced', None, or positive weights for "
                f"{list(outcome.classes)}."
            )
        return np.array([given.get(name, 1.0) for name in names], dtype=float)[outcome.values]

    def solve(self, space: Space, outcome: Outcome, C: float, start: np.ndarray | None) -> Solved:
        """:meta private:"""
        outcome = cast(Classes, outcome)
        duals = np.zeros((outcome.n_scores, len(outcome))) if start is None else start.T.copy()
        intercepts = np.empty(len(duals))
        for k, member in enumerate(outcome.indicators.T):
            signs = 2.0 * member - 1
            limit = C * signs * self._sample_weights(outcome, member)
            limit = limit if outcome.weights is None else limit * outcome.weights
            intercepts[k] = space.svm(signs, np.minimum(limit, 0), np.maximum(limit, 0), duals[k])
        return duals.T, intercepts


class SpectralClassifier(NICKClassifier):
    """A linear SVM on expression filtered by exp(-βB) (Rapaport et al. 2007).

    Its kernel is X exp(-2βB) Xᵀ, which damps rough patterns more sharply than NICK's. The parameters and
    attributes are those of `NICKClassifier`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> model = nb.models.SpectralClassifier(nb.get.network(adata), beta=0.5)
    >>> model.fit(adata.to_df(), adata.obs["outcome"]).coef_.shape
    (1, 1000)
    """

    @property
    def _laplacian(self) -> Laplacian:
        return self.laplacian or "combinatorial"

    def smoother(self, network: Network, beta: float) -> Smoother:
        """:meta private:"""
        return HeatSmoother(**vars(super().smoother(network, beta)))

    @property
    def settings(self) -> ModelSettings:
        """:meta private:"""
        return super().settings | {"kernel": "spectral" if self.abilities.network else None}

    def check_parameters(self) -> None:
        """:meta private:"""
        super().check_parameters()
        if self.restrict != "genes":
            raise ArgumentError("restrict is 'pivots', but a spectral filter has no pivots. Use 'genes'.")


class NICKRidgeClassifier(ClassesModel):
    """Ridge regression on each class's indicator, with weights that are smooth on a gene network.

    It minimises ½ wᵀPw + ½C Σ_i (y_i - ȳ - w·(x_i - x̄))², with y = ±1 and P the network's penalty. A score
    above 0 makes the class likelier than it was in training. With `average=True` this is the model that
    `nickbio.tl.analyze` saves. The parameters and attributes are those of `NICKClassifier`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> model = nb.models.NICKRidgeClassifier(nb.get.network(adata), average=True)
    >>> model.fit(adata.to_df(), adata.obs["outcome"]).coef_.shape
    (1, 1000)
    """

    loss, squared_loss = "ridge regression on the classes", True

    def solve(self, space: Space, outcome: Outcome, C: float, _start: np.ndarray | None) -> Solved:
        """:meta private:"""
        return space.ridge(outcome.response, C), np.zeros(outcome.n_scores)
