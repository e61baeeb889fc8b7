"""Putting expression on a log scale."""

from typing import Literal

from anndata import AnnData

from .. import get
from ..get._matrices import set_matrix
from ..get._scale import logged
from ..stats._scale import Scale


def log_transform(
    adata: AnnData, *, scale: Scale | Literal["auto"] = "auto", layer: str | None = None, copy: bool = False
) -> AnnData | None:
    """Take log2 of linear intensities and log2(CPM + 1) of counts; leave log values alone.

    A second call changes nothing. The analyses in `tl` do the same on their own copy of the values,
    so call this to overrule them, or before `collapse_probes` to average on the log scale.

    Parameters
    ----------
    scale
        The scale of the values now; `"auto"` asks `nickbio.stats.detect_scale`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Replaces `.X` or the layer, and records the step.

    Examples
    --------
    >>> from anndata import AnnData
    >>> adata = AnnData(np.array([[0.5, 1024.0], [0.25, 0.125]]))
    >>> nb.pp.log_transform(adata)
    >>> adata.X
    array([[-1., 10.],
           [-2., -3.]])
    """
    adata = adata.copy() if copy else adata
    values, found, detail = logged(adata, layer=layer, scale=scale)
    if detail is not None:
        if adata.isbacked and found != "log":
            raise ValueError(f"The data is backed by {adata.filename}, which must not change. Use .to_memory() first.")
        # Recording comes first, since it turns a view into an AnnData of its own.
        params = {"scale": found, "stated": scale != "auto", "layer": layer, "n_features": adata.n_vars}
        get.record_step(adata, "log_transform", detail, params=params)
        if found != "log":
            set_matrix(adata, layer, values)
    return adata if copy else None
