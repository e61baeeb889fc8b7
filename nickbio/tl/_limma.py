"""Differential expression by limma itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from ..evaluation import DifferentialExpression
from ..r._limma import fit_limma
from ._contrast import Coefficient, Contrast, build_contrasts
from ._design import build_design
from ._differential import warn_unless_logged


def limma(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    *,
    coef: Coefficient | Sequence[Coefficient] | None = None,
    contrast: Contrast | Sequence[str] | None = None,
    trend: bool = False,
    robust: bool = False,
    block: str | None = None,
    voom: bool = False,
    library_size: str | None = None,
    layer: str | None = None,
    mask_var: Any = None,
    key_added: str = "limma",
    copy: bool = False,
) -> AnnData | None:
    """Test each gene with Bioconductor's limma. It needs R, limma and the `r` extra.

    With no options this is `lmFit` and `eBayes` on the values as stored. R receives only numbers, and calls
    from several threads take turns.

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
        such names to weights, or one weight for each coefficient. A list of strings gives one joint F-test.
    trend
        Let the prior variance depend on mean expression.
    robust
        Estimate the prior so that genes with outlying variances do not sway it.
    block
        A column of `.obs`, such as the patient, whose samples are correlated (`duplicateCorrelation`).
    voom
        Take the values to be counts, and model their log2 CPM with precision weights.
    library_size
        For `voom`, a column of `.obs` with effective library sizes; by default each sample's total.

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
    if library_size is not None and not voom:
        raise ValueError(f"library_size={library_size!r} applies only to counts. Add voom=True.")
    adata = adata.copy() if copy else adata
    blocks = None if block is None else get.column(adata, block)
    model = build_design(adata.obs, design, usable=None if blocks is None else blocks.notna().to_numpy())
    weights = build_contrasts(model, coef, contrast)
    rows = model.matrix.index
    values = get.expression(adata, layer=layer, mask_var=mask_var).iloc[rows]
    if not voom:
        warn_unless_logged(values)
    options = {"trend": bool(trend), "robust": bool(robust), "voom": bool(voom)}
    fit = fit_limma(
        values,
        model.matrix,
        weights,
        blocks=None if blocks is None else blocks.iloc[rows],
        library_sizes=None if library_size is None else get.column(adata, library_size).iloc[rows],
        **options,
    )
    result = DifferentialExpression(
        method=f"limma {fit.version}",
        design=model.description,
        tested="; ".join(weights.columns),
        n_samples=len(values),
        table=fit.table,
        correlation=fit.correlation,
        params=options | {"block": block, "library_size": library_size, "layer": layer},
    )
    get.store(adata, key_added, result)
    return adata if copy else None
