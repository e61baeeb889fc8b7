"""Cross-validation of one model, and the test of its network."""

from typing import Any

from anndata import AnnData

from ..evaluation._cross_validation import summarise_folds
from ..evaluation._loop import make_trainer, run_folds
from ..evaluation._network_test import network_test
from ..evaluation._plan import Scheme, make_plan
from ..get._design import Groups
from ..get._target import Target
from ..network import Null
from ._models import model_name, networked_model, resolve_model
from ._store import stored
from ._study import Source, make_study


def cross_validate(
    adata: AnnData,
    target: str,
    model: Any = None,
    *,
    scheme: Scheme = "kfold",
    n_folds: int = 5,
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
    key_added: str = "cross_validate",
    copy: bool = False,
) -> AnnData | None:
    """Estimate how well a model predicts new samples.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    model
        A scikit-learn estimator, or one of `nickbio.models.MODEL_NAMES`. `None` is `"nick"`, with β = 1
        and C = 1. `"nick_tuned"` is the model that `analyze` saves. An estimator whose `network` is `None`
        gets the data's; for no network use `"svm"` or `beta=0`.
    scheme
        `"kfold"`; `"random"`, repeated splits that test on 1 / `n_folds` of the samples; `"holdout"`, one
        such split; or `"loo"`, leave-one-out with training sets rebalanced so that scores can be pooled.
        The first two have Nadeau and Bengio's corrected interval. The others have a bootstrap interval,
        which leaves out the variation between training sets.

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
    outcome = Target(target, positive, negative, time, horizon, continuous)
    study = make_study(adata, outcome, Source(groups, layer, mask_var, network_key), protocol=protocol, rng=rng)
    study.params["model"] = model_name(model)
    plan = make_plan(study, scheme=scheme, n_folds=n_folds, n_repeats=n_repeats)
    trainer = make_trainer(resolve_model(model, study), study)
    folds = run_folds(trainer, plan, n_jobs=n_jobs, detailed=True, description="Cross-validation")
    return stored(adata, key_added, summarise_folds(study, plan, folds), copy=copy)


def permutation_test(
    adata: AnnData,
    target: str,
    *,
    model: Any = None,
    protocol: str = "default",
    n_permutations: int | None = None,
    n_repeats: int | None = None,
    null: Null = "shuffle",
    early_stop: bool = True,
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
    key_added: str = "permutation_test",
    copy: bool = False,
) -> AnnData | None:
    """Test whether the network helps, against random networks and against none, on the same folds.

    With b of B random networks scoring at least as well, p = (b + 1) / (B + 1), or b / B after an early
    stop. The verdict is `helps` if p ≤ 0.05, the score exceeds that without a network, and its interval
    excludes chance; `hurts` if the interval of the difference from no network lies below 0; and otherwise
    `no evidence`.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    model
        `"nick"` (the default, with β = 1 and C = 1), `"spectral"`, `"hypergene"`, `"pinnaclez"`, or any
        estimator or pipeline with a `network` parameter. If that is `None`, it gets the data's network.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.PermutationTest`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.permutation_test(adata, "outcome", n_permutations=19, n_repeats=1)
    >>> nb.get.result(adata, "permutation_test").verdict
    'helps'
    """
    outcome = Target(target, positive, negative, time, horizon, continuous)
    study = make_study(adata, outcome, Source(groups, layer, mask_var, network_key), protocol=protocol, rng=rng)
    study.params["model"] = model_name(model)
    plan = make_plan(study, n_repeats=n_repeats)
    trainer = make_trainer(networked_model(model, study), study)
    result = network_test(
        trainer, study, plan, n_permutations=n_permutations, null=null, early_stop=early_stop, n_jobs=n_jobs
    )
    return stored(adata, key_added, result, copy=copy)
