"""Telling nickbio's untouched output by its content, where no record lists it.

Version 0.1 kept no record, and a copy of the visible files has none. The files of a run say the same thing in
several ways, so an edit shows as a disagreement or, failing that, as a later date.
"""

import json
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
from anndata.io import read_elem

from ..evaluation import Result
from ..io._write import table_bytes

_RESULTS = {
    "analyze": ("results.json", "Analysis"),
    "validate": ("results.json", "Validation"),
    "compare": ("comparison.json", "Comparison"),
    "cohorts": ("cohorts.json", "CohortValidation"),
}
_PREDICT_COLUMNS = {
    "sample",
    "score",
    "probability",
    "prediction",
    "risk",
    "risk_group",
    "percentile",
    "expression_score",
}
_EXPLAIN_COLUMNS = {"gene", "deviation", "weight", "contribution"}
_SECONDS_APART, _SLOWEST_BYTES_PER_SECOND = 5, 1e7


def _parts(stored: Any, kind: str) -> Iterator[dict[str, Any]]:
    if isinstance(stored, dict):
        if stored.get("type") == kind:
            yield stored
        for value in stored.values():
            yield from _parts(value, kind)


def _written_with(path: Path, other: Path) -> bool:
    status = path.stat()
    return status.st_mtime - other.stat().st_mtime < _SECONDS_APART + status.st_size / _SLOWEST_BYTES_PER_SECOND


def _same_analysis(data: Path, text: str) -> bool:
    with h5py.File(data) as store:
        return Result.from_dict(read_elem(store["uns/analyze"])).to_json() == Result.from_json(text).to_json()


def _part_of_result(path: Path, results: Path, kind: str) -> bool:
    text = results.read_text(encoding="utf-8")
    stored = json.loads(text)
    if stored["type"] != kind or json.dumps(stored, ensure_ascii=False) != text:
        return False
    if path == results:
        data = path.with_name("data.h5ad")
        return _same_analysis(data, text) if data.exists() and kind == "Analysis" else bool(Result.from_json(text))
    if path.suffix == ".json":
        return json.loads(path.read_bytes()) in _parts(stored, "Signature")
    if path.suffix == ".csv":
        tables = (pd.DataFrame(table["columns"]) for table in _parts(stored, "table"))
        return path.read_bytes() in map(table_bytes, tables)
    if not _written_with(path, results):
        return False
    if path.suffix == ".h5ad":
        return _same_analysis(path, text)
    content = path.read_bytes().rstrip()
    return content.endswith(b"</graphml>") or (content.endswith(b"</html>") and b"nickbio" in content)


def _columns_as_written(path: Path) -> list[str]:
    """The columns of a table that is, to the byte, as nickbio writes tables."""
    content = path.read_bytes()
    cells = pd.read_csv(BytesIO(content), dtype=str, keep_default_na=False)
    return list(cells) if table_bytes(cells) == content else []


def _scores(path: Path) -> bool:
    columns = set(_columns_as_written(path))
    if columns != _EXPLAIN_COLUMNS and not {"sample", "score"} <= columns <= _PREDICT_COLUMNS:
        return False
    # Scores that someone typed or rounded are short.
    numbers = pd.read_csv(path, dtype=str)["score" if "score" in columns else "contribution"]
    return bool(numbers.astype(float).notna().all() and numbers.str.len().median() > 15)


def _reproduction(path: Path) -> bool:
    overview = path.with_name("cohorts.csv")
    if _columns_as_written(overview)[:3] != ["cohort", "status", "paper_samples"] or not _written_with(path, overview):
        return False
    return path.suffix == ".png" or _columns_as_written(path)[:1] == ["cohort"]


def _conversion(path: Path) -> bool:
    with h5py.File(path) as store:
        values = store["X"] if isinstance(store["X"], h5py.Dataset) else store["X/data"]
        notes = set(store["uns"])
        additions = notes - {"nickbio_steps", "geo"} or any(store.get(slot, {}).keys() for slot in ("obsm", "obsp"))
        return values.compression == "gzip" and bool(notes) and not additions


def is_untouched_output(path: Path, command: str) -> bool:
    try:
        if command in _RESULTS:
            name, kind = _RESULTS[command]
            return _part_of_result(path, path.with_name(name), kind)
        recognise = {"predict": _scores, "reproduce": _reproduction, "convert": _conversion}.get(command)
        return recognise is not None and recognise(path)
    except (OSError, ValueError, KeyError, TypeError):
        return False
