"""One reader for every network format."""

import re
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ..._errors import FileError
from ...network import Network
from .._annotation._gene_sets import membership_network, read_gene_sets
from .._text._bytes import StrPath, decode, is_workbook, read_lines, read_start
from .._text._table import Table
from ._edges import read_edge_list
from ._graphs import read_graphml, read_sif
from ._interactions import read_biogrid, read_mitab
from ._organisms import archive_member
from ._string import is_string_names, read_string

# With whole-number scores; a table with scores from 0 to 1 is an ordinary edge list.
_STRING_START = re.compile(r'"?protein1\W+protein2\W.*combined_score"?\s*\n.*[ \t,;]\d+\s*$', re.M)
# A name, a description that is an address or empty, and genes: as MSigDB and Enrichr write them.
_GENE_SET = re.compile(r"[^\t]+\t(https?://[^\t]*)?\t[^\t]+\t[^\t]")


class InapplicableOption(FileError):
    """An option that means nothing for this source."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


def _format(path: StrPath, start: str) -> str:
    first = start.lstrip().partition("\n")[0]
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    if "<graphml" in start[:2000]:
        return "GraphML"
    if _STRING_START.match(start):
        return "STRING"
    if "Official Symbol Interactor A\t" in first:
        return "BioGRID"
    if first.count("\t") >= 14 and re.match(r"#?\s*ID(\(s\))? interactor A|[^\t:]+:[^\t]", first, re.I):
        return "MITAB"
    if ".gmt" in suffixes or all(map(_GENE_SET.match, start.strip().splitlines()[:5])):
        return "GMT"
    if re.match(r'\s*(<\?xml|[\[{][\s\[{]*")', start):
        raise FileError(f"{path} is JSON or XML, but not GraphML. Export the network as a table, SIF or GraphML.")
    if ".sif" in suffixes or re.match(r"\S+\s+p[pd]\s+\S", first):
        return "SIF"
    return "edge list"


def _to_network(
    edges: pd.DataFrame, lone: list[str], *, path: StrPath, min_score: float | None, weighted: bool
) -> Network:
    if "score" in edges:
        # A sign tells activation from repression; the genes are linked either way.
        scores = edges["score"].abs()
        edges = edges.assign(score=scores)
        if (invalid := np.isinf(scores)).any():
            a, b, _ = edges[invalid].iloc[0]
            raise FileError(f"{path}: the edge {a}-{b} has an infinite weight. Correct it.")
        if min_score is not None:
            edges = edges[scores >= min_score]
            if edges.empty:
                raise FileError(
                    f"No edge in {path} has a score of {min_score:g} or more; they run from {scores.min():g} "
                    f"to {scores.max():g}. Lower `min_score`."
                )
        elif weighted and scores.isna().any():
            a, b, _ = edges[scores.isna()].iloc[0]
            raise FileError(f"{path}: the edge {a}-{b} has no weight. Add it, or set `min_score` to drop it.")
        edges = edges[edges["score"] != 0]
    elif weighted or min_score is not None:
        option = "weighted" if weighted else "min_score"
        raise InapplicableOption(f"{path} has no edge scores, so `{option}` does not apply. Leave it out.", option)
    if edges.empty and not lone:
        raise FileError(f"{path} holds no edges. Check the file and the filters.")
    return Network.from_edges(edges, weight="score" if weighted else None, genes=lone or None)


def read_network(
    path: StrPath,
    min_score: float | None = None,
    weighted: bool = False,
    *,
    organism: str | int | None = None,
    evidence: str | None = None,
    ids: Literal["symbol", "entrez", "ensembl", "uniprot"] | None = None,
    names: StrPath | None = None,
) -> Network:
    """Read a gene network: an edge list, STRING, BioGRID, PSI-MITAB (IntAct), SIF, GraphML or gene sets (GMT).

    The format is told by content, and the file may be gzipped or zipped. Direction, sign and self-loops are
    dropped, and a repeated edge keeps its highest score. A gene set of n genes adds 1 / (n - 1) to the weight
    of each of its pairs, whatever `weighted` is.

    Parameters
    ----------
    path
        The file. An edge list has two columns of genes and perhaps a score, with or without a header;
        the tables that OmniPath, STRING's API and Cytoscape export are edge lists too.
    min_score
        Keep the edges that score at least this, on the file's scale. For STRING it is 700 by default, and
        0.7 means the same.
    weighted
        Use the scores as edge weights (STRING's are divided by 1000). By default every edge weighs 1.
    organism
        For BioGRID and MITAB, the organism of both partners: a name, a taxon id or `"all"`. By default the
        commonest in the file; from an archive of many, human.
    evidence
        For BioGRID and MITAB: `"physical"` (the default), `"genetic"`, `"all"` or a method such as
        `"Two-hybrid"`. For STRING's detailed file, the column to use in place of the combined score.
    ids
        The gene ids to take from STRING, BioGRID or MITAB; symbols by default.
    names
        STRING's info or aliases file, if it is not beside the links.

    Examples
    --------
    >>> edges = pd.DataFrame({"gene_a": ["TP53", "TP53"], "gene_b": ["MDM2", "ATM"], "score": [0.9, 0.4]})
    >>> edges.to_csv("edges.csv", index=False)
    >>> nb.io.read_network("edges.csv", min_score=0.7).n_edges
    1
    """
    if ids not in {None, "symbol", "entrez", "ensembl", "uniprot"}:
        raise FileError(f"`ids` is {ids!r}. Use 'symbol', 'entrez', 'ensembl' or 'uniprot'.")
    member = archive_member(path, organism)
    kind = "edge list" if is_workbook(path) else _format(path, decode(read_start(path, member=member)))
    rows = ((number, line.split("\t")) for number, line in read_lines(path, member=member))
    if kind == "edge list":
        if is_string_names(path):
            raise FileError(f"{path} lists STRING's protein names. The network is in its protein.links file.")
        table = Table(path)
        if "Official Symbol Interactor A" in table.header:  # saved again by a spreadsheet
            kind, rows = "BioGRID", (row for row in chain([(table.header_line, table.header)], table.rows()))
    unused = {"names": names} if kind != "STRING" else {}
    if kind in {"edge list", "SIF", "GraphML", "GMT"}:
        unused |= {"organism": organism, "evidence": evidence, "ids": ids}  # type: ignore[dict-item]
    if kind == "GMT":
        unused |= {"min_score": min_score}  # type: ignore[dict-item]
    if given := [name for name, value in unused.items() if value is not None]:
        message = f"{path} is in the {kind} format, to which `{given[0]}` does not apply. Leave it out."
        raise InapplicableOption(message, given[0])

    if kind == "GMT":
        return membership_network(read_gene_sets(path), path)
    lone: list[str] = []
    if kind == "STRING":
        edges = read_string(path, min_score=min_score, names=names, ids=ids, organism=organism, evidence=evidence)
        min_score = None
    elif kind == "BioGRID":
        edges = read_biogrid(rows, path, ids=ids, organism=organism, evidence=evidence)
    elif kind == "MITAB":
        first = next(rows)
        edges = read_mitab(
            chain([first], rows), path, width=len(first[1]), ids=ids, organism=organism, evidence=evidence
        )
    elif kind == "edge list":
        edges = read_edge_list(table)
    else:
        edges, lone = read_sif(path) if kind == "SIF" else read_graphml(path)
    return _to_network(edges, lone, path=path, min_score=min_score, weighted=weighted)
