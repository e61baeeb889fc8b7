"""AnnData and Network to and from the plain lists that `shared-containers.R` describes."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._errors import DataError, SampleError
from ..network import Network


def data_parts(adata: AnnData) -> dict[str, object]:
    """Take an AnnData apart, with its matrices turned to genes x samples."""
    if adata.X is None:
        raise DataError("The AnnData has no `.X`. Set it to the layer that holds the expression values.")
    if len(repeats := adata.obs_names[adata.obs_names.duplicated()]):
        raise SampleError(f"R needs unique sample names, and {list(repeats[:5])} repeat. Make them unique.")
    adata = adata.to_memory() if adata.isbacked else adata
    return {
        "expression": adata.X.T,
        # From anndata 0.13, `.X` is also the layer named None.
        "layers": {name: layer.T for name, layer in adata.layers.items() if name is not None},
        "samples": adata.obs,
        "genes": adata.var.reset_index(drop=True),
        "gene_ids": adata.var_names,
        "networks": {name: sparse.csc_matrix(adjacency) for name, adjacency in adata.varp.items()},
        "embeddings": dict(adata.obsm),
        "notes": dict(adata.uns),
    }


def assemble_data(parts: dict[str, Any]) -> AnnData:
    """Build an AnnData, samples x genes, from the parts of an R container."""
    # An empty R list has no names, so it arrives as a list and not as a dict.
    layers, networks, embeddings, notes = (dict(parts[key]) for key in ("layers", "networks", "embeddings", "notes"))
    adata = AnnData(
        parts["expression"].T,
        obs=parts["samples"],
        var=parts["genes"],
        layers={name: layer.T for name, layer in layers.items()},
        varp={name: adjacency.tocsr() for name, adjacency in networks.items()},
        obsm=embeddings,
        uns=notes,
    )
    adata.var_names = pd.Index(parts["gene_ids"])
    return adata


def network_parts(network: Network) -> dict[str, object]:
    """Take a network apart into its edges and all its genes."""
    return {"edges": network.edges(), "genes": np.asarray(network.genes)}


def assemble_network(parts: dict[str, Any]) -> Network:
    """Build a network from R's edges or adjacency matrix."""
    if "adjacency" in parts:
        return Network.from_adjacency(parts["adjacency"], pd.Index(parts["genes"]))
    edges = parts["edges"]
    return Network.from_edges(edges, weight="weight" if "weight" in edges else None, genes=parts.get("genes"))
