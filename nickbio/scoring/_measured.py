"""The last step in preparing new samples: normalised values, of which a large sparse matrix gives few genes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .._typing import Matrix
from ..genes import match_ids
from ..get._matrices import dense
from ..models._signature._preparation import Preparation
from ..models._signature._signature import Signature
from ..notes import Note
from ..notes._scoring import RELATIVE, ZEROS_AS_MISSING
from ..stats._outcomes._association import column_moments
from ..stats._values._dense import is_sparse, row_blocks
from ._levels import relative
from ._screen import are_flat, may_be_zero_filled, zero_filled

# Beyond a signature's own genes, sparse data gives so many values to the checks of a cohort as a whole.
_SPARE_VALUES = 10_000_000


class Measured(NamedTuple):
    expression: pd.DataFrame
    """Prepared values of the `genes`, or of those that `_kept_genes` chooses."""
    genes: pd.Index
    """All that the data has, under the signature's names for them."""
    flat: np.ndarray
    """Which samples have one value for all `genes`."""
    notes: list[Note]


def _kept_genes(values: Matrix, genes: pd.Index, signature: Signature) -> np.ndarray:
    """All, unless the values are sparse and many: then those that the signature names, and the most variable."""
    n_spare = _SPARE_VALUES // values.shape[0]
    if not is_sparse(values) or n_spare >= len(genes):
        return np.arange(len(genes))
    printed = match_ids([gene for one in signature.fingerprints for gene in one["genes"]], genes)
    kept = genes.isin([*signature.genes, *(signature.likeness.genes if signature.likeness else []), *printed.values()])
    kept[np.argsort(-column_moments(values)[1], kind="stable")[:n_spare]] = True
    return np.flatnonzero(kept)


def _zero_cells(merged: np.ndarray, raw: Matrix | None) -> np.ndarray:
    """Where genes are 0. Once values are ranks, those are the lowest of a sample whose `raw` values start at 0."""
    if raw is None:
        return merged == 0
    raw = dense(raw)
    from_zero = np.fmin.reduce(raw, axis=1, keepdims=True) == 0
    return from_zero & (merged == np.fmin.reduce(merged, axis=1, keepdims=True))


def _against_references(
    merged: Matrix, samples: pd.Index, genes: pd.Index, steps: Preparation, signature: Signature
) -> Measured:
    kept = _kept_genes(merged, genes, signature)
    table, notes = (
        pd.DataFrame(dense(merged[:, kept]), samples, genes[kept]),
        [RELATIVE(genes=signature.reference_genes)],
    )
    flat = ((table.max(axis=1) == table.min(axis=1)) & (table.count(axis=1) > 2)).to_numpy()
    if steps.scale == signature.preparation.scale == "log" and may_be_zero_filled(signature):
        gaps = zero_filled(table, table.to_numpy() == 0, signature)
        table, notes = table.mask(gaps), notes + _gap_notes(gaps.sum(axis=1), samples)
    return Measured(genes=genes, expression=relative(table, steps, signature), flat=flat, notes=notes)


def _gap_notes(n_gaps: np.ndarray, samples: pd.Index) -> list[Note]:
    if not len(filled_in := np.flatnonzero(n_gaps)):
        return []
    return [ZEROS_AS_MISSING(n_zeros=n_gaps.sum(), n=len(filled_in), example=samples[filled_in[0]])]


def normalized(
    merged: Matrix, *, raw: Matrix | None, samples: pd.Index, genes: pd.Index, steps: Preparation, signature: Signature
) -> Measured:
    """From samples x `genes`, and the `raw` values if those were ranked. Zeros that fill gaps become missing."""
    merged = sparse.csr_array(merged) if is_sparse(merged) else merged
    if signature.reference_genes:
        return _against_references(merged, samples, genes, steps, signature)
    values = steps.normalized(merged, genes)
    kept = _kept_genes(values, genes, signature)
    table, flat, n_gaps = dense(values[:, kept]), are_flat(values), np.zeros(len(samples), dtype=int)
    for block in row_blocks(values) if may_be_zero_filled(signature) else []:
        given = dense(merged[block])
        zeros = _zero_cells(given, None if raw is None else raw[block])
        gaps = zero_filled(pd.DataFrame(dense(values[block]), columns=genes), zeros, signature)
        n_gaps[block] = gaps.sum(axis=1)
        if (rows := gaps.any(axis=1)).any():
            again = steps.normalized(np.where(gaps[rows], np.nan, given[rows]), genes)
            table[block][rows], flat[block][rows] = again[:, kept], are_flat(again)
    notes = _gap_notes(n_gaps, samples)
    return Measured(
        genes=genes, expression=pd.DataFrame(table, samples, genes[kept], copy=False), flat=flat, notes=notes
    )
