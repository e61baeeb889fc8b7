"""The one cross-validation loop, for any model."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone

from ..._errors import ArgumentError
from ..._parallel import n_workers, parallel_map
from ..._params import Params
from ..._progress import track
from ...models._contract import Prediction, Samples, Trainer
from ...models._estimator_trainer import EstimatorTrainer, abilities_of
from ...models._registry import entry_named, make_model
from ...stats._inference import Estimate
from ._plan import Plan
from ._study import Study

Model: TypeAlias = str | BaseEstimator
"""A model's name, or an estimator."""


def model_name(model: Model) -> str:
    return model.strip().lower() if isinstance(model, str) else type(model).__name__


def _named(name: str, study: Study, select: int | None) -> BaseEstimator:
    rules = study.protocol
    return make_model(
        name,
        network=study.required_network() if entry_named(name).network == "needed" else study.network,
        select=rules.select if select is None else select,
        paper=rules.name == "paper",
        kind=study.outcome.kind,
        random_state=study.seed,
    )


def _completed(estimator: BaseEstimator, study: Study) -> BaseEstimator:
    """A copy with the study's network and seed where it leaves them open, and class weights by code."""
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise ArgumentError(
            f"`model` is {estimator!r}. Give a model's name, or an instance of a scikit-learn estimator."
        )
    codes = {name: code for code, name in enumerate(study.outcome.classes)}
    settings: dict[str, object] = {}
    for name, value in estimator.get_params().items():
        word = name.rpartition("__")[2]
        if word == "network" and isinstance(value, str) and value == "auto":
            settings[name] = study.network
        elif word == "random_state" and value is None:
            settings[name] = study.seed
        elif word == "class_weight" and isinstance(value, Mapping):
            settings[name] = {codes.get(str(level), level): weight for level, weight in value.items()}
    return clone(estimator).set_params(**settings)


def make_trainer(model: Model, study: Study, *, select: int | None = None) -> Trainer:
    """From an estimator, or from the name of a model, which the study's protocol then sets up."""
    estimator = _named(model_name(model), study, select) if isinstance(model, str) else _completed(model, study)
    abilities = abilities_of(estimator)
    if study.outcome.kind not in abilities.kinds:
        raise ArgumentError(
            f"The model {model_name(model)!r} does not fit a target of the kind {study.outcome.kind!r}. The models "
            "default, nick, nick_tuned, svm, lasso and elastic_net fit every kind; for survival, "
            "`horizon` makes classes."
        )
    samples = Samples(study.values, study.genes, study.outcome, study.groups)
    if not abilities.shared_kernel:
        return EstimatorTrainer(estimator, samples, study.seed)
    if estimator.network is study.network:
        return estimator.trainer(samples, list(study.networks.values()))
    return estimator.trainer(samples, [estimator.network.match(study.genes)] if abilities.network else [])


def recorded(model: Model, trainer: Trainer) -> Params:
    """What a result's `params` say of a model."""
    return {"model": model_name(model), "model_settings": getattr(trainer.model, "settings", None)}


def _predict(trainer: Trainer, plan: Plan, calibrate: bool, index: int) -> Prediction:
    start = time.perf_counter()
    return replace(trainer.predict(*plan.splits[index], calibrate=calibrate), seconds=time.perf_counter() - start)


def run_folds(
    trainer: Trainer, plan: Plan, *, n_jobs: int = 1, calibrate: bool = False, description: str | None = None
) -> list[Prediction]:
    """Fit on each training set, and score its test set."""
    trainer.prepare(n_workers(n_jobs))
    task, indices = partial(_predict, trainer, plan, calibrate), range(len(plan.splits))
    predictions = parallel_map(task, indices, n_jobs=n_jobs, threads=trainer.releases_gil)
    return list(track(predictions, description, len(indices)))


def estimate(trainer: Trainer, plan: Plan, *, n_jobs: int, description: str | None = None) -> Estimate:
    """The cross-validated score with its uncertainty."""
    return plan.estimate([fold.scores for fold in run_folds(trainer, plan, n_jobs=n_jobs, description=description)])


def one_draw(trainer: Trainer, plan: Plan) -> Estimate:
    """As `estimate`, on the calling thread: one draw of a null distribution."""
    return plan.estimate([trainer.predict(*split).scores for split in plan.splits])


def mean_score(trainer: Trainer, plan: Plan) -> float:
    return float(np.nanmean(plan.fold_scores([trainer.predict(*split).scores for split in plan.splits])))
