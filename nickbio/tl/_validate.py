"""Validation of frozen models on another cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

from anndata import AnnData

from .._typing import Level, Seed
from ..evaluation._frozen import Harmonization
from ..preparation._probes import ProbeMapping
from ..samples._design._design import Column
from ..samples._named_cohorts import PerCohort, own_settings
from ..scoring._several_cohorts import validation_of_several
from ..scoring._sources import Sources, read_signatures
from ..scoring._trained_outcome import trained_outcome
from ..scoring._validation import Settings, validation
from ..stats._values._scale import Scale
from ._store import stored


def validate(
    adata: AnnData | Mapping[str, AnnData],
    target: str,
    training: Sources,
    *,
    per_cohort: PerCohort | None = None,
    analysis_key: str = "analyze",
    harmonize: Harmonization | None = None,
    keep_overlap: bool = False,
    covariates: Sequence[str] | None = None,
    at: float | None = None,
    cohort_name: str | None = None,
    probes: ProbeMapping | None = None,
    scale: Scale | None = None,
    positive: Level = None,
    negative: Level = None,
    time: str | None = None,
    horizon: float | None = None,
    time_unit: str | None = None,
    continuous: bool = False,
    groups: Column = None,
    batch: Column = None,
    biology: Sequence[str] | None = None,
    layer: str | None = None,
    rng: Seed = 0,
    key_added: str = "validate",
    copy: bool = False,
) -> AnnData | None:
    """Score a frozen model on another cohort or platform, or compare several on the same patients.

    A gene that the cohort lacks counts as its training mean. The result gives the share of the weight
    lost that way, and more than 80% is refused. Samples that `predict` would give no prediction, or after
    harmonisation those unlike the rest of the cohort, are left out and counted. The interval is a bootstrap over
    patients. The other parameters are those of `analyze` and `predict`.

    Parameters
    ----------
    adata
        A cohort, or a dictionary of several by name. Each of several is scored as it would be alone, but a patient
        whom they share counts in the first only. Their scores and hazard ratios are pooled by random effects.
    training
        The AnnData that `analyze` ran on or the folder that it wrote, whose expression shows which patients it
        shares with `adata`. Or, without that check, a `Signature`, a result that holds one, a `signature.json`, or
        a published table of `gene` and `weight`. Of a list or a dictionary of these, the first is validated in
        full and the others are compared with it. The same goes for several signatures in one table.
    per_cohort
        For a cohort's name, the keywords in which it differs from the others, such as `{"Oslo": {"target": "relapse",
        "time_unit": "months"}}`.
    analysis_key
        The `key_added` of that analysis.
    harmonize
        `"zscore"` moves each gene to its training mean and spread, `"center"` only to its mean, and
        `"none"` leaves it. None sees the outcome. The first two assume a similar mix of patients. By default
        it is `"zscore"` if the genes' levels show a shift of platform, and otherwise `"none"`, as it is for a
        signature on ranks that can score the samples singly. A published table scores z-scores by default, and with
        `"none"` the values themselves.
    keep_overlap
        Also score the training patients, which flatters the model.
    covariates
        Columns of `.obs` to describe the patients by and to adjust the hazard ratio for; by default those of training.
    cohort_name
        What the report calls this cohort.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Validation`.
    Several cohorts are left as they are, and a new AnnData that holds only a `PooledValidation` is returned.

    Examples
    --------
    >>> training, new = nb.datasets.simulate(), nb.datasets.simulate(rng=1)
    >>> nb.tl.analyze(training, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.validate(new, "outcome", training)
    >>> nb.get.result(new, "validate").auc > 0.7
    True
    """
    given = locals()
    shared = {item.name: given[item.name] for item in fields(Settings)}
    settings = {name: Settings(**{**shared, **own}) for name, own in own_settings(adata, per_cohort, shared).items()}
    sources = read_signatures(training, analysis_key)
    if isinstance(adata, AnnData):
        asked = Settings(**shared)
        trained_outcome(adata, asked.outcome, sources)  # a wrong column is refused before any gene is matched
        result = validation(adata, asked, asked.applied(adata, sources), name=cohort_name)
        return stored(adata, key_added, result, copy=copy)
    return stored(AnnData(), key_added, validation_of_several(adata, settings, sources), copy=True)
