"""What a network and its matrices must satisfy."""

from collections.abc import Iterable
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from .._errors import ArgumentError, DataError, GeneError, NetworkError

Adjacency: TypeAlias = np.ndarray | pd.DataFrame | sparse.sparray | sparse.spmatrix
_MIN_MATCHED_SHARE = 0.05


def gene_index(genes: Iterable[object]) -> pd.Index:
    """Gene names as unique text."""
    index = pd.Index([str(gene) for gene in genes], dtype=object)
    if not index.is_unique:
        raise GeneError(
            f"Gene names repeat: {examples(index[index.duplicated()].unique())}. "
            "Give each gene once; `pp.collapse_probes` merges the probes of a gene."
        )
    return index


def examples(names: Iterable[object]) -> str:
    return ", ".join(repr(str(name)) for name in list(names)[:5])


def check_weights(weights: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        raise NetworkError(
            f"{len(bad):,} edge weights are negative or not finite, such as {weights[bad[0]]} between "
            f"{first[bad[0]]!r} and {second[bad[0]]!r}. Remove those edges, or use absolute values."
        )


def checked_adjacency(matrix: Adjacency, genes: pd.Index) -> sparse.csr_array:
    """A symmetric, non-negative float64 copy without self-loops."""
    entries = sparse.coo_array(matrix, dtype=np.float64)
    if entries.shape != (len(genes), len(genes)):
        raise NetworkError(
            f"The adjacency has shape {entries.shape}, and there are {len(genes)} genes. "
            "Give a square matrix with one row for each gene."
        )
    names = genes.to_numpy()
    check_weights(entries.data, names[entries.row], names[entries.col])
    keep = (entries.row != entries.col) & (entries.data > 0)
    adjacency = sparse.csr_array((entries.data[keep], (entries.row[keep], entries.col[keep])), entries.shape)
    difference = abs(adjacency - adjacency.T).tocoo()
    if difference.nnz and difference.max() > 1e-6 * adjacency.max():
        worst = difference.data.argmax()
        raise NetworkError(
            f"The adjacency is not symmetric: see {names[difference.row[worst]]!r} and "
            f"{names[difference.col[worst]]!r}. For a directed network pass A.maximum(A.T)."
        )
    return adjacency.maximum(adjacency.T)


def overlaps(network_genes: pd.Index, data_genes: pd.Index) -> bool:
    least = max(1, _MIN_MATCHED_SHARE * min(len(network_genes), len(data_genes)))
    return bool(data_genes.isin(network_genes).sum() >= least)


def check_overlap(network_genes: pd.Index, data_genes: pd.Index) -> None:
    if overlaps(network_genes, data_genes):
        return
    n_matched = int(data_genes.isin(network_genes).sum())
    folded = data_genes.str.strip().str.upper().isin(network_genes.str.upper()).sum()
    remedy = (
        f"{folded:,} match if letter case is ignored: check that both are from the same organism."
        if folded > 2 * n_matched
        else "Human and mouse gene ids are translated for you. For probes or other ids, give a table of their "
        "genes as `probes`, or use `pp.collapse_probes`."
    )
    raise NetworkError(
        f"The network matches almost no gene: {n_matched:,} of the {len(data_genes):,} in the data. "
        f"The data has {examples(data_genes)}; the network has {examples(network_genes)}. {remedy}"
    )


def check_beta(beta: object) -> None:
    if not (isinstance(beta, Real) and 0 <= float(beta) < np.inf):
        raise ArgumentError(f"beta is {beta!r}. Use a number of at least 0; 0 ignores the network.")


def finite_values(X: pd.DataFrame) -> np.ndarray:
    if not isinstance(X, pd.DataFrame):
        raise GeneError(
            f"The expression is a {type(X).__name__}, whose columns have no names. "
            "Pass a samples x genes DataFrame, so that genes are matched to the network by name."
        )
    values = X.to_numpy(dtype=np.float64)
    if not np.isfinite(values).all():
        sample, gene = np.argwhere(~np.isfinite(values))[0]
        raise DataError(
            f"The expression of {X.columns[gene]!r} in sample {X.index[sample]!r} is {values[sample, gene]}. "
            "Fill in missing values first, for instance with `pp.impute`."
        )
    return values
