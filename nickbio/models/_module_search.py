"""PinnacleZ's score and greedy search, compiled."""

import numpy as np
from numba import njit
from scipy import sparse, special


class ModuleScorer:
    """Scores and grows modules on one training set.

    The samples are sorted by class, so that counting a class is one run through memory. Expression is held
    in fixed point, whose sums do not depend on their order and whose minimum and maximum vectorise.
    """

    def __init__(self, z: np.ndarray, labels: np.ndarray, max_size: int) -> None:
        n_samples = len(labels)
        self.class_sizes = np.bincount(labels)
        self.n_bins = n_samples.bit_length()
        fixed = np.rint(z * 2**29 / (max_size * max(np.abs(z).max(), 1)))
        self._rows = np.ascontiguousarray(fixed[np.argsort(labels, kind="stable")].T, dtype=np.int32)
        self._starts = np.append(0, np.cumsum(self.class_sizes))
        self._x_log_x = special.xlogy(np.arange(n_samples + 1), np.arange(n_samples + 1))

    def grow(
        self, links: sparse.csr_array, limits: tuple[int, int, int, float], order: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Grow a module from every node, node i having the expression of gene `order[i]`.

        `limits` holds the largest size, distance and degree, and the least gain.
        Returns the scores, and the members in rows padded with -1.
        """
        graph = (links.indptr.astype(np.int64), links.indices.astype(np.int64))
        return _grow(self._rows[order], graph, (self._starts, self._x_log_x, self.n_bins), limits)

    def counts(self, members: np.ndarray) -> np.ndarray:
        """Count the samples of each class in each bin of a module's activity."""
        counts = np.zeros((len(self.class_sizes), self.n_bins), dtype=np.int64)
        total = self._rows[members[:-1]].sum(axis=0, dtype=np.int32)
        _count(total, self._rows[members[-1]], self._starts, counts)
        return counts


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _count(total: np.ndarray, extra: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> None:
    """Bin `total + extra` by class. The bins follow the range, so the activity needs no scaling."""
    n_samples, n_bins = len(total), counts.shape[1]
    low = high = np.int32(total[0] + extra[0])
    for s in range(n_samples):
        value = np.int32(total[s] + extra[s])
        low, high = min(low, value), max(high, value)
    padding = (high - low) / (2 * (n_samples - 1))
    origin = np.int32(low - np.int32(padding))
    scale = np.float32(n_bins / (high - low + 2 * padding + 1))

    # All counters share one 64-bit word, which vectorises where a table of counters would not.
    width = 64 // n_bins
    capacity = (1 << width) - 1
    counts[:] = 0
    for label in range(len(starts) - 1):
        for start in range(starts[label], starts[label + 1], capacity):
            word = np.uint64(0)
            for s in range(np.uint64(start), np.uint64(min(start + capacity, starts[label + 1]))):
                position = np.float32(np.int32(total[s] + extra[s] - origin)) * scale
                word += np.uint64(1) << np.uint64(np.uint32(np.int32(position) * width))
            for b in range(n_bins):
                counts[label, b] += np.int64(word >> np.uint64(b * width)) & capacity


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _score(counts: np.ndarray, starts: np.ndarray, x_log_x: np.ndarray) -> float:
    """Give the mutual information of bin and class in nats, less its bias."""
    n_classes, n_bins = counts.shape
    n_samples = starts[-1]
    information = x_log_x[n_samples]
    for label in range(n_classes):
        information -= x_log_x[starts[label + 1] - starts[label]]
    for b in range(n_bins):
        in_bin = 0
        for label in range(n_classes):
            in_bin += counts[label, b]
            information += x_log_x[counts[label, b]]
        information -= x_log_x[in_bin]
    return max(0.0, (information - (n_bins - 1) * (n_classes - 1) / 2) / n_samples)


@njit(cache=True, nogil=True, fastmath=True)
def _grow(
    rows: np.ndarray,
    graph: tuple[np.ndarray, np.ndarray],
    sample: tuple[np.ndarray, np.ndarray, int],
    limits: tuple[int, int, int, float],
) -> tuple[np.ndarray, np.ndarray]:
    indptr, indices = graph
    starts, x_log_x, n_bins = sample
    max_size, max_distance, max_degree, min_gain = limits
    n_nodes, n_samples = rows.shape
    scores = np.zeros(n_nodes)
    modules = np.full((n_nodes, max_size), -1, dtype=np.int32)
    counts = np.zeros((len(starts) - 1, n_bins), dtype=np.int64)
    total = np.zeros(n_samples, dtype=np.int32)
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
                    for neighbour in indices[indptr[node] : indptr[node + 1]]:
                        if within_reach[neighbour] != seed:
                            within_reach[neighbour], queue[tail] = seed, neighbour
                            tail += 1
            head = ring_end

        total[:] = 0
        candidates[0], offered[seed], n_candidates = seed, seed, 1
        for size in range(max_size):
            best, best_score = -1, -1.0
            for i in range(n_candidates):
                _count(total, rows[candidates[i]], starts, counts)
                score = _score(counts, starts, x_log_x)
                if score > best_score:
                    best, best_score = i, score
            if size and (best_score <= scores[seed] or best_score < scores[seed] * (1 + min_gain)):
                break
            node = candidates[best]
            n_candidates -= 1
            candidates[best] = candidates[n_candidates]
            modules[seed, size], scores[seed] = node, best_score
            total += rows[node]
            if indptr[node + 1] - indptr[node] < max_degree:
                for neighbour in indices[indptr[node] : indptr[node + 1]]:
                    if within_reach[neighbour] == seed and offered[neighbour] != seed:
                        offered[neighbour], candidates[n_candidates] = seed, neighbour
                        n_candidates += 1
    return scores, modules
