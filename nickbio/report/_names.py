"""Models and covariates, spelt out from what a result recorded."""

from typing import Any

from ..evaluation import Comparison, Result
from ..models._registry import MODELS
from ._blocks import listed


def covariate_words(result: Result, key: str = "covariates") -> str:
    return listed(result.params.get(key) or ["the covariates"])


def joint_words(result: Result) -> str:
    """The covariates of the joint model. A validation may adjust its hazard ratio for others."""
    return covariate_words(result, "joint_covariates" if "joint_covariates" in result.params else "covariates")


def model_title(recorded: dict[str, Any], metric: str) -> str:
    name, settings = recorded["model"], recorded.get("model_settings")
    # The registry's titles name the loss for classes, and the paper's protocol neither tunes nor averages.
    plain = settings and not settings["average"] and len(settings["betas"]) * len(settings["Cs"]) == 1
    if settings and (metric != "auc" or (plain and name in ("default", "nick_tuned"))):
        loss = settings["loss"].partition(" (")[0]
        tuned = (
            ", tuned" * (len(settings["betas"]) * len(settings["Cs"]) > 1) + ", two fits averaged" * settings["average"]
        )
        network = " with the network's kernel" if settings["kernel"] else ", no network"
        return f"{loss[0].upper()}{loss[1:]}{network}{tuned}"
    return MODELS[name].title if name in MODELS else name


def model_titles(result: Comparison) -> list[str]:
    """A user's own name for a model stays, and so does any name that alone tells two apart."""
    names = result.table["model"].tolist()
    models = result.params.get("models") or [{"model": name} for name in names]
    titles = [model_title(model, result.metric) for model in models]
    return [
        f"{name}: {title}" if name.strip().lower() != model["model"].lower() or titles.count(title) > 1 else title
        for name, model, title in zip(names, models, titles, strict=True)
    ]
