"""Which way round an expression table is, and which of its rows and columns are not expression."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

import numpy as np

from ._cells import some, words
from ._samples import SampleTable

_SAMPLE_WORDS = {"sample", "samples", "sampleid", "patient", "patients", "subject", "donor", "barcode"}
_GENE_WORDS = {"gene", "genes", "geneid", "probe", "probes", "probeset", "symbol", "feature", "ref"}
_OUTCOME_WORDS = {
    *("outcome", "label", "class", "target", "group", "condition", "phenotype", "response", "diagnosis"),
    *("event", "status", "time", "survival", "relapse", "recurrence", "metastasis", "metastases", "death"),
    *("followup", "months", "years", "days", "age", "sex", "gender", "stage", "grade", "batch", "disease"),
}
_OUTCOME_NAMES = {"y", "os", "pfs", "dfs", "rfs", "dmfs", "dss", "bmi", "pid"}
# Matched only beside a column that is known to be clinical, since genes such as TIMELESS would match too.
_CLINICAL_STEM = re.compile(r"(?i)event|time|surv|meta|recur|relaps|death|status|follow|(^|[._])(os|[a-z]*fs)($|[._])")
_MAX_CLINICAL_COLUMNS = 50
_GENE_ANNOTATION = re.compile(
    r"(entrez|ncbi|locuslink|hgnc|gene|probe)[ _.]?(gene)?[ _.]?(id)?|(gene|transcript)?[ _.]?length"
    r"|start|end|chr|chrom|chromosome|strand|description|symbol|name|gweight",
    re.I,
)


def names_sample_annotation(name: str) -> bool:
    return name.lower() in _OUTCOME_NAMES or bool((_OUTCOME_WORDS | _SAMPLE_WORDS) & set(words(name)))


def names_ids(name: str) -> bool:
    return bool(name) and set(words(name)) <= _SAMPLE_WORDS | _GENE_WORDS | {"id", "entrez"}


def names_gene_annotation(name: str) -> bool:
    return _GENE_ANNOTATION.fullmatch(name) is not None


def has_samples_in_rows(
    header: Sequence[str],
    row_ids: Sequence[str],
    *,
    samples: SampleTable | None,
    features: Collection[str],
    obs_columns: Collection[str],
) -> bool:
    corner, *column_ids = header
    if samples is not None:
        in_rows, in_columns = (samples.best_column(ids)[1] / len(ids) for ids in (row_ids, column_ids))
        if not in_rows and not in_columns:
            raise samples.mismatch(f"its columns are {some(column_ids)}; its rows are {some(row_ids)}")
        if in_rows != in_columns:
            return in_rows > in_columns
    in_rows, in_columns = (sum(name in features for name in ids) / len(ids) for ids in (row_ids, column_ids))
    if in_rows != in_columns:
        return in_columns > in_rows
    if any(name in obs_columns for name in column_ids):
        return True
    if _GENE_WORDS & set(words(corner)) or any(name in obs_columns for name in row_ids):
        return False
    if all(re.match(r"(?i)sample|GSM\d|TCGA-", name) for name in column_ids):
        return False
    if _SAMPLE_WORDS & set(words(corner)) or all(re.match(r"GSM\d|TCGA-", name) for name in row_ids):
        return True
    # One outcome beside many genes; samples named "disease_1", "disease_2" are not that.
    return any(name.lower() in _OUTCOME_WORDS for name in column_ids)


def clinical_ends(names: Sequence[str], named: Collection[str]) -> np.ndarray:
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


def is_mostly_text(values: np.ndarray, is_text: np.ndarray) -> np.ndarray:
    """Tell the columns that hold far more words than numbers."""
    return is_text.sum(axis=0) > 4 * (~np.isnan(values)).sum(axis=0)


def coded_columns(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Tell the whole-number columns at either end of a block of measurements: codes, ages and the like."""
    whole = ((values == values.round()) | np.isnan(values)).all(axis=0)
    if len(values) < 8 or whole[~known].sum() > (~known).sum() / 2:
        return np.zeros_like(known)
    edge = known | whole
    at_ends = np.logical_and.accumulate(edge) | np.logical_and.accumulate(edge[::-1])[::-1]
    return at_ends & (np.nan_to_num(values) != 0).any(axis=0)


def longest_run(mask: np.ndarray) -> np.ndarray:
    """Keep only the longest stretch of true values."""
    stretch = np.cumsum(~mask)
    return mask & (stretch == np.bincount(stretch[mask], minlength=1).argmax())
