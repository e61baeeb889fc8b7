"""Recognising a cohort by averages over its patients, none of whose values is kept.

Each average is that of a product of three genes' ranks among the patients. Its value is mostly the luck of who was
sampled, so two cohorts differ by at least their sampling error, unless they share patients.
"""

from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse

from ..genes import match_ids
from ._association import column_moments

Fingerprint = dict[str, Any]
"""`n_samples`, `genes` and `moments`."""

_N_GENES, _MIN_GENES, _MIN_TRIPLES = 250, 60, 100
# Stored fingerprints depend on these: each gene is multiplied with the two that lie so far on in the list.
_STEPS = ((1, 3), (4, 9), (6, 13), (8, 18), (11, 23), (14, 29))


def _triples(n_genes: int) -> np.ndarray:
    return np.concatenate([(np.arange(n_genes)[:, None] + [0, *steps]) % n_genes for steps in _STEPS]).T


def _ranks(values: Any) -> np.ndarray:
    ranks = pd.DataFrame(values.toarray() if sparse.issparse(values) else values).rank().to_numpy()
    return (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1e-9)


def fingerprints(values: Any, genes: pd.Index) -> list[Fingerprint]:
    """That of samples x `genes`, or none if too few genes vary."""
    variance = column_moments(values)[1]
    varying = np.flatnonzero(variance > 1e-12)
    if len(varying) < _MIN_GENES:
        return []
    # The more variable genes survive filters and other normalisations. Among them the choice is arbitrary.
    varying = varying[np.argsort(-variance[varying], kind="stable")[: max(len(varying) // 2, _N_GENES)]]
    chosen = varying[np.argsort([crc32(gene.encode()) for gene in genes[varying].tolist()])[:_N_GENES]]
    by_gene = np.ascontiguousarray(_ranks(values[:, chosen]).T)
    moments = np.array([by_gene[triple].prod(axis=0).mean() for triple in _triples(len(chosen)).T])
    return [{"n_samples": values.shape[0], "genes": genes[chosen].tolist(), "moments": moments.round(3).tolist()}]


def shared_share(fingerprint: Fingerprint, values: Any, genes: pd.Index) -> float:
    """Roughly the patients in both cohorts over their mean size; 0 or less for strangers. Missing for too few genes."""
    matches = match_ids(fingerprint["genes"], genes.tolist())
    columns = genes.get_indexer([matches.get(gene) for gene in fingerprint["genes"]])
    ranks, triples = _ranks(values[:, columns]), _triples(len(columns))
    usable = ((columns >= 0) & ranks.any(axis=0))[triples].all(axis=0)
    if usable.sum() < _MIN_TRIPLES:
        return np.nan
    a, b, c = (ranks[:, third] for third in triples[:, usable])
    gaps = (a * b * c).mean(axis=0) - np.array(fingerprint["moments"])[usable]
    # Centring removes the part of the product that single genes explain, and that much of its sampling error.
    influence = a * b * c - a * (b * c).mean(axis=0) - b * (a * c).mean(axis=0) - c * (a * b).mean(axis=0)
    expected = influence.var(axis=0).mean() * (1 / len(ranks) + 1 / fingerprint["n_samples"])
    return float(1 - np.mean(gaps**2) / max(expected, 1e-12))


def same_moments(theirs: tuple[np.ndarray, np.ndarray], ours: tuple[np.ndarray, np.ndarray], n_samples: int) -> bool:
    """Whether the genes' means and standard deviations agree far better than those of two samples of one population.

    It stands in for a fingerprint, and needs the same preparation of the values.
    """
    varies = (theirs[1] > 1e-9) & (ours[1] > 1e-9)
    (their_mean, their_spread), (mean, spread) = ([part[varies] for part in pair] for pair in (theirs, ours))
    # All cohorts of z-scores agree.
    if len(mean) < 2 or np.median(np.abs(spread / np.median(spread) - 1)) < 0.01:
        return False
    gaps = [np.abs(their_mean - mean) / spread, np.abs(np.log(their_spread / spread)) * np.sqrt(2)]
    # Between strangers the median gap is about 1 / √n. Among few genes it may be less by chance.
    return bool(np.median(gaps, axis=1).max() < (0.5 if len(mean) >= _N_GENES else 0.05) / np.sqrt(n_samples))
