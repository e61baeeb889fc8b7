"""Finding samples that are the same patient, from expression alone.

Genes are standardised within each cohort. Two samples are taken for one patient when their profiles
correlate above 0.5 and are less than half as far apart (1 - r) as the sample is from its fourth-nearest
neighbour. The second condition tells a repeat from a tight subtype. Exact copies always count.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._association import column_moments

_MIN_CORRELATION = 0.5
# In a small cohort a subtype may have just two members, so the neighbours cannot rule it out.
_SMALL_COHORT, _MIN_CORRELATION_IF_SMALL = 40, 0.8
_MAX_DISTANCE_RATIO = 0.5
_REFERENCE_NEIGHBOUR = 4
_COPY = 1 - 1e-5
# Among few genes, strangers resemble each other by chance.
_MIN_GENES, _MIN_GENES_FOR_COPIES = 50, 8
_MAX_EXACT_SAMPLES, _SKETCH_SIZE = 5_000, 256
_CHUNK = 512


def _profiles(values: Any, *, sketch: bool) -> np.ndarray:
    mean, variance = column_moments(values)
    scaling = np.divide(1, np.sqrt(variance), out=np.zeros(len(mean)), where=variance > 1e-14 * mean**2)
    if sketch:
        projection = np.random.default_rng(0).normal(size=(len(mean), _SKETCH_SIZE)) * scaling[:, None]
        profiles = (values @ projection - mean @ projection).astype(np.float32)
    else:
        profiles = ((values.toarray() if sparse.issparse(values) else values) - mean).astype(np.float32)
        profiles *= scaling
        profiles -= profiles.mean(axis=1, keepdims=True)
    return profiles / np.maximum(np.linalg.norm(profiles, axis=1, keepdims=True), 1e-30)


def matching_samples(values: Any, reference: Any = None) -> pd.DataFrame:
    """Pairs of rows (`row`, `match`, `correlation`): within `values`, or from it to `reference`."""
    within = reference is None
    sketch = max(values.shape[0], 0 if within else reference.shape[0]) > _MAX_EXACT_SAMPLES
    ours = _profiles(values, sketch=sketch)
    theirs = ours if within else _profiles(reference, sketch=sketch)
    only_copies = values.shape[1] < _MIN_GENES or len(theirs) <= _REFERENCE_NEIGHBOUR + within
    floor = _MIN_CORRELATION_IF_SMALL if len(theirs) < _SMALL_COHORT else _MIN_CORRELATION
    pairs = []
    for start in range(0, len(ours) if values.shape[1] >= _MIN_GENES_FOR_COPIES else 0, _CHUNK):
        correlations = ours[start : start + _CHUNK] @ theirs.T
        if within:
            np.fill_diagonal(correlations[:, start:], -1)
        for row in np.flatnonzero(correlations.max(axis=1) > floor):
            line, cut = correlations[row], _COPY
            if not only_copies:
                distance = 1 - np.partition(line, -_REFERENCE_NEIGHBOUR)[-_REFERENCE_NEIGHBOUR]
                cut = min(_COPY, max(floor, 1 - _MAX_DISTANCE_RATIO * distance))
            # The first few suffice to join any number of copies into one group.
            matches = np.flatnonzero(line > cut)[:_REFERENCE_NEIGHBOUR]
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
