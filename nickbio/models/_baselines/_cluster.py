"""Classification by the labels of a sample's cluster."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler

from .._checks import ClassWeight, NetworkArgument, check_count
from ._profiles import ProfileClassifier

_MOST_CLUSTERS = 10


class ClusterClassifier(ProfileClassifier):
    """Cluster the training samples, and give a new sample the labels of the cluster that it joins.

    Samples are clustered by Ward's method on standardised genes. A new sample joins the nearest centroid and
    does not reshape the clusters, so its score does not depend on its batch. The score is the balance of the
    cluster's labels, from -1 to 1, with one average vote added so that small clusters say less.

    Parameters
    ----------
    network, beta
        Given a network, profiles are NICK's meta-features X Q^½.
    n_clusters
        `None` takes the number from 2 to 10 whose clusters agree best with the training labels, by the
        adjusted Rand index.
    select
        The number of genes to keep by t-test, a scikit-learn selector, or `None` for all.
    class_weight
        Scales the votes by class. `None` gives the plain majority.

    Attributes
    ----------
    clusters_
        The cluster of each training sample.
    cluster_scores_
        The score of each cluster.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=60, n_genes=100, rng=0)
    >>> model = nb.models.ClusterClassifier(n_clusters=3).fit(adata.to_df(), adata.obs["outcome"])
    >>> len(model.cluster_scores_)
    3
    """

    def __init__(
        self,
        network: NetworkArgument = "auto",
        *,
        beta: float = 1.0,
        n_clusters: int | None = None,
        select: int | BaseEstimator | None = 200,
        class_weight: ClassWeight = "balanced",
    ) -> None:
        self.network = network
        self.beta = beta
        self.n_clusters = n_clusters
        self.select = select
        self.class_weight = class_weight

    def _fit_profiles(self, profiles: np.ndarray, votes: np.ndarray) -> None:
        sizes = list(range(2, _MOST_CLUSTERS + 1))
        if self.n_clusters is not None:
            check_count("n_clusters", self.n_clusters)
            sizes = [self.n_clusters]
        self.scaler_ = StandardScaler().set_output(transform="default").fit(profiles)
        z = self.scaler_.transform(profiles)
        tree = hierarchy.ward(z)
        cuts = [hierarchy.fcluster(tree, size, "maxclust") - 1 for size in sizes]
        classes = np.unique(votes > 0, axis=0, return_inverse=True)[1].ravel()
        self.clusters_ = max(cuts, key=lambda cut: adjusted_rand_score(classes, cut))
        members = np.unique(self.clusters_)[:, None] == self.clusters_
        self.centroids_ = members @ z / members.sum(axis=1, keepdims=True)
        shares = members + 1 / len(votes)
        self.cluster_scores_ = shares @ votes / (shares @ np.abs(votes).max(axis=1, keepdims=True))

    def _score_profiles(self, profiles: np.ndarray) -> np.ndarray:
        return self.cluster_scores_[cdist(self.scaler_.transform(profiles), self.centroids_).argmin(axis=1)]
