"""The one schema of all results: scalars, long tables and nested results."""

import importlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from ..._errors import FileError
from ..._formats import FORMAT_VERSION, check_format_version
from ..._params import Params
from ...models._signature._signature import Signature
from ...notes import Note, Spelling, notes_of
from ...notes._note import in_python
from ._migration import notes_of_format_2, params_of_format_1


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """The base of all results.

    A subclass is a dataclass with the same decorator as this one, exported by `nickbio.evaluation`.
    Its fields are scalars, 1-D numeric arrays, DataFrames with fixed column names, other results, a signature,
    or `None` where that is the field's default.

    Examples
    --------
    >>> result = nb.evaluation.Result(params={"beta": 1.0})
    >>> nb.evaluation.Result.from_json(result.to_json()).params
    {'beta': 1.0}
    """

    params: Params = field(default_factory=Params)
    """The settings that gave this result."""

    def to_dict(self) -> dict[str, Any]:
        """The form kept in `.uns`, which survives `write_h5ad`."""
        stored: dict[str, Any] = {"format_version": FORMAT_VERSION, "type": type(self).__name__}
        for name, value in self._filled_fields().items():
            if isinstance(value, Result):
                value = value.to_dict()
            elif isinstance(value, pd.DataFrame):
                value = _storable(value)
            elif isinstance(value, Signature):
                value = {"type": "Signature", "json": value.to_json()}
            stored[name] = value
        return stored | {"params": json.dumps(_plain(self.params))}

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "Result":
        """Rebuild a result from `to_dict`'s form."""
        check_format_version(stored.get("format_version"), "This result")
        kind = getattr(importlib.import_module("nickbio.evaluation"), str(stored.get("type")), None)
        if not (isinstance(kind, type) and issubclass(kind, Result)):
            raise FileError(f"This result has the unknown type {stored.get('type')!r}. Upgrade nickbio.")
        values: dict[str, Any] = {}
        for name in stored.keys() - {"format_version", "type", "params"}:
            value = stored[name]
            if isinstance(value, Mapping):
                is_signature = value["type"] == "Signature"
                value = Signature.from_json(value["json"]) if is_signature else Result.from_dict(value)
            values[name] = value.item() if isinstance(value, np.generic) else value
        params = json.loads(stored["params"])
        if stored["format_version"] == 1:
            params = params_of_format_1(params, kind.__name__, values.get("metric"))
        if stored["format_version"] < 3 and (warnings := params.get("warnings")):
            values["notes"] = notes_of_format_2(values.get("notes"), warnings)
        return kind(**values, params=params)

    def to_json(self) -> str:
        """Strict JSON, as in `results.json`.

        A table is `{"type": "table", "columns": {name: [...]}}`, with an `"index"` if its rows are named.
        A number that is not finite is `null`, or in a table `"inf"` or `"-inf"`.
        """
        return json.dumps(_plain(self), ensure_ascii=False, allow_nan=False)

    @staticmethod
    def from_json(text: str) -> "Result":
        """Rebuild a result from `to_json`'s form."""
        return Result.from_dict(_stored_form(json.loads(text)))

    def _filled_fields(self) -> dict[str, Any]:
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return {name: value for name, value in values.items() if value is not None and name != "params"}

    def __repr__(self) -> str:
        lines = [f"  {name}: {_brief(value)}" for name, value in self._filled_fields().items()]
        return "\n".join([type(self).__name__, *lines])


class Summarised(Result):
    """A result that can be told in words."""

    def findings(self) -> list[str]:
        """What was found, a line each."""
        raise NotImplementedError

    def recorded_notes(self) -> list[Note]:
        """:meta private:"""
        return notes_of(getattr(self, "notes", None))

    def summary(self, spell: Spelling = in_python) -> str:
        """The result in plain words, and any warnings. `spell` writes an option as another front end names it."""
        warnings = [f"Warning: {note.words(spell)}" for note in self.recorded_notes() if note.weight == "warning"]
        return "\n".join([*self.findings(), *warnings])


def _brief(value: object) -> str:
    if isinstance(value, pd.DataFrame):
        return f"table of {len(value):,} rows ({', '.join(value.columns)})"
    if isinstance(value, Result | Signature):
        return type(value).__name__
    if isinstance(value, np.ndarray):
        return f"{len(value):,} values" if len(value) > 2 else str(value.round(3).tolist())
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    """HDF5 takes text only as plain objects, with nothing missing."""
    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        text = table[name].astype(object)
        table[name] = pd.Series(text.where(text.notna(), "").map(str), dtype=object)
    if pd.api.types.is_integer_dtype(table.index):
        return table.reset_index(drop=True)
    return table.set_axis(pd.Index(table.index.map(str), dtype=object))


def _cells(column: np.ndarray) -> list[Any]:
    if column.dtype.kind != "f":
        return column.tolist()
    cells = column.astype(object)
    cells[np.isnan(column)], cells[column == np.inf], cells[column == -np.inf] = None, "inf", "-inf"
    return cells.tolist()


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        head = {"format_version": FORMAT_VERSION, "type": type(value).__name__}
        return head | _plain(value._filled_fields()) | {"params": _plain(value.params)}
    if isinstance(value, Signature):
        return json.loads(value.to_json())
    if isinstance(value, pd.DataFrame):
        table = _storable(value)
        columns = {name: _cells(column.to_numpy()) for name, column in table.items()}
        index = {} if isinstance(table.index, pd.RangeIndex) else {"index": table.index.tolist()}
        return {"type": "table", "columns": columns} | index
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not np.isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _stored_form(value: Any) -> Any:
    if isinstance(value, list):
        return np.array([np.nan if item is None else item for item in value])
    if not isinstance(value, dict):
        return np.nan if value is None else value
    if value.get("type") == "Signature":
        return {"type": "Signature", "json": json.dumps(value)}
    if value.get("type") == "table":
        columns = {name: _column(cells) for name, cells in value["columns"].items()}
        return pd.DataFrame(columns, index=value.get("index"))
    return {key: json.dumps(item) if key == "params" else _stored_form(item) for key, item in value.items()}


def _column(cells: list[Any]) -> Any:
    numeric = any(cell is None or isinstance(cell, float) for cell in cells)
    return np.array(cells, dtype=np.float64) if numeric else cells
