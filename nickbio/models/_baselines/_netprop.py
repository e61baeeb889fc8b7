"""Label propagation on a hypergraph of samples."""

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from ..._errors import ArgumentError
from .._checks import ClassWeight, NetworkArgument
from ._profiles import ProfileClassifier


class HypergraphClassifier(ProfileClassifier):
    """Propagates labels between samples that lie on the same side of a gene's training mean."""

    alpha: float
    transductive: bool

    def _fit_profiles(self, profiles: np.ndarray, votes: np.ndarray) -> None:
        if not 0 < self.alpha < 1:
            raise ArgumentError(f"alpha is {self.alpha!r}. Give a number between 0 and 1, such as 0.5.")
        self.means_ = profiles.mean(axis=0)
        self.incidence_, self.votes_ = self._incidence(profiles), votes
        self.labels_, self.edge_weights_, self.objective_ = self._learn(self.incidence_, votes)

    def _score_profiles(self, profiles: np.ndarray) -> np.ndarray:
        incidence = self._incidence(profiles)
        if self.transductive:
            votes = np.pad(self.votes_, ((0, len(profiles)), (0, 0)))
            return self._learn(np.vstack([self.incidence_, incidence]), votes)[0][len(self.votes_) :]
        # One step of f = αΘf + (1 - α)y, for a new vertex with y = 0 that leaves the graph as it is.
        pull = self.edge_weights_ / edge_sizes(self.incidence_) * (self.labels_.T @ self.incidence_)
        degrees = np.maximum(incidence @ self.edge_weights_, 1e-6)
        return self.alpha * incidence @ pull.T / np.sqrt(degrees * profiles.shape[1])[:, None]

    def _incidence(self, profiles: np.ndarray) -> np.ndarray:
        above = profiles > self.means_
        return np.hstack([above, ~above]).astype(np.float64)

    def _learn(self, incidence: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the propagated labels, the hyperedge weights, and the objective after each step."""
        weights = np.ones(incidence.shape[1])
        labels, objective = self._propagate(incidence, weights, votes)
        return labels, weights, np.array([objective])

    def _propagate(self, incidence: np.ndarray, weights: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, float]:
        """Minimise fᵀ(I - Θ)f + μ‖f - y‖² over f, and give f and the minimum."""
        # Every sample lies in one hyperedge a gene, and the weights keep that degree.
        n_genes = incidence.shape[1] // 2
        theta = (incidence * (weights / edge_sizes(incidence) / n_genes)) @ incidence.T
        labels = (1 - self.alpha) * linalg.solve(np.eye(len(votes)) - self.alpha * theta, votes, assume_a="pos")
        misfit = (1 - self.alpha) / self.alpha * np.sum((labels - votes) ** 2)
        return labels, float(np.sum(labels * (labels - theta @ labels)) + misfit)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's accuracy check has two features, of which a hypergraph keeps one bit each.
        tags.classifier_tags.poor_score = True
        return tags


def edge_sizes(incidence: np.ndarray) -> np.ndarray:
    """Count the samples of each hyperedge. The empty one of a constant gene counts as 1, and adds nothing."""
    return np.maximum(incidence.sum(axis=0), 1)


class NetProp(HypergraphClassifier):
    """Label propagation on a hypergraph (Zhou et al. 2006), the network-free baseline of HyperGene.

    Samples are vertices. Each selected gene gives two hyperedges: the samples above its training mean, and
    the others. With incidence H and degrees Dv and De, Θ = Dv^-½ H De⁻¹ Hᵀ Dv^-½ and
    f = (1 - α)(I - αΘ)⁻¹ y.

    Parameters
    ----------
    network, beta
        The published method uses no gene network. Given one, it runs on NICK's meta-features X Q^½.
    alpha
        The share of a sample's score that comes from its neighbours.
    select
        The number of genes to keep by t-test, a scikit-learn selector, or `None` for all.
    transductive
        As published, put the samples to score into the graph. Each score then depends on the rest of its
        batch.
    class_weight
        Scales y by class. `None` gives the published ±1, under which `predict` favours the larger class.

    Attributes
    ----------
    labels_
        f on the training samples: one column for two classes, otherwise one a class.
    support_
        Marks the selected genes.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=60, n_genes=100, rng=0)
    >>> model = nb.models.NetProp(select=20).fit(adata.to_df(), adata.obs["outcome"])
    >>> model.decision_function(adata.to_df()[:3]).shape
    (3,)
    """

    def __init__(
        self,
        network: NetworkArgument = "auto",
        *,
        beta: float = 1.0,
        alpha: float = 0.5,
        select: int | BaseEstimator | None = 200,
        transductive: bool = False,
        class_weight: ClassWeight = "balanced",
    ) -> None:
        self.network = network
        self.beta = beta
        self.alpha = alpha
        self.select = select
        self.transductive = transductive
        self.class_weight = class_weight
