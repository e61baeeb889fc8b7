"""Making one node of several."""

import numpy as np
import pandas as pd
from scipy import sparse


def merged_nodes(adjacency: sparse.csr_array, groups: np.ndarray) -> sparse.csr_array:
    """The adjacency among groups of nodes, numbered from 0: the heaviest edge between two groups links them."""
    entries, sizes = adjacency.tocoo(), np.bincount(groups)
    row, col, weights = groups[entries.row], groups[entries.col], entries.data
    keep = row != col
    # Few edges touch a merged node, and only those can repeat.
    merged = np.flatnonzero((sizes > 1)[row] | (sizes > 1)[col])
    merged = merged[np.argsort(-weights[merged], kind="stable")]
    keep[merged[pd.Index(row[merged] * len(sizes) + col[merged]).duplicated()]] = False
    return sparse.csr_array((weights[keep], (row[keep], col[keep])), shape=(len(sizes), len(sizes)))
