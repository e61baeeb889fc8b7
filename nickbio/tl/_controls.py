"""Checks on a model: controls, stability, and the cost of using few genes."""

from collections.abc import Sequence
from dataclasses import replace

from anndata import AnnData

from .._typing import GeneMask, Level, Seed
from ..evaluation._analysis import USUAL_SIGNATURE_SIZE, fixed_trainer
from ..evaluation._controls import Controls, batch_control, chance_controls, covariate_control
from ..evaluation._engine._loop import estimate, make_trainer, recorded, run_folds
from ..evaluation._engine._plan import make_plan
from ..evaluation._engine._study import checked_count
from ..evaluation._interpretation import signature_stability
from ..evaluation._performance._clinical import Clinical
from ..evaluation._saved_model import Panel, shorten
from ..pp._chosen_network import NetworkKey
from ..samples._covariates import covariate_table, factor
from ..samples._design._decision import Confounded
from ..samples._design._design import Column
from ._store import stored
from ._study import Request, make_study


def controls(
    adata: AnnData,
    target: str,
    *,
    covariates: Sequence[str] | None = None,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    n_permutations: int = 99,
    n_repeats: int | None = None,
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
    key_added: str = "controls",
    copy: bool = False,
) -> AnnData | None:
    """Check whether clinical factors, batches, any genes at all, or chance would predict as well.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    covariates
        Columns of `.obs`. They are cross-validated alone, and with the default model's score as one more.
    batch
        A column of `.obs`. The result warns if the outcome differs between its levels, and the other checks then
        compare samples within a batch. If no batch allows that, they are left out.
    n_genes
        This many genes, selected in each fold, are compared with random sets of as many.
    n_permutations
        How many shuffled outcomes and random gene sets to score with the network test's model; 0 for none.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Controls`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> adata.obs["day"] = np.where(adata.obs["outcome"].shift(fill_value=0) * adata.obs["outcome"], "A", "B")
    >>> nb.tl.controls(adata, "outcome", batch="day", n_permutations=0, n_repeats=1)
    >>> nb.get.result(adata, "controls").batch_warning
    True
    """
    request = Request.of(locals())
    n_genes = checked_count(n_genes, "genes")
    n_permutations = checked_count(n_permutations, "permutations", low=0)
    try:
        study = make_study(request, covariates=covariates)
    except Confounded:
        if not batch:
            raise
        # A named batch is what this checks, so that check is made. Any other score would only be the batch's.
        study, covariates, n_permutations = make_study(replace(request, batch=False)), None, 0
    plan = make_plan(study, n_repeats=n_repeats)
    checks = batch_control(plan, factor(adata, batch, study.samples)) if batch else {}
    table = covariate_table(adata, covariates, study.samples, outcome=study.outcome, params=study.params, notes=[])
    if table is not None:
        study.params["covariates"] = list(table)
        folds = run_folds(make_trainer("default", study), plan, n_jobs=n_jobs, calibrate=True)
        checks |= covariate_control(plan, table, folds)[0]
    if n_permutations:
        nick = fixed_trainer(study)
        checks |= chance_controls(nick, study, plan, n_genes=n_genes, n_permutations=n_permutations, n_jobs=n_jobs)
    result = Controls(metric=study.outcome.metric, params=study.params, **checks)
    return stored(adata, key_added, result, copy=copy)


def stability(
    adata: AnnData,
    target: str,
    *,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    n_permutations: int = 19,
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
    key_added: str = "stability",
    copy: bool = False,
) -> AnnData | None:
    """Measure how far disjoint halves of the cohort agree on the top genes, over ten halvings.

    Any smoothing makes gene lists agree more, so the real network stands beside none and shuffled ones.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    n_genes
        The length of the lists, ranked by |weight| x standard deviation in the network test's model.
    n_permutations
        How many shuffled networks to draw.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Stability`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.stability(adata, "outcome", n_permutations=3)
    >>> result = nb.get.result(adata, "stability")
    >>> result.observed > result.no_network
    True
    """
    request = Request.of(locals())
    n_genes, n_permutations = checked_count(n_genes, "genes"), checked_count(n_permutations, "permutations")
    study = make_study(request)
    trainer = fixed_trainer(study)
    result = signature_stability(trainer, study, n_genes=n_genes, n_permutations=n_permutations, n_jobs=n_jobs)
    return stored(adata, key_added, result, copy=copy)


def short_signature(
    adata: AnnData,
    target: str,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    *,
    reference_genes: int | Sequence[str] | None = None,
    n_repeats: int | None = None,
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
    key_added: str = "short_signature",
    copy: bool = False,
) -> AnnData | None:
    """Fit a signature of `n_genes` genes, and estimate what it costs against the full model.

    Genes are ranked by their own t statistic together with their effect in the full model, and each weight has the
    sign of its gene's t. They are chosen anew inside every inner and outer fold, so the estimate is honest. For a joint
    model, a threshold or a time of your choice, give `signature_size` to `analyze`, whose other parameters these are.

    Parameters
    ----------
    reference_genes
        How many steady genes to choose inside each fold, or their names. They come on top of `n_genes`. The score is
        relative to their mean, so it stays the same when all of a sample's log values shift alike.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.ShortSignature`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.short_signature(adata, "outcome", 20, n_repeats=1)
    >>> len(nb.get.result(adata, "short_signature").signature.genes)
    20
    """
    request = Request.of(locals())
    study = make_study(request)
    panel, clinical = Panel.checked(study, n_genes, reference_genes), Clinical().checked(study)
    plan, saved = make_plan(study, n_repeats=n_repeats), make_trainer("default", study)
    study.params.update(recorded("default", saved) | clinical.params)
    full = estimate(saved, plan, n_jobs=n_jobs, description="Nested cross-validation")
    result = shorten(saved, study, plan, panel, clinical=clinical, full=full, n_jobs=n_jobs)
    return stored(adata, key_added, result, copy=copy)
