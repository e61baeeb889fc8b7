"""Checks on a model: controls, stability, and the cost of using few genes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .. import evaluation
from ..evaluation._analysis import USUAL_SIGNATURE_SIZE
from ..evaluation._controls import Controls, batch_control, chance_controls, covariate_control
from ..evaluation._engine._loop import estimate, make_trainer, recorded, run_folds
from ..evaluation._engine._plan import make_plan
from ..evaluation._engine._study import checked_count
from ..evaluation._interpretation import signature_stability
from ..evaluation._saved_model import shorten
from ..samples._covariates import covariate_table, factor
from ..samples._design._decision import Confounded
from ._study import Request, make_study
from ._verb import verb


@verb
def controls(
    request: Request,
    *,
    covariates: Sequence[str] | None = None,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    n_permutations: int = 99,
    n_repeats: int | None = None,
) -> evaluation.Controls:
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
    n_genes, n_permutations = (
        checked_count(n_genes, "genes"),
        checked_count(n_permutations, "permutations", low=0),
    )
    adata, n_jobs = request.adata, request.n_jobs
    try:
        study = make_study(request, covariates=covariates)
    except Confounded:
        if not request.batch:
            raise
        # A named batch is what this checks, so that check is made. Any other score would only be the batch's.
        study, covariates, n_permutations = make_study(replace(request, batch=False)), None, 0
    study.required_network()
    plan = make_plan(study, n_repeats=n_repeats)
    checks = batch_control(plan, factor(adata, request.batch, study.samples)) if request.batch else {}
    table = covariate_table(adata, covariates, study.samples, outcome=study.outcome, params=study.params, notes=[])
    if table is not None:
        study.params["covariates"] = list(table)
        folds = run_folds(make_trainer("default", study), plan, n_jobs=n_jobs, calibrate=True)
        checks |= covariate_control(plan, table, folds)[0]
    if n_permutations:
        nick: Any = make_trainer(study.protocol.tested, study)
        checks |= chance_controls(nick, study, plan, n_genes=n_genes, n_permutations=n_permutations, n_jobs=n_jobs)
    return Controls(metric=study.outcome.metric, params=study.params, **checks)


@verb
def stability(
    request: Request,
    *,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    n_permutations: int = 19,
) -> evaluation.Stability:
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
    n_genes, n_permutations = checked_count(n_genes, "genes"), checked_count(n_permutations, "permutations")
    study = make_study(request)
    return signature_stability(
        make_trainer(study.protocol.tested, study),
        study,
        n_genes=n_genes,
        n_permutations=n_permutations,
        n_jobs=request.n_jobs,
    )


@verb
def short_signature(
    request: Request,
    n_genes: int = USUAL_SIGNATURE_SIZE,
    *,
    n_repeats: int | None = None,
) -> evaluation.ShortSignature:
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
    study = make_study(request)
    plan, saved = make_plan(study, n_repeats=n_repeats), make_trainer("default", study)
    study.params.update(recorded("default", saved))
    full = estimate(saved, plan, n_jobs=request.n_jobs, description="Nested cross-validation")
    return shorten(saved, study, plan, n_genes=n_genes, full=full, n_jobs=request.n_jobs)
