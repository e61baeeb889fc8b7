"""Cross-validation of one model, and the test of its network."""

from collections.abc import Sequence
from dataclasses import replace

from anndata import AnnData

from .._typing import GeneMask, Level, Seed
from ..evaluation._engine._loop import Model, make_trainer, recorded, run_folds
from ..evaluation._engine._network_test import NullDraws, network_test
from ..evaluation._engine._plan import Scheme, make_plan
from ..evaluation._performance._cross_validation import summarise_folds
from ..evaluation._performance._overall import overall_figures
from ..network import Null
from ..pp._chosen_network import NetworkKey
from ..samples._design._design import Column
from ._store import stored
from ._study import Request, make_study


def cross_validate(
    adata: AnnData,
    target: str,
    model: Model | None = None,
    *,
    scheme: Scheme = "kfold",
    n_folds: int = 5,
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
    key_added: str = "cross_validate",
    copy: bool = False,
) -> AnnData | None:
    """Estimate how well a model predicts new samples.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    model
        A scikit-learn estimator, or one of `nickbio.models.MODEL_NAMES`. `None` is `"default"`, the model that
        `analyze` saves. An estimator whose `network` is `"auto"` gets the data's, and `None` is no network.
    scheme
        `"kfold"`; `"random"`, repeated splits that test on 1 / `n_folds` of the samples; `"holdout"`, one
        such split; or `"loo"`, leave-one-out with training sets rebalanced so that scores can be pooled.
        The first two have Nadeau and Bengio's corrected interval. The others have a bootstrap interval: for
        `"holdout"` that of the one model tested, and for `"loo"` with its variance doubled, since the samples train
        one another's models.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.CrossValidation`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.get.result(adata, "cross_validate").score > 0.7
    True
    """
    request = Request.of(locals())
    model = "default" if model is None else model
    study = make_study(request, models=[model])
    plan, trainer = make_plan(study, scheme=scheme, n_folds=n_folds, n_repeats=n_repeats), make_trainer(model, study)
    study.params.update(recorded(model, trainer))
    # A model that takes no weights would give the inflated risks of the uncensored samples.
    calibrate = trainer.abilities.shared_kernel or study.outcome.weights is not None
    folds = run_folds(trainer, plan, n_jobs=n_jobs, calibrate=calibrate, description="Cross-validation")
    result = replace(summarise_folds(study, plan, folds), **overall_figures(model, study, plan, n_jobs=n_jobs))
    return stored(adata, key_added, result, copy=copy)


def permutation_test(
    adata: AnnData,
    target: str,
    *,
    model: Model | None = None,
    n_permutations: int | None = None,
    n_repeats: int | None = None,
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
    key_added: str = "permutation_test",
    copy: bool = False,
) -> AnnData | None:
    """Test whether the network helps, against random networks and against none, on the same folds.

    With b of B random networks scoring at least as well, p = (b + 1) / (B + 1), or b / B after an early
    stop. The verdict is `helps` if p ≤ 0.05, the interval of the paired gain over no network lies above 0, and
    the score exceeds chance; `hurts` if that interval lies below 0; and otherwise `no evidence`.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    model
        `None` is the protocol's: `"nick_ridge"`, or the paper's `"nick"`. Or `"spectral"`, `"hypergene"`,
        `"pinnaclez"`, or any estimator or pipeline with a `network` parameter.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.PermutationTest`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.permutation_test(adata, "outcome", n_permutations=19, n_repeats=2)
    >>> nb.get.result(adata, "permutation_test").verdict
    'helps'
    """
    request = Request.of(locals())
    study = make_study(request, models=["default" if model is None else model])
    model = study.protocol.tested if model is None else model
    plan, trainer = make_plan(study, n_repeats=n_repeats), make_trainer(model, study)
    study.params.update(recorded(model, trainer))
    result = network_test(trainer, study, plan, NullDraws(n_permutations, null, early_stop), n_jobs=n_jobs)
    return stored(adata, key_added, result, copy=copy)
