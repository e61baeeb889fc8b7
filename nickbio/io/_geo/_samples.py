"""From GEO's descriptions of samples to typed columns."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from .._annotation._samples import loose_id
from .._text._cells import typed_frame
from ._soft import Entity, SoftTable

_ATTRIBUTES = (
    *("title", "source_name_ch1", "source_name_ch2", "organism_ch1", "description"),
    *("platform_id", "submission_date"),
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NAME_LABEL = re.compile(r"^(library|sample|column)[ _]?(name|id|header)?( in [^:=]*)?\s*[:=]", re.I)


def _pairs(cell: str) -> list[tuple[str, str]]:
    """Split a characteristic into keys and values; the key is empty if the cell has none."""
    masked = _BRACKETS.sub(lambda match: "_" * len(match[0]), cell)
    spans = [piece.span() for piece in re.finditer(r"[^;]+", masked) if piece[0].strip()]
    if not all(":" in masked[start:stop] for start, stop in spans):
        spans = [(0, len(cell))]
    pairs = []
    for start, stop in spans:
        colon = masked.find(":", start, stop)
        pairs.append((cell[start:colon], cell[colon + 1 : stop]) if colon >= 0 else ("", cell[start:stop]))
    return [(key.strip(), value.strip()) for key, value in pairs]


def _characteristics(samples: list[Entity]) -> pd.DataFrame:
    spellings: dict[str, str] = {}
    rows = []
    for sample in samples:
        row: dict[str, list[str]] = {}
        pairs = list(sample.labels)
        titles = tuple(f"{title}:" for title in sample.attributes.get("title", ()) if title)
        for channel, suffix in (("characteristics_ch1", ""), ("characteristics_ch2", "_ch2")):
            for cell in sample.attributes.get(channel, ()):
                if cell.startswith(titles) and ":" in (rest := cell.partition(titles[0])[2]):
                    cell = rest
                pairs += [(key + suffix if key else channel, value) for key, value in _pairs(cell)]
        for name, value in pairs:
            row.setdefault(spellings.setdefault(name.lower(), name), []).append(value)
        rows.append({name: ";".join(filter(None, values)) for name, values in row.items()})
    return pd.DataFrame(rows, index=[sample.name for sample in samples], dtype=object)


def _by_accession(table: SoftTable, accessions: pd.Index) -> pd.DataFrame | None:
    """Index a series table by the column that holds sample accessions, if one does."""
    if b"GSM" not in table.body:
        return None
    frame = table.frame()
    found = {name: cells.str.findall(r"GSM\d+").explode() for name, cells in frame.items()}
    key = max(found, key=lambda name: found[name].isin(accessions).sum())
    samples = found[key][found[key].isin(accessions)]
    rows = frame.drop(columns=key).loc[samples.index].set_axis(samples.tolist())
    rows = rows[~rows.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    if rows.index.has_duplicates:
        warnings.warn(
            f"{table.path}: the series table {table.name!r} has differing rows for "
            f"{rows.index[rows.index.duplicated()][0]}, so it is not joined to the samples.",
            stacklevel=2,
        )
        return None
    return rows.reindex(accessions) if len(rows) else None


def _own_columns(names: list[list[str]], columns: list[str]) -> np.ndarray:
    """The one column that each sample names and no other sample does, or -1."""
    spelt = list(map(loose_id, columns))
    counts = Counter(spelt)
    loose = {name: j for j, name in enumerate(spelt) if name and counts[name] == 1}
    exact = {name: j for j, name in enumerate(columns)}
    named = [{exact.get(name, loose.get(loose_id(name), -1)) for name in own} - {-1} for own in names]
    claims = Counter(j for own in named for j in own)
    named = [{j for j in own if claims[j] == 1} for own in named]
    return np.array([own.pop() if len(own) == 1 else -1 for own in named])


def find_columns(samples: list[Entity], columns: list[str]) -> np.ndarray:
    """Each sample's column of a counts table, or -1. NCBI heads it by accession, submitters by title or description."""
    accessions = [[sample.name] for sample in samples]
    titles = [[sample.first("title")] for sample in samples]
    descriptions = [
        [_NAME_LABEL.sub("", line).strip() for line in sample.attributes.get("description", ())] for sample in samples
    ]
    found = (_own_columns(names, columns) for names in (accessions, titles, descriptions))
    return max(found, key=lambda positions: np.count_nonzero(positions >= 0))


def describe_samples(samples: list[Entity], series_tables: Iterable[SoftTable]) -> pd.DataFrame:
    parts = [_characteristics(samples)]
    accessions = parts[0].index
    parts += [rows for table in series_tables if (rows := _by_accession(table, accessions)) is not None]
    for name in _ATTRIBUTES:
        cells = [";".join(filter(None, sample.attributes.get(name, ()))) for sample in samples]
        if any(cells):
            parts.append(pd.DataFrame({name: cells}, index=accessions, dtype=object))
    text = pd.concat(parts, axis="columns").astype(object)
    return typed_frame(text.where(text.notna(), ""))
