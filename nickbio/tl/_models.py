"""Turning a `model` argument into an estimator for a study."""

from typing import Any

from sklearn.base import clone

from .. import models
from ..evaluation._loop import network_parameters, with_network
from ..evaluation._study import Study


def model_name(model: Any) -> str:
    return (model or "nick").strip().lower() if model is None or isinstance(model, str) else type(model).__name__


def resolve_model(model: Any, study: Study, *, select: Any = None) -> Any:
    """An estimator as it is, or the one with that name under the study's protocol. `None` is `"nick"`."""
    if not (model is None or isinstance(model, str)):
        return model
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
    """As `resolve_model`, for a model that must use a network: an estimator without one gets the study's."""
    estimator = resolve_model(model, study)
    names = network_parameters(estimator) if hasattr(estimator, "get_params") else []
    # NetProp and its like can smooth on a network, but by name they do not.
    if not names or (isinstance(model, str) and estimator.get_params()[names[0]] is None):
        raise ValueError(f"The model {model!r} uses no network. Choose nick, spectral, hypergene or pinnaclez.")
    if all(estimator.get_params()[name] is None for name in names):
        return with_network(estimator, study.required_network())
    return clone(estimator)
