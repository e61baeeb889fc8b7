"""The files in which a counting tool reports one sample."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import FileError
from ...notes import Note
from ...notes._reading import TOTALS, TRANSCRIPTS, TRANSCRIPTS_SUMMED
from .._text._bytes import read_chunks
from .._text._cells import is_number, words
from .._text._headers import SAMPLE_WORDS, header_key, is_headless, names_gene_annotation
from .._text._table import Table
from ._grid import GROUPED_WHOLE, SUMMARY, read_column
from ._orientation import gene_share

# A stranded library puts over 90% of its reads on one strand, and an unstranded one half.
_STRANDED = 0.8
# GENCODE's transcripts carry their gene: ENST...|ENSG...|OTTHUMG...|OTTHUMT...|TP53-201|TP53|2512|protein_coding|
_GENCODE = r"^ENS\w*T\d[^|]*\|(ENS\w*G\d[^|]*)\|(?:[^|]*\|){3}([^|]*)"


@dataclass(frozen=True)
class Tool:
    name: str
    marks: tuple[str, ...]
    """The columns that only this tool writes together, as `header_key` spells them. The first holds the ids."""
    values: tuple[str, ...]
    scale: str | None = "counts"
    described: tuple[str, ...] = ()
    gene: str | None = None
    """The column of genes, if the rows are their transcripts."""
    is_whole: bool = False

    @property
    def has_lengths(self) -> bool:
        """Whether the last of the `values` is each row's effective length."""
        return self.values[-1].endswith("length")


_STRANDS = ("unstranded", "forward", "reverse")
STAR = Tool("STAR", ("gene", *_STRANDS), _STRANDS, is_whole=True)
PAIRS = Tool("ids and values", ("gene", "value"), ("value",), None)
FEATURECOUNTS = Tool("featureCounts", ("geneid", "chr", "start", "end", "strand", "length"), ("value",), is_whole=True)
_RSEM = ("effectivelength", "expectedcount", "tpm")
# Where a folder holds several for each sample, the earliest is read.
TOOLS = (
    Tool(
        "GDC",
        ("geneid", "unstranded", "tpmunstranded"),
        ("unstranded",),
        described=("genename", "genetype"),
        is_whole=True,
    ),
    Tool("RSEM", ("geneid", "transcriptids", *_RSEM), ("expectedcount", "effectivelength")),
    Tool("RSEM", ("transcriptid", "geneid", *_RSEM), ("expectedcount", "effectivelength"), gene="geneid"),
    Tool("RSEM", ("geneid", *_RSEM), ("expectedcount", "effectivelength")),
    Tool("RSEM", ("geneid", "rawcount", "scaledestimate"), ("rawcount",)),
    STAR,
    Tool("Salmon", ("name", "effectivelength", "tpm", "numreads"), ("numreads", "effectivelength")),
    Tool("kallisto", ("targetid", "efflength", "estcounts", "tpm"), ("estcounts", "efflength")),
    Tool("StringTie", ("geneid", "coverage", "fpkm", "tpm"), ("tpm",), "abundance", ("genename",)),
    Tool("Cufflinks", ("trackingid", "fpkm", "fpkmconflo"), ("fpkm",), "abundance", ("geneshortname",)),
)
LISTS = (
    Tool("counts", ("gene", "count"), ("count",), described=("genename",)),
    Tool("abundances", ("gene", "tpm"), ("tpm",), "abundance", ("genename",)),
    Tool("abundances", ("gene", "fpkm"), ("fpkm",), "abundance", ("genename",)),
)
_MEASURES = {"count": "(raw|read|expected)?counts?|reads", "tpm": "tpm", "fpkm": "[fr]pkm", "cpm": "[cr]pm"}
_DESCRIBED = {"genename": "gene_name", "geneshortname": "gene_name", "genetype": "gene_type"}


@dataclass(frozen=True)
class SampleFile:
    """Where a file keeps its ids and values."""

    path: Path
    tool: Tool
    columns: tuple[str, ...]
    first_line: int
    labels: tuple[str, ...]
    """The columns of values, as the file calls them."""

    def _text(self, table: Table) -> pd.DataFrame:
        frame = table.frame()
        if self.first_line == table.header_line:
            frame = pd.concat([pd.DataFrame([table.header], index=[self.first_line], columns=frame.columns), frame])
        return frame.set_axis(self.columns, axis="columns")

    def read(self, table: Table | None = None) -> tuple[pd.DataFrame, np.ndarray]:
        """Give the cells as text, and the columns of values as numbers."""
        table = table or Table(self.path)
        frame, style = self._text(table), table.number_style()
        columns = [frame[name].rename(label) for name, label in zip(self.tool.values, self.labels, strict=True)]
        if self.tool.is_whole or is_htseq(frame, self.tool):  # so a mark before three digits separates thousands
            columns = [_ungrouped(cells, frame[self.tool.marks[0]]) for cells in columns]
        return frame, np.array([read_column(cells, self.path, style) for cells in columns])

    def read_quickly(self, id_width: int, *, is_whole: bool) -> tuple[np.ndarray, np.ndarray] | None:
        """Give the ids as bytes, and the values, of a file just as its tool wrote it; `None` of any other."""
        data = b"".join(read_chunks(self.path, megabytes=16))
        used = [self.columns.index(name) for name in (self.tool.marks[0], *self.tool.values)]
        kinds = [("id", f"S{id_width + 1}"), ("values", int if is_whole else float, (len(used) - 1,))]
        body = data.split(b"\n", self.first_line - 1)[-1]
        with suppress(ValueError):
            rows = np.loadtxt(io.BytesIO(body), kinds, None, "\t", usecols=used, ndmin=1, encoding="latin_1")
            if body.count(b"\t") == len(rows) * (len(self.columns) - 1) and np.isfinite(rows["values"]).all():
                return rows["id"], rows["values"].T
        return None


def _ungrouped(cells: pd.Series, ids: pd.Series) -> pd.Series:
    if "".join(cells).isdecimal():
        return cells
    # Any other fraction, or thousands without a mark, shows that the mark in 12.125 is a decimal one.
    of_genes = (cell for name, cell in zip(ids, cells, strict=True) if not SUMMARY.fullmatch(name))
    if not all(re.fullmatch(r"\d{0,3}|\D+", cell) or GROUPED_WHOLE.fullmatch(cell) for cell in of_genes):
        return cells
    return cells.map(lambda cell: re.sub("[.,]", "", cell) if GROUPED_WHOLE.fullmatch(cell) else cell)


def is_htseq(frame: pd.DataFrame, tool: Tool) -> bool:
    return tool.marks == PAIRS.marks and bool(frame["gene"].isin(["__no_feature", "no_feature"]).any())


def _strands_add_up(rows: list[list[str]]) -> bool:
    """Tell STAR's counts without their tallies: the first column is about the sum of the other two."""
    if not all(len(row) == 4 and all(map(str.isdecimal, row[1:])) for row in rows):
        return False
    total, forward, reverse = np.array([row[1:] for row in rows], dtype=float).T
    return bool(abs(total - forward - reverse).sum() < 0.15 * total.sum())


def _is_star(table: Table, top: list[list[str]]) -> bool:
    if len(table.header) != 4:
        return False
    if is_headless(table.header):
        rows = [table.header, *top]
        named = any(row[0] == "N_noFeature" for row in rows) or "ReadsPerGene" in Path(table.path).name
        return named or _strands_add_up(rows)
    header = " ".join(table.header[1:]).lower()
    is_from_r = header == "v2 v3 v4" and top[0][0] == "N_unmapped"
    return is_from_r or bool(re.search(r"^\w*unstr|forward\w* \w*reverse", header))


def _as_measures(header: list[str]) -> tuple[str, ...]:
    """The columns of a table that gives one sample in several units, such as `gene, count, FPKM`; else nothing."""
    columns = ["gene"]
    for name in header[1:]:
        unit = next((unit for unit, form in _MEASURES.items() if re.fullmatch(form, header_key(name))), None)
        if unit is None and not names_gene_annotation(name):
            return ()
        columns.append(unit or header_key(name))
    return tuple(columns) if len(set(columns)) == len(columns) > 2 else ()


def recognise(table: Table, *, in_folder: bool = False) -> SampleFile | None:
    """Tell a file of one sample. Alone, one that names its sample in a header is an ordinary table."""
    names, top = tuple(map(header_key, table.header)), table.top(20)
    if not top:
        return None

    def found(tool: Tool, columns: tuple[str, ...], *, headless: bool = False) -> SampleFile:
        labels = tuple(table.header[names.index(name)] if name in names else name for name in tool.values)
        first_line = table.header_line if headless else table.header_line + 1
        return SampleFile(Path(table.path), tool, columns, first_line, labels)

    # The table of genes is slow to load, so it is asked last.
    ends_in_value = len(names) == 2 and is_number(table.header[1])
    headless = is_headless(table.header) or (ends_in_value and gene_share(table.header[:1]) > 0)
    if _is_star(table, top):
        return found(STAR, STAR.marks, headless=headless)
    named = list(filter(None, names))
    # The files of several samples, pasted together, are a wide or a long table.
    if len(set(named)) == len(named) and not SAMPLE_WORDS & {re.sub("(id|name)$", "", name) for name in named}:
        if tool := next((tool for tool in TOOLS if set(tool.marks) <= set(names)), None):
            return found(tool, names)
        if tool := next((tool for tool in TOOLS if set(tool.marks[1:]) <= set(names)), None):
            if names[0] in {*tool.marks, "length"}:
                raise FileError(f"{table.path} is one sample from {tool.name}, without its ids. Use the whole file.")
            return found(tool, (tool.marks[0], *names[1:]))
        measures = _as_measures(table.header)
        if tool := next((tool for tool in LISTS if tool.values[0] in measures), None):
            return found(tool, measures)
    # Extra attributes of the genes stand between their length and the counts.
    is_one_column = len(names) > 6 and all(map(names_gene_annotation, table.header[6:-1]))
    if in_folder and names[:6] == FEATURECOUNTS.marks and is_one_column:
        return found(FEATURECOUNTS, (*names[:-1], "value"))
    n_values = sum(len(row) >= len(names) and is_number(row[len(names) - 1]) and " " not in row[0] for row in top)
    if 2 * n_values <= len(top):
        return None
    # HTSeq can put a name between the id and the count.
    if (
        len(names) == 3
        and headless
        and not any(is_number(row[1]) for row in [table.header, *top] if len(row) > 1 and row[1])
    ):
        return found(replace(PAIRS, described=("genename",)), ("gene", "genename", "value"), headless=True)
    # Beside the samples lie featureCounts' summaries and Salmon's diagnostics, which have two columns too.
    lists_genes = names[0] not in {"status", "uniquecount"} and not SAMPLE_WORDS & set(words(table.header[0]))
    if len(names) == 2 and (headless or (in_folder and lists_genes)):
        return found(PAIRS, PAIRS.marks, headless=headless)
    return None


def genes_of(frame: pd.DataFrame, file: SampleFile) -> tuple[np.ndarray, pd.DataFrame, list[Note]]:
    """Give each row's place among the features (-1 for a tally), the features, and notes on them."""
    tool = file.tool
    ids, notes = frame[tool.marks[0]], []
    described = frame[[name for name in tool.described if name in frame]].rename(columns=_DESCRIBED)
    is_tally = ids.map(lambda name: not name or SUMMARY.fullmatch(name) is not None).to_numpy(dtype=bool)
    if is_tally.all():
        raise FileError(f"{file.path} names no genes. Check the file.")
    if is_tally.any():
        notes.append(TOTALS(names=ids[is_tally]))
    genes = ids if tool.gene is None else frame[tool.gene]
    top = ids[~is_tally].head(200)
    from_gencode = tool.gene is None and top.str.match(_GENCODE).mean() > 0.5
    if from_gencode:
        fields = ids.str.extract(_GENCODE)
        genes, described = fields[0].fillna(ids), described.assign(gene_name=fields[1].fillna(""))
    if from_gencode or tool.gene is not None:
        notes.append(TRANSCRIPTS_SUMMED(n=len(ids)))
    elif top.str.match(r"ENS[A-Z]*T\d|[NX][MR]_\d").mean() > 0.5:
        notes.append(TRANSCRIPTS())
    places, names = pd.factorize(genes.where(~is_tally))
    first = (places >= 0) & ~pd.Index(places).duplicated()
    return places, described[first].set_axis(list(names)), notes


def strand_of(counts: np.ndarray) -> int:
    """Choose among STAR's unstranded, forward and reverse counts by where the genes' reads lie."""
    forward, reverse = np.nansum(counts[1:], axis=1)
    if max(forward, reverse) <= _STRANDED * (forward + reverse):
        return 0
    return 1 if forward > reverse else 2
