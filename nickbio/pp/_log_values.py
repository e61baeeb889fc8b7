"""The table that the analyses without an outcome start from."""

from typing import Any

import pandas as pd
from anndata import AnnData

from ..get._matrices import dense, gene_mask
from ._prepared import prepared


def log_values(
    adata: AnnData, *, layer: str | None, mask_var: Any = None, scale: str = "auto"
) -> tuple[pd.DataFrame, str]:
    """Samples x genes on a log scale, with missing values kept, and the scale that they came from."""
    values, preparation, _ = prepared(adata, layer=layer, scale=scale)
    mask = gene_mask(adata, mask_var)
    return pd.DataFrame(dense(values[:, mask]), adata.obs_names, adata.var_names[mask]), preparation.scale
