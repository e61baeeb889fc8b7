"""HyperGene: label propagation whose gene weights are smooth on the network."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from ..._errors import ArgumentError
from .._checks import ClassWeight, NetworkArgument, check_count
from ._netprop import HypergraphClassifier, edge_sizes
from ._weight_step import WeightStep

_MAX_GENES = 3000


class HyperGene(HypergraphClassifier):
    """Propagate labels as :class:`NetProp` does, and learn hyperedge weights that are smooth on the network.

    Minimises fᵀ(I - Θ(w))f + μ‖f - y‖² + ρ wᵀLw over f and w ≥ 0, with every sample's degree Hw held at its
    value for w = 1, and μ = (1 - α)/α. L is the normalised Laplacian that links the hyperedges of interacting
    genes. The two exact steps, in f and in w, alternate, so the objective never rises.

    These equations follow Hwang et al. (2008) in outline. They were not checked against that paper or its
    authors' code.

    Parameters
    ----------
    network
        Its edges among the selected genes are used. `None` leaves every gene isolated.
    rho
        The weight of the network term, above 0.
    alpha, transductive, class_weight
        As in :class:`NetProp`.
    select
        The number of genes to keep by t-test, or a scikit-learn selector. At most 3,000 genes may remain.
    max_iter, tol
        Stop after this many rounds, or when a round lowers the objective by less than this share.

    Attributes
    ----------
    edge_weights_
        w: the "above the mean" hyperedges of the selected genes, then their "below" hyperedges.
    objective_
        The objective at the start and after each round.
    labels_, support_
        As in :class:`NetProp`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=60, n_genes=100, rng=0)
    >>> model = nb.models.HyperGene(nb.get.network(adata), select=20)
    >>> model = model.fit(adata.to_df(), adata.obs["outcome"])
    >>> bool(model.objective_[-1] < model.objective_[0])
    True
    """

    def __init__(
        self,
        network: NetworkArgument = "auto",
        *,
        rho: float = 1.0,
        alpha: float = 0.5,
        select: int | BaseEstimator | None = 200,
        transductive: bool = False,
        class_weight: ClassWeight = "balanced",
        max_iter: int = 20,
        tol: float = 1e-5,
    ) -> None:
        self.network = network
        self.rho = rho
        self.alpha = alpha
        self.select = select
        self.transductive = transductive
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol

    def _fit_profiles(self, profiles: np.ndarray, votes: np.ndarray) -> None:
        check_count("max_iter", self.max_iter)
        if not 0 < self.rho < np.inf:
            raise ArgumentError(f"rho is {self.rho!r}. Give a number above 0, such as 1.")
        if (n_genes := profiles.shape[1]) > _MAX_GENES:
            raise ArgumentError(f"HyperGene takes at most {_MAX_GENES:,} genes and got {n_genes:,}. Lower `select`.")
        links = sparse.csr_array((n_genes, n_genes))
        if self.network_ is not None:
            links = self.network_.subgraph(self.network_.genes[self.support_]).adjacency
        links = sparse.kron(np.ones((2, 2)), links, format="csr")
        degrees = np.ravel(links.sum(axis=1))
        inverse_root = sparse.diags_array(np.where(degrees > 0, degrees, 1.0) ** -0.5)
        self.laplacian_ = sparse.eye_array(2 * n_genes) - inverse_root @ links @ inverse_root
        super()._fit_profiles(profiles, votes)
        self.n_iter_ = len(self.objective_) - 1

    def _learn(self, incidence: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        penalty = self.rho * self.laplacian_
        weight_step = WeightStep(penalty, incidence)
        labels, weights, fit = super()._learn(incidence, votes)
        objective = [fit[0] + weights @ penalty @ weights]
        for _ in range(self.max_iter):
            agreement = np.sum((labels.T @ incidence) ** 2, axis=0)
            gains = agreement / edge_sizes(incidence) / (incidence.shape[1] // 2)
            weights = weight_step.solve(gains)
            labels, minimum = self._propagate(incidence, weights, votes)
            objective.append(minimum + weights @ penalty @ weights)
            if objective[-2] - objective[-1] < self.tol * objective[-1]:
                break
        return labels, weights, np.array(objective)
