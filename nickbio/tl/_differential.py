"""Differential expression without R."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get, stats
from ..evaluation import DifferentialExpression
from ._contrast import Coefficient, Contrast, build_contrasts
from ._design import build_design


def differential_expression(
    adata: AnnData,
    design: str | pd.DataFrame | np.ndarray = "~ group",
    *,
    coef: Coefficient | None = None,
    contrast: Contrast | None = None,
    layer: str | None = None,
    mask_var: Any = None,
    key_added: str = "differential_expression",
    copy: bool = False,
) -> AnnData | None:
    """Test each gene with the moderated t of Smyth (2004). It needs no R.

    The result equals that of limma's `lmFit` and plain `eBayes` on the values as stored, which should be
    on a log scale. For a variance trend, blocks, counts or a joint test, use :func:`~nickbio.tl.limma`.

    Parameters
    ----------
    design
        A formula over `.obs`, such as `"~ batch + group"`, or a samples x coefficients matrix.
        Samples with a missing term are left out.
    coef
        The coefficient to test, such as `"groupB"`; by default the last. Numbers count from 1, as in limma.
    contrast
        In place of `coef`: arithmetic on levels or coefficients such as `"(B + C)/2 - A"`, a mapping from
        such names to weights, or one weight for each coefficient.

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
    adata = adata.copy() if copy else adata
    model = build_design(adata.obs, design)
    weights = build_contrasts(model, coef, contrast)
    if weights.shape[1] > 1:
        raise ValueError(f"Give one of {list(weights.columns)}, or test them jointly with `tl.limma`.")
    values = get.expression(adata, layer=layer, mask_var=mask_var).iloc[model.matrix.index]
    warn_unless_logged(values)
    result = DifferentialExpression(
        method="moderated t",
        design=model.description,
        tested=weights.columns[0],
        n_samples=len(values),
        table=stats.moderated_t(values, model.matrix, weights.iloc[:, 0]),
        params={"layer": layer},
    )
    get.store(adata, key_added, result)
    return adata if copy else None


def warn_unless_logged(values: pd.DataFrame) -> None:
    """Warn that a linear model of values that are not logarithms misleads."""
    if (scale := stats.detect_scale(values.to_numpy())) != "log":
        remedy = "use limma with `voom`" if scale == "counts" else "apply `log_transform` first"
        warnings.warn(
            f"The values do not look like logarithms (they reach {values.max(axis=None):,.0f}), so logFC is "
            f"no log fold change and the p-values may mislead: {remedy}.",
            stacklevel=3,
        )
