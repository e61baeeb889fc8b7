"""Nearest neighbours by Pearson correlation."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from ..._errors import ArgumentError, GeneError
from .._checks import ClassWeight, NetworkArgument, check_count
from ._profiles import ProfileClassifier


class CorrelationNeighbors(ProfileClassifier):
    """Let the training samples that correlate best with a sample vote on its class.

    Genes are first centred on their training means. Otherwise all profiles correlate strongly, through the
    genes' baseline levels. The score is the balance of the votes, from -1 to 1.

    Parameters
    ----------
    network, beta
        Given a network, profiles are NICK's meta-features X Q^½.
    n_neighbors
        The number of voters.
    weighted
        Weigh each vote by the correlation. A negative correlation counts as 0.
    select
        The number of genes to keep by t-test, a scikit-learn selector, or `None` for all.
    class_weight
        Scales the votes by class. `None` gives the plain majority.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=60, n_genes=100, rng=0)
    >>> model = nb.models.CorrelationNeighbors(n_neighbors=1).fit(adata.to_df(), adata.obs["outcome"])
    >>> model.score(adata.to_df(), adata.obs["outcome"])  # each training sample is its own neighbour
    1.0
    """

    def __init__(
        self,
        network: NetworkArgument = "auto",
        *,
        beta: float = 1.0,
        n_neighbors: int = 5,
        weighted: bool = False,
        select: int | BaseEstimator | None = 200,
        class_weight: ClassWeight = "balanced",
    ) -> None:
        self.network = network
        self.beta = beta
        self.n_neighbors = n_neighbors
        self.weighted = weighted
        self.select = select
        self.class_weight = class_weight

    def _fit_profiles(self, profiles: np.ndarray, votes: np.ndarray) -> None:
        check_count("n_neighbors", self.n_neighbors)
        if self.n_neighbors > len(profiles):
            raise ArgumentError(f"n_neighbors is {self.n_neighbors}, with {len(profiles)} training samples. Lower it.")
        if profiles.shape[1] < 2:
            raise GeneError("A correlation between samples cannot rest on 1 feature(s). Select more genes.")
        self.means_ = profiles.mean(axis=0)
        self.profiles_, self.votes_ = self._standardize(profiles), votes

    def _score_profiles(self, profiles: np.ndarray) -> np.ndarray:
        # Rounding lets ties fall the same way in every batch.
        r = np.round(self._standardize(profiles) @ self.profiles_.T, 12)
        nearest = np.argsort(-r, axis=1, kind="stable")[:, : self.n_neighbors]
        weights = np.take_along_axis(r, nearest, axis=1).clip(min=0) if self.weighted else np.ones(nearest.shape)
        votes = self.votes_[nearest] * weights[:, :, None]
        return votes.sum(axis=1) / np.abs(votes).max(axis=2).sum(axis=1, keepdims=True).clip(min=1e-12)

    def _standardize(self, profiles: np.ndarray) -> np.ndarray:
        centred = profiles - self.means_
        return normalize(centred - centred.mean(axis=1, keepdims=True))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's accuracy check has two features, over which every correlation is ±1.
        tags.classifier_tags.poor_score = True
        return tags
