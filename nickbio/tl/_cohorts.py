"""Validation across several cohorts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from anndata import AnnData

from .._typing import GeneMask, Level, Seed
from ..evaluation._cohorts import validate_across_cohorts
from ..evaluation._engine._network_test import NullDraws
from ..evaluation._engine._study import Study
from ..network import Null
from ..notes._verbs import WITHIN_COHORTS
from ..pp._chosen_network import NetworkKey
from ..preparation._values import log_values
from ..samples._covariates import factor
from ..samples._design._design import Column
from ..samples._joined_cohorts import check_same_coding, check_same_unit
from ..scoring._overlap import kept_apart
from ..stats._values._missing import filled
from ._store import stored
from ._study import Request, by_genes, make_study


def _as_ranks(study: Study, request: Request) -> Study:
    """Without the standardisation, by which patients were compared across cohorts but which one patient cannot have."""
    ranks = log_values(request.adata, layer=request.layer, scale="ranks")[0]
    return replace(study, values=np.asfortranarray(filled(ranks.loc[study.samples, study.genes].to_numpy())))


def leave_one_cohort_out(
    adata: AnnData,
    target: str,
    cohort: str,
    *,
    n_permutations: int | None = None,
    null: Null | None = None,
    early_stop: bool = True,
    protocol: str = Request.protocol,
    positive: Level = None,
    negative: Level = None,
    time: str | None = None,
    horizon: float | None = None,
    time_unit: str | None = None,
    continuous: bool = False,
    groups: Column = None,
    batch: Column = None,
    biology: Sequence[str] | None = None,
    scale: str | None = None,
    layer: str | None = None,
    mask_var: GeneMask = None,
    network_key: NetworkKey = None,
    n_jobs: int = Request.n_jobs,
    rng: Seed = Request.rng,
    key_added: str = "leave_one_cohort_out",
    copy: bool = False,
) -> AnnData | None:
    """Train on all cohorts but one and score that one, for each in turn; test the network; and train on all.

    Genes are standardised within each cohort, without the outcomes, and must be measured in all. With
    `scale="ranks"` they are not, and the saved model can score a single patient. A patient
    who is also in a training cohort is not scored. Join the cohorts with `anndata.concat(cohorts,
    label="cohort", index_unique="-")`, and then add any network of your own.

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
    request = by_genes(Request.of(locals()))
    if not continuous:
        check_same_coding(adata, target, cohort)
    study = make_study(request, cohort=cohort)
    cohorts = factor(adata, cohort, study.samples)
    study = kept_apart(study, cohorts)
    check_same_unit(study.outcome, cohorts, time_unit)
    standardised = study.preparation.normalization != "ranks"
    if standardised:
        study.notes.append(WITHIN_COHORTS())
    else:
        study = _as_ranks(study, request)
    draws = NullDraws(n_permutations, null, early_stop)
    result = validate_across_cohorts(study, cohorts, standardised=standardised, draws=draws, n_jobs=n_jobs)
    return stored(adata, key_added, result, copy=copy)
