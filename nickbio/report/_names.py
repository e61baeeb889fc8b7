"""Models and covariates, spelt out from what a result recorded."""

from .._params import ModelSettings, Params
from ..evaluation import Comparison, Result
from ..models._registry import MODELS
from ._blocks import listed


def covariate_words(result: Result) -> str:
    return listed(result.params.get("covariates") or ["the covariates"])


def joint_words(result: Result) -> str:
    """The covariates of the joint model. A validation may adjust its hazard ratio for others."""
    return listed(names) if (names := result.params.get("joint_covariates")) else covariate_words(result)


def is_tuned(settings: ModelSettings) -> bool:
    return len(settings["betas"]) * len(settings["Cs"]) > 1


def model_title(recorded: Params, metric: str) -> str:
    name, settings = recorded["model"], recorded.get("model_settings")
    # The registry's titles name the loss for classes, and the paper's protocol neither tunes nor averages.
    plain = settings and not settings["average"] and not is_tuned(settings)
    if not settings or (metric == "auc" and not (plain and name in ("default", "nick_tuned"))):
        return MODELS[name].title if name in MODELS else name
    title = "Cox regression" if metric == "c_index" else settings["loss"].capitalize()
    title += " with the network's kernel" if settings["kernel"] else ", no network"
    if is_tuned(settings):
        title += ", tuned"
    return f"{title}, two fits averaged" if settings["average"] else title


def model_titles(result: Comparison, *, with_names: bool = False) -> list[str]:
    """A user's own name for a model stays, and so does any name that alone tells two apart."""
    names = result.table["model"].tolist()
    models = result.params.get("models") or [{"model": name} for name in names]
    titles = [model_title(model, result.metric) for model in models]
    labels = []
    for name, model, title in zip(names, models, titles, strict=True):
        if name.strip().lower() != model["model"].lower() or titles.count(title) > 1:
            labels.append(f"{name}: {title}")
        else:
            labels.append(f"{title} ({name})" if with_names and title != name else title)
    return labels
