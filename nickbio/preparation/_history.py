"""What the recorded steps imply for a `Preparation`, and which of them still hold once a layer replaces `.X`."""

import json
from typing import Any

from anndata import AnnData

from ..get._steps import STEPS_KEY, record_step, recorded_notes, step_params, steps


def merge_history(adata: AnnData, logs: dict[str, Any] | None) -> dict[str, Any]:
    """The fields of a `Preparation` that say how features became genes, given the record of the logs."""
    merges = step_params(adata, "collapse_probes", "translate_genes")
    if not merges or "probes" not in adata.var:
        return {}
    return {
        "probes": dict(zip(adata.var_names, adata.var["probes"].astype(str), strict=True)),
        "collapse": merges[-1].get("method", "mean"),
        "log_before_collapse": logs is not None and logs["position"] < merges[0]["position"],
    }


def move_history(adata: AnnData, layer: str) -> None:
    """A layer has replaced `.X`: what was done to `.X` no longer holds, and what was done to the layer does."""
    history = steps(adata)
    adata.uns.pop(STEPS_KEY, None)
    adata.uns.pop("log1p", None)
    for step, words, text, records in history.itertuples(index=False):
        params, detail = json.loads(text), recorded_notes(words, records)
        if step == "read_expression":
            params["scale"] = None
        if step not in ("log_transform", "normalize", "impute") or params.get("layer") is not None:
            record_step(adata, step, detail, params=params)
        if step == "log_transform" and params["layer"] == layer:
            record_step(adata, step, detail, params=params | {"layer": None})
            if params["scale"] not in ("log", "ranks"):
                adata.uns["log1p"] = {"base": 2}
