"""One file for each sample, joined into a matrix."""

import re
import warnings
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import FileError
from ..._memory import require_memory
from ...notes import Note
from ...notes._reading import COLUMN_READ, FILES_PASSED_OVER
from ...stats._values._counts import LENGTHS
from .._annotation._samples import SampleTable
from .._text._bytes import read_start, text_start
from .._text._cells import some
from .._text._table import Table
from ._gdc import name_by_sheet
from ._quantifiers import FEATURECOUNTS, LISTS, PAIRS, STAR, TOOLS, SampleFile, genes_of, is_htseq, recognise, strand_of
from ._reading import Reading, Source, new_anndata
from ._sample_names import name_files, require_one_each

_NO_TABLE = re.compile(
    r"(?i)\.([bs]am|cram|[bc]r?ai|bw|bigwig|f(ast)?[qa]|g[tf]f3?|json|html?|pdf|png|h5|log|out)(\.gz)?$"
)
_SNIFFED_CHARACTERS = 2**13


def _sniff(path: Path) -> SampleFile | None:
    if _NO_TABLE.search(path.name):
        return None
    try:
        start = text_start(path)[:_SNIFFED_CHARACTERS]
        lines = start.splitlines()
        return recognise(
            Table(path, "\n".join(lines[: -1 if len(start) == _SNIFFED_CHARACTERS else None])), in_folder=True
        )
    except (ValueError, OSError):
        return None  # if it is named like the samples' files, `_require_all` asks for it


def _rank(file: SampleFile) -> tuple[int, bool]:
    order = [*TOOLS, FEATURECOUNTS, *LISTS]
    is_transcripts = file.tool.name in ("Salmon", "Cufflinks") and "genes" not in file.path.name
    return (order.index(file.tool) if file.tool in order else len(order)), is_transcripts


def _require_all(chosen: list[SampleFile], others: list[Path], samples: SampleTable | None) -> list[Note]:
    """Refuse a file that is named like those of the samples but is not one: its sample must not vanish."""

    def ending(path: Path) -> str:
        return re.sub(r"^.*?(?=ReadsPerGene|\.|quant|abundance)|\.gz$", "", path.name)

    endings, folders = {ending(file.path) for file in chosen}, {file.path.parent for file in chosen}
    # A bare .txt or .tsv is also the ending of sample tables and notes.
    alike = [path for path in others if ending(path) in endings and (len(ending(path)) > 4 or path.parent in folders)]
    for path in alike:
        read_start(path)
        if len(ending(path)) > 4 or (samples is not None and samples.best_column(name_files([path.name], samples))[1]):
            raise FileError(f"{path} is not laid out like {chosen[0].path}. Make it again, or move it away.")
    return [FILES_PASSED_OVER(names=[path.name for path in alike])] if alike else []


def find_sample_files(
    folder: Path, paths: list[Path], samples: SampleTable | None
) -> tuple[list[SampleFile], list[Note]]:
    """Choose one kind of file that every sample in the folder has, and note those that were passed over."""
    sniffed = {path: _sniff(path) for path in paths}
    kinds: dict[tuple[int, bool], list[SampleFile]] = defaultdict(list)
    for file in filter(None, sniffed.values()):
        kinds[_rank(file)].append(file)
    if not kinds:
        raise FileError(
            f"The folder {folder} holds no file of STAR, HTSeq, featureCounts, Salmon, kallisto, RSEM, GDC or 10x "
            f"(it has {some(path.name for path in paths) or 'nothing'}). To read one table, name its file."
        )
    ranked = [kinds[rank] for rank in sorted(kinds)]
    if len(ranked) > 1 and ranked[-1][0].tool.marks == PAIRS.marks:
        # Beside a known tool's files, a list of two columns is a sample only if it is named as one.
        ranked[-1] = [file for file in ranked[-1] if re.search("(?i)^(?!.*_mqc).*(htseq|count)", file.path.name)]
    names = [set(name_files([str(file.path.absolute()) for file in files])) if files else set() for files in ranked]
    chosen = next((files for files, own in zip(ranked, names, strict=True) if own == set().union(*names)), None)
    if chosen is None or (len(chosen) > len(ranked[0]) and chosen[0].tool.name == ranked[0][0].tool.name):
        listing = "; ".join(f"{len(files)} like {files[0].path.relative_to(folder)}" for files in ranked if files)
        raise FileError(f"The samples in {folder} have different kinds of file: {listing}. Give each the same kind.")
    others = [path for path, file in sniffed.items() if file is None]
    if chosen[0].tool.marks == PAIRS.marks and 2 * sum(file.first_line == 1 for file in chosen) > len(chosen):
        # Among lists without a header, one that has a header is something else, such as the libraries' sizes.
        others += [file.path for file in chosen if file.first_line > 1]
        chosen = [file for file in chosen if file.first_line == 1]
    require_one_each([file.path for file in chosen])
    return chosen, _require_all(chosen, others, samples)


class _Features:
    """The rows of the first file, to which those of every other are matched by id."""

    def __init__(self, file: SampleFile, frame: pd.DataFrame) -> None:
        self._file = file
        self._ids = self._as_bytes(frame)
        self._order = np.argsort(self._ids, kind="stable")

    def _as_bytes(self, frame: pd.DataFrame) -> np.ndarray:
        return np.array([name.encode() for name in frame[self._file.tool.marks[0]]])

    def _aligned(self, ids: np.ndarray, values: np.ndarray) -> np.ndarray | None:
        if np.array_equal(ids, self._ids):
            return values
        order = np.argsort(ids, kind="stable")
        if not np.array_equal(ids[order], self._ids[self._order]):
            return None
        aligned = np.empty_like(values)
        aligned[:, self._order] = values[:, order]
        return aligned

    def values(self, file: SampleFile) -> np.ndarray:
        quick = file.read_quickly(self._ids.itemsize, is_whole=self._file.tool.is_whole)
        if quick is not None and (aligned := self._aligned(*quick)) is not None:
            return aligned
        frame, values = file.read()
        ids = self._as_bytes(frame)
        if file.tool.scale == "abundance" and set(ids) == set(self._ids):
            # StringTie and Cufflinks split a gene into as many rows as the sample's reads suggest.
            sums = pd.Series(values[0]).groupby(ids).sum(min_count=1)
            return np.where(pd.Index(self._ids).duplicated(), 0, sums[self._ids])[None]
        if (aligned := self._aligned(ids, values)) is None:
            differing = some((name.decode() for name in np.setxor1d(ids, self._ids)[:6]), 3)
            raise FileError(
                f"{file.path} lists {len(ids):,} rows and {self._file.path} {len(self._ids):,}, and they differ in "
                f"{differing or 'their repeats'}. One was cut short, or counted with another annotation; make it again."
            )
        return aligned


def read_sample_files(files: list[SampleFile], source: Source, table: Table | None = None) -> Reading:
    """Read files of one kind. `table` is the first of them, if it is open already."""
    first, tool = files[0], files[0].tool
    frame, values = first.read(table)
    places, var, notes = genes_of(frame, first)
    if is_htseq(frame, tool):
        tool = replace(tool, name="HTSeq", scale="counts", is_whole=True)
    features, is_gene = _Features(replace(first, tool=tool), frame), places >= 0
    require_memory(16 * len(files) * len(var), f"Reading {len(files):,} samples", "Read fewer at a time.")
    matrix, strands = np.empty((len(files), len(var))), []
    lengths = []
    for row, file in zip(matrix, files, strict=True):
        counts = (values if file is first else features.values(file))[:, is_gene]
        # Each sample's own reads decide, so it is read alone as it is in a folder.
        strands.append(strand_of(counts) if tool == STAR else 0)
        row[:] = np.bincount(places[is_gene], counts[strands[-1]], len(var))
        if tool.has_lengths:
            # RSEM gives a length of 0 to what is shorter than a fragment.
            molecules = np.bincount(places[is_gene], counts[0] / np.maximum(counts[1], 1), len(var))
            lengths.append(row / np.where(molecules > 0, molecules, np.nan))

    obs = pd.DataFrame(index=name_files([str(file.path.absolute()) for file in files], source.samples))
    columns = Counter(first.labels[strand] for strand in strands)
    if len(columns) > 1:
        obs["strand"] = pd.Categorical([tool.values[strand] for strand in strands])
        warnings.warn(
            f"The libraries differ in strand ({', '.join(f'{n} {name}' for name, n in columns.items())}). Each was "
            "read on its own; the column 'strand' says which, and may be a batch.",
            stacklevel=4,
        )
    layout = f"{len(files):,} files of {tool.name}" if len(files) > 1 else f"one file of {tool.name}"
    if tool.values != ("value",) and tool.name != "counts":
        notes.insert(0, COLUMN_READ(tool=tool.name, columns=list(columns)))
    reading = Reading(new_anndata(matrix, obs, var), layout, scale=tool.scale, notes=notes)
    if lengths:
        reading.adata.layers[LENGTHS] = np.array(lengths)
    name_by_sheet(reading, [file.path for file in files], source.path, source.samples)
    return reading


def read_one_sample(source: Source) -> Reading | None:
    file = recognise(source.table)
    return None if file is None else read_sample_files([file], source, source.table)
