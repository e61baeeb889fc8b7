"""Co-expression by closeness in the network."""

from anndata import AnnData

from .. import stats
from .._typing import GeneMask, Seed
from ..evaluation import Coexpression
from ..pp._chosen_network import needed_network
from ..preparation._values import log_values
from ..stats._coexpression import pairable_genes
from ._store import stored


def coexpression(
    adata: AnnData,
    *,
    n_pairs: int = 20_000,
    n_permutations: int = 199,
    network_key: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    scale: str = "auto",
    rng: Seed = 0,
    key_added: str = "coexpression",
    copy: bool = False,
) -> AnnData | None:
    """Test NICK's premise: that genes close in the network have correlated expression.

    This gives Table 1 and Figure 1 of Lavi et al. (2012); see :func:`nickbio.stats.coexpression`.

    Parameters
    ----------
    n_pairs
        The most adjacent pairs to draw, and the most distant pairs.
    n_permutations
        Shuffles of the gene names behind `shuffle_p`.
    mask_var
        Pair only these genes. Paths may still pass through the others.
    scale
        As in :func:`nickbio.pp.log_transform`. Logarithms are taken if needed; `.X` is not changed.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]` to a
    :class:`~nickbio.evaluation.Coexpression`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_genes=200, effect=2)
    >>> nb.tl.coexpression(adata, n_pairs=1000, n_permutations=19)
    >>> nb.get.result(adata, "coexpression").table.loc[0, ["population", "shuffle_p"]].tolist()
    ['adjacent', np.float64(0.05)]
    """
    network, params = needed_network(adata, network_key)
    expression, scale = log_values(adata, layer=layer, mask_var=mask_var, scale=scale)
    table, levels = stats.coexpression(expression, network, n_pairs=n_pairs, n_permutations=n_permutations, rng=rng)
    result = Coexpression(
        table=table,
        levels=levels,
        n_samples=adata.n_obs,
        n_genes=len(pairable_genes(expression, network)),
        n_permutations=n_permutations,
        params=params | {"n_pairs": n_pairs, "layer": layer, "scale": scale, "rng": rng},
    )
    return stored(adata, key_added, result, copy=copy)
