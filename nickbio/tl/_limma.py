"""Differential expression by limma itself."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from .._typing import GeneMask
from ..differential._contrast import Coefficient, Contrast
from ..differential._gene_tests import by_limma
from ..differential._linear_model import Weights, linear_model
from ..samples._design._design import Column
from ._store import stored


def limma(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    *,
    coef: Coefficient | Sequence[Coefficient] | None = None,
    contrast: Contrast | Sequence[str] | None = None,
    treat: float | None = None,
    trend: bool = False,
    robust: bool = False,
    block: str | None = None,
    groups: Column = None,
    biology: Sequence[str] | None = None,
    weights: Weights = None,
    voom: bool | None = None,
    library_size: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    key_added: str = "limma",
    copy: bool = False,
) -> AnnData | None:
    """Test each gene with Bioconductor's limma. It needs R, limma and the `r` extra.

    On log values this is `lmFit` and `eBayes`. Counts first go through `filterByExpr`, TMM and `voom`, and the
    table holds the genes that were kept. Calls from several threads take turns.

    Parameters
    ----------
    design
        A formula over `.obs`, such as `"~ batch + group"`, or a samples x coefficients matrix.
        Samples with a missing term or block are left out.
    coef
        The coefficient to test, such as `"groupB"`; by default the last. Numbers count from 1, as in limma.
        Several give one joint F-test.
    contrast
        In place of `coef`: arithmetic on levels or coefficients such as `"(B + C)/2 - A"`, a mapping from
        such names to weights, or one weight for each coefficient. A list of strings, or a coefficients x
        contrasts table, gives one joint F-test.
    treat
        Test whether the log2 fold change exceeds this, as limma's `treat` does.
    trend
        Let the prior variance depend on mean expression.
    robust
        Estimate the prior so that genes with outlying variances do not sway it.
    block
        A column of `.obs`, such as the patient, whose samples are correlated (`duplicateCorrelation`).
    groups, biology
        The column of donors, by default found as in `analyze`, or `False` for none; and columns that are no donors.
        Unless the design or `block` allows for them, a donor's samples of one condition are merged, and donors that
        are in several conditions get a term each. Pairs that were only found keep the design as it is written,
        unless what is tested varies mostly between them.
    weights
        The precision of each sample or value: a column of `.obs`, a layer or an array. By default the layer
        `weights`, if there is one. For counts they multiply voom's.
    voom
        Whether the values are counts; by default they are examined. `True` takes the layer `counts`, if there is one,
        and `False` tests the values as they are, on any scale.
    library_size
        A column of `.obs` with effective library sizes, in place of the filter and TMM. By default those of a
        normalised `DGEList`: `lib.size` times `norm.factors`.
    mask_var
        The genes to test. For counts, it takes the place of the filter.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a
    :class:`~nickbio.evaluation.DifferentialExpression`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=200)
    >>> nb.tl.limma(adata, "~ outcome", trend=True)
    >>> list(nb.get.result(adata, "limma").table)
    ['logFC', 'AveExpr', 't', 'P.Value', 'adj.P.Val', 'B']
    """
    model = linear_model(
        adata, design, coef=coef, contrast=contrast, weights=weights, voom=voom, library_size=library_size,
        layer=layer, mask_var=mask_var, groups=groups, biology=biology, block=block,
    )  # fmt: skip
    result = by_limma(model, treat, trend=trend, robust=robust, contrasted=contrast is not None)
    return stored(adata, key_added, result, copy=copy)
