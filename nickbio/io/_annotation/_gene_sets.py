"""Gene sets, and the networks that they imply."""

import re
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from ..._errors import ArgumentError, FileError, NetworkError
from ...network import Network
from .._text._bytes import StrPath, read_text

MAX_PAIRS = 10**8
MAX_LINKED_PAIRS = 5_000_000
# Enrichr writes a degree of membership after each gene: TP53,1.0.
_DEGREE = re.compile(r"\s*,\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")


def read_gene_sets(path: StrPath) -> dict[str, list[str]]:
    """Read a GMT file: a set a line, as its name, a description and its genes, separated by tabs.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("sets.gmt").write_text("P53\\tna\\tTP53\\tMDM2\\n")
    >>> nb.io.read_gene_sets("sets.gmt")
    {'P53': ['TP53', 'MDM2']}
    """
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if not any(cells) or line.startswith("#"):
            continue
        members = (_DEGREE.sub("", cell) if "," in cell else cell for cell in cells[2:])
        genes = list(dict.fromkeys(filter(None, members)))
        if len(cells) < 3 or not cells[0]:
            raise FileError(
                f"{path}, line {number}: {line[:60]!r} is not a gene set. A GMT line has a name, a "
                "description and genes, separated by tabs."
            )
        if set(sets.setdefault(cells[0], genes)) != set(genes):
            raise FileError(f"{path}, line {number}: another set is also called {cells[0]!r}. Rename one.")
    if not any(sets.values()):
        raise FileError(f"{path} holds no gene set. Check the file.")
    return sets


def _membership(sets: Sequence[Collection[str]]) -> tuple[sparse.csr_array, pd.Index]:
    """Give the genes x sets matrix of ones, and its genes."""
    rows, genes = pd.factorize(pd.Series([gene for members in sets for gene in members]), sort=True)
    columns = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    return sparse.csr_array((np.ones(len(rows)), (rows, columns))), genes


def membership_network(gene_sets: Mapping[str, list[str]], path: StrPath) -> Network:
    """Link the genes of each set, so that a set gives each of them a total weight of 1, whatever its size."""
    sets = sorted((genes for genes in gene_sets.values() if len(genes) > 1), key=len)
    if not sets:
        raise FileError(f"No set in {path} has two genes, so there is nothing to link. Check the file.")
    sizes = np.array(list(map(len, sets)))
    too_large = sizes[np.cumsum(sizes * (sizes - 1) // 2) > MAX_LINKED_PAIRS]
    if len(too_large):
        fault = f"The sets in {path} hold over {MAX_LINKED_PAIRS:,} pairs of genes, the limit for a network."
        sizes = sizes[sizes < too_large[0]]
        if not len(sizes):
            raise FileError(f"{fault} Use fewer or smaller sets.")
        warnings.warn(
            f"{fault} The {len(sizes):,} sets of up to {sizes[-1]:,} genes are used, and the "
            f"{len(sets) - len(sizes):,} larger ones are left out.",
            stacklevel=3,
        )
    membership, genes = _membership(sets[: len(sizes)])
    return Network.from_adjacency(membership @ sparse.diags_array(1 / (sizes - 1)) @ membership.T, genes)


def gene_set_network(
    gene_sets: Mapping[str, Iterable[str]], *, max_size: int = 200, min_similarity: float = 0.1
) -> Network:
    """Link the genes that share gene sets, such as GO terms or pathways.

    An edge's weight is the Jaccard similarity of the two genes' memberships: the number of sets that hold
    both, over the number that hold either. The NICK paper suggests a network of GO similarities but gives
    no formula; this one is ours.

    Parameters
    ----------
    gene_sets
        As from :func:`read_gene_sets`.
    max_size
        Larger sets are ignored: they say little about any one pair, and their pairs grow as the square.
    min_similarity
        Weaker edges are dropped.

    Examples
    --------
    >>> sets = {"repair": ["ATM", "TP53"], "apoptosis": ["BAX", "TP53"]}
    >>> nb.io.gene_set_network(sets).edges()["weight"].tolist()
    [0.5, 0.5]
    """
    if not 0 <= min_similarity <= 1:
        raise ArgumentError(f"`min_similarity` is {min_similarity}. It must be between 0 and 1.")
    sets = [genes for genes in map(set, gene_sets.values()) if 0 < len(genes) <= max_size]
    if not any(len(genes) > 1 for genes in sets):
        raise NetworkError(f"None of the {len(gene_sets)} sets has from 2 to {max_size} genes. Change `max_size`.")
    sizes = np.array([len(genes) for genes in sets])
    if (n_pairs := (sizes * (sizes - 1) // 2).sum()) > MAX_PAIRS:
        raise NetworkError(f"The sets hold {n_pairs:,} pairs of genes; the limit is {MAX_PAIRS:,}. Lower `max_size`.")
    membership, genes = _membership(sets)
    n_sets, transposed, blocks = membership.sum(axis=1), membership.T.tocsr(), []
    for start in range(0, len(genes), 1024):
        shared = (membership[start : start + 1024] @ transposed).tocoo()
        similarity = shared.data / (n_sets[start + shared.row] + n_sets[shared.col] - shared.data)
        kept = (similarity >= min_similarity) & (start + shared.row != shared.col)
        blocks.append(sparse.csr_array((similarity[kept], (shared.row[kept], shared.col[kept])), shared.shape))
    return Network.from_adjacency(sparse.vstack(blocks, format="csr"), genes)
