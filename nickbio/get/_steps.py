"""The history of the data: what was done to it, in plain words."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from anndata import AnnData

from ..notes import OWN_WORDS, UNRECORDED, Note

STEPS_KEY = "nickbio_steps"
_COLUMNS = ["step", "detail", "params", "notes"]


def steps(adata: AnnData) -> pd.DataFrame:
    """What was done to the data, in order: `step`, `detail` (in words), and as JSON `params` and `notes`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.pp.log_transform(adata)
    >>> nb.get.steps(adata)["step"].tolist()
    ['log_transform']
    """
    history = pd.DataFrame(adata.uns.get(STEPS_KEY), columns=_COLUMNS, dtype=object).reset_index(drop=True)
    return history.where(history.notna(), "")


def recorded_notes(detail: str, records: str) -> list[Note]:
    """Formats 1 and 2 stored the sentences alone."""
    return [Note(**record) for record in json.loads(records)] if records else [UNRECORDED(text=detail)]


def step_notes(adata: AnnData, *, without: Sequence[str] = ()) -> list[Note]:
    """The notes of all steps but those named."""
    rows = steps(adata).itertuples(index=False)
    return [
        note for step, detail, _, records in rows if step not in without for note in recorded_notes(detail, records)
    ]


def record_step(
    adata: AnnData, step: str, detail: str | Note | Sequence[Note], *, params: Mapping[str, object] | None = None
) -> None:
    """Add a sentence to the history that summaries and reports show.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.get.record_step(adata, "combat", "Batches were adjusted with ComBat.")
    >>> nb.get.steps(adata)["detail"].tolist()
    ['Batches were adjusted with ComBat.']
    """
    if isinstance(detail, str):
        detail = OWN_WORDS(text=detail)
    notes = [detail] if isinstance(detail, Note) else detail
    row = [step, " ".join(map(str, notes)), json.dumps(dict(params or {})), json.dumps([vars(one) for one in notes])]
    rows = [*steps(adata).to_numpy().tolist(), row]
    adata.uns[STEPS_KEY] = pd.DataFrame(rows, columns=_COLUMNS, dtype=object)


def step_params(adata: AnnData, *names: str) -> list[dict[str, Any]]:
    """The parameters of these steps, each with its `position` in the history."""
    history = steps(adata)
    return [
        json.loads(text) | {"position": row} for row, text in history["params"][history["step"].isin(names)].items()
    ]


def recorded_logs(adata: AnnData, layer: str | None) -> dict[str, Any] | None:
    """The parameters of the last `log_transform` of this matrix, and whether it has become `ranked` since."""
    record = next((one for one in reversed(step_params(adata, "log_transform")) if one["layer"] == layer), None)
    if record is None:
        return None
    later = [one["normalization"] for one in step_params(adata, "normalize") if one["position"] > record["position"]]
    return record | {"normalized": layer is None and bool(later), "ranked": layer is None and "ranks" in later}


def declared_scale(adata: AnnData, layer: str | None) -> str | None:
    """The scale that the reader of a known format, or `pp.pseudobulk`, gave `.X`."""
    records = step_params(adata, "read_expression", "pseudobulk")
    return records[-1].get("scale") if records and layer is None else None


def pseudobulk_columns(adata: AnnData) -> list[str]:
    """The columns by which cells were summed into these samples, the donors' first, or chosen for them."""
    chosen = [record["column"] for record in step_params(adata, "select_cells")]
    return next((record["by"] + chosen for record in reversed(step_params(adata, "pseudobulk"))), [])
