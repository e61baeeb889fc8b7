"""The NICK transform of an AnnData."""

import pandas as pd
from anndata import AnnData

from .. import get
from .._typing import GeneMask
from ..network import Laplacian, Root
from ..pp._chosen_network import needed_network
from ..stats._values._missing import filled


def nick(
    adata: AnnData,
    beta: float = 1.0,
    *,
    root: Root = "symmetric",
    laplacian: Laplacian = "combinatorial",
    layer: str | None = None,
    mask_var: GeneMask = None,
    network_key: str | None = None,
    n_jobs: int = -1,
    key_added: str = "X_nick",
    copy: bool = False,
) -> AnnData | None:
    """Compute meta-features X R with R Rᵀ = (I + βB)⁻¹, so that their Gram matrix is the NICK kernel.

    The values are used as they are, with each gene's mean in place of a missing one. See
    `nickbio.Network.transform` for `root`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.obsm[key_added]`, with one column a gene, for
    instance for `scanpy.pp.neighbors(adata, use_rep="X_nick")`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.nick(adata, beta=1.0)
    >>> features = adata.obsm["X_nick"]
    >>> np.allclose(features @ features.T, nb.get.network(adata).kernel(adata.to_df()))
    True
    """
    expression = get.expression(adata, layer=layer, mask_var=mask_var)
    complete = pd.DataFrame(filled(expression.to_numpy()), expression.index, expression.columns)
    network = needed_network(adata, network_key)[0]
    features = network.transform(complete, beta, root=root, laplacian=laplacian, n_jobs=n_jobs)
    adata = adata.copy() if copy else adata
    adata.obsm[key_added] = features.to_numpy(copy=True)
    return adata if copy else None
