"""The values of an AnnData on a log scale."""

from typing import Any

import numpy as np
from anndata import AnnData
from scipy import sparse

from ..stats._scale import SCALE_WORDS, detect_scale, to_log
from ._matrices import matrix
from ._steps import step_params

_TRANSFORMS = {"linear": "log2", "abundance": "log2(x + 1)", "counts": "log2(CPM + 1)"}


def recorded_scale(adata: AnnData, layer: str | None) -> str | None:
    """The scale that the values had before `pp.log_transform`, if they are still as it left them."""
    records = [params for params in step_params(adata, "log_transform") if params["layer"] == layer]
    if not records:
        return None
    last = records[-1]
    declared_log = last["stated"] and last["scale"] == "log"
    return last["scale"] if declared_log or detect_scale(matrix(adata, layer)) == "log" else None


def logged(adata: AnnData, *, layer: str | None, scale: str = "auto") -> tuple[Any, Any, str | None]:
    """The log values, their original scale, and what was done (`None` if it had been done before)."""
    values = matrix(adata, layer)
    stored = values.data if sparse.issparse(values) else values
    if np.isinf(stored).any():
        sample, gene = (positions[0] for positions in (abs(values) == np.inf).nonzero())
        raise ValueError(
            f"The value of {adata.var_names[gene]!r} in sample {adata.obs_names[sample]!r} is infinite. "
            "Replace it with a number or a missing value; a logarithm of 0 is the usual cause."
        )
    earlier = recorded_scale(adata, layer)
    if earlier is not None and (earlier != "log" or scale in ("auto", "log")):
        return values, earlier, None
    scale = detect_scale(values) if scale == "auto" else scale
    result = to_log(values, scale)
    if scale == "log":
        return result, scale, "The values were taken to be on a log scale, and were used as they are."
    detail = f"The values were taken to be {SCALE_WORDS[scale]}, and were transformed to {_TRANSFORMS[scale]}."
    if scale == "linear" and (n_lost := int(np.isnan(result).sum() - np.isnan(stored).sum())):
        detail += f" {n_lost:,} values of 0 or less became missing."
    return result, scale, detail
