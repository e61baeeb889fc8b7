"""Recognising a cohort by averages over its patients, none of whose values is kept.

Each average is that of a product of five genes' ranks among the patients. Such products are unrelated even between
similar tumours, so the averages are the luck of who was sampled, and only a patient who was sampled follows them.
"""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import linalg, stats

from ..._typing import Matrix
from ...genes import match_ids
from .._outcomes._association import column_moments
from .._values._dense import as_array

Fingerprint = dict[str, Any]
"""`n_samples`, `genes` and `averages`, which are a letter each. One of format 2 has `moments` instead,
and one of a small panel its genes' `means` and `spreads`."""

MIN_SAMPLES = 10
_N_GENES, _MIN_GENES, _MIN_PRODUCTS = 250, 60, 100
# Stored fingerprints depend on these.
_ORDER, _DAMPED_PATTERNS, _LETTERS_A_SPREAD = 5, 2, 3
_FORMAT_2_STEPS = ((1, 3), (4, 9), (6, 13), (8, 18), (11, 23), (14, 29))
# A gene has half as many averages as patients, and coarse ones, so that the ranks cannot be worked out.
_SAMPLES_A_ROUND, _MAX_ROUNDS = 2, 80
_N_NEIGHBOURS, _REPEAT, _MARGIN = 500, 0.7, 1.2


@dataclass(frozen=True, eq=False)
class Membership:
    """How samples follow a fingerprint."""

    parts: np.ndarray
    """Each sample's part in the averages: 0.5 to 1 for one of their patients, and about 0 for a stranger."""
    z: np.ndarray
    """`parts` over their standard errors."""
    power: float
    """The `z` that a part of 1 has. It falls with each of the fingerprint's genes that is absent."""


def _ranks(values: Matrix) -> np.ndarray:
    ranks = stats.rankdata(as_array(values), axis=0)
    return (ranks - ranks.mean(axis=0)) / np.maximum(ranks.std(axis=0), 1e-9)


def _unit_rows(values: np.ndarray) -> np.ndarray:
    return values / np.maximum(np.sqrt(np.mean(values**2, axis=1, keepdims=True)), 1e-9)


def _profiles(scores: np.ndarray) -> np.ndarray:
    """Genes x samples from standardised samples x genes, such that each patient counts alike."""
    scores = scores - scores.mean(axis=1, keepdims=True)
    if len(scores) >= 2 * MIN_SAMPLES:
        # The strongest patterns, such as subtypes, make strangers alike.
        strongest = (scores.shape[1] - _DAMPED_PATTERNS - 1, scores.shape[1] - 1)
        variances, vectors = linalg.eigh(scores.T @ scores, subset_by_index=strongest)
        scores -= scores @ vectors * (1 - np.sqrt(np.abs(variances[0] / variances))) @ vectors.T
    return np.ascontiguousarray(_unit_rows(np.clip(_unit_rows(scores), -1, 1)).T, dtype=np.float32)


def _factors(n_genes: int, number: int) -> np.ndarray:
    """In each round, every gene is multiplied with the four that lie some arbitrary way on in the list."""
    steps = sorted(range(1, n_genes), key=lambda step: crc32(b"%d" % (step * step * (number + 1) + number)))
    return (np.arange(n_genes) + np.array([0, *steps[: _ORDER - 1]])[:, None]) % n_genes


def _products(profiles: np.ndarray, factors: np.ndarray) -> np.ndarray:
    products = profiles[factors[0]]
    for rows in factors[1:]:
        products *= profiles[rows]
    return products


def fingerprints(values: Matrix, genes: pd.Index) -> list[Fingerprint]:
    """That of samples x `genes`, or none if there are too few samples or too few genes vary."""
    variance, n_samples = column_moments(values)[1], values.shape[0]
    varying = np.flatnonzero(variance > 1e-12)
    if len(varying) < _MIN_GENES or n_samples < MIN_SAMPLES:
        return []
    # The more variable genes survive filters and other normalisations. Among them the choice is arbitrary.
    varying = varying[np.argsort(-variance[varying], kind="stable")[: max(len(varying) // 2, _N_GENES)]]
    names = genes[varying].astype(str).tolist()
    chosen = varying[np.argsort([crc32(name.encode()) for name in names])[:_N_GENES]]
    profiles, rounds = _profiles(_ranks(values[:, chosen])), range(min(n_samples // _SAMPLES_A_ROUND, _MAX_ROUNDS))
    sums = np.concatenate([_products(profiles, _factors(len(chosen), number)).sum(axis=1) for number in rounds])
    letters = ord("m") + np.clip(np.rint(sums / np.sqrt(n_samples) * _LETTERS_A_SPREAD), -12, 12)
    averages = letters.astype(np.uint8).tobytes().decode()
    return [{"n_samples": n_samples, "genes": genes[chosen].astype(str).tolist(), "averages": averages}]


def panel_fingerprint(values: np.ndarray, genes: pd.Index) -> Fingerprint:
    """For `same_moments`, where genes or samples are too few for a better one."""
    panel = values[:, :_N_GENES]
    moments = {"means": panel.mean(axis=0).tolist(), "spreads": panel.std(axis=0).tolist()}
    return {"n_samples": len(values), "genes": genes[:_N_GENES].tolist(), **moments}


def gene_columns(theirs: list[str], genes: pd.Index) -> np.ndarray:
    """The place of each of their genes among ours, or -1."""
    matches = match_ids(theirs, genes.tolist())
    return genes.get_indexer([matches.get(gene) for gene in theirs])


def likeness(
    fingerprint: Fingerprint, values: Matrix, genes: pd.Index, *, standardised: bool = False
) -> Membership | None:
    """Of samples x `genes`; none if they are too few. Values `standardised` as in training may be of one sample."""
    if "averages" not in fingerprint or (values.shape[0] < MIN_SAMPLES and not standardised):
        return None
    columns, n_theirs = gene_columns(fingerprint["genes"], genes), fingerprint["n_samples"]
    scores = values[:, columns] if standardised else _ranks(values[:, columns])
    present = (columns >= 0) & scores.any(axis=0)
    if present.sum() < _MIN_GENES / 2:
        return None
    profiles = np.zeros((len(columns), len(scores)), np.float32)
    profiles[present] = _profiles(scores[:, present])
    letters = np.frombuffer(fingerprint["averages"].encode(), np.uint8).reshape(-1, len(columns))
    sums = (letters.astype(np.float32) - ord("m")) * np.float32(np.sqrt(n_theirs) / _LETTERS_A_SPREAD)
    along, sizes, n_products = np.zeros(len(scores)), np.full(len(scores), 1e-9), 0
    for number, theirs in enumerate(sums):
        factors = _factors(len(columns), number)
        products = _products(profiles, factors)
        along += theirs @ products
        sizes += np.einsum("ij,ij->j", products, products)
        n_products += present[factors].all(axis=0).sum()
    if n_products < _MIN_PRODUCTS:
        return None
    # Thousands of distant relatives add up. This cohort's own show how much.
    alike = profiles.T @ profiles[:, :: 1 + len(scores) // _N_NEIGHBOURS] / present.sum()
    alike = np.where(np.abs(alike) < _REPEAT, alike, 0)
    # A correlation's fifth power, less the terms in which a gene stands twice.
    overlaps = alike**5 - 10 * alike**3 / present.sum() + 15 * alike / present.sum() ** 2
    parts = along / sizes - _MARGIN * n_theirs * np.maximum(overlaps.mean(axis=1), 0)
    precision = np.sqrt(sizes / np.mean(sums**2))
    return Membership(parts, parts * precision, float(np.median(precision)))


def shared_share(fingerprint: Fingerprint, values: Matrix, genes: pd.Index) -> float:
    """By the averages of three genes' ranks that format 2 stored: roughly the patients in both cohorts over their
    mean size; 0 or less for strangers. Missing for too few genes."""
    columns = gene_columns(fingerprint["genes"], genes)
    ranks, places = _ranks(values[:, columns]), np.arange(len(columns))[:, None]
    triples = np.concatenate([(places + np.array([0, *steps])) % len(columns) for steps in _FORMAT_2_STEPS]).T
    usable = ((columns >= 0) & ranks.any(axis=0))[triples].all(axis=0)
    if usable.sum() < _MIN_PRODUCTS:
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
