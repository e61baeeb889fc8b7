"""Pathways: a score for each sample, its test against the outcome, and names for the network's modules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._typing import Matrix
from ..genes import built_in_gene_sets, id_kind, match_ids, readable
from ..stats._outcomes._association import column_moments
from ..stats._outcomes._column_tests import column_tests
from ..stats._values._dense import as_array, row_blocks
from ._engine._study import Study
from ._verdict import ALPHA

_N_LEADING, _MOST_DRAWN = 20, 2000
_MOST_SCORES = 2_000_000
_FEWEST_SHARED = 3


@dataclass(frozen=True, eq=False)
class Sets:
    """Gene sets among some genes."""

    table: pd.DataFrame
    """The `pathway` and `collection` of each."""
    members: sparse.csr_array
    """Sets x genes, with 1 for a member."""


def matched_sets(collections: Mapping[str, Mapping[str, Iterable[str]]], genes: pd.Index, fewest: int) -> Sets:
    """The sets that have at least `fewest` of these genes, whatever kinds of id the two use."""
    names = [(name, collection) for collection, sets in collections.items() for name in sets]
    lists = [list(members) for sets in collections.values() for members in sets.values()]
    codes, listed = pd.factorize(np.array(list(chain.from_iterable(lists)), dtype=object), use_na_sentinel=False)
    ids = match_ids(listed, genes, merge=True)
    columns = genes.get_indexer(pd.Index([ids.get(str(gene)) for gene in listed]))[codes]
    rows, found = np.repeat(np.arange(len(lists)), [len(members) for members in lists]), columns >= 0
    counts = sparse.csr_array((np.ones(found.sum()), (rows[found], columns[found])), shape=(len(lists), len(genes)))
    kept = np.flatnonzero(np.diff(counts.indptr) >= fewest)
    table = pd.DataFrame(names, columns=["pathway", "collection"]).iloc[kept].reset_index(drop=True)
    return Sets(table, counts[kept].sign())


def built_in_sets(genes: pd.Index, min_size: int = 10) -> Sets | None:
    """The hallmarks and Reactome, unless too few of the features are their genes."""
    sets = matched_sets(built_in_gene_sets(), genes, min_size)
    # Numbered features are genes by chance, and many features that are no genes may stand beside a whole genome.
    are_genes = id_kind(genes) is not None or len(np.unique(sets.members.indices)) >= 1000
    return sets if are_genes and len(sets.table) else None


def near_duplicates(members: sparse.csr_array, distinct: np.ndarray | bool = False) -> np.ndarray:
    """For each set, the earlier one that stands for it, or -1. The two share more than half of the smaller's genes.

    Those marked as `distinct` stand for themselves.
    """
    sizes, by_gene = np.diff(members.indptr), members.T.tocsr()
    leaders = np.full(len(sizes), -1)
    for row in range(len(sizes)):
        if leaders[row] < 0:
            genes = members.indices[members.indptr[row] : members.indptr[row + 1]]
            shared = np.bincount(by_gene[genes].indices, minlength=len(sizes))
            alike = (leaders < 0) & np.logical_not(distinct) & (2 * shared > np.minimum(sizes, sizes[row]))
            alike[: row + 1] = False
            leaders[alike] = row
    return leaders


def set_scores(values: Matrix, members: sparse.csr_array) -> np.ndarray:
    """Samples x sets: the mean of the standardised values of each set's genes."""
    mean, variance = column_moments(values)
    spread = np.sqrt(np.where(variance > 1e-14 * mean**2, variance, np.inf))
    weights = sparse.csr_array(members.multiply(1 / spread).multiply(1 / np.diff(members.indptr)[:, None]))
    scores = np.empty((values.shape[0], weights.shape[0]))
    # In blocks, since the sparse product of many cells would fill in.
    for rows in row_blocks(values):
        scores[rows] = (weights @ as_array(values[rows]).T).T - weights @ mean
    return scores


def tested_pathways(study: Study, sets: Sets) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The `pathways` of an `Analysis`, the samples' scores, and each pathway's column among them."""
    scores, classes = set_scores(study.values, sets.members), study.outcome.classes
    found = column_tests(scores, study.outcome, study.groups)
    strength = np.abs(found.statistic)
    order = np.lexsort((-strength.max(axis=0), found.p_value.min(axis=0)))
    best, members = found.p_value.argmin(axis=0)[order], sets.members[order]
    table = sets.table.iloc[order].reset_index(drop=True)
    if len(classes) > 2:
        table["class"] = np.array(classes, dtype=object)[best]
    table["n_genes"], table["statistic"] = np.diff(members.indptr), found.statistic[best, order]
    # The best of several classes had as many chances.
    table["p_value"] = np.minimum(found.p_value[best, order] * len(strength), 1)
    table["fdr"] = np.maximum(found.fdr[best, order], table["p_value"])

    own, names = column_tests(study.values, study.outcome, study.groups).statistic, study.genes.to_numpy()
    rows = zip(np.split(members.indices, members.indptr[1:-1]), best, np.sign(table["statistic"]), strict=True)
    table["genes"] = [", ".join(names[at[np.argsort(-sign * own[row, at], kind="stable")]]) for at, row, sign in rows]
    # The hallmarks were made not to repeat one another, and a small pathway is no stand-in for one.
    leaders = near_duplicates(members, (table["collection"] == "hallmark").to_numpy())
    table["similar_to"] = np.where(leaders >= 0, table["pathway"].to_numpy()[leaders], "")
    return table, scores, order


def hallmarks_first(pathways: pd.DataFrame) -> pd.DataFrame:
    """Where many pathways pass, the top is crowded with small ones whose names mislead. Hallmarks name the themes."""
    themes = pathways[(pathways["collection"] == "hallmark") & (pathways["fdr"] <= ALPHA)].head(_N_LEADING // 2)
    return pathways.loc[[*themes.index, *pathways.index.difference(themes.index)]]


def leading(pathways: pd.DataFrame) -> pd.DataFrame:
    """The strongest hallmarks and other pathways that are no near-duplicates, with a `label` for people."""
    rows = hallmarks_first(pathways[pathways["similar_to"] == ""]).head(_N_LEADING).sort_index()
    return rows.assign(label=rows["pathway"].map(readable))


def _module_names(genes: pd.DataFrame, sets: Sets, universe: pd.Index) -> pd.DataFrame:
    """The set most like each module, among those that hold a third of its genes, and at least three."""
    rows, sizes = [], np.diff(sets.members.indptr)
    for module, names in genes[genes["module"] > 0].groupby("module")["gene"]:
        inside = universe.isin(names)
        shared, size = sets.members @ inside.astype(float), int(inside.sum())
        likeness = np.where(shared >= max(_FEWEST_SHARED, size / 3), shared**2 / sizes, 0)
        if likeness.any():
            name = sets.table["pathway"].iloc[best := int(likeness.argmax())]
            rows.append((module, name, readable(name), int(shared[best]), size))
    return pd.DataFrame(rows, columns=["module", "pathway", "label", "n_shared", "n_genes"])


def pathway_parts(study: Study, sets: Sets, genes: pd.DataFrame | None) -> tuple[dict[str, Any], np.ndarray]:
    """The fields of an `Analysis`, and the samples' scores: of thousands, for the strongest pathways only."""
    table, scores, order = tested_pathways(study, sets)
    drawn = np.unique(np.linspace(0, len(scores) - 1, _MOST_DRAWN).round().astype(int))
    rows = leading(table).index
    shown = pd.DataFrame(
        scores[np.ix_(drawn, order[rows])].round(3), index=study.samples[drawn], columns=rows.astype(str)
    )
    parts = {"pathways": table, "pathway_scores": shown}
    if genes is not None and len(names := _module_names(genes, sets, study.genes)):
        parts["module_names"] = names
    return parts, scores[:, order[: max(_MOST_SCORES // len(scores), _N_LEADING)]].round(3)
