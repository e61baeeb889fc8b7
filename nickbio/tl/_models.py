"""Turning a `model` argument into an estimator for a study."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import clone

from .. import models
from ..evaluation._loop import network_parameters
from ..evaluation._study import Study


def model_name(model: Any) -> str:
    return (model or "nick").strip().lower() if model is None or isinstance(model, str) else type(model).__name__


def _completed(estimator: Any, study: Study) -> Any:
    """A copy with the study's network and seed where it has none, and class weights by code."""
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise ValueError(f"model is {estimator!r}. Give a model's name, or an instance of a scikit-learn estimator.")
    codes = {name: code for code, name in enumerate(study.outcome.classes)}
    settings: dict[str, Any] = {}
    for name, value in estimator.get_params().items():
        word = name.rpartition("__")[2]
        if value is None and word in ("network", "random_state"):
            settings[name] = study.network if word == "network" else study.seed
        elif word == "class_weight" and isinstance(value, Mapping):
            settings[name] = {codes.get(str(level), level): weight for level, weight in value.items()}
    return clone(estimator).set_params(**settings)


def resolve_model(model: Any, study: Study, *, select: Any = None) -> Any:
    """An estimator, or the one with that name under the study's protocol. `None` is `"nick"`."""
    if not (model is None or isinstance(model, str)):
        return _completed(model, study)
    name, rules, kind = model_name(model), study.protocol, study.outcome.kind
    select = rules.select if select is None else select
    if name in ("nick", "nick_tuned", "svm"):
        nick = rules.model(kind, None if name == "svm" else study.required_network()).set_params(select=select)
        return nick.set_params(beta=rules.betas, C=rules.Cs) if name == "nick_tuned" else nick
    if name not in models.MODEL_NAMES:
        raise ValueError(
            f"There is no model named {model!r}. Choose from: {', '.join(models.MODEL_NAMES)}, nick_tuned."
        )
    if kind != "classes":
        raise ValueError(
            f"The model {name!r} needs classes. Use nick, nick_tuned or svm (no network), which fit every kind "
            "of target; for survival, --horizon makes classes."
        )
    return models.make_model(
        name, network=study.network, select=select, paper=rules.name == "paper", random_state=study.seed
    )


def networked_model(model: Any, study: Study) -> Any:
    """As `resolve_model`, for a model that must use a network."""
    estimator = resolve_model(model, study)
    if all(estimator.get_params()[name] is None for name in network_parameters(estimator)):
        study.required_network()
        raise ValueError(f"The model {model!r} uses no network. Choose nick, spectral, hypergene or pinnaclez.")
    return estimator
