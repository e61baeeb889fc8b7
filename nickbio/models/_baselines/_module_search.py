"""PinnacleZ's score and greedy search, compiled."""

import numpy as np
from scipy import sparse, special

from ..._jit import njit

# Loops over a multiple of this many samples run in vector instructions alone.
_RUN = 16

# The start of each class in a row, the class sizes, n log n for each count, and the number of bins.
Layout = tuple[np.ndarray, np.ndarray, np.ndarray, int]


class ModuleScorer:
    """Scores and grows modules on one training set.

    A gene's row holds one class after the other, each padded with copies of its last sample. Expression is
    held in fixed point, whose sums do not depend on their order and whose minimum and maximum vectorise.
    """

    def __init__(self, z: np.ndarray, labels: np.ndarray, max_size: int) -> None:
        sizes, counts = np.bincount(labels), np.arange(len(labels) + 1)
        runs = [np.pad(np.flatnonzero(labels == k), (0, -n % _RUN), "edge") for k, n in enumerate(sizes)]
        fixed = np.rint(z * 2**29 / (max_size * max(np.abs(z).max(), 1)))
        self._rows = np.ascontiguousarray(fixed[np.concatenate(runs)].T, dtype=np.int32)
        starts = np.cumsum([0, *map(len, runs)])
        self._layout = (starts, sizes, special.xlogy(counts, counts), len(labels).bit_length())

    def grow(
        self, links: sparse.csr_array, limits: tuple[int, int, int, float], order: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Grow a module from every node, node i having the expression of gene `order[i]`.

        `limits` holds the largest size, distance and degree, and the least gain.
        Returns the scores, and the members in rows padded with -1.
        """
        graph = (links.indptr.astype(np.int64), links.indices.astype(np.int64))
        return _grow(self._rows[order], graph, self._layout, limits)

    def label_p_values(self, modules: list[np.ndarray], n_shuffles: int, rng: np.random.Generator) -> np.ndarray:
        """Give the chance that shuffled labels score as high as the real ones, for each fixed module."""
        _, sizes, x_log_x, n_bins = self._layout
        tables = np.zeros((len(modules), len(sizes), n_bins), dtype=np.int64)
        for members, table in zip(modules, tables, strict=True):
            total = self._rows[members[1:]].sum(axis=0, dtype=np.int32)
            _best_addition(total, self._rows, members[:1].astype(np.int64), self._layout, table)
        # Shuffled labels have no order, so a module's bins may as well be consecutive stretches of them.
        edges = np.pad(tables.sum(axis=1).cumsum(axis=1), ((0, 0), (1, 0)))
        # The margins of a table are fixed, so its score varies only through Σ n log n over its cells.
        observed, as_high = x_log_x[tables].sum(axis=(1, 2)), np.zeros(len(modules))
        labels = np.repeat(np.arange(len(sizes), dtype=np.int16), sizes)
        batch = max(1, 10**7 // (len(labels) * len(sizes)))
        for done in range(0, n_shuffles, batch):
            shuffled = rng.permuted(np.tile(labels[:, None], min(batch, n_shuffles - done)), axis=0)
            so_far = np.zeros((len(labels) + 1, len(sizes), shuffled.shape[1]), dtype=np.int32)
            np.cumsum(shuffled[:, None] == np.arange(len(sizes))[:, None], axis=0, out=so_far[1:])
            for i in range(len(modules)):
                null = x_log_x[np.diff(so_far[edges[i]], axis=0)].sum(axis=(0, 1))
                as_high[i] += np.sum(null >= observed[i] - 1e-9)
        return (as_high + 1) / (n_shuffles + 1)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_addition(
    total: np.ndarray, rows: np.ndarray, genes: np.ndarray, layout: Layout, counts: np.ndarray
) -> tuple[int, float]:
    """Find which of `genes` scores best when added to `total`, and its score.

    `counts` is left holding the last gene's class x bin table. The work is in one function since numba counts
    references at every call, which costs as much as scoring a gene.
    """
    starts, sizes, x_log_x, n_bins = layout
    n_samples = len(x_log_x) - 1
    # All counters share one 64-bit word, which vectorises where a table of counters would not.
    width = 64 // n_bins
    full = (1 << width) - 1
    capacity = full // _RUN * _RUN or full
    best, most = -1, -1e300
    for i in range(len(genes)):
        gene = np.uint64(genes[i])
        # The bins follow the range, so the sum needs no scaling by the module's size.
        low = high = np.int32(total[0] + rows[gene, 0])
        for s in range(len(total)):
            value = np.int32(total[s] + rows[gene, s])
            low, high = min(low, value), max(high, value)
        padding = (high - low) / (2 * (n_samples - 1))
        origin = np.int32(low - np.int32(padding))
        scale = np.float32(n_bins / (high - low + 2 * padding + 1))

        counts.fill(0)
        for label in range(len(sizes)):
            start, end = starts[label], starts[label + 1]
            while start < end:
                word = np.uint64(0)
                for s in range(np.uint64(start), np.uint64(min(start + capacity, end))):
                    position = np.float32(np.int32(total[s] + rows[gene, s] - origin)) * scale
                    word += np.uint64(1) << np.uint64(np.uint32(np.int32(position) * width))
                for b in range(n_bins):
                    counts[label, b] += np.int64(word) & full
                    word >>= np.uint64(width)
                start += capacity
            position = np.float32(np.int32(total[end - 1] + rows[gene, end - 1] - origin)) * scale
            counts[label, np.int32(position)] -= end - starts[label] - sizes[label]

        information = 0.0
        for b in range(n_bins):
            in_bin, within = 0, 0.0
            for label in range(len(sizes)):
                in_bin += counts[label, b]
                within += x_log_x[np.uint64(counts[label, b])]
            information += within - x_log_x[np.uint64(in_bin)]
        if information > most:
            best, most = i, information

    most += x_log_x[n_samples] - (n_bins - 1) * (len(sizes) - 1) / 2
    for size in sizes:
        most -= x_log_x[size]
    return best, max(0.0, most / n_samples)


@njit(cache=True, nogil=True)
def _grow(
    rows: np.ndarray,
    graph: tuple[np.ndarray, np.ndarray],
    layout: Layout,
    limits: tuple[int, int, int, float],
) -> tuple[np.ndarray, np.ndarray]:
    indptr, indices = graph
    max_size, max_distance, max_degree, min_gain = limits
    n_nodes = len(rows)
    scores = np.zeros(n_nodes)
    modules = np.full((n_nodes, max_size), -1, dtype=np.int32)
    counts = np.zeros((len(layout[1]), layout[3]), dtype=np.int64)
    total = np.zeros(rows.shape[1], dtype=np.int32)
    # Marks hold the seed that set them, so that they never need clearing.
    within_reach, offered = np.full(n_nodes, -1), np.full(n_nodes, -1)
    queue, candidates = np.empty(n_nodes, dtype=np.int64), np.empty(n_nodes, dtype=np.int64)

    for seed in range(n_nodes):
        queue[0], within_reach[seed] = seed, seed
        head, tail = 0, 1
        for _ in range(max_distance):
            ring_end = tail
            for node in queue[head:ring_end]:
                if indptr[node + 1] - indptr[node] < max_degree:
                    for k in range(indptr[node], indptr[node + 1]):
                        neighbour = indices[k]
                        if within_reach[neighbour] != seed:
                            within_reach[neighbour], queue[tail] = seed, neighbour
                            tail += 1
            head = ring_end

        total[:] = 0
        candidates[0], offered[seed], n_candidates = seed, seed, 1
        for size in range(max_size):
            best, best_score = _best_addition(total, rows, candidates[:n_candidates], layout, counts)
            if size and (best_score <= scores[seed] or best_score < scores[seed] * (1 + min_gain)):
                break
            node = candidates[best]
            n_candidates -= 1
            candidates[best] = candidates[n_candidates]
            modules[seed, size], scores[seed] = node, best_score
            for s in range(len(total)):
                total[s] += rows[node, s]
            if indptr[node + 1] - indptr[node] < max_degree:
                for neighbour in indices[indptr[node] : indptr[node + 1]]:
                    if within_reach[neighbour] == seed and offered[neighbour] != seed:
                        offered[neighbour], candidates[n_candidates] = seed, neighbour
                        n_candidates += 1
    return scores, modules
