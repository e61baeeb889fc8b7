"""The hypergeometric test of gene lists against gene sets."""

import warnings
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse, stats

from .._errors import ArgumentError, GeneError


def enrichment(
    genes: Iterable[str] | Mapping[str, Iterable[str]],
    gene_sets: Mapping[str, Iterable[str]],
    universe: Iterable[str],
    *,
    min_size: int = 2,
    max_size: int | None = None,
) -> pd.DataFrame:
    """Test which gene sets are over-represented in a list of genes, or in each of several lists.

    With n genes in the universe, K of them in a set and m in the list, the p-value of an overlap of k is
    Σ_{j ≥ k} C(K, j) C(n - K, m - j) / C(n, m). The FDR covers every list and set, those with no overlap too.

    Parameters
    ----------
    genes
        One list, or a mapping from the name of each group to its genes.
    gene_sets
        A mapping from the name of each set to its genes.
    universe
        The genes that could have been listed. All others are ignored.
    min_size, max_size
        Test only sets with this many genes in the universe.

    Returns
    -------
    The `table` of :class:`nickbio.evaluation.Enrichment`.

    Examples
    --------
    >>> table = nb.stats.enrichment(["A", "B"], {"pathway": ["A", "B", "C"]}, list("ABCDE"))
    >>> table[["gene_set", "overlap", "p_value"]]
      gene_set  overlap  p_value
    0  pathway        2      0.3
    """
    measured = pd.Index(list(universe)).unique()
    groups = as_lists(genes if isinstance(genes, Mapping) else {"genes": genes})
    sets = as_lists(gene_sets)
    in_group = membership(groups, measured, "genes to test")
    in_set = membership(sets, measured, "genes of the gene sets")
    if unknown := [gene for members in groups.values() for gene in members if gene not in measured]:
        warnings.warn(
            f"{len(unknown)} of the genes to test were not measured and are left out, such as {unknown[:3]}.",
            stacklevel=2,
        )

    set_sizes = in_set.sum(axis=1)
    tested = np.flatnonzero((set_sizes >= min_size) & (set_sizes <= (max_size or len(measured))))
    if not tested.size:
        raise GeneError(
            f"No gene set has between {min_size} and {max_size or len(measured)} measured genes: they have "
            f"{set_sizes.min()} to {set_sizes.max()}. Change min_size or max_size."
        )
    in_set, set_sizes = in_set[tested], set_sizes[tested]
    names, set_names = measured.astype(str).to_numpy(), np.array(list(sets), dtype=object)[tested]

    tables = []
    for row, group in enumerate(groups):
        members = in_group[[row]].indices
        hits = in_set[:, members].sorted_indices()
        overlaps = np.split(names[members][hits.indices], hits.indptr[1:-1])
        tables.append(
            pd.DataFrame(
                {
                    "group": group,
                    "gene_set": set_names,
                    "overlap": hits.sum(axis=1),
                    "group_size": members.size,
                    "set_size": set_sizes,
                    "genes": [", ".join(overlap) for overlap in overlaps],
                }
            )
        )
    table = pd.concat(tables, ignore_index=True)
    table["expected"] = table["group_size"] * table["set_size"] / len(measured)
    table["fold_enrichment"] = table["overlap"] / table["expected"]
    # The tail is slow, and large collections repeat the same three counts many times.
    counts, position = np.unique(table[["overlap", "set_size", "group_size"]], axis=0, return_inverse=True)
    tails = stats.hypergeom.sf(counts[:, 0] - 1, len(measured), counts[:, 1], counts[:, 2])
    table["p_value"] = tails[position.ravel()]
    table["fdr"] = stats.false_discovery_control(table["p_value"])
    table["genes"] = table.pop("genes")
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def as_lists(named: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    for name, members in named.items():
        if isinstance(members, str):
            raise ArgumentError(f"{name!r} is the single text {members[:40]!r}. Give a list of genes.")
    return {str(name): list(dict.fromkeys(members)) for name, members in named.items()}


def membership(lists: dict[str, list[str]], measured: pd.Index, what: str) -> sparse.csr_array:
    """Mark the measured genes of each list, in a lists x genes matrix."""
    listed = [gene for members in lists.values() for gene in members]
    if not listed:
        raise GeneError(f"There are no {what}. Give at least one gene.")
    rows = np.repeat(np.arange(len(lists)), [len(members) for members in lists.values()])
    columns = measured.get_indexer(pd.Index(listed))
    found = columns >= 0
    # A few ids agree by accident between species, or between symbols in another letter case.
    if np.unique(columns[found]).size < 0.01 * min(len(measured), len(set(listed))):
        raise GeneError(
            f"Almost none of the {what} were measured: they look like {listed[:3]} and the measured genes "
            f"like {list(islice(measured, 3))}. Use the same kind of identifier on both sides."
        )
    ones = np.ones(found.sum(), dtype=np.int64)
    return sparse.csr_array((ones, (rows[found], columns[found])), shape=(len(lists), len(measured)))
