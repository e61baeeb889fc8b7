"""Validation across several cohorts."""

from typing import Any

from anndata import AnnData

from .. import get
from ..evaluation._validation import validate_across_cohorts
from ..get._covariates import factor
from ..get._design import Groups
from ..get._levels import in_order, levels
from ..get._target import Target
from ._store import stored
from ._study import Source, make_study


def _check_same_coding(adata: AnnData, target: str, cohort: str) -> None:
    by_cohort = levels(get.column(adata, target)).groupby(factor(adata, cohort, adata.obs_names))
    pairs = {name: in_order(labels) for name, labels in by_cohort if labels.nunique() == 2}
    if len({tuple(pair) for pair in pairs.values()}) > 1:
        raise ValueError(f"The cohorts code {target!r} differently: {pairs}. Give them the same two levels.")


def leave_one_cohort_out(
    adata: AnnData,
    target: str,
    cohort: str,
    *,
    protocol: str = "default",
    positive: Any = None,
    negative: Any = None,
    time: str | None = None,
    horizon: float | None = None,
    continuous: bool = False,
    groups: Groups = None,
    layer: str | None = None,
    mask_var: Any = None,
    network_key: str = "network",
    n_jobs: int = -1,
    rng: Any = 0,
    key_added: str = "leave_one_cohort_out",
    copy: bool = False,
) -> AnnData | None:
    """Train on all cohorts but one and score that one, for each in turn.

    Genes are standardised within each cohort, without the outcomes, and must be measured in all. A patient
    who is also in a training cohort is not scored. Join the cohorts with `anndata.concat(cohorts,
    label="cohort", index_unique="-")`, and then add the network.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    cohort
        The column of `.obs` that names each sample's cohort.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.CohortValidation`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> adata.obs["site"] = ["A", "B"] * 60
    >>> nb.tl.leave_one_cohort_out(adata, "outcome", "site")
    >>> nb.get.result(adata, "leave_one_cohort_out").table["n_samples"].tolist()
    [60, 60]
    """
    if not continuous:
        _check_same_coding(adata, target, cohort)
    outcome = Target(target, positive, negative, time, horizon, continuous)
    study = make_study(
        adata,
        outcome,
        Source(groups, layer, mask_var, network_key),
        protocol=protocol,
        rng=rng,
        cohort=cohort,
    )
    result = validate_across_cohorts(study, factor(adata, cohort, study.samples), n_jobs=n_jobs)
    return stored(adata, key_added, result, copy=copy)
