"""What results of formats 1 and 2 left unrecorded."""

from typing import Any

import pandas as pd

from ...notes import UNRECORDED, notes_table
from ...notes._evaluation import UNRECORDED_WARNING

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


def notes_of_format_2(notes: pd.DataFrame | None, warnings: list[str]) -> pd.DataFrame:
    """The notes, with the warnings that stood in `params` as notes of that weight."""
    sentences = [] if notes is None else list(notes["note"])
    sentences += [text for text in warnings if text not in sentences]
    return notes_table(UNRECORDED_WARNING(text=one) if one in warnings else UNRECORDED(text=one) for one in sentences)
