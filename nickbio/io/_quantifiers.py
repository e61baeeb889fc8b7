"""The files in which a counting tool reports one sample."""

import io
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ._bytes import read_chunks
from ._cells import some, to_number, words
from ._grid import SUMMARY, read_column
from ._headers import SAMPLE_WORDS, is_headless
from ._table import Table

# A stranded library puts over 90% of its reads on one strand, and an unstranded one half.
_STRANDED = 0.8


@dataclass(frozen=True)
class Tool:
    name: str
    marks: tuple[str, ...]
    """The columns that only this tool writes together, in lower case. The first holds the ids."""
    values: tuple[str, ...]
    scale: str | None = "counts"
    described: tuple[str, ...] = ()
    gene: str | None = None
    """The column of genes, if the rows are their transcripts."""


STAR = Tool("STAR", ("gene", "unstranded", "forward", "reverse"), ("unstranded", "forward", "reverse"))
PAIRS = Tool("a list of genes and values", ("gene", "value"), ("value",), None)
HTSEQ = replace(PAIRS, name="HTSeq", scale="counts")
_RSEM = ("effective_length", "expected_count", "tpm")
# Where a folder holds several for each sample, the earliest is read.
TOOLS = (
    Tool("GDC", ("gene_id", "unstranded", "tpm_unstranded"), ("unstranded",), described=("gene_name", "gene_type")),
    Tool("RSEM", ("gene_id", "transcript_id(s)", *_RSEM), ("expected_count",)),
    Tool("RSEM", ("transcript_id", "gene_id", *_RSEM), ("expected_count",), gene="gene_id"),
    Tool("RSEM", ("gene_id", "raw_count", "scaled_estimate"), ("raw_count",)),
    STAR,
    Tool("Salmon", ("name", "effectivelength", "tpm", "numreads"), ("numreads",)),
    Tool("kallisto", ("target_id", "eff_length", "est_counts", "tpm"), ("est_counts",)),
    Tool("StringTie", ("gene id", "coverage", "fpkm", "tpm"), ("tpm",), "abundance", ("gene name",)),
    Tool("Cufflinks", ("tracking_id", "fpkm", "fpkm_conf_lo"), ("fpkm",), "abundance", ("gene_short_name",)),
)
FEATURECOUNTS = Tool("featureCounts", ("geneid", "chr", "start", "end", "strand", "length"), ("value",))


@dataclass(frozen=True)
class SampleFile:
    """Where a file keeps its ids and values."""

    path: Path
    tool: Tool
    columns: tuple[str, ...]
    first_line: int

    def _text(self, table: Table) -> pd.DataFrame:
        frame = table.frame()
        if self.first_line == table.header_line:
            frame = pd.concat([pd.DataFrame([table.header], index=[self.first_line], columns=frame.columns), frame])
        return frame.set_axis(self.columns, axis="columns")

    def read(self, table: Table | None = None) -> tuple[pd.DataFrame, np.ndarray]:
        """Give the cells as text, and the columns of values as numbers."""
        table = table or Table(self.path)
        frame, style = self._text(table), table.number_style()
        return frame, np.array([read_column(frame[name], self.path, style) for name in self.tool.values])

    def read_quickly(self, id_width: int) -> tuple[np.ndarray, np.ndarray] | None:
        """Give the ids as bytes, and the values, of a file just as its tool wrote it; `None` of any other."""
        data = b"".join(read_chunks(self.path, megabytes=16))
        used = [self.columns.index(name) for name in (self.tool.marks[0], *self.tool.values)]
        kinds = [("id", f"S{id_width + 1}"), ("values", float, (len(used) - 1,))]
        body = data.split(b"\n", self.first_line - 1)[-1]
        with suppress(ValueError):
            rows = np.loadtxt(io.BytesIO(body), kinds, None, "\t", usecols=used, ndmin=1, encoding="latin_1")
            if body.count(b"\t") == len(rows) * (len(self.columns) - 1) and np.isfinite(rows["values"]).all():
                return rows["id"], rows["values"].T
        return None


def _is_number(cell: str) -> bool:
    return any(to_number(cell, style) is not None for style in ("point", "comma"))


def _is_star(table: Table, top: list[list[str]]) -> bool:
    header = " ".join(table.header[1:]).lower()
    if len(table.header) != 4:
        return False
    if is_headless(table.header):
        return any(row[0] == "N_noFeature" for row in [table.header, *top]) or "ReadsPerGene" in Path(table.path).name
    return bool(re.match(r"\w*unstr|v2 v3 v4", header)) and (header[0] != "v" or top[0][0] == "N_unmapped")


def recognise(table: Table, *, in_folder: bool = False) -> SampleFile | None:
    """Tell a file of one sample. Alone, one that names its sample in a header is an ordinary table."""
    names, top = tuple(name.lower() for name in table.header), table.top(20)
    if not top:
        return None

    def found(tool: Tool, columns: tuple[str, ...], *, headless: bool = False) -> SampleFile:
        return SampleFile(Path(table.path), tool, columns, table.header_line + (not headless))

    headless = is_headless(table.header)
    if _is_star(table, top):
        return found(STAR, STAR.marks, headless=headless)
    for tool in TOOLS:
        if tool != STAR and set(tool.marks) <= set(names):
            if len(set(names)) < len(names) or SAMPLE_WORDS & {re.sub("[ _.]?(id|name)$", "", name) for name in names}:
                return None  # the files of several samples, pasted together
            return found(tool, names)
    if in_folder and names[:6] == FEATURECOUNTS.marks and len(names) == 7:
        return found(FEATURECOUNTS, (*names[:6], "value"))
    if not all(len(row) >= len(names) and _is_number(row[len(names) - 1]) and " " not in row[0] for row in top):
        return None
    # HTSeq can put a name between the id and the count.
    if len(names) == 3 and headless and not any(_is_number(row[1]) for row in [table.header, *top] if row[1]):
        return found(replace(PAIRS, described=("gene_name",)), ("gene", "gene_name", "value"), headless=True)
    # Beside the samples lie featureCounts' summaries and Salmon's diagnostics, which have two columns too.
    lists_genes = names[0] not in {"status", "uniquecount"} and not SAMPLE_WORDS & set(words(names[0]))
    if len(names) == 2 and (headless or (in_folder and lists_genes)):
        return found(PAIRS, PAIRS.marks, headless=headless)
    return None


def genes_of(frame: pd.DataFrame, tool: Tool) -> tuple[np.ndarray, pd.DataFrame, list[str]]:
    """Give each row's place among the features (-1 for a tally), the features, and notes on them."""
    ids, notes = frame[tool.marks[0]], []
    described = frame[[name for name in tool.described if name in frame]]
    described = described.rename(columns={"gene name": "gene_name", "gene_short_name": "gene_name"})
    is_tally = ids.map(lambda name: not name or SUMMARY.fullmatch(name) is not None).to_numpy(dtype=bool)
    if is_tally.all():
        raise ValueError(f"The file holds tallies ({some(ids)}), but no genes. Check it.")
    if is_tally.any():
        notes.append(f"Left out the totals {some(ids[is_tally])}.")
    genes = ids if tool.gene is None else frame[tool.gene]
    # GENCODE's transcripts carry their gene: ENST...|ENSG...|OTTHUMG...|OTTHUMT...|TP53-201|TP53|2512|protein_coding|
    fields = ids.str.extract(r"^ENS\w*T\d[^|]*\|(ENS\w*G\d[^|]*)\|(?:[^|]*\|){3}([^|]*)")
    if from_gencode := tool.gene is None and fields[0].notna().mean() > 0.5:
        genes, described = fields[0].fillna(ids), described.assign(gene_name=fields[1].fillna(""))
    if from_gencode or tool.gene is not None:
        notes.append(f"The counts of {len(ids):,} transcripts were summed for each gene.")
    elif ids.str.match(r"ENS[A-Z]*T\d|[NX][MR]_\d").mean() > 0.5:
        notes.append("The features are transcripts; `probes` takes a table of their genes.")
    places, names = pd.factorize(genes.where(~is_tally))
    first = (places >= 0) & ~pd.Index(places).duplicated()
    return places, described[first].set_axis(list(names)), notes


def strand_of(counts: np.ndarray) -> int:
    """Choose among STAR's unstranded, forward and reverse counts by where the genes' reads lie."""
    forward, reverse = np.nansum(counts[1:], axis=1)
    if max(forward, reverse) <= _STRANDED * (forward + reverse):
        return 0
    return 1 if forward > reverse else 2
