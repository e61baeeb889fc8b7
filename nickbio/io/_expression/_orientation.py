"""Which way round a wide table is, and which of its rows and columns are not expression."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from ..._errors import FileError
from ...genes._table import rows as genes_by
from .._text._cells import some, words
from .._text._headers import (
    GENE_WORDS,
    OUTCOME_WORDS,
    SAMPLE_WORDS,
    names_gene_annotation,
    names_ids,
    names_sample_annotation,
)
from ._grid import Grid
from ._not_expression import at_ends, patient_columns, statistics_columns, without_measure
from ._reading import Rows, Source
from ._sample_names import name_alignments

# Matched only beside a column that is known to be clinical, since genes such as TIMELESS would match too.
_CLINICAL_STEM = re.compile(r"(?i)event|time|surv|meta|recur|relaps|death|status|follow|(^|[._])(os|[a-z]*fs)($|[._])")
_MAX_CLINICAL_COLUMNS = 50
_SAMPLE_ID = re.compile(r"GSM\d|[SED]RR\d{5}|(TCGA|TARGET|GTEX)[-.]\w+[-.]|[ACGT]{12}")
_FEATURE_ID = re.compile(r"ENS[A-Z]*[GT]\d{6}|.*_at$|ILMN_\d|A_\d\d_P\d|MIMAT\d|hsa-|cg\d{8}")


@dataclass
class Layout:
    rows: Rows
    reason: str
    describing_rows: np.ndarray
    """Which rows describe the columns, in place of holding expression."""
    describing_columns: np.ndarray
    statistics: np.ndarray | None = None
    """Which of those columns hold statistics or calls."""


def _is_gene(name: str) -> bool:
    return bool(_FEATURE_ID.match(name)) or name.upper() in genes_by("symbol")


def gene_share(ids: Sequence[str]) -> float:
    """The share of ids that are known symbols, or have the form of an Ensembl or probe id."""
    ids = ids[:: 1 + len(ids) // 500]
    return sum(map(_is_gene, ids)) / len(ids)


def _are_numbered(ids: Sequence[str]) -> bool:
    """Tell samples such as C1 to C3, which are symbols too."""
    return len({re.split(r"\d", name)[0] for name in ids}) <= 3 and len(ids[0]) <= 6


def find_orientation(
    corner: str, row_ids: Sequence[str], column_ids: Sequence[str], source: Source
) -> tuple[Rows, str]:
    """Tell what the rows are, and why."""
    if source.orientation is not None:
        return source.orientation, "as stated"
    sides = (row_ids, column_ids)
    if source.samples is not None:
        in_rows, in_columns = (source.samples.best_column(ids)[1] / len(ids) for ids in sides)
        if not in_rows and not in_columns:
            raise source.samples.mismatch(f"its columns are {some(column_ids)}; its rows are {some(row_ids)}")
        if in_rows != in_columns:
            return "samples" if in_rows > in_columns else "genes", "by the sample table's ids"
    in_rows, in_columns = (sum(name in source.features for name in ids) / len(ids) for ids in sides)
    if in_rows != in_columns:
        return "genes" if in_rows > in_columns else "samples", "by the gene ids"
    named = {name.strip().lower() for name in source.obs_columns}
    if any(name.lower() in named for name in column_ids):
        return "samples", "by the outcome's column"
    if any(name.lower() in named for name in row_ids):
        return "genes", "by the outcome's row"
    if GENE_WORDS & set(words(corner)):
        return "genes", "by the header"
    if all(_SAMPLE_ID.match(name) or name.lower().startswith("sample") for name in column_ids):
        return "genes", "by the sample ids"
    if all(map(_SAMPLE_ID.match, row_ids)):
        return "samples", "by the sample ids"
    # The corner may name the header, as Xena's does, so the ids count for more.
    in_rows, in_columns = (0 if _are_numbered(ids) else gene_share(ids) for ids in sides)
    if max(in_rows, in_columns) >= 0.3 and abs(in_rows - in_columns) > 0.7 * max(in_rows, in_columns):
        return "genes" if in_rows > in_columns else "samples", "by the gene ids"
    # One outcome beside many genes; samples named "disease_1", "disease_2" are not that.
    if SAMPLE_WORDS & set(words(corner)) or any(name.lower() in OUTCOME_WORDS for name in column_ids):
        return "samples", "by the header"
    return "genes", "by default"


def _clinical_ends(names: Sequence[str], named: Collection[str]) -> np.ndarray:
    """Tell the clinical variables at either end of the genes, from those that the user has `named`.

    Whatever lies outside the target is no gene, and its neighbours, such as a follow-up time, would give it away.
    """
    declared = np.array([name in named for name in names])
    clinical, reach = declared.copy(), min(_MAX_CLINICAL_COLUMNS, len(names) // 4 + 1)
    for order in (np.arange(len(names)), np.arange(len(names))[::-1]):
        anchors = np.flatnonzero(declared[order[:reach]])
        if anchors.size:
            inner = (names[i] for i in order[anchors[-1] + 1 :])
            alike = takewhile(lambda name: names_sample_annotation(name) or _CLINICAL_STEM.search(name), inner)
            clinical[order[: anchors[-1] + 1 + len(list(alike))]] = True
    return clinical


def _is_mostly_text(values: np.ndarray, is_text: np.ndarray) -> np.ndarray:
    """Tell the columns that hold far more words than numbers."""
    return is_text.sum(axis=0) > 4 * (~np.isnan(values)).sum(axis=0)


def _coded_columns(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Tell the whole-number columns at either end of a block of measurements: codes, ages and the like."""
    whole = ((values == values.round()) | np.isnan(values)).all(axis=0)
    if len(values) < 8 or whole[~known].sum() > (~known).sum() / 2:
        return np.zeros_like(known)
    return at_ends(known | whole) & (np.nan_to_num(values) != 0).any(axis=0)


def _longest_run(mask: np.ndarray) -> np.ndarray:
    """Keep only the longest stretch of true values."""
    stretch = np.cumsum(~mask)
    return mask & (stretch == np.bincount(stretch[mask], minlength=1).argmax())


def _annotation_columns(grid: Grid, *, samples_in_rows: bool, declared: np.ndarray, data: np.ndarray) -> np.ndarray:
    """Tell the columns that describe the rows. `data` marks those known to be expression."""
    names = grid.column_ids
    recognise = names_sample_annotation if samples_in_rows else names_gene_annotation
    is_empty = np.isnan(grid.values).all(axis=0) & ~grid.is_text.any(axis=0)
    unnamed = np.array([not name for name in names])
    named = (declared | np.array([recognise(name) for name in names]) | (unnamed & is_empty)) & ~data
    worded = _is_mostly_text(grid.values, grid.is_text) & ~data
    annotation = named | (worded & ~grid.has_other_mark(worded & ~named))
    # Words in the midst of the measurements are a fault, unless their header explains them.
    block = np.zeros_like(annotation)
    block[~named] = _longest_run(~annotation[~named])
    outside = ~annotation & ~block
    if not samples_in_rows:
        return named if outside.any() or not block.any() else annotation
    if outside.sum() >= min(block.sum(), 100) or (outside & data).any():
        return named
    annotation |= outside
    return annotation | (_coded_columns(grid.values, annotation) & ~data)


def _label_rows(grid: Grid, columns: np.ndarray, source: Source, obs_columns: set[str]) -> np.ndarray:
    """With genes in rows, tell the rows at the top or bottom that describe the samples."""
    # A covariate of the sample table, such as ESR1, may be a gene as well.
    listed = [] if source.samples is None else source.samples.text.columns
    also_genes = {name for name in listed if name.isupper() and not names_sample_annotation(name)}
    labels = _clinical_ends(grid.row_ids, obs_columns - also_genes)
    for i, name in enumerate(grid.row_ids[:-1]):
        all_words = columns.size > 1 and grid.is_text[i, columns].all() and grid.style != "ambiguous"
        if name in source.features or not (labels[i] or all_words or names_sample_annotation(name)):
            break
        labels[i] = True
    return labels


def find_layout(grid: Grid, source: Source) -> Layout:
    samples = source.samples
    names = grid.column_ids
    short = without_measure(names)
    signal = np.array(short) != np.array(names)
    if signal.any():
        names = grid.column_ids = (
            short if samples is None else max(short, names, key=lambda ids: samples.best_column(ids)[1])
        )
    if all(map(str.isdecimal, names)) and not names_ids(grid.corner) and gene_share([grid.corner]):
        raise FileError(f"{grid.table.path} starts with the counts of {grid.corner}. Add a row that names the samples.")
    rows, reason = find_orientation(grid.corner, grid.row_ids, name_alignments(names, samples), source)
    folded = {name.strip().lower() for name in source.obs_columns}
    obs_columns = {name for name in (*names, *grid.row_ids) if name.lower() in folded}
    known, declared = source.features, np.zeros(len(names), dtype=bool)
    if rows == "samples":
        # A gene that the sample table also lists, such as ESR1, stays a gene unless it is asked for by name.
        listed = [] if samples is None else [name for name in samples.text.columns if name.islower()]
        declared = np.isin(names, [*obs_columns, *listed]) | _clinical_ends(names, obs_columns)
    else:
        known = set() if samples is None else set(samples.ids(samples.best_column(names)[0]))
    data = np.array([name in known and name not in obs_columns for name in names])
    is_text, statistics = _is_mostly_text(grid.values, grid.is_text), None
    if rows == "samples":
        described = declared | np.array([names_sample_annotation(name) for name in names])
        is_gene = data | np.array([_is_gene(name) for name in names])
        declared |= patient_columns(grid, described | (is_text & at_ends(~is_gene)), is_gene)
    else:
        described = np.array([names_gene_annotation(name) for name in names])
        found = statistics_columns(grid, described & ~data, is_text, signal) & ~data
        declared, statistics = found, found & ~described
    annotation = _annotation_columns(grid, samples_in_rows=rows == "samples", declared=declared, data=data)
    if annotation.all():
        raise FileError(f"{grid.table.path} has no columns of expression, only {some(names)}. Is it the sample table?")
    labels = np.zeros(len(grid.row_ids), dtype=bool)
    if rows == "genes":
        labels = _label_rows(grid, np.flatnonzero(~annotation), source, obs_columns)
    return Layout(rows, reason, labels, annotation, statistics)
