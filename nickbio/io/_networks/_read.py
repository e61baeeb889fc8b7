"""One reader for every network format."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ..._errors import ArgumentError, FileError
from ...network import Network
from .._annotation._gene_sets import membership_network, read_gene_sets
from .._text._bytes import StrPath
from ._edges import read_edge_list
from ._graphs import is_graphml, is_sif, read_graphml, read_sif
from ._interactions import is_biogrid, is_mitab, is_resaved_biogrid, read_biogrid, read_mitab
from ._request import Request
from ._string import STRING_NAMES, is_string, read_string

# A name, a description that is an address or empty, and genes: as MSigDB and Enrichr write them.
_GENE_SET = re.compile(r"[^\t]+\t(https?://[^\t]*)?\t[^\t]+\t[^\t]")


class InapplicableOption(ArgumentError):
    """An option that means nothing for this source."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class Format(NamedTuple):
    name: str
    fits: Callable[[Request], bool]
    read: Callable[[Request], pd.DataFrame | Network]
    """Gives a network, or the edges `gene_a`, `gene_b` and perhaps `score`, with lone genes in `.attrs["genes"]`."""
    options: tuple[str, ...] = ("min_score",)


def _is_gmt(request: Request) -> bool:
    lines = request.start.strip().splitlines()[:5]
    return request.has_suffix(".gmt") or (bool(lines) and all(map(_GENE_SET.match, lines)))


def _read_gmt(request: Request) -> Network:
    return membership_network(read_gene_sets(request.path), request.path)


_DATABASE = ("min_score", "organism", "evidence", "ids")
# Tried in this order. To add a format, write its two functions in a file of their own, and add a line here.
FORMATS = (
    Format("GraphML", is_graphml, read_graphml),
    Format("STRING", is_string, read_string, (*_DATABASE, "names")),
    Format("BioGRID", is_biogrid, read_biogrid, _DATABASE),
    Format("MITAB", is_mitab, read_mitab, _DATABASE),
    Format("GMT", _is_gmt, _read_gmt, ()),
    Format("SIF", is_sif, read_sif),
    Format("BioGRID", is_resaved_biogrid, read_biogrid, _DATABASE),
    Format("edge list", lambda _: True, read_edge_list),
)


def _format(request: Request) -> Format:
    if re.match(r'\s*(<\?xml|[\[{][\s\[{]*")', request.start) and not is_graphml(request):
        raise FileError(
            f"{request.path} is JSON or XML, but not GraphML. Export the network as a table, SIF or GraphML."
        )
    if STRING_NAMES.match(request.start):
        raise FileError(f"{request.path} lists STRING's protein names. The network is in its protein.links file.")
    return next(known for known in FORMATS if known.fits(request))


def _to_network(edges: pd.DataFrame, path: StrPath, *, min_score: float | None, weighted: bool) -> Network:
    lone = edges.attrs.pop("genes", None)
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
        raise ArgumentError(f"`ids` is {ids!r}. Use 'symbol', 'entrez', 'ensembl' or 'uniprot'.")
    request = Request(path, min_score, weighted, organism, evidence, ids, names)
    found = _format(request)
    for option in ("names", "organism", "evidence", "ids", "min_score"):
        if getattr(request, option) is not None and option not in found.options:
            message = f"{path} is in the {found.name} format, to which `{option}` does not apply. Leave it out."
            raise InapplicableOption(message, option)
    edges = found.read(request)
    if isinstance(edges, Network):
        return edges
    # STRING's reader has applied the least score as it streamed.
    return _to_network(edges, path, min_score=None if found.name == "STRING" else min_score, weighted=weighted)
