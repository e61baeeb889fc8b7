"""Writing tables and networks, with users' text kept as text."""

import re

import numpy as np
import pandas as pd

from ..._lineage import with_lineage
from ...network import Network
from .._text._bytes import StrPath
from ._atomic import atomic_path

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[+-](\d+\.?\d*([eE][+-]?\d+)?)?")
# With this line ending a cell that holds a lone CR is quoted too, and cannot start a row.
_CSV = {"index": False, "lineterminator": "\r\n"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return "'" + cell
    return cell


def _safe(frame: pd.DataFrame, index: bool | None) -> pd.DataFrame:
    frame = with_lineage(frame)
    if index is None:
        index = frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index)
    safe = frame.reset_index(allow_duplicates=True) if index else frame.copy()
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            cells = [_as_text(cell) for cell in safe.iloc[:, position]]
            safe.isetitem(position, np.array(cells, dtype=object))
    return safe.rename(columns=_as_text)


def write_table(frame: pd.DataFrame, path: StrPath, *, index: bool | None = None) -> None:
    """Write a CSV file atomically, so that no text in it can act as a spreadsheet formula.

    Text that starts with `=`, `+`, `-` or `@` gets a leading apostrophe. Numbers are untouched. A result's table
    of genes gains a last column, `lineage`, by which its own patients are recognised.

    Parameters
    ----------
    frame
        The table.
    path
        The file to write.
    index
        Whether to write the index. By default it is written unless it is unnamed row numbers.

    Examples
    --------
    >>> nb.io.write_table(pd.DataFrame({"gene": ["=1+1"], "weight": [-0.5]}), "genes.csv")
    >>> pd.read_csv("genes.csv")
        gene  weight
    0  '=1+1    -0.5
    """
    with atomic_path(path) as temporary:
        _safe(frame, index).to_csv(temporary, **_CSV)


def _xml_text(value: object) -> str:
    """Spell out what XML cannot hold, so that names that differ stay different."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], str(value))


def write_network(network: Network, path: StrPath, *, attributes: pd.DataFrame | None = None) -> None:
    """Write a network as GraphML, which Cytoscape and Gephi open.

    Parameters
    ----------
    network
        Its weights become the edge attribute `weight`.
    path
        The file to write.
    attributes
        Values to attach to the nodes, indexed by gene. Missing values are left out.

    Examples
    --------
    >>> network = nb.Network.from_edges(pd.DataFrame({"a": ["TP53"], "b": ["MDM2"]}))
    >>> nb.io.write_network(network, "genes.graphml", attributes=pd.DataFrame({"w": {"TP53": 0.4}}))
    >>> nb.io.read_network("genes.graphml").n_edges
    1
    """
    import networkx as nx

    graph = network.to_networkx()
    nx.set_node_attributes(graph, {gene: _xml_text(gene) for gene in graph}, "name")
    for name, column in () if attributes is None else attributes.items():
        present = column.dropna()
        values = present.tolist()
        if not pd.api.types.is_numeric_dtype(column):
            values = [_xml_text(value) for value in values]
        nx.set_node_attributes(graph, dict(zip(present.index, values, strict=True)), _xml_text(name))
    with atomic_path(path) as temporary:
        nx.write_graphml(nx.relabel_nodes(graph, _xml_text), temporary)
