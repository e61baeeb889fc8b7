"""Patients who appear twice."""

from typing import Any

import pandas as pd
from anndata import AnnData

from ..evaluation._samples import Duplicates
from ..network._checks import examples, gene_index
from ..stats._duplicates import matching_samples
from ..stats._missing import MAX_MISSING, filled, missing_share
from ._log_values import log_values
from ._store import stored


def shared_patients(expression: pd.DataFrame, reference: pd.DataFrame | None) -> Duplicates:
    cohorts = [expression] if reference is None else [expression, reference]
    measured = [gene_index(frame.columns)[missing_share(frame.to_numpy()) <= MAX_MISSING] for frame in cohorts]
    genes = measured[0].intersection(measured[-1]).sort_values()
    if genes.empty:
        raise ValueError(
            f"No gene is measured throughout. The data has {examples(expression.columns)}; the reference has "
            f"{examples(cohorts[-1].columns)}. Collapse both to the same kind of gene id."
        )
    pairs = matching_samples(*(filled(frame[genes].to_numpy()) for frame in cohorts))
    names = {"sample": expression.index[pairs["row"]], "match": cohorts[-1].index[pairs["match"]]}
    return Duplicates(table=pd.DataFrame(names | {"correlation": pairs["correlation"]}), n_genes=len(genes))


def find_duplicates(
    adata: AnnData,
    reference: AnnData | None = None,
    *,
    layer: str | None = None,
    mask_var: Any = None,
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
