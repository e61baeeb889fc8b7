"""Networks in general-purpose formats: edge lists, SIF and GraphML."""

import io
import re
import warnings
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np
import pandas as pd

from ._bytes import StrPath, read_text
from ._cells import dates_notice, number_style, some, to_number, words
from ._table import Table, is_row_numbering

_END_WORDS = {
    *("gene", "genea", "geneb", "protein", "node", "source", "target", "from", "to", "interactor", "symbol"),
    *("id", "name", "tf", "regulator", "partner", "bait", "prey", "src", "dst", "v", "u"),
}
_SCORE_HEADERS = ("weight", "combinedscore", "score", "confidence", "miscore")
_NO_GENE = {"", "-", "NA", "N/A", "#N/A", "NaN", "NULL"}


def _is_number(cell: str) -> bool:
    return any(to_number(cell, style) is not None for style in ("point", "comma"))


def _has_header(first: list[str], body: pd.DataFrame) -> bool:
    if not first[0] or first[0].startswith("#") or any(cell.lower() in _SCORE_HEADERS for cell in first[2:]):
        return True
    named = [bool(_END_WORDS & set(words(cell))) for cell in first[:2]]
    if body.empty:
        return all(named)
    if body.iloc[:, :2].isin(first[:2]).any(axis=None):
        return False
    below = body.head(20).to_numpy().T.tolist()
    for top, cells in zip(first, below, strict=True):
        if not _is_number(top) and any(cells) and all(map(_is_number, cells)):
            return True
    if len(first[0]) > 2 and any(cell[:-1] == first[0][:-1] for cell in below[0]):
        return False  # genes that are themselves called gene1, gene2, ...
    unlike_genes = first[:2] == ["0", "1"] or "".join(first[:2]).islower()
    return all(named) or (named[0] and not first[0].isupper()) or (unlike_genes and "".join(below[0]).isupper())


def _score_column(frame: pd.DataFrame, ends: list[int]) -> int | None:
    headers = [re.sub(r"[^a-z]", "", name.lower()) for name in frame.columns]
    for header in _SCORE_HEADERS:
        if header in headers:
            return headers.index(header)
    others = [i for i in range(frame.shape[1]) if i not in ends]
    if len(others) == 1:
        cells = [cell for cell in frame.iloc[:200, others[0]] if cell not in {"", "-"}]
        if 2 * sum(map(_is_number, cells)) > len(cells):
            return others[0]
    return None


def _scores(cells: pd.Series, table: Table) -> np.ndarray:
    distinct = cells.unique()
    style = number_style(distinct, table.separator)
    numbers = {cell: to_number(cell, style) for cell in distinct}
    for cell, number in numbers.items():
        if number is None or number < 0 or np.isinf(number):
            fault = "negative" if number is not None and number < 0 else "not a finite number"
            raise ValueError(
                f"{table.path}, line {cells.index[cells == cell][0]}: the edge weight {cell[:40]!r} is "
                f"{fault}. Weights must be 0 or more; for a signed network use absolute values, or delete "
                "the column."
            )
    return cells.map(numbers).to_numpy(dtype=float)


def read_edge_list(table: Table) -> pd.DataFrame:
    path, frame = table.path, table.frame()
    if len(table.header) < 2:
        raise ValueError(f"{path} has one column ({some(table.header)}). An edge list needs two genes a row.")
    if len(frame) > 1 and table.header[1:] == frame.iloc[:, 0].tolist() and all(map(_is_number, frame.iloc[0, 1:])):
        raise ValueError(f"{path} is an adjacency matrix. Save it as a list of edges, or use Network.from_adjacency.")
    if not _has_header(table.header, frame):
        rows, lines = [table.header, *frame.to_numpy().tolist()], [table.header_line, *frame.index]
        frame = pd.DataFrame(rows, index=lines, columns=[""] * len(table.header), dtype=object)
    elif (
        frame.shape[1] > 2
        and (not table.header[0] and table.header[1] and table.header[2])
        and (is_row_numbering("", frame.iloc[:, 0].tolist()) or "weight" not in table.header[2].lower())
    ):
        frame = frame.iloc[:, 1:]
    headers = [name.lower() for name in frame.columns]
    pairs = [pair for pair in (("source", "target"), ("from", "to")) if set(pair) <= set(headers)]
    ends = [headers.index(name) for name in pairs[0]] if pairs else [0, 1]
    if frame.shape[1] > 2 and not pairs and _score_column(frame, ends) in ends:
        ends = [i for i in range(3) if i != _score_column(frame, ends)]
    if frame.shape[1] > 2 and len(frame) and frame.iloc[:, ends[1]].isin(["pp", "pd", "interacts with"]).all():
        ends = [0, 2]
    edges = frame.iloc[:, ends].set_axis(["gene_a", "gene_b"], axis="columns")
    if any(edges[end].head(50).str.fullmatch(r"-?\d+\.\d*[1-9]\d*").mean() > 0.5 for end in edges):
        raise ValueError(
            f"{path} has numbers where an edge list has genes ({some(edges.iloc[0])}). "
            "Put the two columns of genes first."
        )
    if (column := _score_column(frame, ends)) is not None:
        edges = edges.assign(score=_scores(frame.iloc[:, column], table))
    incomplete = edges["gene_a"].isin(_NO_GENE) | edges["gene_b"].isin(_NO_GENE)
    if incomplete.any():
        warnings.warn(
            f"{path}: left out {incomplete.sum()} rows that lack a gene (lines {some(edges.index[incomplete])}).",
            stacklevel=3,
        )
    if notice := dates_notice(pd.unique(edges[["gene_a", "gene_b"]].to_numpy().ravel())):
        warnings.warn(f"{path}: {notice}", stacklevel=3)
    return edges[~incomplete]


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
                raise ValueError(
                    f"{path}, line {number}: {gene!r} has the relation {relation!r} but no partner. A SIF "
                    "row is `gene relation gene`; if this is an edge list, do not name it .sif."
                )
            case [gene, _, *partners]:
                edges.extend((gene, partner) for partner in partners)
    return pd.DataFrame(edges, columns=["gene_a", "gene_b"]), lone


def read_graphml(path: StrPath) -> tuple[pd.DataFrame, list[str]]:
    try:
        graph = nx.read_graphml(io.StringIO(read_text(path)))
    except (ParseError, nx.NetworkXError, KeyError) as error:
        raise ValueError(f"{path} is not complete GraphML ({error}). Export it again.") from error
    # Cytoscape and igraph number the nodes and keep the gene in an attribute.
    names = {node: str(data.get("name", data.get("label", node))) for node, data in graph.nodes(data=True)}
    pairs = [(names[a], names[b]) for a, b in graph.edges()]
    edges = pd.DataFrame(pairs, columns=["gene_a", "gene_b"])
    attributes = pd.DataFrame([data for _, _, data in graph.edges(data=True)])
    if key := next((name for name in ("weight", "score") if name in attributes), None):
        edges["score"] = pd.to_numeric(attributes[key], errors="coerce")
    return edges, list(names.values())
