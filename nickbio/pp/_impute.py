"""Filling in missing values."""

from anndata import AnnData

from .. import get
from .._errors import ArgumentError
from ..get._matrices import matrix, set_matrix
from ..notes._values import IMPUTED
from ..stats._values._missing import MAX_MISSING, filled, missing_share


def impute(adata: AnnData, *, max_missing: float = MAX_MISSING, layer: str | None = None) -> AnnData:
    """Drop the genes with many missing values, and fill in the rest with each gene's mean.

    The analyses in `tl` do this on their own copy of the values; the estimators in `models` need it done.

    Parameters
    ----------
    max_missing
        The largest share of samples in which a kept gene may be missing.

    Returns
    -------
    A new AnnData, since genes may be dropped.

    Examples
    --------
    >>> from anndata import AnnData
    >>> nb.pp.impute(AnnData(np.array([[1.0, np.nan], [np.nan, np.nan], [3.0, 5.0]])), max_missing=0.5).X
    array([[1.],
           [2.],
           [3.]])
    """
    if not 0 <= max_missing < 1:
        raise ArgumentError(f"max_missing is {max_missing}. Use a share from 0 up to, but not including, 1.")
    missing = missing_share(matrix(adata, layer))
    kept = missing <= max_missing
    result = adata[:, kept].copy()
    set_matrix(result, layer, filled(matrix(result, layer)))
    note = IMPUTED(n_genes=(~kept).sum(), share=max_missing, n_values=round(missing[kept].sum() * adata.n_obs))
    get.record_step(result, "impute", note)
    return result
