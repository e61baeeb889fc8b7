"""Validation across several cohorts."""

from anndata import AnnData

from .. import evaluation, get
from ..evaluation._cohorts import validate_across_cohorts
from ..get._covariates import factor
from ..get._levels import in_order, levels
from ._study import Request, make_study
from ._verb import verb


def _check_same_coding(adata: AnnData, target: str, cohort: str) -> None:
    by_cohort = levels(get.column(adata, target)).groupby(factor(adata, cohort, adata.obs_names))
    pairs = {name: in_order(labels) for name, labels in by_cohort if labels.nunique() == 2}
    if len({tuple(pair) for pair in pairs.values()}) > 1:
        raise ValueError(f"The cohorts code {target!r} differently: {pairs}. Give them the same two levels.")


@verb
def leave_one_cohort_out(
    request: Request,
    cohort: str,
) -> evaluation.CohortValidation:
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
    if not request.continuous:
        _check_same_coding(request.adata, request.target, cohort)
    study = make_study(request, cohort=cohort)
    return validate_across_cohorts(study, factor(request.adata, cohort, study.samples), n_jobs=request.n_jobs)
