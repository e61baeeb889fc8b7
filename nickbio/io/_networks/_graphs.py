"""Networks in the formats of graph programs: SIF and GraphML."""

import io
import re
from xml.etree.ElementTree import ParseError

import pandas as pd

from ..._errors import FileError
from .._text._bytes import read_text
from ._request import Request


def _with_lone_genes(pairs: list[tuple[str, str]], genes: list[str]) -> pd.DataFrame:
    edges = pd.DataFrame(pairs, columns=["gene_a", "gene_b"])
    edges.attrs["genes"] = genes
    return edges


def is_sif(request: Request) -> bool:
    return request.has_suffix(".sif") or bool(re.match(r"\S+\s+p[pd]\s+\S", request.first_line))


def read_sif(request: Request) -> pd.DataFrame:
    path, text = request.path, read_text(request.path)
    separator = "\t" if "\t" in text else None
    edges: list[tuple[str, str]] = []
    lone = []
    for number, line in enumerate(text.splitlines(), start=1):
        match [cell.strip() for cell in line.split(separator) if cell.strip()]:
            case [gene]:
                lone.append(gene)
            case [gene, relation]:
                raise FileError(
                    f"{path}, line {number}: {gene!r} has the relation {relation!r} but no partner. A SIF "
                    "row is `gene relation gene`; if this is an edge list, do not name it .sif."
                )
            case [gene, _, *partners]:
                edges.extend((gene, partner) for partner in partners)
    return _with_lone_genes(edges, lone)


def is_graphml(request: Request) -> bool:
    return "<graphml" in request.start[:2000]


def read_graphml(request: Request) -> pd.DataFrame:
    import networkx as nx

    try:
        graph = nx.read_graphml(io.StringIO(read_text(request.path)))
    except (ParseError, nx.NetworkXError, KeyError) as error:
        raise FileError(f"{request.path} is not complete GraphML ({error}). Export it again.") from error
    # Cytoscape and igraph number the nodes and keep the gene in an attribute.
    names = {
        node: str(next((data[key] for key in ("display name", "name", "label") if key in data), node))
        for node, data in graph.nodes(data=True)
    }
    edges = _with_lone_genes([(names[a], names[b]) for a, b in graph.edges()], list(names.values()))
    attributes = pd.DataFrame([data for _, _, data in graph.edges(data=True)])
    if key := next((name for name in ("weight", "score", "stringdb::score") if name in attributes), None):
        edges["score"] = pd.to_numeric(attributes[key], errors="coerce")
    return edges
