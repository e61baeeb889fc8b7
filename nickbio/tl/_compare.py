"""Models and settings side by side."""

from collections.abc import Mapping, Sequence
from typing import Literal

from anndata import AnnData

from .._errors import ArgumentError
from .._typing import GeneMask, Level, Seed
from ..evaluation._comparison import compare_models, sweep_beta, sweep_genes
from ..evaluation._engine._loop import Model, make_trainer, model_name, recorded
from ..evaluation._engine._network_test import require_network
from ..evaluation._engine._plan import Scheme, make_plan
from ..evaluation._engine._study import checked_count
from ..models._nick._trainer import KernelTrainer
from ..pp._chosen_network import NetworkKey
from ..samples._design._design import Column
from ._store import stored
from ._study import Request, make_study

_USUAL_VALUES: dict[str, Sequence[float]] = {
    "beta": (0, 0.05, 0.1, 0.5, 1, 2, 5, 10),
    "n_genes": (25, 50, 100, 250, 500),
}


def _named(models: Sequence[Model] | Mapping[str, Model]) -> Mapping[str, Model]:
    if isinstance(models, Mapping) and models:
        return {str(name): model for name, model in models.items()}
    listed = models.split(",") if isinstance(models, str) else list(models)
    names = [model_name(model) for model in listed]
    if not names or len(set(names)) < len(names):
        raise ArgumentError(f"The models are {names}. Name each once; in Python, pass a dict from label to model.")
    return dict(zip(names, listed, strict=True))


def compare(
    adata: AnnData,
    target: str,
    models: Sequence[Model] | Mapping[str, Model] | None = None,
    *,
    select: int | None = None,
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
    key_added: str = "compare",
    copy: bool = False,
) -> AnnData | None:
    """Cross-validate several models on identical folds, with paired differences from the first.

    The other parameters are those of `cross_validate` and `analyze`.

    Parameters
    ----------
    models
        Names from `nickbio.models.MODEL_NAMES` or scikit-learn estimators; a dict gives them labels. By default
        they are `"svm"` and `"nick"`, or without a network `"svm"` and `"default"`.
    select
        How many genes each named model keeps by t-test inside the fold. `None` is the protocol's number,
        or else the model's own.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Comparison`.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.compare(adata, "outcome", ["svm", "nick", LogisticRegression()], n_repeats=1, n_jobs=1)
    >>> nb.get.result(adata, "compare").table.sort_values("auc")["model"].iloc[-1]
    'nick'
    """
    request = Request.of(locals())
    named = _named(("svm", "nick") if models is None else models)
    study = make_study(request, models=named.values())
    if models is None and not study.networks:
        named = _named(("svm", "default"))
    plan = make_plan(study, scheme=scheme, n_folds=n_folds, n_repeats=n_repeats)
    result = compare_models(named, study, plan, select=select, n_jobs=n_jobs)
    return stored(adata, key_added, result, copy=copy)


def sweep(
    adata: AnnData,
    target: str,
    parameter: Literal["beta", "n_genes"] = "beta",
    *,
    values: Sequence[float] | None = None,
    model: Model | None = None,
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
    key_added: str = "sweep",
    copy: bool = False,
) -> AnnData | None:
    """Cross-validate along β or the number of selected genes, each setting paired with no network.

    The best score of a sweep is optimistic, since it was picked on these folds: report `analyze`'s.

    The other parameters are those of `analyze`.

    Parameters
    ----------
    values
        By default eight values of β from 0 to 10, or the paper's 25 to 500 genes.
    model
        `None` is the model of the network test. Or `"nick"`, `"spectral"` or a NICK estimator.

    Returns
    -------
    `None`, or the modified copy if `copy=True`. Sets `.uns[key_added]`, a `nickbio.evaluation.Sweep`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.sweep(adata, "outcome", "n_genes", values=[20, 100], n_repeats=1)
    >>> nb.get.result(adata, "sweep").table["value"].tolist()
    [20.0, 100.0]
    """
    request = Request.of(locals())
    if parameter not in _USUAL_VALUES:
        raise ArgumentError(f"parameter is {parameter!r}. Use 'beta' or 'n_genes'.")
    values = list(_USUAL_VALUES[parameter] if values is None else values)
    checked_count(len(values), "values", high=1000)
    study = make_study(request, models=["default" if model is None else model])
    model = study.protocol.tested if model is None else model
    trainer, plan = make_trainer(model, study), make_plan(study, n_repeats=n_repeats)
    require_network(trainer, study)
    if not isinstance(trainer, KernelTrainer):
        raise ArgumentError(f"`model` is {model!r}. A sweep takes nick, spectral or a NICK estimator; use `compare`.")
    study.params.update(recorded(model, trainer))
    if parameter == "beta":
        result = sweep_beta(trainer, study, plan, betas=values, n_jobs=n_jobs)
    else:
        sizes = [checked_count(size if size % 1 else int(size), "genes") for size in values]
        result = sweep_genes(trainer, study, plan, sizes=sizes, n_jobs=n_jobs)
    return stored(adata, key_added, result, copy=copy)
