"""The cohort and the network that come with the package."""

from functools import cache
from pathlib import Path

import numpy as np
from anndata import AnnData
from scipy import sparse

from .. import get, io
from ..network import Network
from ..notes._reading import EXAMPLE

_FOLDER = Path(__file__).parent / "data"
BUILT_IN = "STRING 12.0"


@cache
def _string() -> Network:
    with np.load(_FOLDER / "string.npz") as stored:
        genes, first, second = stored["genes"].tolist(), stored["first"], stored["second"]
    half = sparse.csr_array((np.ones(len(first)), (first, second)), shape=(len(genes), len(genes)))
    return Network.from_adjacency(half + half.T, genes)


def example_network() -> Network:
    """Load the built-in human network, by gene symbol. It is used when no other is given.

    It holds the pairs of STRING 12.0 (Szklarczyk et al., CC BY 4.0) with a combined score of at least 800,
    unweighted, as the R package pathfindR.data 2.1.0 distributes them.

    Examples
    --------
    >>> "TP53" in nb.datasets.example_network().genes
    True
    """
    return _string()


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
