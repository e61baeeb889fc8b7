"""Bioconductor containers, igraph networks and `.rds` files."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from anndata import AnnData

from .._errors import ArgumentError, FileError
from ..io import atomic_path, verify
from ..network import Network
from ._diagnosis import try_in_child
from ._parts import assemble_data, assemble_network, data_parts, network_parts
from ._session import ask, ask_about

if TYPE_CHECKING:
    from rpy2.rinterface import Sexp

Container = Literal["ExpressionSet", "SummarizedExperiment", "SingleCellExperiment"]
_UNCOMPRESSED = (b"X\n", b"A\n", b"B\n")


def to_bioconductor(adata: AnnData, container: Container = "SummarizedExperiment") -> "Sexp":
    """Convert an AnnData to a Bioconductor container, as an rpy2 object.

    Names, categories, missing values, layers and sparse matrices are kept, except that an `ExpressionSet`
    holds only dense matrices. A `SingleCellExperiment` takes `.varp` as its `rowPairs` and `.obsm` as its
    `reducedDims`. The other classes keep these, and all keep `.uns`, in their metadata under `nickbio`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=20, n_genes=100)
    >>> tuple(nb.r.to_bioconductor(adata, "ExpressionSet").rclass)
    ('ExpressionSet',)
    """
    return ask("pack_data", _packing_request(adata, container))


def from_bioconductor(container: object) -> AnnData:
    """Convert an rpy2 `ExpressionSet`, `SummarizedExperiment`, `SingleCellExperiment` or matrix to AnnData.

    `.X` is the assay `logcounts` if there is one, and otherwise the first. `.uns["X_name"]` gives its name,
    and the other assays become layers.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=20, n_genes=100)
    >>> nb.r.from_bioconductor(nb.r.to_bioconductor(adata, "ExpressionSet")).shape
    (20, 100)
    """
    return assemble_data(ask_about("unpack_data", container))


def to_igraph(network: Network) -> "Sexp":
    """Convert a network to an undirected, weighted igraph, as an rpy2 object.

    Examples
    --------
    >>> network = nb.Network.from_edges(pd.DataFrame([["TP53", "MDM2"]]))
    >>> tuple(nb.r.to_igraph(network).rclass)
    ('igraph',)
    """
    return ask("pack_igraph", network_parts(network))


def from_igraph(graph: object) -> Network:
    """Convert an rpy2 igraph with named vertices to a network.

    Direction is dropped, and the edge attribute `weight` is kept.

    Examples
    --------
    >>> network = nb.Network.from_edges(pd.DataFrame([["TP53", "MDM2"]]))
    >>> nb.r.from_igraph(nb.r.to_igraph(network)).n_edges
    1
    """
    return assemble_network(ask_about("unpack_network", graph))


def write_rds(adata: AnnData, path: str | Path, *, container: Container = "SummarizedExperiment") -> None:
    """Save an AnnData as a Bioconductor container for R's `readRDS`; see :func:`to_bioconductor`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=20, n_genes=100)
    >>> nb.r.write_rds(adata, "cohort.rds", container="ExpressionSet")
    """
    with atomic_path(path) as draft:
        ask("write_data", _packing_request(adata, container) | {"path": draft})


def read_rds(path: str | Path) -> AnnData:
    """Read a Bioconductor container or a genes x samples matrix that R's `saveRDS` wrote.

    See :func:`from_bioconductor`. An `.rds` file can hold code that R runs, so read only trusted files.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=20, n_genes=100)
    >>> nb.r.write_rds(adata, "cohort.rds", container="ExpressionSet")
    >>> nb.r.read_rds("cohort.rds").shape
    (20, 100)
    """
    return assemble_data(ask("read_data", _intact(path)))


def read_rds_network(path: str | Path) -> Network:
    """Read an igraph, a data frame of edges or an adjacency matrix that R's `saveRDS` wrote.

    Examples
    --------
    >>> graph = nb.r.to_igraph(nb.Network.from_edges(pd.DataFrame([["TP53", "MDM2"]])))
    >>> from rpy2 import robjects
    >>> _ = robjects.r["saveRDS"](graph, "network.rds")
    >>> nb.r.read_rds_network("network.rds").n_edges
    1
    """
    return assemble_network(ask("read_network", _intact(path)))


def _packing_request(adata: AnnData, container: str) -> dict[str, object]:
    if container not in get_args(Container):
        raise ArgumentError(f"Unknown container {container!r}. Choose from {', '.join(get_args(Container))}.")
    return {"data": data_parts(adata), "class": container}


def _intact(path: str | Path) -> Path:
    """R ignores a compressed file's checksum, so damage would give it wrong values or end the process."""
    path = Path(path).expanduser().resolve()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    verify(path)
    with path.open("rb") as file:
        has_no_checksum = file.read(2) in _UNCOMPRESSED
    if has_no_checksum and (complaint := try_in_child("invisible(readRDS(commandArgs(TRUE)))", str(path))):
        raise FileError(f"R cannot read {path} ({complaint}). Copy or save it again.")
    return path
