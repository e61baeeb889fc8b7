"""The history of the data: what was done to it, in plain words."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd
from anndata import AnnData

_KEY = "nickbio_steps"
_COLUMNS = ["step", "detail", "params"]


def steps(adata: AnnData) -> pd.DataFrame:
    """What was done to the data, in order: `step`, `detail` (a sentence) and `params` (JSON).

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.pp.log_transform(adata)
    >>> nb.get.steps(adata)["step"].tolist()
    ['log_transform']
    """
    return pd.DataFrame(adata.uns.get(_KEY), columns=_COLUMNS, dtype=object).reset_index(drop=True)


def record_step(adata: AnnData, step: str, detail: str, *, params: Mapping[str, Any] | None = None) -> None:
    """Add a sentence to the history that summaries and reports show.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.get.record_step(adata, "combat", "Batches were adjusted with ComBat.")
    >>> nb.get.steps(adata)["detail"].tolist()
    ['Batches were adjusted with ComBat.']
    """
    rows = [*steps(adata).to_numpy().tolist(), [step, detail, json.dumps(dict(params or {}))]]
    adata.uns[_KEY] = pd.DataFrame(rows, columns=_COLUMNS, dtype=object)


def step_params(adata: AnnData, step: str) -> list[dict[str, Any]]:
    """The parameters of each time that `step` was applied."""
    history = steps(adata)
    return [json.loads(text) for text in history.loc[history["step"] == step, "params"]]
