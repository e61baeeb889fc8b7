"""GEO's three layouts of a study, each read into the same parts."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..._errors import FileError
from .._text._block import as_text, read_wide, unquote
from .._text._bytes import StrPath, read_chunks
from .._text._cells import some
from ._soft import Entity, SoftTable, read_entities

_MATRIX_BEGIN = re.compile(rb"^!series_matrix_table_begin[^\n]*\n([^\n]*)\n", re.I | re.M)
_MATRIX_END = b"!series_matrix_table_end"


@dataclass
class Series:
    study: Entity
    samples: list[Entity]
    features: list[str]
    values: np.ndarray  # samples x features
    platform_table: pd.DataFrame | None = None


def _truncated(path: StrPath, fault: str) -> FileError:
    return FileError(f"{path} is truncated: {fault}. Download the file again.")


def require_one_platform(samples: list[Entity], wanted: str | None, path: StrPath) -> str:
    counts = pd.Series([sample.first("platform_id") for sample in samples]).value_counts(sort=False)
    listing = " and ".join(f"{name} ({count} samples)" for name, count in counts.items())
    if wanted is not None and wanted not in counts:
        raise FileError(f"{path} has no samples on the platform {wanted}, only on {listing}. Choose among those.")
    if wanted is None and len(counts) > 1:
        raise FileError(
            f"{path} has samples on several platforms, whose probes cannot be mixed: {listing}. "
            f"Choose one, such as {counts.index[0]}, with `platform`."
        )
    return wanted or counts.index[0]


def _matrix_header(data: bytes, path: StrPath) -> tuple[Entity, list[Entity]]:
    study, rows, number = Entity("series", ""), [], 1
    # A cell may hold a line feed, so only the next tag ends a row.
    for line in re.split(r"\n(?=![A-Za-z]+_)", data.decode()):
        tag, *cells = re.sub(r"\r?\n", " ", re.sub(r"\r?(\n\s*)?\Z", "", line)).split("\t")
        kind, _, key = tag.lower().partition("_")
        if kind == "!series":
            study.attributes[key].append(unquote("\t".join(cells)))
        elif kind == "!sample":
            rows.append((number, key, cells))
        number += line.count("\n") + 1
    study.name = study.first("geo_accession")
    accessions = next((cells for _, key, cells in rows if key == "geo_accession"), None)
    if not accessions:
        raise FileError(f"{path} has no !Sample_geo_accession line. Download the file again.")
    samples = [Entity("sample", unquote(cell)) for cell in accessions]
    for number, key, cells in rows:
        if len(cells) != len(samples):  # a cell may hold a tab
            cells = re.split(r'(?<=")\t(?=")', "\t".join(cells))
        if len(cells) != len(samples):
            raise FileError(
                f"{path}, line {number}: !Sample_{key} has {len(cells)} cells for {len(samples)} samples. "
                "The file is damaged; download it again."
            )
        for sample, cell in zip(samples, cells, strict=True):
            sample.attributes[key].append(unquote(cell))
    return study, samples


def _table_pieces(chunk: bytes, chunks: Iterator[bytes], *, path: StrPath, line: int) -> Iterator[tuple[int, bytes]]:
    """Give the rows of a matrix in pieces, each with its first line, up to the end marker."""
    while True:
        body, end, _ = chunk.partition(_MATRIX_END)
        if not end and not (chunk := next(chunks, b"")):
            last = line + body.rstrip().count(b"\n")
            raise _truncated(path, f"at line {last} the table stops without !series_matrix_table_end")
        yield line, body
        line += body.count(b"\n")
        if end:
            break
    for _ in chunks:  # gzip's checksum is at the very end
        pass


def read_matrix(path: StrPath, platform: str | None) -> Series:
    chunks, head = read_chunks(path, megabytes=8), b""
    while not (begin := _MATRIX_BEGIN.search(head)):
        if not (chunk := next(chunks, b"")):
            raise _truncated(path, "it stops before the table that !series_matrix_table_begin opens")
        head += chunk
    study, samples = _matrix_header(head[: begin.start()], path)
    require_one_platform(samples, platform, path)
    header = as_text(begin[1].split(b"\t"))
    accessions = [sample.name for sample in samples]
    if sorted(header[1:]) != sorted(accessions):
        raise FileError(
            f"{path}: the table's columns and the samples described above it differ in "
            f"{some(set(header[1:]) ^ set(accessions)) or 'number'}. The file is damaged; download it again."
        )
    order = pd.Index(header[1:]).get_indexer_for(accessions)
    pieces = _table_pieces(head[begin.end() :], chunks, path=path, line=head.count(b"\n", 0, begin.end()) + 1)
    # pandas parses numbers without the interpreter lock, so threads share the work.
    with ThreadPoolExecutor(max_workers=4) as pool:
        pending = [pool.submit(read_wide, body, header, path=path, first_line=line) for line, body in pieces]
    parts = [future.result() for future in pending]
    ids = as_text([name for names, _ in parts for name in names])
    return Series(study, samples, ids, np.hstack([values.T[order] for _, values in parts]))


def _sample_values(table: SoftTable, sample: str) -> tuple[list[bytes], np.ndarray]:
    names = [name.upper() for name in table.header]
    if "VALUE" not in names:
        raise FileError(
            f"{table.path}, line {table.first_line - 1}: the table of {sample} has no VALUE column, only "
            f"{some(table.header)}. Use the series' supplementary files."
        )
    block = table.block()
    return block.column(0), block.numbers([names.index("VALUE")])[:, 0]


class SampleColumns:
    """Gathers one table a sample into a matrix, joined on id. A repeated order costs no look-up."""

    def __init__(self) -> None:
        self._positions: dict[tuple[bytes, int], int] = {}
        self._last_ids: list[bytes] = []
        self._last_positions = np.empty(0, dtype=np.int32)
        self._samples: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, ids: list[bytes], values: np.ndarray) -> None:
        if ids != self._last_ids:
            # A repeated id is a feature of its own: the nth in one sample meets the nth in another.
            repeats = [0] * len(ids)
            if len(set(ids)) < len(ids):
                repeats = pd.Series(ids).groupby(ids).cumcount().tolist()
            known = self._positions
            positions = [known.setdefault(key, len(known)) for key in zip(ids, repeats, strict=True)]
            self._last_ids, self._last_positions = ids, np.array(positions, dtype=np.int32)
        self._samples.append((self._last_positions, values))

    def matrix(self) -> tuple[list[str], np.ndarray]:
        matrix = np.full((len(self._samples), len(self._positions)), np.nan)
        for row, (positions, values) in zip(matrix, self._samples, strict=True):
            row[positions] = values
        return as_text([name for name, _ in self._positions]), matrix


def dataset_series(
    study: Entity,
    subsets: list[Entity],
    *,
    names: list[str],
    values: np.ndarray,
    annotation: pd.DataFrame,
    path: StrPath,
) -> Series:
    """Assemble a DataSet, whose subsets play the part of characteristics."""
    samples = {name: Entity("sample", name) for name in names}
    for sample in samples.values():
        sample.attributes["platform_id"].append(study.first("platform"))
        sample.attributes["organism_ch1"].append(study.first("sample_organism"))
    for subset in subsets:
        for name in re.findall(r"GSM\d+", ",".join(subset.attributes["sample_id"])):
            if name not in samples:
                raise FileError(f"{path}: {subset.name} lists {name}, which has no column. Download it again.")
            samples[name].labels.append((subset.first("type"), subset.first("description")))
    if "Gene symbol" not in annotation and "IDENTIFIER" in annotation:
        # The gene's symbol where GEO knows one, and otherwise a sequence accession.
        no_gene = annotation["IDENTIFIER"].str.fullmatch(r"[A-Z]{1,2}_?\d{5,}(\.\d+)?|\d+|--.*")
        annotation = annotation.assign(symbol=annotation["IDENTIFIER"].mask(no_gene, ""))
    return Series(study, list(samples.values()), annotation.iloc[:, 0].tolist(), values, annotation)


def _read_dataset(entities: list[Entity], platform: str | None, path: StrPath) -> Series:
    study, *later = (entity for entity in entities if entity.kind == "dataset")
    table = next((entity.tables.pop() for entity in (study, *later) if entity.tables), None)
    if table is None:
        raise _truncated(path, f"it stops before the table of {study.name}")
    block, header = table.block(), table.header
    columns = [i for i, name in enumerate(header) if re.fullmatch(r"GSM\d+", name)]
    if not columns:
        raise FileError(f"{path}: the table has no GSM columns, only {some(header)}. Download it again.")
    annotation = {name: as_text(block.column(i)) for i, name in enumerate(header) if i not in columns}
    series = dataset_series(
        study,
        [entity for entity in entities if entity.kind == "subset"],
        names=[header[i] for i in columns],
        values=block.numbers(columns).T,
        annotation=pd.DataFrame(annotation, dtype=object),
        path=path,
    )
    require_one_platform(series.samples, platform, path)
    return series


def read_soft(path: StrPath, platform: str | None, preferred: str) -> Series:
    """Read the samples on `platform`, or failing that on `preferred` if the file has that platform."""
    others: list[Entity] = []
    samples: list[Entity] = []
    columns, reading = SampleColumns(), platform
    for entity in read_entities(path):
        if entity.kind != "sample":
            others.append(entity)
            if platform is None and entity.kind == "platform" and entity.name == preferred:
                platform = reading = preferred
            continue
        samples.append(entity)
        reading = reading or entity.first("platform_id")
        if entity.first("platform_id") == reading:
            columns.add(*(_sample_values(entity.tables[0], entity.name) if entity.tables else ([], np.empty(0))))
        entity.tables = []
    if any(entity.kind == "dataset" for entity in others):
        return _read_dataset(others, platform, path)

    study = next((entity for entity in others if entity.kind == "series"), None)
    if study is None and not samples:
        raise FileError(
            f"{path} describes no samples. If it is a platform (GPL), give it beside a series, as its probe "
            "table; otherwise it is truncated, and must be downloaded again."
        )
    study = study or Entity("series", "")
    present = {sample.name for sample in samples}
    if absent := [name for name in study.attributes["sample_id"] if name not in present]:
        raise _truncated(path, f"the series lists {some(absent)}, but {len(absent)} listed samples are absent")
    if not samples:
        raise _truncated(path, "it stops before the first sample")
    last = samples[-1]
    if not last.first("platform_id") or (samples[0].first("data_row_count") and not last.first("data_row_count")):
        raise _truncated(path, f"it stops within the description of {last.name}")
    chosen = require_one_platform(samples, platform, path)
    table = next((e.tables[0] for e in others if e.kind == "platform" and e.name == chosen and e.tables), None)
    kept = [sample for sample in samples if sample.first("platform_id") == chosen]
    return Series(study, kept, *columns.matrix(), None if table is None else table.frame())
