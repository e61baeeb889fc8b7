"""Boolean rules from a time course or a table of transitions."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import ArgumentError
from .._params import Params
from .._typing import GeneMask
from ..evaluation._unsupervised import boolean_rules
from ..get._matrices import gene_mask
from ..samples._time_course import consecutive_rows
from ..stats._reveal import check_search_size
from ._store import stored


def reveal(
    adata: AnnData,
    time: str | None = None,
    *,
    series: str | None = None,
    next_layer: str | None = None,
    max_inputs: int = 3,
    threshold: str | float = "kmeans",
    layer: str | None = None,
    mask_var: GeneMask = None,
    key_added: str = "reveal",
    copy: bool = False,
) -> AnnData | None:
    """Infer each gene's Boolean rule by REVEAL; see :func:`nickbio.stats.reveal`.

    A transition is left out if a gene is missing on either side of it.

    Parameters
    ----------
    time
        The `.obs` column that orders the samples: numbers, dates or ordered categories. By default the rows
        are in order. Each sample and the next make one transition, whatever the time between them.
    series
        The `.obs` column that tells separate time courses apart.
    next_layer
        For a table of transitions: the layer with the state that follows each row.
    max_inputs
        The most inputs that a gene may have.
    threshold
        A gene is on above this number, or above its own ``"median"`` or ``"mean"``, or in the upper group of
        its best split in two (``"kmeans"``). Data that are all 0 and 1 are taken as they are.
    mask_var
        The genes to model. Three inputs allow a few hundred.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]` to a
    :class:`~nickbio.evaluation.BooleanRules`.

    Examples
    --------
    >>> from anndata import AnnData
    >>> course = pd.DataFrame({"A": [2.1, 7.9, 8.2, 1.8, 2], "B": [3, 3.2, 6, 6.1, 3]}, index=list("vwxyz"))
    >>> adata = AnnData(course)
    >>> adata.obs["hour"] = [0, 2, 4, 6, 8]
    >>> nb.tl.reveal(adata, "hour")
    >>> nb.get.result(adata, "reveal").table[["gene", "status", "rule"]]
      gene  status   rule
    0    A  unique  NOT B
    1    B  unique      A
    """
    if next_layer is None:
        first, second = consecutive_rows(adata, time, series)
    elif time is None and series is None:
        first, second = np.arange(2 * adata.n_obs).reshape(2, -1)
    else:
        raise ArgumentError("next_layer already pairs the states. Leave out `time` and `series`.")
    check_search_size(int(gene_mask(adata, mask_var).sum()), len(first), max_inputs)
    layers = [layer] if next_layer is None else [layer, next_layer]
    values = pd.concat([get.expression(adata, layer=name, mask_var=mask_var) for name in layers])
    params: Params = {"time": time, "series": series, "next_layer": next_layer, "threshold": threshold, "layer": layer}
    result = replace(boolean_rules(values, first, second, threshold, max_inputs), params=params)
    return stored(adata, key_added, result, copy=copy)
