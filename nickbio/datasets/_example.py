"""The cohort and the network that come with the package."""

from pathlib import Path

from anndata import AnnData

from .. import get, io
from ..network import Network
from ..notes._reading import EXAMPLE

_FOLDER = Path(__file__).parent / "data"


def example_network() -> Network:
    """Load the embedded human STRING network, by gene symbol.

    STRING (Szklarczyk et al.) is licensed under CC BY 4.0. This is the unweighted extract that the R
    package pathfindR.data 2.1.0 distributes.

    Examples
    --------
    >>> "TP53" in nb.datasets.example_network().genes
    True
    """
    return io.read_network(_FOLDER / "string.tsv.xz")


def example() -> AnnData:
    """Load the embedded breast cancer cohort of Bild et al. (2006), GEO series GSE3143.

    Returns
    -------
    158 tumours x 8,659 genes, as log2 intensities to two decimals. `.obs` has `event` (1 for death) and
    `time` (months of follow-up). `.varp["network"]` is :func:`example_network` on these genes.

    Examples
    --------
    >>> nb.datasets.example().obs["event"].value_counts().to_dict()
    {0: 108, 1: 50}
    """
    adata = io.read_expression(_FOLDER / "gse3143.tsv.xz")
    adata.obs = io.read_samples(_FOLDER / "gse3143_samples.tsv").loc[adata.obs_names]
    adata.varp["network"] = example_network().translated(adata.var_names).subgraph(adata.var_names).adjacency
    get.record_step(adata, "example", EXAMPLE())
    return adata
