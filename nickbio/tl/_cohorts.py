"""Validation across several cohorts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from anndata import AnnData

from .._typing import GeneMask, Level, Seed
from ..evaluation._cohorts import validate_across_cohorts
from ..evaluation._engine._network_test import NullDraws
from ..evaluation._engine._study import Study
from ..network import Null
from ..notes._verbs import WITHIN_COHORTS
from ..pp._chosen_network import NetworkKey, given_keys
from ..pp._prepare import prepare
from ..preparation._values import log_values
from ..samples._covariates import factor
from ..samples._design._design import Column
from ..samples._joined_cohorts import check_same_coding, check_same_unit
from ..samples._named_cohorts import PerCohort, in_cohort, own_settings
from ..scoring._overlap import kept_apart
from ..stats._values._missing import filled
from ._join import DESIGN_KEYWORDS, OUTCOME_KEYWORDS, joined
from ._store import stored
from ._study import Request, by_genes, make_study


def _as_ranks(study: Study, request: Request) -> Study:
    """Without the standardisation, by which patients were compared across cohorts but which one patient cannot have."""
    ranks = log_values(request.adata, layer=request.layer, scale="ranks")[0]
    return replace(study, values=np.asfortranarray(filled(ranks.loc[study.samples, study.genes].to_numpy())))


def _prepared(cohorts: Mapping[str, AnnData], settings: PerCohort) -> dict[str, AnnData]:
    copies = {}
    for name, adata in cohorts.items():
        with in_cohort(name):
            own = settings[name]
            copies[name] = adata.to_memory(copy=True)
            prepare(copies[name], probes=own.get("probes"), scale=own["scale"], layer=own["layer"])
    return copies


def leave_one_cohort_out(
    adata: AnnData | Mapping[str, AnnData],
    target: str,
    cohort: str = "cohort",
    *,
    per_cohort: PerCohort | None = None,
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
    who is also in a training cohort is not scored.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    adata
        A dictionary of the cohorts by name, which are prepared and joined, or one AnnData of them all.
    cohort
        In one AnnData, the column of `.obs` that names each sample's cohort.
    per_cohort
        For a name in the dictionary, the keywords in which that cohort differs from the others: those of the outcome,
        `groups`, `batch`, `biology`, `scale`, `layer`, and `probes` as in `pp.prepare`.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.CohortValidation`.
    The cohorts of a dictionary are left as they are, and the joined data is returned with the result.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> adata.obs["site"] = ["A", "B"] * 60
    >>> nb.tl.leave_one_cohort_out(adata, "outcome", "site", n_permutations=5)
    >>> nb.get.result(adata, "leave_one_cohort_out").table["n_samples"].tolist()
    [60, 60]
    """
    given = dict(locals())
    shared = {name: given[name] for name in (*OUTCOME_KEYWORDS, *DESIGN_KEYWORDS, "scale", "layer")}
    own = own_settings(adata, per_cohort, [*shared, "probes"])
    if not isinstance(adata, AnnData):
        settings = {name: {**shared, **own[name]} for name in adata}
        keys = [key for one in adata.values() for key in given_keys(one, network_key)]
        data, keywords = joined(_prepared(adata, settings), settings, list(dict.fromkeys(keys)))
        keywords |= dict.fromkeys(["per_cohort", "layer", "biology"]) | {"adata": data, "copy": False}
        keywords["scale"] = "ranks" if all(one["scale"] == "ranks" for one in settings.values()) else None
        leave_one_cohort_out(**given | keywords)
        return data
    request = by_genes(Request.of(given))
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
