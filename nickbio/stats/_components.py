"""Principal components and k-means clusters of the rows of an array."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

_SILHOUETTE_ROWS = 2000


def fit_components(rows: np.ndarray, n_comps: int) -> PCA:
    """Fit an exact PCA. scikit-learn's default solver is approximate on large tables."""
    is_large = min(rows.shape) > max(500, 4 * n_comps)
    return PCA(n_comps, svd_solver="arpack" if is_large else "full", random_state=0).fit(rows)


def find_clusters(rows: np.ndarray, n_clusters: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Give each row's k-means cluster, with 0 the largest, and the mean silhouette width."""
    labels = KMeans(n_clusters, n_init=10, random_state=rng.integers(2**31)).fit_predict(rows)
    labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    drawn = rng.permutation(len(rows))[:_SILHOUETTE_ROWS]
    is_defined = 1 < len(np.unique(labels[drawn])) < len(drawn)
    return labels, float(silhouette_score(rows[drawn], labels[drawn])) if is_defined else np.nan
