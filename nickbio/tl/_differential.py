"""Differential expression without R."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import InputError
from ..differential._contrast import Coefficient, Contrast
from ..differential._linear_model import linear_model, threshold
from ..evaluation import DifferentialExpression
from ..samples._design._design import Column
from ..stats import _voom
from ..stats._moderated_t import moderated_test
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
    weights: Any = None,
    voom: bool | None = None,
    library_size: str | None = None,
    layer: str | None = None,
    mask_var: Any = None,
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
    if model.contrasts.shape[1] > 1:
        raise InputError(f"Give one of {list(model.contrasts)}, or test them jointly with `tl.limma`.")
    values, precision, treat = model.values.to_numpy(), model.weights, threshold(treat)
    if model.library_sizes is not None:
        values, precision = _voom.voom(values, model.design.to_numpy(), model.library_sizes, precision)
    table = moderated_test(values, model.design, model.contrasts.iloc[:, 0], precision=precision, threshold=treat)
    result = DifferentialExpression(
        **model.record,
        method="moderated t",
        table=table.drop(columns=["SE", "df"]).set_axis(model.values.columns),
        errors=table[["SE", "df"]],
        params=model.params | {"treat": treat},
    )
    return stored(adata, key_added, result, copy=copy)
