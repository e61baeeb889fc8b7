"""Interaction databases that list one piece of evidence a row: BioGRID's TAB files and PSI-MITAB."""

import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._errors import ArgumentError, FileError
from .._text._block import uneven_row
from .._text._bytes import StrPath
from .._text._cells import some
from ._organisms import STRAINS, choose_taxon
from ._request import Request

Rows = Iterable[tuple[int, list[str]]]

_BIOGRID_MARK = "Official Symbol Interactor A"
_BIOGRID_IDS = {
    "symbol": "Official Symbol Interactor",
    "entrez": "Entrez Gene Interactor",
    "uniprot": "SWISS-PROT Accessions Interactor",
}
_ID_NAMES = {
    "symbol": "a gene symbol",
    "entrez": "an Entrez ID",
    "uniprot": "a UniProt ID",
    "ensembl": "an Ensembl ID",
}
_PART = r'"(?:\\.|[^"\\])*"|[^|():"]*'
_FIELD = re.compile(rf"(?:^|\|)({_PART}):({_PART})(?:\(({_PART})\))?")
_SCORE = re.compile(r"(?:^|\|)intact-miscore:([\d.]+)")
_TAXON = re.compile(r"taxid:(\d+)")
_ENSEMBL_GENE = re.compile(r'ensembl:"?(ENS[A-Z]*G\d+)')
_XREF_COLUMNS, _NEGATIVE_COLUMN = slice(22, 24), 35


class _Partner(NamedTuple):
    symbol: str
    entrez: str
    uniprot: str
    ensembl: str


def _checked(rows: Rows, width: int, path: StrPath) -> Iterator[list[str]]:
    for line, cells in rows:
        if len(cells) != width:
            raise uneven_row(path, line, cells, width)
        yield cells


def _of_organism(edges: pd.DataFrame, organism: str | int | None, path: StrPath) -> pd.DataFrame:
    """Keep the rows whose partners both belong to one organism; `taxa` holds what they share."""
    if organism == "all" or edges.empty:
        return edges
    counts = Counter(number for shared in edges["taxa"] for number in shared)
    chosen = choose_taxon(counts, organism, path)
    return edges[[chosen in shared for shared in edges["taxa"]]]


def _named(edges: pd.DataFrame, ids: str, path: StrPath) -> pd.DataFrame:
    unnamed = edges["gene_a"].isin(["", "-"]) | edges["gene_b"].isin(["", "-"])
    if unnamed.any():
        warnings.warn(f"{path}: left out {unnamed.sum()} row(s) without {_ID_NAMES[ids]}.", stacklevel=4)
    return edges[~unnamed].drop(columns="taxa")


@lru_cache(maxsize=4096)
def _shared_taxa(first: str, second: str) -> frozenset[str]:
    a, b = ({STRAINS.get(n, n) for n in _TAXON.findall(cell) or [cell] if n.isdecimal()} for cell in (first, second))
    return frozenset(a & b)


def is_biogrid(request: Request) -> bool:
    return f"{_BIOGRID_MARK}\t" in request.first_line


def is_resaved_biogrid(request: Request) -> bool:
    return _BIOGRID_MARK in request.table.header


def read_biogrid(request: Request) -> pd.DataFrame:
    path, ids, wanted = request.path, request.ids or "symbol", (request.evidence or "physical").lower()
    rows = request.rows()
    if not is_biogrid(request):
        rows = chain([(request.table.header_line, request.table.header)], request.table.rows())
    if ids not in _BIOGRID_IDS:
        raise ArgumentError(f"BioGRID has no {ids} ids. Use one of {some(_BIOGRID_IDS)}.")
    header = next(rows)[1]
    taxa = "Organism ID Interactor" if "Organism ID Interactor A" in header else "Organism Interactor"
    needed = [f"{stem} {end}" for stem in (_BIOGRID_IDS[ids], taxa) for end in "AB"]
    needed += ["Experimental System", "Experimental System Type"]
    if absent := [name for name in needed if name not in header]:
        raise FileError(f"{path} lacks the BioGRID columns {some(absent)}. Download it in the TAB3 format.")
    a, b, taxon_a, taxon_b, system, kind = map(header.index, needed)
    records, seen = set(), set()
    for cells in _checked(rows, len(header), path):
        labels = (cells[kind].lower(), cells[system].lower())
        seen.add(labels)
        if wanted == "all" or wanted in labels:
            genes = (sys.intern(cells[end].partition("|")[0]) for end in (a, b))
            records.add((*genes, _shared_taxa(cells[taxon_a], cells[taxon_b])))
    if seen and not records:
        choices = dict.fromkeys(label for labels in zip(*sorted(seen), strict=True) for label in labels)
        raise FileError(f"{path} has no {wanted!r} evidence. Use 'all' or one of {some(choices, 20)}.")
    edges = pd.DataFrame(sorted(records, key=lambda record: record[:2]), columns=["gene_a", "gene_b", "taxa"])
    return _named(_of_organism(edges, request.organism, path), ids, path)


def _fields(cell: str) -> list[tuple[str, ...]]:
    return [tuple(part.strip('"').replace('\\"', '"') for part in field) for field in _FIELD.findall(cell)]


@lru_cache(maxsize=2**16)
def _partner(identifier: str, others: str, aliases: str, ensembl: str) -> _Partner | None:
    """Collect an interactor's ids; `None` if it is absent, a small molecule or a complex."""
    if identifier == "-" or identifier.startswith(("chebi:", "chembl", "complex portal:")):
        return None
    ids = _fields(identifier) + _fields(others)
    entrez = [value for source, value, _ in ids if source == "entrez gene/locuslink"]
    symbols = [value for _, value, note in _fields(aliases) + ids if note == "gene name"]
    symbols += [value for value in entrez if not value.isdecimal()]
    return _Partner(
        symbol=next(iter(symbols), ""),
        entrez=next(filter(str.isdecimal, entrez), ""),
        uniprot=next((value.partition("-")[0] for source, value, _ in ids if source.startswith("uniprot")), ""),
        ensembl=next((value.partition(".")[0] for _, value, _ in ids if re.match(r"ENS[A-Z]*G\d", value)), ensembl),
    )


def _has_evidence(method: str, kind: str, wanted: str) -> bool:
    if wanted == "physical":
        return "genetic" not in kind and "genetic" not in method
    return wanted == "all" or wanted in method.lower() or wanted in kind.lower()


def is_mitab(request: Request) -> bool:
    first = request.first_line
    return first.count("\t") >= 14 and bool(re.match(r"#?\s*ID(\(s\))? interactor A|[^\t:]+:[^\t]", first, re.I))


def read_mitab(request: Request) -> pd.DataFrame:
    path, ids, wanted = request.path, request.ids, (request.evidence or "physical").lower()
    width = len(next(request.rows())[1])
    records = []
    for cells in _checked(request.rows(), width, path):
        is_negative = width > _NEGATIVE_COLUMN and cells[_NEGATIVE_COLUMN].lower() == "true"
        if cells[0].startswith(("#", "ID")) or is_negative or not _has_evidence(cells[6], cells[11], wanted):
            continue
        # A gene's copies on alternative haplotypes usually have higher numbers.
        genes = [min(_ENSEMBL_GENE.findall(cell), default="") for cell in cells[_XREF_COLUMNS]] + ["", ""]
        a, b = _partner(cells[0], cells[2], cells[4], genes[0]), _partner(cells[1], cells[3], cells[5], genes[1])
        if a and b:
            score = _SCORE.search(cells[14])
            records.append((a, b, float(score[1]) if score else np.nan, _shared_taxa(cells[9], cells[10])))
    if not records:
        raise FileError(f"{path} has no interaction with {wanted!r} evidence. Set `evidence` to 'all'.")
    if ids is None:
        # Symbols, unless another kind of id names far more of the rows.
        named = {kind: sum(bool(a[i] and b[i]) for a, b, _, _ in records) for i, kind in enumerate(_Partner._fields)}
        ids = next(kind for kind, count in named.items() if 2 * count >= max(named.values()))
    edges = pd.DataFrame(
        [(getattr(a, ids), getattr(b, ids), score, taxa) for a, b, score, taxa in records],
        columns=["gene_a", "gene_b", "score", "taxa"],
    )
    if edges["score"].isna().all():
        edges = edges.drop(columns="score")
    return _named(_of_organism(edges, request.organism, path), ids, path)
