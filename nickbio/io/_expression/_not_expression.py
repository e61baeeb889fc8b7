"""Columns that stand among the expression and hold something else: statistics, calls, scores and mutations."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ...genes._recognise import recognise
from .._text._cells import words
from ._grid import Grid


def _phrase(alternatives: str) -> re.Pattern[str]:
    """Match whole words anywhere in a name that `_spaced` has written out."""
    return re.compile(rf"\b({alternatives})\b")


_PROBABILITY = _phrase("[pq] ?val(ue)?s?|p ?adj(ust|usted)?|adj ?p( ?val(ue)?)?|fdr|s ?value|bonferroni|detection")
_STATISTIC = _phrase(
    "base ?mean|log ?2? ?fc|l ?2 ?fc|(log ?2? ?)?fold ?change|lfc( ?se)?|ave ?expr"
    "|log ?10 ?(p|q|fdr|padj|p ?val(ue)?)|(?<!full )length$"
)
# These may be samples too (B cells, F for female), so they count only in the company of a statistic.
_SHORT_STATISTIC = re.compile(r"([ftbz]|lr|fc)( \D.*)?|.+ ([ftbz]|lr|fc)")
_SUMMARY = _phrase(
    "log ?cpm|stat(istic)?|mean|avg|average|median|(sd|se|sem)(?!.*\\d$)|stdev|dispersion|ratio|score|rank"
)
_CALL = _phrase("calls?|detection|flags?")
_ARRAY_EXTRA = _phrase("bead ?std?(err|dev|ev)|nbeads|narrays|array ?stdev|(min|max) signal|stat pairs|diff ?score")
_SIGNAL = re.compile(r"(?i)[ ._:-]*(?<![a-z])(?<!min.)(?<!max.)(avg[ ._])?signal(?![a-z])[ ._:-]*")

_OF_PATIENT = _phrase("score|risk|mut|mutation|mutated|cnv|cna")
_WORD = re.compile(r"(?!.*(RNA|SRP))\D*[a-z]{4}\D*")
_FEWEST_ROWS = 8


def _spaced(names: Sequence[str]) -> list[str]:
    # A capital before a word is a word of its own, as in PValue.
    return [" ".join(words(re.sub("(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name))) for name in names]


def _matching(test: Callable[[str], object], names: Sequence[str]) -> np.ndarray:
    return np.array([bool(test(name)) for name in names])


def _leading(mask: np.ndarray) -> np.ndarray:
    return np.logical_and.accumulate(mask)


def at_ends(mask: np.ndarray) -> np.ndarray:
    """Keep the stretches of true values at the start and at the end."""
    return _leading(mask) | _leading(mask[::-1])[::-1]


def _one_for_each_sample(mask: np.ndarray, samples: np.ndarray) -> bool:
    """Tell columns that take turns with the samples."""
    turns = mask[mask | samples]
    return len(turns) >= 4 and len(turns) % 2 == 0 and bool((turns[1:] != turns[:-1]).all())


def _tests_beside(grid: Grid, names: list[str], statistics: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Tell the columns, such as F, t and group means, that came with the statistics that are known by name."""
    summary = _matching(_SUMMARY.search, names) & samples
    short = _matching(_SHORT_STATISTIC.fullmatch, names) & samples
    # Where samples are called S1_logCPM, the word says nothing.
    if 2 * summary.sum() > (samples & ~short).sum():
        summary &= _matching(_SUMMARY.fullmatch, names)
    rest = samples & ~summary & ~short
    if not rest.any():
        return np.zeros_like(samples)
    values = np.nan_to_num(grid.values, posinf=0, neginf=0)
    signed, fractional = np.any([values < 0, values % 1 != 0], axis=1).reshape(2, -1)
    unlike = np.zeros_like(samples)
    for trait in (signed, fractional):
        if 2 * trait[rest].sum() < rest.sum():
            unlike |= trait & (short | (signed & ~fractional[rest & ~trait].any()))
    run = np.cumsum(~(statistics | summary | short))
    for j in np.flatnonzero(short):
        beside = np.flatnonzero((statistics | summary) & (run == run[j]))
        # limma's B is the last of its columns.
        unlike[j] |= beside.size > 0 and (beside[0] < j < beside[-1] or names[j - 1 : j + 1] == ["adj p val", "b"])
    # Up, down or unchanged.
    is_code = (np.abs(values).max(axis=0) == 1) & ~fractional
    if 2 * is_code[rest].sum() < rest.sum():
        unlike |= is_code & at_ends(is_code | ~rest)
    return summary | (unlike & samples)


def statistics_columns(grid: Grid, described: np.ndarray, is_text: np.ndarray, signal: np.ndarray) -> np.ndarray:
    """With genes in rows, tell statistics and calls, given the columns of annotation, of words and of signals."""
    if signal.any():
        return ~signal
    names, values = _spaced(grid.column_ids), grid.values
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    in_unit = (low >= 0) & (high <= 1)
    found = _matching(_STATISTIC.search, names) | _matching(_ARRAY_EXTRA.search, names)
    found |= _matching(_PROBABILITY.search, names) & (in_unit | np.isnan(high))
    found |= _matching(_CALL.search, names) & is_text
    samples = ~(found | described | is_text)
    if not samples.any():  # a table of fold changes, one for each sample
        return np.zeros_like(found)

    chances = samples & in_unit & (high > 0)
    others = samples & ~chances
    if chances.any() and others.any() and len(values) >= _FEWEST_ROWS and (high[others] > 4).all():
        if _one_for_each_sample(chances, others):
            found |= chances
        elif chances.sum() <= others.sum():
            # A library with a read or two has only 0 and 1.
            chances[chances] = (np.nan_to_num(values[:, chances]) % 1 != 0).any(axis=0)
            found |= chances & at_ends(chances | ~samples)
    samples &= ~found
    calls = is_text & ~found & ~described & ~_leading(~samples)
    if _one_for_each_sample(calls, samples):
        found |= calls

    if (found & ~is_text & ~_matching(re.compile("length$").search, names)).any():
        found |= _tests_beside(grid, names, found, samples)
    return found


def without_measure(names: Sequence[str]) -> list[str]:
    """Name the signals by their samples, as T01 for T01.AVG_Signal, where other measures stand beside them."""
    short = [_SIGNAL.sub("", name) or name for name in names]
    signals = [bare for bare, name in zip(short, names, strict=True) if bare != name]
    if not signals or len(set(signals)) < len(signals):
        return list(names)
    n_extras = sum(any(kind.search(name) for kind in (_PROBABILITY, _CALL, _ARRAY_EXTRA)) for name in _spaced(names))
    return short if n_extras >= len(signals) else list(names)


def patient_columns(grid: Grid, described: np.ndarray, is_gene: np.ndarray) -> np.ndarray:
    """With samples in rows, tell scores, mutations and clinical numbers. `described` marks those known already."""
    names, unknown = grid.column_ids, np.flatnonzero(~is_gene)
    like_id = is_gene | _matching(str.isupper, names)
    if 2 * like_id[~described].sum() < (~described).sum() and is_gene.sum() < 10:
        return np.zeros_like(described)
    found, is_word = np.zeros_like(described), np.zeros_like(described)
    for j, spaced in zip(unknown, _spaced([names[j] for j in unknown]), strict=True):
        found[j], is_word[j] = bool(_OF_PATIENT.search(spaced)), bool(_WORD.fullmatch(names[j]))
    # A mutation is 0 or the change in the protein.
    changes = grid.is_text.any(axis=0) & ~is_gene
    changes[changes] = ~np.nan_to_num(grid.values[:, changes]).any(axis=0)
    signs = found | described | changes
    is_letters = ~is_gene & _matching(str.isalpha, names)
    ends = at_ends(~like_id | signs | is_letters)
    # Words among the genes are features too, such as Leptin in a panel of proteins.
    if not (is_word & ~signs & ~ends).any():
        signs |= is_word
    # So are abbreviations, such as TMB, unless all the rest are known genes and these are not even former ones.
    if is_gene[~ends].all() and is_gene.any() and (short := np.flatnonzero(is_letters & ends & ~signs)).size:
        former = recognise(tuple(names[j] for j in short))
        signs[short] = [names[j] not in former or len(names[j]) <= 2 for j in short]
    # Whatever lies further out than a clinical column, and is no gene, is clinical too.
    for order in (np.arange(len(names)), np.arange(len(names))[::-1]):
        inner = np.flatnonzero((signs & ~is_gene)[order] & _leading((~is_gene | described)[order]))
        # Features that no table of genes knows may fill the whole width.
        run = order[: inner[-1] + 1] if inner.size else order[:0]
        is_short = is_gene.any() and 2 * (like_id & ~signs)[run].sum() < (like_id & ~signs).sum()
        found[run] |= signs[run] | (is_short & ~_matching(re.compile(r"\d{3}").search, names)[run])
    return found
