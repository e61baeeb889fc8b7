"""PCA and clustering, plain or on the network kernel."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import InputError
from ..evaluation import Clustering, PrincipalComponents
from ..pp._log_values import log_values
from ..stats._components import find_clusters, fit_components
from ..stats._values._missing import MAX_MISSING


def pca(
    adata: AnnData,
    n_comps: int | None = None,
    *,
    beta: float = 0.0,
    network_key: str = "network",
    layer: str | None = None,
    mask_var: Any = None,
    scale: str = "auto",
    key_added: str = "pca",
    copy: bool = False,
) -> AnnData | None:
    """Find the principal components of the samples, and the variance that each explains.

    With `beta` above 0 this is kernel PCA on X (I + βB)⁻¹ Xᵀ, which favours variation that neighbouring genes
    share. Genes that lack over 20% of their values are left out, and other gaps take the gene's mean.

    Parameters
    ----------
    n_comps
        By default 50, or as many as the data allow.
    beta
        The weight of the network. 0 is plain PCA, and needs no network.
    scale
        As in :func:`nickbio.pp.log_transform`. Logarithms are taken if needed; `.X` is not changed.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets scanpy's slots: `.obsm["X_pca"]`, `.varm["PCs"]`
    (centred values times these give the scores) and `.uns["pca"]`, a
    :class:`~nickbio.evaluation.PrincipalComponents`. Another `key_added` names all three.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_genes=200)
    >>> nb.tl.pca(adata, 5, beta=1.0)
    >>> adata.obsm["X_pca"].shape
    (120, 5)
    """
    expression, scale = log_values(adata, layer=layer, mask_var=mask_var, scale=scale)
    features = _centred(expression)
    most = min(len(features) - 1, features.shape[1])
    n_comps = min(50, most) if n_comps is None else n_comps
    if not isinstance(n_comps, int | np.integer) or not 1 <= n_comps <= most:
        raise InputError(f"n_comps is {n_comps!r}. These data allow a whole number from 1 to {most}.")
    network = None if beta == 0 else get.network(adata, key=network_key)
    if network is not None:
        features = network.transform(features, beta)
    fitted = fit_components(features.to_numpy(), n_comps)
    scores = fitted.transform(features.to_numpy())
    loadings = pd.DataFrame(fitted.components_, columns=features.columns)
    if network is not None:
        loadings = network.transform(loadings, beta)

    names = [f"PC{k + 1}" for k in range(n_comps)]
    variance, ratio = fitted.explained_variance_, fitted.explained_variance_ratio_
    result = PrincipalComponents(
        table=pd.DataFrame(
            {
                "component": names,
                "variance": variance,
                "variance_ratio": ratio,
                "cumulative_ratio": ratio.cumsum(),
            }
        ),
        scores=pd.DataFrame(scores, adata.obs_names, names).reset_index(names="sample"),
        beta=float(beta),
        n_genes=features.shape[1],
        variance=variance,
        variance_ratio=ratio,
        params={"network_key": network_key, "layer": layer, "scale": scale},
    )
    adata = adata.copy() if copy else adata
    scores_key, loadings_key = ("X_pca", "PCs") if key_added == "pca" else (key_added, key_added)
    adata.obsm[scores_key] = scores
    adata.varm[loadings_key] = loadings.T.reindex(adata.var_names, fill_value=0.0).to_numpy()
    get.store(adata, key_added, result)
    return adata if copy else None


def cluster(
    adata: AnnData,
    n_clusters: int = 2,
    *,
    axis: Literal["samples", "genes"] = "samples",
    beta: float | None = None,
    network_key: str = "network",
    layer: str | None = None,
    mask_var: Any = None,
    scale: str = "auto",
    rng: Any = 0,
    key_added: str = "cluster",
    copy: bool = False,
) -> AnnData | None:
    """Cluster samples by k-means on the network kernel, or genes by their correlation.

    Constant genes and those that lack over 20% of their values are left out of gene clusters; other gaps take
    the gene's mean.

    Parameters
    ----------
    axis
        Genes are standardised first, so that distance follows Pearson correlation.
    beta
        The weight of the network. By default 1 for samples if there is a network, and otherwise 0: gene
        clusters that the network shaped would be enriched for pathways whatever the expression.
    scale
        As in :func:`nickbio.pp.log_transform`. Logarithms are taken if needed; `.X` is not changed.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.obs[key_added]` or `.var[key_added]`, and
    `.uns[key_added]` to a :class:`~nickbio.evaluation.Clustering`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_genes=200, effect=2)
    >>> nb.tl.cluster(adata, 2)
    >>> adata.obs.groupby("outcome")["cluster"].nunique().tolist()
    [1, 1]
    """
    if axis not in ("samples", "genes"):
        raise InputError(f"axis is {axis!r}. Use 'samples' or 'genes'.")
    if key_added in (adata.obs if axis == "samples" else adata.var) and key_added not in adata.uns:
        raise InputError(f"The {axis} already have a column {key_added!r} of yours. Choose another key_added.")
    if beta is None:
        beta = float(axis == "samples" and (network_key in adata.varp or network_key != "network"))
    expression, scale = log_values(adata, layer=layer, mask_var=mask_var, scale=scale)
    rows = _centred(expression)
    varies = (rows.max() > rows.min()).to_numpy()
    if beta != 0:
        rows = get.network(adata, key=network_key).transform(rows, beta)
    if axis == "genes":
        rows = (rows.loc[:, varies] / rows.loc[:, varies].std()).T
    if not isinstance(n_clusters, int | np.integer) or not 2 <= n_clusters <= len(rows):
        raise InputError(f"n_clusters is {n_clusters!r}. With {len(rows)} {axis}, give from 2 to that many.")

    labels, silhouette = find_clusters(rows.to_numpy(), n_clusters, np.random.default_rng(rng))
    plane = np.zeros((len(rows), 2))
    plane[:, : rows.shape[1]] = fit_components(rows.to_numpy(), min(2, rows.shape[1])).transform(rows.to_numpy())
    result = Clustering(
        table=pd.DataFrame({"name": rows.index, "cluster": labels.astype(str), "PC1": plane[:, 0], "PC2": plane[:, 1]}),
        axis=axis,
        n_clusters=n_clusters,
        beta=float(beta),
        silhouette=silhouette,
        params={"network_key": network_key, "layer": layer, "scale": scale, "rng": rng},
    )
    adata = adata.copy() if copy else adata
    clusters = pd.Categorical.from_codes(labels, [str(k) for k in range(n_clusters)])
    if axis == "samples":
        adata.obs[key_added] = clusters
    else:
        adata.var[key_added] = pd.Series(clusters, index=rows.index)
    get.store(adata, key_added, result)
    return adata if copy else None


def _centred(expression: pd.DataFrame) -> pd.DataFrame:
    """The genes that are mostly present, centred, with 0 in their gaps."""
    if expression.columns.has_duplicates:
        raise InputError(
            f"The gene {expression.columns[expression.columns.duplicated()][0]!r} occurs more than once. "
            "Use `pp.collapse_probes` or `var_names_make_unique`."
        )
    kept = expression.loc[:, expression.isna().mean() <= MAX_MISSING]
    varies = kept.max() > kept.min()
    if not varies.any():
        raise InputError(
            f"None of the {expression.shape[1]} genes both varies over the {len(expression)} samples and has "
            "80% of its values. Check `layer` and `mask_var`."
        )
    return (kept - kept.mean()).fillna(0.0) * varies
