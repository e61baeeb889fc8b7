"""Patients who appear twice."""

from anndata import AnnData

from .._typing import GeneMask
from ..preparation._values import log_values
from ..scoring._training_patients import shared_patients
from ._store import stored


def find_duplicates(
    adata: AnnData,
    reference: AnnData | None = None,
    *,
    layer: str | None = None,
    mask_var: GeneMask = None,
    key_added: str = "find_duplicates",
    copy: bool = False,
) -> AnnData | None:
    """Find samples that are the same patient, within `adata` or between it and `reference`.

    A pair counts when its standardised profiles correlate strongly and stand clear of the sample's other
    neighbours; the manual's page on validation has the rule. `analyze` and `validate` do this by themselves.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Duplicates`.

    Examples
    --------
    >>> cohort = nb.datasets.simulate()
    >>> first, second = cohort[:70].copy(), cohort[60:].copy()
    >>> nb.tl.find_duplicates(second, first)
    >>> len(nb.get.result(second, "find_duplicates").table)
    10
    """
    theirs = None if reference is None else log_values(reference, layer=layer)[0]
    result = shared_patients(log_values(adata, layer=layer, mask_var=mask_var)[0], theirs)
    return stored(adata, key_added, result, copy=copy)
