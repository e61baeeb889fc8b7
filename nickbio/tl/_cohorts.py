"""Validation across several cohorts."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import evaluation, get
from .._errors import InputError
from ..evaluation._cohorts import validate_across_cohorts
from ..evaluation._engine._network_test import NullDraws
from ..evaluation._engine._study import Study
from ..network import Null
from ..pp._log_values import log_values
from ..samples._covariates import factor
from ..samples._levels import in_order, levels
from ..scoring._overlap import kept_apart
from ..stats._survival._times import conversion
from ..stats._values._missing import filled
from ._study import Request, make_study
from ._verb import verb


def _check_same_coding(adata: AnnData, target: str, cohort: str) -> None:
    by_cohort = levels(get.column(adata, target)).groupby(factor(adata, cohort, adata.obs_names))
    pairs = {name: in_order(labels) for name, labels in by_cohort if labels.nunique() == 2}
    if len({tuple(pair) for pair in pairs.values()}) > 1:
        raise InputError(f"The cohorts code {target!r} differently: {pairs}. Give them the same two levels.")


def _check_same_unit(study: Study, cohorts: np.ndarray, unit: str | None) -> None:
    if (follow_up := study.outcome.follow_up) is None:
        return
    longest = pd.Series(follow_up.time).groupby(cohorts).max()
    if conversion(unit, longest.min(), unit, longest.max()) is None:
        raise InputError(
            f"Follow-up runs to {longest.min():g} in {longest.idxmin()!r} and to {longest.max():g} in "
            f"{longest.idxmax()!r}, which looks like another unit. Convert the times or, if they do share one, name it "
            "with `time_unit`."
        )


def _as_ranks(study: Study, request: Request) -> Study:
    """Without the standardisation, by which patients were compared across cohorts but which one patient cannot have."""
    ranks = log_values(request.adata, layer=request.layer, scale="ranks")[0]
    return replace(study, values=np.asfortranarray(filled(ranks.loc[study.samples, study.genes].to_numpy())))


@verb
def leave_one_cohort_out(
    request: Request,
    cohort: str,
    *,
    n_permutations: int | None = None,
    null: Null | None = None,
    early_stop: bool = True,
) -> evaluation.CohortValidation:
    """Train on all cohorts but one and score that one, for each in turn; test the network; and train on all.

    Genes are standardised within each cohort, without the outcomes, and must be measured in all. With
    `scale="ranks"` they are not, and the saved model can score a single patient. A patient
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
    >>> nb.tl.leave_one_cohort_out(adata, "outcome", "site", n_permutations=5)
    >>> nb.get.result(adata, "leave_one_cohort_out").table["n_samples"].tolist()
    [60, 60]
    """
    if not request.continuous:
        _check_same_coding(request.adata, request.target, cohort)
    study = make_study(request, cohort=cohort)
    cohorts = factor(request.adata, cohort, study.samples)
    study = kept_apart(study, cohorts)
    _check_same_unit(study, cohorts, request.time_unit)
    if standardised := study.preparation.normalization != "ranks":
        study.notes.append("Each gene was standardised within each cohort, without the outcomes.")
    return validate_across_cohorts(
        study if standardised else _as_ranks(study, request),
        cohorts,
        standardised=standardised,
        draws=NullDraws(n_permutations, null, early_stop),
        n_jobs=request.n_jobs,
    )
