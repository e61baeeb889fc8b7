"""Differential expression without R."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from .._typing import GeneMask
from ..differential._contrast import Coefficient, Contrast
from ..differential._gene_tests import moderated_t
from ..differential._linear_model import Weights, linear_model
from ..samples._design._design import Column
from ._store import stored


def differential_expression(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    *,
    coef: Coefficient | None = None,
    contrast: Contrast | None = None,
    treat: float | None = None,
    groups: Column = None,
    biology: Sequence[str] | None = None,
    weights: Weights = None,
    voom: bool | None = None,
    library_size: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    key_added: str = "differential_expression",
    copy: bool = False,
) -> AnnData | None:
    """Test each gene with the moderated t of Smyth (2004). It needs no R.

    The parameters and the result are those of :func:`~nickbio.tl.limma`. Counts are filtered by expression,
    normalised by TMM and weighted by voom. For a variance trend, robust moderation, blocks or a joint test,
    use that function.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a
    :class:`~nickbio.evaluation.DifferentialExpression`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=200)
    >>> nb.tl.differential_expression(adata, "~ outcome")
    >>> nb.get.result(adata, "differential_expression").table.shape
    (200, 6)
    """
    model = linear_model(
        adata, design, coef=coef, contrast=contrast, weights=weights, voom=voom, library_size=library_size,
        layer=layer, mask_var=mask_var, groups=groups, biology=biology,
    )  # fmt: skip
    return stored(adata, key_added, moderated_t(model, treat), copy=copy)
