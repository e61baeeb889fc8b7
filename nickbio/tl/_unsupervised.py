"""PCA and clustering, plain or on the network kernel."""

from dataclasses import replace
from typing import Literal

import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import ArgumentError
from .._params import Params
from .._typing import GeneMask, Seed
from ..evaluation._unsupervised import clustering, principal_components
from ..pp._chosen_network import given_keys, needed_network
from ..preparation._values import log_values


def pca(
    adata: AnnData,
    n_comps: int | None = None,
    *,
    beta: float = 0.0,
    network_key: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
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
    network, params = (None, Params(network_key=network_key)) if beta == 0 else needed_network(adata, network_key)
    result, loadings = principal_components(expression, n_comps, network, beta)
    result = replace(result, params=params | {"layer": layer, "scale": scale})
    adata = adata.copy() if copy else adata
    scores_key, loadings_key = ("X_pca", "PCs") if key_added == "pca" else (key_added, key_added)
    adata.obsm[scores_key] = result.scores.drop(columns="sample").to_numpy(copy=True)
    adata.varm[loadings_key] = loadings.T.reindex(adata.var_names, fill_value=0.0).to_numpy()
    get.store(adata, key_added, result)
    return adata if copy else None


def cluster(
    adata: AnnData,
    n_clusters: int = 2,
    *,
    axis: Literal["samples", "genes"] = "samples",
    beta: float | None = None,
    network_key: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    scale: str = "auto",
    rng: Seed = 0,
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
        The weight of the network. By default 1 for samples if `.varp` has a network, and otherwise 0: gene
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
        raise ArgumentError(f"axis is {axis!r}. Use 'samples' or 'genes'.")
    if key_added in (adata.obs if axis == "samples" else adata.var) and key_added not in adata.uns:
        raise ArgumentError(f"The {axis} already have a column {key_added!r} of yours. Choose another key_added.")
    if beta is None:
        beta = 1.0 if axis == "samples" and given_keys(adata, network_key) else 0.0
    expression, scale = log_values(adata, layer=layer, mask_var=mask_var, scale=scale)
    network, params = (None, Params(network_key=network_key)) if beta == 0 else needed_network(adata, network_key)
    result = clustering(expression, n_clusters, network, beta, axis=axis, rng=rng)
    result = replace(result, params=params | {"layer": layer, "scale": scale, "rng": rng})
    adata = adata.copy() if copy else adata
    clusters = pd.Categorical(result.table["cluster"], [str(k) for k in range(n_clusters)])
    if axis == "samples":
        adata.obs[key_added] = clusters
    else:
        adata.var[key_added] = pd.Series(clusters, index=result.table["name"])
    get.store(adata, key_added, result)
    return adata if copy else None
