"""Writing files so that a failure loses nothing."""

import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from ..network import Network
from ._bytes import StrPath

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[+-](\d+\.?\d*([eE][+-]?\d+)?)?")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def check_output(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any long work, an output that is a folder or one of the `inputs`.

    Examples
    --------
    >>> pd.DataFrame({"s1": [1.0]}).to_csv("data.csv")
    >>> nb.io.check_output("data.csv", inputs=["data.csv"])
    Traceback (most recent call last):
    ValueError: Writing data.csv would overwrite the input data.csv. Choose another output.
    """
    path = Path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file to write.")
    for source in filter(None, inputs):
        if path.exists() and Path(source).exists() and path.samefile(source):
            raise ValueError(f"Writing {path} would overwrite the input {source}. Choose another output.")


@contextmanager
def atomic_path(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` only if the block succeeds.

    Parameters
    ----------
    path
        The file to write. Its folder is made if need be. The temporary name has the same ending.
    inputs
        Files that must not be overwritten.

    Examples
    --------
    >>> with nb.io.atomic_path("notes.txt") as temporary:
    ...     temporary.write_text("done")
    4
    """
    path = Path(path)
    check_output(path, inputs=inputs)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return "'" + cell
    return cell


def write_table(frame: pd.DataFrame, path: StrPath, *, index: bool | None = None) -> None:
    """Write a CSV file atomically, so that no text in it can act as a spreadsheet formula.

    Text that starts with `=`, `+`, `-` or `@` gets a leading apostrophe. Numbers are untouched.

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
    if index is None:
        index = frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index)
    safe = frame.reset_index(allow_duplicates=True) if index else frame.copy()
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            cells = [_as_text(cell) for cell in safe.iloc[:, position]]
            safe.isetitem(position, np.array(cells, dtype=object))
    with atomic_path(path) as temporary:
        # With this line ending a cell that holds a lone CR is quoted too, and cannot start a row.
        safe.rename(columns=_as_text).to_csv(temporary, index=False, lineterminator="\r\n")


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
    graph = network.to_networkx()
    nx.set_node_attributes(graph, {gene: gene for gene in graph}, "name")
    for name, column in () if attributes is None else attributes.items():
        present = column.dropna()
        values = present.tolist()
        if not pd.api.types.is_numeric_dtype(column):
            values = [_NOT_XML.sub(" ", str(value)) for value in values]
        nx.set_node_attributes(graph, dict(zip(present.index, values, strict=True)), str(name))
    with atomic_path(path) as temporary:
        nx.write_graphml(graph, temporary)
