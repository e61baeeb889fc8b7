"""From probes to genes."""

import os
import warnings
from collections.abc import Mapping
from copy import deepcopy
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .. import get, io
from .._errors import ArgumentError, GeneError
from .._typing import Matrix
from ..get._matrices import matrix
from ..get._steps import recorded_logs
from ..notes._values import COLLAPSED, PROBES_AMBIGUOUS, PROBES_UNLISTED, PROBES_WITHOUT_GENE
from ..stats._values._counts import LENGTHS
from ..stats._values._dense import as_array
from ..stats._values._missing import MAX_MISSING

IdKind = Literal["symbol", "entrez", "ensembl"]
KINDS: tuple[IdKind, ...] = ("symbol", "entrez", "ensembl")

ProbeMapping: TypeAlias = str | os.PathLike[str] | pd.DataFrame | pd.Series | Mapping[str, str]


def _as_genes(mapping: ProbeMapping, ids: str | None, *, is_given: bool) -> pd.Series:
    if isinstance(mapping, str | os.PathLike):
        mapping = io.read_platform(mapping)
    if not isinstance(mapping, pd.DataFrame):
        mapping = pd.Series(mapping, dtype=object).to_frame("to")
    if isinstance(mapping.index, pd.RangeIndex) and mapping.shape[1] > 1:
        mapping = mapping.set_index(mapping.columns[0])
    if mapping.shape[1] == 1 and is_given:
        # A lone column holds the genes, whatever it is called.
        mapping = pd.DataFrame(dict.fromkeys(KINDS, mapping.iloc[:, 0].to_numpy()), index=mapping.index)
    for kind in [ids] if ids else KINDS:
        if (genes := io.probe_genes(mapping, kind)) is not None:
            return genes.set_axis(genes.index.astype(str))
    raise GeneError(
        f"No column names the {ids or 'gene'} of each probe; the columns are {list(mapping.columns)[:20]}. "
        "Give a probe table with a `symbol` or `entrez` column, such as the platform's GPL file."
    )


def _look_up(genes: pd.Series, probes: pd.Index) -> pd.Series:
    """Give each probe's genes; missing where the table does not list the probe."""
    if genes.index.equals(probes):
        return genes
    if genes.index.has_duplicates:  # one row for each probe and gene, as annotation packages give
        genes = genes.groupby(level=0, sort=False).agg(
            lambda cells: "///".join(dict.fromkeys(filter(None, "///".join(cells).split("///"))))
        )
    rows = genes.index.get_indexer(probes)
    # R's read.table turns 1007_s_at into X1007_s_at, and GEO's ids sometimes differ in case.
    if (unknown := rows < 0).any():
        theirs, ours = (
            index.str.lower().str.replace(r"^x(?=\d)", "", regex=True).str.replace(r"\W", ".", regex=True)
            for index in (genes.index, probes[unknown])
        )
        if theirs.is_unique:
            rows[unknown] = theirs.get_indexer(ours)
    if (rows >= 0).sum() < max(1, min(len(probes), len(genes)) / 20):
        raise GeneError(
            f"The probe table lists only {(rows >= 0).sum()} of {len(probes):,} features. The data have "
            f"{', '.join(probes[:5])}; the table has {', '.join(genes.index[:5])}. Is it the right platform?"
        )
    return genes.reset_index(drop=True).reindex(rows)


def _pooled(values: Matrix, membership: sparse.csr_array, *, mean: bool) -> Matrix:
    """The mean or sum of the probes of each gene that were measured in each sample."""
    if sparse.issparse(values) and not np.isnan(values.data).any():
        sums = values @ membership
        return sparse.csr_matrix(sums.multiply(1 / membership.sum(axis=0)) if mean else sums)
    values = as_array(values)
    measured = ~np.isnan(values)
    sizes = measured @ membership
    sums = np.where(measured, values, 0.0) @ membership
    return sums / np.where(sizes > 0, sizes if mean else 1, np.nan)


def _merged_lengths(adata: AnnData, membership: sparse.csr_array) -> np.ndarray:
    """A gene's length in a sample is the mean of its transcripts', weighted by their molecules."""
    kept = (recorded_logs(adata, None) or {}).get("counts")
    counts, lengths = as_array(matrix(adata, kept if kept in adata.layers else None)), as_array(matrix(adata, LENGTHS))
    known = (counts > 0) & (lengths > 0)
    molecules = np.divide(counts, lengths, out=np.zeros(counts.shape), where=known) @ membership
    return (np.where(known, counts, 0) @ membership) / np.where(molecules > 0, molecules, np.nan)


def _median(values: Matrix, pairs: pd.DataFrame) -> Matrix:
    def of_dense(block: np.ndarray) -> np.ndarray:
        by_probe = pd.DataFrame(block[:, pairs["probe"]].T.astype(float))
        return by_probe.groupby(pairs["gene"].to_numpy()).median().to_numpy().T

    if not sparse.issparse(values):
        return of_dense(np.asarray(values))
    rows = sparse.csr_array(values)
    blocks = (of_dense(rows[start : start + 256].toarray()) for start in range(0, rows.shape[0], 256))
    return sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")


def _best_probes(values: Matrix, pairs: pd.DataFrame, method: str) -> pd.DataFrame:
    values = sparse.csc_array(values) if sparse.issparse(values) else np.asarray(values)
    scores, patchy = [], []
    for start in range(0, values.shape[1], 1024):
        block = values[:, start : start + 1024]
        frame = pd.DataFrame(as_array(block), dtype=float)
        scores.append(frame.mean() if method == "max_mean" else frame.var(ddof=0))
        patchy.append(frame.isna().mean() > MAX_MISSING)
    # A probe that is often missing would cost the gene its place, so it is chosen last.
    ranked = pairs.assign(patchy=np.concatenate(patchy)[pairs["probe"]], score=-np.concatenate(scores)[pairs["probe"]])
    return ranked.sort_values(["gene", "patchy", "score", "name"]).drop_duplicates("gene")


def merge_features(adata: AnnData, genes: pd.Series, method: str) -> AnnData:
    """Make one feature of each gene. `genes` is indexed by the position of the feature in `adata`."""
    if method not in COLLAPSED:
        raise ArgumentError(f"method is {method!r}. Use one of {', '.join(COLLAPSED)}.")
    codes, names = pd.factorize(genes, sort=True)
    pairs = pd.DataFrame({"probe": genes.index, "gene": codes, "name": adata.var_names[genes.index]})
    if method.startswith("max_"):
        if (repeated := pairs["name"][pairs.duplicated(["gene", "name"])]).size:
            raise GeneError(
                f"The id {repeated.iloc[0]!r} repeats, so the row that {method!r} chose could not be found again "
                "in new data. Use 'mean' or 'median'."
            )
        pairs = _best_probes(matrix(adata, None), pairs, method)
    membership = sparse.csr_array(
        (np.ones(len(pairs)), (pairs["probe"], pairs["gene"])), shape=(adata.n_vars, len(names))
    )

    def merge(values: Matrix) -> Matrix:
        return _median(values, pairs) if method == "median" else _pooled(values, membership, mean=method != "sum")

    used: list[list[str]] = [[] for _ in names]
    for gene, name in zip(pairs["gene"], pairs["name"], strict=True):
        used[gene].append(name)
    if len(adata.varp):
        warnings.warn(
            f"The features have changed, so .varp ({', '.join(adata.varp)}) is dropped. Add the network again.",
            stacklevel=4,
        )
    layers = {key: merge(layer) for key, layer in adata.layers.items() if key not in (None, LENGTHS)}
    if LENGTHS in adata.layers:
        layers[LENGTHS] = _merged_lengths(adata, membership)
    return AnnData(
        merge(matrix(adata, None)),
        obs=adata.obs.copy(),
        var=pd.DataFrame({"probes": ["///".join(probes) for probes in used]}, index=list(names)),
        uns=deepcopy(dict(adata.uns)),
        obsm={key: value.copy() for key, value in adata.obsm.items()},
        obsp={key: value.copy() for key, value in adata.obsp.items()},
        layers=layers,
    )


def collapsed(
    adata: AnnData, mapping: ProbeMapping | None, *, method: str, ids: str | None = None, multi_gene: str = "drop"
) -> AnnData:
    if multi_gene not in {"drop", "first", "all"}:
        raise ArgumentError(f"multi_gene is {multi_gene!r}. Use 'drop', 'first' or 'all'.")
    probes = adata.var_names
    table = adata.var if mapping is None else mapping
    listed = _look_up(_as_genes(table, ids, is_given=mapping is not None), probes)
    cells = listed.reset_index(drop=True).fillna("").astype(str)
    several = cells.str.contains("///")
    genes = cells[cells != ""].str.split("///").explode()
    if multi_gene != "all":
        genes = genes[~genes.index.duplicated(keep="first" if multi_gene == "first" else False)]
    if genes.empty:
        raise GeneError(f"None of the {len(probes):,} probes has one gene in the probe table. Check the table.")
    merged = merge_features(adata, genes, method)

    lost = {
        PROBES_UNLISTED: listed.isna().sum(),
        PROBES_WITHOUT_GENE: (listed == "").sum(),
        PROBES_AMBIGUOUS: several.sum() if multi_gene == "drop" else 0,
    }
    notes = [COLLAPSED[method](n_used=genes.index.nunique(), n_probes=len(probes), n_genes=merged.n_vars)]
    notes += [kind(n=count) for kind, count in lost.items() if count]
    get.record_step(merged, "collapse_probes", notes, params={"method": method, "multi_gene": multi_gene})
    return merged
