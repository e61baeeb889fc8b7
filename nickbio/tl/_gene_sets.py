"""limma's tests of gene sets, and of the network's modules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from .._params import Params
from .._typing import GeneMask, Seed
from ..differential._contrast import Coefficient, Contrast
from ..differential._gene_sets import GeneSets, gene_set_test
from ..differential._linear_model import Weights, linear_model
from ..samples._design._design import Column
from ._store import stored


def camera(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    gene_sets: GeneSets | None = None,
    *,
    coef: Coefficient | None = None,
    contrast: Contrast | None = None,
    inter_gene_correlation: float | None = None,
    trend: bool = False,
    min_size: int = 2,
    max_size: int | None = None,
    resolution: float = 4.0,
    groups: Column = None,
    biology: Sequence[str] | None = None,
    weights: Weights = None,
    voom: bool | None = None,
    library_size: str | None = None,
    network_key: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    rng: Seed = 0,
    key_added: str = "camera",
    copy: bool = False,
) -> AnnData | None:
    """Test whether the genes of each set change more than the others, with limma's `camera` (Wu and Smyth 2012).

    It needs R, limma and the `r` extra. Genes with a missing value are left out. The model is given as to
    :func:`~nickbio.tl.limma`.

    Parameters
    ----------
    gene_sets
        A mapping from the name of each set to its genes, the path of a GMT file, or the built-in `"hallmark"` or
        `"reactome"`. By default the modules of the network among the tested genes: its Louvain communities, which are
        found without the expression.
    inter_gene_correlation
        The correlation that is assumed between the genes of a set. `None` or NaN estimates it for each set.
        limma's own default, 0.01, ranks sets well, but finds co-expressed ones significant on noise.
    min_size, max_size
        Test only sets with this many tested genes.
    resolution, rng
        For the modules. A higher resolution gives smaller ones.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a :class:`~nickbio.evaluation.GeneSetTest`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=200)
    >>> nb.tl.camera(adata, "~ outcome")
    >>> list(nb.get.result(adata, "camera").table)
    ['NGenes', 'Correlation', 'Direction', 'PValue', 'FDR', 'genes']
    """
    model = linear_model(
        adata, design, coef=coef, contrast=contrast, weights=weights, voom=voom, library_size=library_size,
        layer=layer, mask_var=mask_var, groups=groups, biology=biology,
    )  # fmt: skip
    choice: Params = {"min_size": min_size, "max_size": max_size, "resolution": resolution, "rng": rng}
    correlation = np.nan if inter_gene_correlation is None else float(inter_gene_correlation)
    options: Params = {"trend": bool(trend), "inter_gene_correlation": correlation}
    result = gene_set_test("camera", adata, model, gene_sets, network_key, choice, options)
    return stored(adata, key_added, result, copy=copy)


def fry(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    gene_sets: GeneSets | None = None,
    *,
    coef: Coefficient | None = None,
    contrast: Contrast | None = None,
    block: str | None = None,
    trend: bool = False,
    min_size: int = 2,
    max_size: int | None = None,
    resolution: float = 4.0,
    groups: Column = None,
    biology: Sequence[str] | None = None,
    weights: Weights = None,
    voom: bool | None = None,
    library_size: str | None = None,
    network_key: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    rng: Seed = 0,
    key_added: str = "fry",
    copy: bool = False,
) -> AnnData | None:
    """Test whether the genes of each set change at all, with limma's `fry`, the limit of ROAST (Wu et al. 2010).

    It needs R, limma and the `r` extra. The parameters are those of :func:`~nickbio.tl.camera` and
    :func:`~nickbio.tl.limma`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a :class:`~nickbio.evaluation.GeneSetTest`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=200, effect=2)
    >>> nb.tl.fry(adata, "~ outcome", {"planted": adata.var_names[adata.var["module"] == 0]})
    >>> bool(nb.get.result(adata, "fry").table.loc["planted", "PValue"] < 0.001)
    True
    """
    model = linear_model(
        adata, design, coef=coef, contrast=contrast, weights=weights, voom=voom, library_size=library_size,
        layer=layer, mask_var=mask_var, groups=groups, biology=biology, block=block,
    )  # fmt: skip
    choice: Params = {"min_size": min_size, "max_size": max_size, "resolution": resolution, "rng": rng}
    result = gene_set_test("fry", adata, model, gene_sets, network_key, choice, {"trend": bool(trend)})
    return stored(adata, key_added, result, copy=copy)
