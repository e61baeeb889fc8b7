"""The expression and the network of an AnnData."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._errors import ArgumentError, DataError, NetworkError
from .._memory import require_memory
from .._typing import GeneMask, Matrix
from ..network import Network

ON_PLATFORM = "on_platform"
"""The column of `.var` in which `pp.prepare` marks the `genes` that it was given."""


def gene_mask(adata: AnnData, mask_var: GeneMask) -> np.ndarray:
    """One boolean a gene, from an array, the name of a `.var` column, or `None` for all on the platform."""
    if mask_var is None:
        if ON_PLATFORM not in adata.var:
            return np.ones(adata.n_vars, dtype=bool)
        mask_var = ON_PLATFORM
    if isinstance(mask_var, str):
        if mask_var not in adata.var:
            raise ArgumentError(f"mask_var is {mask_var!r}, but .var has the columns {list(adata.var.columns)}.")
        mask_var = adata.var[mask_var]
    if isinstance(mask_var, pd.Series) and mask_var.index.is_unique and adata.var_names.isin(mask_var.index).all():
        mask_var = mask_var[adata.var_names]
    mask = np.asarray(mask_var)
    if mask.dtype != bool or mask.shape != (adata.n_vars,):
        raise ArgumentError(
            f"mask_var has shape {mask.shape} and type {mask.dtype}. Give {adata.n_vars} booleans, one a gene."
        )
    return mask


def matrix(adata: AnnData, layer: str | None) -> Matrix:
    """`.X` or a layer, as an array or a CSR array, without a copy where possible."""
    if layer is not None and layer not in adata.layers:
        raise DataError(f"There is no layer {layer!r}. The layers are {list(adata.layers)}.")
    values = adata.X if layer is None else adata.layers[layer]
    if values is None and len(adata.layers):
        raise DataError(f"The data has no main matrix. Choose one of the layers {list(adata.layers)} with `layer`.")
    if values is None or 0 in adata.shape:
        raise DataError(
            f"The data holds no expression values ({adata.n_obs} samples x {adata.n_vars} features). "
            "For an RNA-seq series from GEO, add NCBI's counts or the series' supplementary files."
        )
    values = values.to_memory() if hasattr(values, "to_memory") else values
    return sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)


def set_matrix(adata: AnnData, layer: str | None, values: Matrix) -> None:
    values = sparse.csr_matrix(values) if sparse.issparse(values) else values
    if layer is None:
        adata.X = values
    else:
        adata.layers[layer] = values


def dense(values: Matrix) -> np.ndarray:
    """A float64 array, refused if it cannot fit."""
    if not isinstance(values, np.ndarray) and sparse.issparse(values):
        require_memory(
            12 * np.prod(values.shape, dtype=float),
            f"A dense matrix of {values.shape[0]:,} samples x {values.shape[1]:,} genes",
            "Choose fewer genes with mask_var, such as scanpy's 'highly_variable'.",
        )
        values = values.toarray()
    return np.asarray(values, dtype=np.float64)


def expression(adata: AnnData, *, layer: str | None = None, mask_var: GeneMask = None) -> pd.DataFrame:
    """The values as a dense samples x genes table, with missing values kept.

    Examples
    --------
    >>> nb.get.expression(nb.datasets.simulate(n_samples=40, n_genes=200)).shape
    (40, 200)
    """
    mask = gene_mask(adata, mask_var)
    return pd.DataFrame(dense(matrix(adata, layer)[:, mask]), adata.obs_names, adata.var_names[mask])


def network(adata: AnnData, *, key: str = "network") -> Network:
    """The network in `.varp[key]`, over all of `.var_names`.

    Examples
    --------
    >>> len(nb.get.network(nb.datasets.simulate(n_genes=200)).genes)
    200
    """
    if key not in adata.varp:
        raise NetworkError(
            f"There is no network {key!r} in .varp, which holds {list(adata.varp) or 'nothing'}. "
            "Add one with `pp.add_network`."
        )
    return Network.from_adjacency(adata.varp[key], adata.var_names)
