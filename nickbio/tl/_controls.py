"""Checks on a model: controls, stability, and the cost of using few genes."""

from collections.abc import Sequence
from typing import Any

from anndata import AnnData

from ..evaluation._analysis import USUAL_SIGNATURE_SIZE
from ..evaluation._controls import Controls, batch_control, chance_controls, covariate_control
from ..evaluation._interpretation import signature_stability
from ..evaluation._loop import estimate, protocol_trainer, run_folds
from ..evaluation._plan import make_plan
from ..evaluation._saved_model import shorten, tuned
from ..evaluation._study import checked_count
from ..get._covariates import covariate_design, factor
from ..get._design import Groups
from ..get._target import Target
from ._store import stored
from ._study import Source, make_study


def controls(
    adata: AnnData,
    target: str,
    *,
    covariates: Sequence[str] | None = None,
    batch: str | None = None,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    n_permutations: int = 99,
    n_repeats: int | None = None,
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
    key_added: str = "controls",
    copy: bool = False,
) -> AnnData | None:
    """Check whether clinical factors, batches, any genes at all, or chance would predict as well.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    covariates
        Columns of `.obs`. They are cross-validated alone, and with the tuned model's score as one more.
    batch
        A column of `.obs`. The result warns if the outcome differs between its levels.
    n_genes
        This many genes, selected in each fold, are compared with random sets of as many.
    n_permutations
        How many shuffled outcomes and random gene sets to score, with β = 1 and C = 1; 0 for none.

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
    n_genes, n_permutations = (
        checked_count(n_genes, "genes"),
        checked_count(n_permutations, "permutations", low=0),
    )
    outcome = Target(target, positive, negative, time, horizon, continuous)
    study = make_study(adata, outcome, Source(groups, layer, mask_var, network_key), protocol=protocol, rng=rng)
    plan, nick = make_plan(study, n_repeats=n_repeats), protocol_trainer(study)
    checks = {} if batch is None else batch_control(plan, factor(adata, batch, study.samples))
    if covariates is not None and len(covariates):
        design = covariate_design(adata, covariates, study)
        checks |= covariate_control(plan, design, run_folds(tuned(nick, study), plan, n_jobs=n_jobs, detailed=True))
    if n_permutations:
        checks |= chance_controls(nick, study, plan, n_genes=n_genes, n_permutations=n_permutations, n_jobs=n_jobs)
    return stored(adata, key_added, Controls(metric=study.outcome.metric, params=study.params, **checks), copy=copy)


def stability(
    adata: AnnData,
    target: str,
    *,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    n_permutations: int = 19,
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
    key_added: str = "stability",
    copy: bool = False,
) -> AnnData | None:
    """Measure how far disjoint halves of the cohort agree on the top genes, over ten halvings.

    Any smoothing makes gene lists agree more, so the real network stands beside none and shuffled ones.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    n_genes
        The length of the lists, ranked by |weight| x standard deviation with β = 1 and C = 1.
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
    n_genes, n_permutations = checked_count(n_genes, "genes"), checked_count(n_permutations, "permutations")
    outcome = Target(target, positive, negative, time, horizon, continuous)
    study = make_study(adata, outcome, Source(groups, layer, mask_var, network_key), protocol=protocol, rng=rng)
    result = signature_stability(
        protocol_trainer(study), study, n_genes=n_genes, n_permutations=n_permutations, n_jobs=n_jobs
    )
    return stored(adata, key_added, result, copy=copy)


def short_signature(
    adata: AnnData,
    target: str,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    *,
    n_repeats: int | None = None,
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
    key_added: str = "short_signature",
    copy: bool = False,
) -> AnnData | None:
    """Fit a signature of `n_genes` genes, and estimate what it costs against the full model.

    The genes are chosen by t-test inside every inner and outer fold, so the estimate is honest.

    The other parameters are those of `analyze`.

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
    n_genes = checked_count(n_genes, "genes")
    outcome = Target(target, positive, negative, time, horizon, continuous)
    study = make_study(adata, outcome, Source(groups, layer, mask_var, network_key), protocol=protocol, rng=rng)
    plan, saved = make_plan(study, n_repeats=n_repeats), tuned(protocol_trainer(study), study)
    full = estimate(saved, plan, n_jobs=n_jobs, description="Nested cross-validation")
    return stored(adata, key_added, shorten(saved, study, plan, n_genes=n_genes, full=full, n_jobs=n_jobs), copy=copy)
