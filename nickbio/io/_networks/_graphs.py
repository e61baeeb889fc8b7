"""Networks in the formats of graph programs: SIF and GraphML."""

import io
from xml.etree.ElementTree import ParseError

import pandas as pd

from ..._errors import FileError
from .._text._bytes import StrPath, read_text


def read_sif(path: StrPath) -> tuple[pd.DataFrame, list[str]]:
    text = read_text(path)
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
    return pd.DataFrame(edges, columns=["gene_a", "gene_b"]), lone


def read_graphml(path: StrPath) -> tuple[pd.DataFrame, list[str]]:
    import networkx as nx

    try:
        graph = nx.read_graphml(io.StringIO(read_text(path)))
    except (ParseError, nx.NetworkXError, KeyError) as error:
        raise FileError(f"{path} is not complete GraphML ({error}). Export it again.") from error
    # Cytoscape and igraph number the nodes and keep the gene in an attribute.
    names = {
        node: str(next((data[key] for key in ("display name", "name", "label") if key in data), node))
        for node, data in graph.nodes(data=True)
    }
    pairs = [(names[a], names[b]) for a, b in graph.edges()]
    edges = pd.DataFrame(pairs, columns=["gene_a", "gene_b"])
    attributes = pd.DataFrame([data for _, _, data in graph.edges(data=True)])
    if key := next((name for name in ("weight", "score", "stringdb::score") if name in attributes), None):
        edges["score"] = pd.to_numeric(attributes[key], errors="coerce")
    return edges, list(names.values())
