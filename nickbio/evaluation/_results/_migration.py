"""Results of format 1, whose `params` left to the protocol's name what later ones record."""

from typing import Any

_LOSSES = {
    "auc": "a linear support vector machine",
    "c_index": "Cox regression (with Efron's treatment of ties)",
    "r2": "ridge regression",
}
_TUNED = ("Analysis", "CohortValidation")


def params_of_format_1(params: dict[str, Any], result_type: str, metric: str | None) -> dict[str, Any]:
    """`params`, with the settings that its protocol stood for in that release."""
    if params.get("horizon") is not None:
        params = params | {"censoring_weights": False}
    if result_type in ("PermutationTest", "Comparison"):
        params = params | {"widened_gains": False}
    if "protocol" not in params or metric is None:
        return params
    paper = params["protocol"] == "paper"
    # The parts of an analysis named no model.
    model = params.get("model", "nick_tuned" if result_type in (*_TUNED, "CrossValidation") else "nick")
    tuned = model == "nick_tuned" and not paper
    settings = {
        "loss": _LOSSES[metric],
        "kernel": None if model == "svm" else "combinatorial",
        "normalize": not paper,
        "balanced": metric == "auc" and not paper,
        "average": False,
        "betas": [0.0, 0.1, 1.0, 10.0] if tuned else [1.0],
        "Cs": [0.1, 1.0, 10.0] if tuned else [1.0],
        "select": 200 if paper else None,
    }
    return params | {
        "model": model,
        "model_settings": settings if model in ("nick", "nick_tuned", "svm") else None,
        "group_columns": [params["groups"]] if params.get("groups") else [],
        "batch_columns": [],
        "max_missing": 0.2,
        "clear_gain": False,  # `helps` did not need the gain's interval to lie above 0
        "n_variable_genes": 2000 if paper else None,
    }
