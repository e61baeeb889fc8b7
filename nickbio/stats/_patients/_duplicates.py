"""Finding samples that are the same patient, from expression alone.

Genes are standardised within each cohort, and the few strongest patterns, which batches and subtypes make, are
damped. Two samples are then one patient when their profiles correlate strongly and stand clear of the sample's
other neighbours. Exact copies always count.
"""

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from ..._typing import Matrix
from .._outcomes._association import column_moments
from .._values._dense import as_array

_COPY = 1 - 1e-5
# Among few genes, strangers resemble each other by chance.
MIN_GENES, _MIN_GENES_FOR_COPIES = 50, 8
_SMALL_COHORT = 40
_DAMPED_PATTERNS = 5
_MAX_MATCHES = 4
_MAX_EXACT_SAMPLES, _SKETCH_SIZE = 5_000, 256
_CHUNK = 512


def _rules(n_samples: int) -> list[tuple[float, int, float]]:
    """Each: the least r, a neighbour's rank, and the largest 1 - r as a share of that neighbour's."""
    # In a small cohort a subtype may have just two members, so the neighbours cannot rule it out.
    if n_samples < _SMALL_COHORT:
        return [(0.8, 4, 0.5)] if n_samples > 5 else []
    # The second rule is for patients with many samples, whose fourth neighbour is one more of them.
    return [(0.5, 4, 0.5), (0.8, min(20, n_samples // 4), 0.25)]


def _profiles(values: Matrix, *, sketch: bool) -> np.ndarray:
    mean, variance = column_moments(values)
    scaling = np.divide(1, np.sqrt(variance), out=np.zeros(len(mean)), where=variance > 1e-14 * mean**2)
    if sketch:
        projection = np.random.default_rng(0).normal(size=(len(mean), _SKETCH_SIZE)) * scaling[:, None]
        return np.asarray(values @ projection - mean @ projection, dtype=np.float32)
    profiles = np.empty(values.shape, np.float32)
    np.subtract(as_array(values), mean, out=profiles)
    profiles *= scaling
    profiles -= profiles.mean(axis=1, keepdims=True)
    return profiles


def _damp(profiles: np.ndarray) -> None:
    """Shrink the strongest principal components, in place, to the strength of the next."""
    wide = profiles if profiles.shape[0] < profiles.shape[1] else profiles.T
    strongest = (len(wide) - _DAMPED_PATTERNS - 1, len(wide) - 1)
    variances, vectors = linalg.eigh(wide @ wide.T, subset_by_index=strongest)
    if variances[0] > 1e-5 * variances[-1]:
        wide -= (vectors * (1 - np.sqrt(variances[0] / variances))) @ (vectors.T @ wide)


def matching_samples(values: Matrix, reference: Matrix | None = None) -> pd.DataFrame:
    """Pairs of rows (`row`, `match`, `correlation`): within `values`, or from it to `reference`."""
    within, (n_samples, n_genes) = reference is None, values.shape
    cohorts = [values] if reference is None else [values, reference]
    sketch = sum(cohort.shape[0] for cohort in cohorts) > _MAX_EXACT_SAMPLES
    profiles = np.vstack([_profiles(cohort, sketch=sketch) for cohort in cohorts])
    ours, theirs = profiles[:n_samples], profiles[0 if within else n_samples :]
    rules = _rules(len(theirs)) if n_genes >= MIN_GENES else []
    if rules and len(profiles) >= _SMALL_COHORT:
        _damp(profiles)
    profiles /= np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-30)

    pairs = []
    for start in range(0, n_samples if n_genes >= _MIN_GENES_FOR_COPIES else 0, _CHUNK):
        correlations = ours[start : start + _CHUNK] @ theirs.T
        if within:
            np.fill_diagonal(correlations[:, start:], -1)
        for row in np.flatnonzero(correlations.max(axis=1) > (rules[0][0] if rules else _COPY)):
            line = correlations[row]
            cuts = [max(least, 1 - share * (1 - np.partition(line, -rank)[-rank])) for least, rank, share in rules]
            # The first few suffice to join any number of copies into one group.
            matches = np.flatnonzero(line > min([_COPY, *cuts]))[:_MAX_MATCHES]
            pairs += [(start + row, match, min(float(line[match]), 1.0)) for match in matches]
    table = pd.DataFrame(pairs, columns=["row", "match", "correlation"]).astype({"row": int, "match": int})
    if within:
        table[["row", "match"]] = np.sort(table[["row", "match"]], axis=1)
    return table.drop_duplicates(["row", "match"], ignore_index=True).astype({"correlation": float})


def merged_groups(groups: np.ndarray, pairs: pd.DataFrame) -> np.ndarray:
    """Join the groups, coded from 0, that hold a matching pair."""
    ends = (groups[pairs["row"]], groups[pairs["match"]])
    links = sparse.coo_array((np.ones(len(pairs)), ends), shape=(groups.max() + 1,) * 2)
    return sparse.csgraph.connected_components(links, directed=False)[1][groups]
