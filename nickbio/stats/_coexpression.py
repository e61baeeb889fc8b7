"""Correlation of gene pairs by their closeness in a network."""

import numpy as np
import pandas as pd
from scipy import sparse, stats

from .._errors import ArgumentError, NetworkError, SampleError
from .._jit import njit
from ..network import Network

_FAR = 7
_MAX_TRIANGLES = 5
_LEVELS = np.array([0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 1.0])
_MAX_MISSING = 0.2
_MIN_SAMPLES = 5


def coexpression(
    expression: pd.DataFrame,
    network: Network,
    *,
    n_pairs: int = 20_000,
    n_permutations: int = 199,
    rng: int | np.random.Generator | None = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Compare the absolute Pearson correlation of adjacent genes with that of distant ones.

    This is Table 1 and Figure 1 of Lavi et al. (2012). Adjacent pairs are split by the triangles that they
    share, and distant pairs by the length of their shortest path. Only sampled pairs are correlated, each on
    the samples that have both genes.

    Parameters
    ----------
    expression
        Samples x genes. A gene is paired if it has an edge, varies, and lacks at most 20% of its values.
    network
        Edge weights are ignored. Paths and triangles may pass through genes that were not measured.
    n_pairs
        The most adjacent pairs to draw, and the most distant pairs.
    n_permutations
        Shuffles of the gene names behind the p-values.
    rng
        Seed for the pairs and the shuffles.

    Returns
    -------
    The `table` and `levels` of :class:`nickbio.evaluation.Coexpression`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=100, rng=0)
    >>> table, levels = nb.stats.coexpression(adata.to_df(), nb.get.network(adata), n_pairs=100)
    >>> table.loc[1, ["population", "n_pairs"]].tolist()
    ['distant', np.int64(100)]
    """
    if n_pairs < 2 or n_permutations < 1:
        raise ArgumentError(
            f"n_pairs={n_pairs} and n_permutations={n_permutations} are too few. Give at least 2 and 1."
        )
    if len(expression) < _MIN_SAMPLES:
        raise SampleError(f"{len(expression)} samples are too few to correlate. Give at least {_MIN_SAMPLES}.")
    rng = np.random.default_rng(rng)
    network.match(expression.columns)
    links = sparse.csr_array(network.adjacency > 0).astype(np.int32)
    genes = pairable_genes(expression, network)
    nodes = network.genes.get_indexer(genes)
    among = links[nodes][:, nodes]
    adjacent, distant = _sample_edges(among, n_pairs, rng), _sample_non_edges(among, n_pairs, rng)
    if not len(adjacent):
        raise NetworkError(
            f"No edge joins two of the {len(genes)} usable genes, which vary and lack at most 20% of their "
            "values. Use more genes or a denser network."
        )

    pairs = np.concatenate([adjacent, distant])
    is_adjacent = np.arange(len(pairs)) < len(adjacent)
    triangles, distances = np.zeros((2, len(pairs)), dtype=np.int64)
    triangles[is_adjacent] = _shared_neighbours(links.indptr, links.indices, nodes[adjacent])
    distances[~is_adjacent] = _distances(links.indptr, links.indices, nodes[distant])
    populations = [
        ("adjacent", "adjacent", is_adjacent),
        ("distant", "distant", ~is_adjacent),
        *[(f"distance {d}", "distance", distances == d) for d in range(2, _FAR)],
        (f"distance {_FAR}+", "distance", distances == _FAR),
        *[(f"{t}+ triangles", "triangles", triangles >= t) for t in range(1, _MAX_TRIANGLES + 1)],
    ]
    names, kinds, masks = zip(*(entry for entry in populations if entry[2].any()), strict=True)

    values = expression[genes].to_numpy(dtype=np.float64).T
    present = np.ascontiguousarray(~np.isnan(values), dtype=np.float64)
    centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    unit = np.ascontiguousarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))
    r = _absolute_correlations(unit, present, pairs)

    # Each population is set against adjacent pairs, in the direction that co-expression predicts.
    means = np.array(masks) / np.sum(masks, axis=1, keepdims=True)
    contrasts = np.where(np.array(kinds) == "triangles", 1, -1)[:, None] * (means - means[0])
    contrasts[0] = means[0]
    null = [
        contrasts @ _absolute_correlations(unit, present, rng.permutation(len(genes))[pairs])
        for _ in range(n_permutations)
    ]
    as_large = np.sum(np.array(null) >= contrasts @ r - 1e-12, axis=0)

    table = pd.DataFrame({"population": names, "kind": kinds, "n_pairs": np.sum(masks, axis=1)})
    table["mean_abs_r"] = means @ r
    table["sd_abs_r"] = [pd.Series(r[mask]).std() for mask in masks]
    # Pairs that share a gene are not independent, so the standard error is taken from the shuffles.
    errors = np.sqrt(np.mean(np.square(null), axis=0))
    t = contrasts @ r / np.where(errors > 1e-12, errors, np.nan)
    table["t_test_p"] = np.where(table["kind"] == "adjacent", np.nan, stats.t.sf(t, n_permutations))
    table["shuffle_p"] = (as_large + 1) / (n_permutations + 1)
    levels = pd.DataFrame(
        {
            "population": np.repeat(names, len(_LEVELS) - 1),
            "lower": np.tile(_LEVELS[:-1], len(names)),
            "upper": np.tile(_LEVELS[1:], len(names)),
            "share": np.concatenate([np.histogram(r[mask], _LEVELS)[0] / mask.sum() for mask in masks]),
        }
    )
    return table, levels


def pairable_genes(expression: pd.DataFrame, network: Network) -> pd.Index:
    """List the genes that have an edge, vary, and are mostly present."""
    usable = (expression.isna().mean() <= _MAX_MISSING) & (expression.max() > expression.min())
    return expression.columns[usable & expression.columns.isin(network.genes[np.asarray(network.degrees) > 0])]


def _sample_edges(links: sparse.csr_array, size: int, rng: np.random.Generator) -> np.ndarray:
    edges = np.column_stack(sparse.triu(links, k=1).nonzero())
    return edges if len(edges) <= size else rng.choice(edges, size, replace=False)


def _sample_non_edges(links: sparse.csr_array, size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw distinct unlinked pairs, by numbering all pairs and drawing enough to spare every edge."""
    n_genes = links.shape[0]
    n_all = n_genes * (n_genes - 1) // 2
    numbers = rng.choice(n_all, min(n_all, size + links.nnz // 2), replace=False)
    first = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.int64)
    second = numbers - first * (first - 1) // 2
    rows, columns = np.array(links.nonzero(), dtype=np.int64)
    linked = np.isin(first * n_genes + second, rows * n_genes + columns)
    return np.column_stack([first, second])[~linked][:size]


@njit(cache=True, nogil=True)
def _shared_neighbours(indptr: np.ndarray, indices: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(pairs), dtype=np.int64)
    marked_for = np.full(len(indptr) - 1, -1)
    for i, (a, b) in enumerate(pairs):
        marked_for[indices[indptr[a] : indptr[a + 1]]] = i
        counts[i] = np.sum(marked_for[indices[indptr[b] : indptr[b + 1]]] == i)
    return counts


@njit(cache=True, nogil=True)
def _distances(indptr: np.ndarray, indices: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Find path lengths up to `_FAR` by 64 breadth-first searches at once, one in each bit of a word."""
    n_nodes = len(indptr) - 1
    distances = np.full(len(pairs), _FAR)
    bits = np.uint64(1) << np.arange(64).astype(np.uint64)
    for start in range(0, len(pairs), 64):
        batch = pairs[start : start + 64]
        reached = np.zeros(n_nodes, dtype=np.uint64)
        for i in range(len(batch)):
            reached[batch[i, 0]] |= bits[i]
        for step in range(1, _FAR):
            before = reached.copy()
            for node in range(n_nodes):
                word = before[node]
                for neighbour in indices[indptr[node] : indptr[node + 1]]:
                    word |= before[neighbour]
                reached[node] = word
            for i in range(len(batch)):
                if reached[batch[i, 1]] & bits[i]:
                    distances[start + i] = min(distances[start + i], step)
    return distances


@njit(cache=True, nogil=True, fastmath=True)
def _absolute_correlations(unit: np.ndarray, present: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Correlate rows that are centred, of length 1, and 0 where missing."""
    n_samples = unit.shape[1]
    complete = present.sum(axis=1) == n_samples
    r = np.zeros(len(pairs))
    for i, (a, b) in enumerate(pairs):
        xy = 0.0
        for s in range(n_samples):
            xy += unit[a, s] * unit[b, s]
        if not (complete[a] and complete[b]):
            n = x = y = xx = yy = 0.0
            for s in range(n_samples):
                u, v = unit[a, s] * present[b, s], unit[b, s] * present[a, s]
                n += present[a, s] * present[b, s]
                x, y, xx, yy = x + u, y + v, xx + u * u, yy + v * v
            spread = (xx - x * x / n) * (yy - y * y / n)
            xy = (xy - x * y / n) / np.sqrt(spread) if spread > 1e-12 else 0.0
        r[i] = min(abs(xy), 1.0)
    return r
