"""STRING's links, info and aliases files."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import FileError
from .._text._block import Block, as_text, uneven_row
from .._text._bytes import StrPath, read_chunks, read_lines, text_start
from .._text._cells import some
from ._organisms import taxon
from ._request import Request

DEFAULT_SCORE = 700
STRING_NAMES = re.compile(r"\W*(string_protein_id|protein_external_id)\t")
# With whole-number scores; a table with scores from 0 to 1 is an ordinary edge list.
_LINKS = re.compile(r'"?protein1\W+protein2\W.*combined_score"?\s*\n.*[ \t,;]\d+\s*$', re.M)
# Alias sources for each kind of id, best first. Unfiltered, one alias can name many proteins.
_ALIAS_SOURCES = {
    "symbol": ("Ensembl_HGNC_symbol", "UniProt_GN_Name", "Ensembl_MGI", "SGD_NAME", "KEGG_NAME"),
    "entrez": ("Ensembl_HGNC_entrez_id", "UniProt_DR_GeneID", "KEGG_GENEID"),
    "ensembl": ("Ensembl_gene", "Ensembl_HGNC_ensembl_gene_id"),
    "uniprot": ("Ensembl_HGNC_uniprot_ids", "UniProt_AC"),
}


def is_string_names(path: StrPath) -> bool:
    """Tell by its content whether a file is STRING's info or aliases file.

    Examples
    --------
    >>> pd.DataFrame({"symbol": ["TP53"], "entrez": [7157]}).to_csv("genes.csv", index=False)
    >>> nb.io.is_string_names("genes.csv")
    False
    """
    return STRING_NAMES.match(text_start(path)) is not None


def read_string_names(path: StrPath) -> pd.DataFrame:
    """Read STRING's info or aliases file as a table of gene ids.

    Parameters
    ----------
    path
        `protein.info` gives `symbol`. `protein.aliases` also gives `entrez`, `ensembl` and `uniprot`.

    Returns
    -------
    A frame indexed by STRING's protein id. Where a protein has several ids of a kind, it holds the first
    from the best source (for UniProt, the primary accession); where it has none, empty text.

    Examples
    --------
    >>> info = pd.DataFrame({"#string_protein_id": ["9606.ENSP00000269305"], "preferred_name": ["TP53"]})
    >>> info.to_csv("info.txt", sep="\\t", index=False)
    >>> nb.io.read_string_names("info.txt")["symbol"].to_dict()
    {'9606.ENSP00000269305': 'TP53'}
    """
    if not is_string_names(path):
        raise FileError(f"{path} is not STRING's protein.info or protein.aliases file. Check the path.")
    lines = read_lines(path)
    header = next(lines)[1].split("\t")
    kinds = {source: kind for kind, sources in _ALIAS_SOURCES.items() for source in sources}
    found: dict[str, dict[str, str]] = {source: {} for source in [*kinds, "info"]}
    accessions: dict[str, list[str]] = {}
    cited: set[tuple[str, str]] = set()
    for number, line in lines:
        cells = line.split("\t")
        if len(cells) < len(header):
            raise uneven_row(path, number, cells, len(header))
        for source in cells[2].split() if header[1] == "alias" else ["info"]:
            if source == "UniProt_AC":
                accessions.setdefault(cells[0], []).append(cells[1])
            elif source == "Ensembl_UniProt":
                cited.add((cells[0], cells[1].partition("-")[0]))
            elif source in found:
                found[source].setdefault(cells[0], cells[1])
    # STRING lists secondary accessions among the primary one, which alone Ensembl cites. Where that does not
    # decide, the oldest series (O, P, Q) is the likeliest to be Swiss-Prot's own.
    for protein, listed in accessions.items():
        found["UniProt_AC"][protein] = min(((protein, a) not in cited, a[:1] not in "OPQ", a) for a in listed)[2]
    columns: dict[str, dict[str, str]] = {"symbol": found["info"]}
    for source, kind in reversed(kinds.items()):
        columns.setdefault(kind, {}).update(found[source])
    return pd.DataFrame({kind: pd.Series(ids, dtype=object) for kind, ids in columns.items() if ids}).fillna("")


def _names_beside(path: Path, organism: str, ids: str) -> Path | None:
    kinds = ("info", "aliases") if ids == "symbol" else ("aliases",)
    for kind in kinds:
        twin = path.with_name(re.sub(r"(physical\.)?links(\.detailed|\.full)?", kind, path.name))
        for candidate in (twin, *sorted(path.parent.glob(f"{organism}.protein.{kind}.*"), reverse=True)):
            if candidate != path and candidate.is_file():
                return candidate
    return None


def _read_links(path: StrPath, min_score: float, evidence: str | None) -> tuple[pd.DataFrame, list[str]]:
    """Stream the rows, keeping only those that pass, with the proteins as numbers."""
    header: list[str] = []
    numbers: dict[bytes, int] = {}
    parts, line, last = [], 2, b""
    for chunk in read_chunks(path):
        if not header:
            first, _, chunk = chunk.partition(b"\n")
            separator = max((b" ", b"\t", b",", b";"), key=first.count)
            header = as_text(first.strip().split(separator))
            channel = "combined_score" if evidence in {None, "all"} else str(evidence)
            if channel not in header[2:]:
                raise FileError(
                    f"{path} has no evidence column {channel!r}, only {some(header[2:], 20)}. "
                    "STRING's links.detailed file has one for each kind of evidence."
                )
        block = Block.parse(chunk, header, path=path, first_line=line, separator=separator)
        scores = block.numbers([header.index(channel)])[:, 0]
        if not (scores >= 0).all():
            raise FileError(
                f"{path}, line {line + np.argmin(scores >= 0)}: the score is missing or negative. "
                "The file is damaged or cut short; download it again."
            )
        kept = np.flatnonzero(scores >= min_score).tolist()
        ends = [
            np.array([numbers.setdefault(cells[i], len(numbers)) for i in kept], dtype=np.int32)
            for cells in (block.column(0), block.column(1))
        ]
        parts.append(pd.DataFrame({"a": ends[0], "b": ends[1], "score": scores[kept] / 1000}))
        line += chunk.count(b"\n")
        last = block.cells[-len(header)] if block.cells else last
    links, proteins = pd.concat(parts, ignore_index=True), as_text(list(numbers))

    # STRING sorts by the first protein and lists each pair twice. In a cut file, the only pairs that are
    # listed once are those whose second listing would have come later.
    pairs = links["a"].to_numpy(np.int64) * len(proteins) + links["b"].to_numpy()
    once = ~np.isin(links["b"].to_numpy(np.int64) * len(proteins) + links["a"].to_numpy(), pairs)
    comes_later = np.array([protein >= last for protein in numbers], dtype=bool)
    if once.any() and not once.all() and comes_later[links["b"][once]].all():
        raise FileError(
            f"{path} is truncated: it stops at line {line - 1}, before the second listing of {once.sum():,} "
            "pairs. Download it again."
        )
    return links, proteins


def is_string(request: Request) -> bool:
    return _LINKS.match(request.start) is not None


def read_string(request: Request) -> pd.DataFrame:
    path, names, ids, organism = request.path, request.names, request.ids, request.organism
    min_score = DEFAULT_SCORE if request.min_score is None else request.min_score
    # STRING's web pages show scores from 0 to 1, and its files from 0 to 1000.
    min_score = round(min_score * 1000, 6) if min_score < 1 else min_score
    links, proteins = _read_links(path, min_score, request.evidence)
    if links.empty:
        raise FileError(f"No link in {path} has a score of {min_score:g} or more. Lower `min_score`.")
    genes = pd.Series(proteins, dtype=object)
    taxa = genes.str.extract(r"^(\d+)\.", expand=False)
    if organism not in {None, "all"} and taxa.notna().all() and (taxa != taxon(organism or "")).any():
        raise FileError(f"{path} is of the taxon {some(taxa.unique())}, not {organism}. Use that organism's file.")
    if names is None and taxa.notna().all():
        names = _names_beside(Path(path), taxa[0], ids or "symbol")
        if names is None:
            warnings.warn(
                f"{path} names proteins, not genes, and STRING's protein.info or protein.aliases file is not "
                "beside it. Put it there, or give it as `names`.",
                stacklevel=3,
            )
            genes = genes.str.partition(".")[2]
    if names is not None:
        table = read_string_names(names)
        if (ids or "symbol") not in table:
            raise FileError(f"{names} has no {ids} ids. Give STRING's protein.aliases file as `names`.")
        genes = genes.map(table[ids or "symbol"]).fillna("")
        unmapped = [protein for protein, gene in zip(proteins, genes, strict=True) if not gene]
        if len(unmapped) == len(proteins):
            raise FileError(
                f"{names} names none of the proteins in {path} ({some(proteins, 3)}; it has "
                f"{some(table.index, 3)}). Use files of the same organism and version."
            )
        if unmapped:
            warnings.warn(
                f"{path}: left out {len(unmapped)} unmapped protein(s) of {len(proteins):,}, which {names} "
                f"does not name: {some(unmapped)}.",
                stacklevel=3,
            )
    named, labels = (genes != "").to_numpy(), genes.to_numpy(dtype=object)
    a, b = links["a"].to_numpy(), links["b"].to_numpy()
    kept = named[a] & named[b]
    return pd.DataFrame(
        {"gene_a": labels[a[kept]], "gene_b": labels[b[kept]], "score": links["score"].to_numpy()[kept]}
    )
