"""Notes as a result stores them."""

import json
from collections.abc import Iterable

import pandas as pd

from ._note import OWN_WORDS, UNRECORDED, Note


def notes_table(notes: Iterable[Note | str]) -> pd.DataFrame:
    """A row for each: the sentence `note`, and its record `kind`, `values` (JSON), `about` and `option`."""
    records = [OWN_WORDS(text=one) if isinstance(one, str) else one for one in notes]
    rows = [[one.words(), one.kind, json.dumps(one.values), one.about, one.option] for one in records]
    return pd.DataFrame(rows, columns=["note", "kind", "values", "about", "option"], dtype=object)


def notes_of(table: pd.DataFrame | None) -> list[Note]:
    """The inverse of `notes_table`. Formats 1 and 2 stored the sentences alone."""
    if table is None:
        return []
    if "kind" not in table:
        return [UNRECORDED(text=text) for text in table["note"]]
    rows = table[["kind", "values", "about"]].itertuples(index=False, name=None)
    return [Note(kind, json.loads(values), about) for kind, values, about in rows]
