"""How a table of genes carries the fingerprints of the cohorts behind it, and the meaning of its outcome.

In memory they are text in the data frame's `attrs`. In a file they stand in the top cells of a last column.
"""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Mapping
from typing import Any, Final

import pandas as pd

LINEAGE: Final = "lineage"
_MARK = "nickbio"
_OUTCOME = ("target", "classes", "time", "horizon", "positive", "negative", "continuous")
_MAX_BYTES = 1_000_000


def lineage_text(fingerprints: list[dict[str, Any]], outcome: Mapping[str, object] | None = None) -> str:
    """A word for each, which fits into a spreadsheet's cell. The first also says what a high score stands for."""
    parts = list(fingerprints) or [{}]
    if outcome is not None:
        parts[0] = parts[0] | {"outcome": {name: outcome[name] for name in _OUTCOME if name in outcome}}
    packed = (zlib.compress(json.dumps(one, default=str).encode()) for one in parts if one)
    return " ".join(f"{_MARK}:{urlsafe_b64encode(one).decode()}" for one in packed)


def with_outcome(text: str, outcome: Mapping[str, object]) -> str:
    return lineage_text(read_lineage([text])[0], outcome)


def mark(table: pd.DataFrame | None, text: str | None) -> None:
    if table is not None and text:
        table.attrs[LINEAGE] = text


def with_lineage(table: pd.DataFrame) -> pd.DataFrame:
    """As it is written. No cell is empty, since rows with an empty cell are often dropped."""
    if not (words := table.attrs.get(LINEAGE, "").split()) or LINEAGE in table.columns:
        return table
    n_rows = len(table)
    return table.assign(**{LINEAGE: [" ".join(words[row::n_rows]) or _MARK for row in range(n_rows)]})


def read_lineage(cells: Iterable[str]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The fingerprints that are whole, and the outcome. Without any, a table is one of unknown origin."""
    found = []
    for word in dict.fromkeys(word for cell in cells if cell.startswith(f"{_MARK}:") for word in cell.split()):
        try:
            packed = urlsafe_b64decode(word.removeprefix(f"{_MARK}:"))
            found.append(json.loads(zlib.decompressobj().decompress(packed, _MAX_BYTES)))
        except (ValueError, zlib.error):
            continue
    outcomes = [one.pop("outcome") for one in found if "outcome" in one]
    # Of tables that were joined, none speaks for all.
    return [one for one in found if one], outcomes[0] if len(outcomes) == 1 else {}
