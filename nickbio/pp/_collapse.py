"""From probes to genes."""

import os
import warnings
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .. import get, io
from .._errors import GeneError
from ..get._matrices import matrix
from ..stats._values._missing import MAX_MISSING

_METHODS = {
    "mean": "the mean of its probes",
    "median": "the median of its probes",
    "sum": "the sum of its probes",
    "max_mean": "its probe with the highest mean",
    "max_variance": "its probe with the highest variance",
}
KINDS = ("symbol", "entrez", "ensembl")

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
    theirs, ours = (
        index.str.lower().str.replace(r"^x(?=\d)", "", regex=True).str.replace(r"\W", ".", regex=True)
        for index in (genes.index, probes)
    )
    if theirs.is_unique:
        rows = np.where(rows >= 0, rows, theirs.get_indexer(ours))
    if (rows >= 0).sum() < max(1, min(len(probes), len(genes)) / 20):
        raise GeneError(
            f"The probe table lists only {(rows >= 0).sum()} of {len(probes):,} features. The data have "
            f"{', '.join(probes[:5])}; the table has {', '.join(genes.index[:5])}. Is it the right platform?"
        )
    return genes.reset_index(drop=True).reindex(rows)


def _pooled(values: Any, membership: sparse.csr_array, *, mean: bool) -> Any:
    """The mean or sum of the probes of each gene that were measured in each sample."""
    if sparse.issparse(values) and not np.isnan(values.data).any():
        return sparse.csr_matrix((values @ membership).multiply(1 / membership.sum(axis=0) if mean else 1))
    values = values.toarray() if sparse.issparse(values) else np.asarray(values)
    measured = ~np.isnan(values)
    sizes = measured @ membership
    return (np.where(measured, values, 0.0) @ membership) / np.where(sizes > 0, sizes if mean else 1, np.nan)


def _median(values: Any, pairs: pd.DataFrame) -> Any:
    def of_dense(block: np.ndarray) -> np.ndarray:
        by_probe = pd.DataFrame(block[:, pairs["probe"]].T.astype(float))
        return by_probe.groupby(pairs["gene"].to_numpy()).median().to_numpy().T

    if not sparse.issparse(values):
        return of_dense(np.asarray(values))
    values = values.tocsr()
    blocks = (of_dense(values[start : start + 256].toarray()) for start in range(0, values.shape[0], 256))
    return sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")


def _best_probes(values: Any, pairs: pd.DataFrame, method: str) -> pd.DataFrame:
    values = values.tocsc() if sparse.issparse(values) else np.asarray(values)
    scores, patchy = [], []
    for start in range(0, values.shape[1], 1024):
        block = values[:, start : start + 1024]
        frame = pd.DataFrame(block.toarray() if sparse.issparse(block) else block, dtype=float)
        scores.append(frame.mean() if method == "max_mean" else frame.var(ddof=0))
        patchy.append(frame.isna().mean() > MAX_MISSING)
    # A probe that is often missing would cost the gene its place, so it is chosen last.
    ranked = pairs.assign(patchy=np.concatenate(patchy)[pairs["probe"]], score=-np.concatenate(scores)[pairs["probe"]])
    return ranked.sort_values(["gene", "patchy", "score", "name"]).drop_duplicates("gene")


def merge_features(adata: AnnData, genes: pd.Series, method: str) -> AnnData:
    """Make one feature of each gene. `genes` is indexed by the position of the feature in `adata`."""
    if method not in _METHODS:
        raise GeneError(f"method is {method!r}. Use one of {', '.join(_METHODS)}.")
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

    def merge(values: Any) -> Any:
        return _median(values, pairs) if method == "median" else _pooled(values, membership, mean=method != "sum")

    used: list[list[str]] = [[] for _ in names]
    for gene, name in zip(pairs["gene"], pairs["name"], strict=True):
        used[gene].append(name)
    if len(adata.varp):
        warnings.warn(
            f"The features have changed, so .varp ({', '.join(adata.varp)}) is dropped. Add the network again.",
            stacklevel=3,
        )
    return AnnData(
        merge(matrix(adata, None)),
        obs=adata.obs.copy(),
        var=pd.DataFrame({"probes": ["///".join(probes) for probes in used]}, index=list(names)),
        uns=deepcopy(dict(adata.uns)),
        obsm={key: value.copy() for key, value in adata.obsm.items()},
        obsp={key: value.copy() for key, value in adata.obsp.items()},
        layers={key: merge(layer) for key, layer in adata.layers.items() if key is not None},
    )


def collapse_probes(
    adata: AnnData,
    mapping: ProbeMapping | None = None,
    *,
    method: Literal["mean", "median", "sum", "max_mean", "max_variance"] = "mean",
    ids: Literal["symbol", "entrez", "ensembl"] | None = None,
    multi_gene: Literal["drop", "first", "all"] = "drop",
) -> AnnData:
    """Turn probes into genes. Take logs first.

    Missing values are skipped. A sample gets the same values alone as in a batch, but for the two `"max_"`
    methods, which choose one probe for the whole cohort, without seeing any outcome.

    Parameters
    ----------
    adata
        Samples x probes. Layers are collapsed in the same way as `.X`.
    mapping
        A file for :func:`nickbio.io.read_platform`, such a frame, or a series or dict from probe to gene.
        By default the annotation in `.var`.
    method
        The mean, median or (for raw counts) sum of a gene's probes, or its probe with the highest mean or variance.
    ids
        The gene ids to take from a table that has several kinds; by default the first kind that it has.
    multi_gene
        Whether a probe with several genes is dropped, or counts for the first or for all of them.

    Returns
    -------
    A new AnnData of samples x genes. `.var["probes"]` holds the probes used, joined by `///`.

    Examples
    --------
    >>> from anndata import AnnData
    >>> probes = AnnData(pd.DataFrame({"p1": [1.0], "p2": [3.0], "p3": [5.0]}, index=["s1"]))
    >>> nb.pp.collapse_probes(probes, {"p1": "TP53", "p2": "TP53", "p3": "MYC"}).to_df()
        MYC  TP53
    s1  5.0   2.0
    """
    if multi_gene not in {"drop", "first", "all"}:
        raise GeneError(f"multi_gene is {multi_gene!r}. Use 'drop', 'first' or 'all'.")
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
    collapsed = merge_features(adata, genes, method)

    lost = {
        "are not in the probe table": listed.isna().sum(),
        "have no gene": (listed == "").sum(),
        "match several genes": several.sum() if multi_gene == "drop" else 0,
    }
    detail = (
        f"{genes.index.nunique():,} of {len(probes):,} probes gave {collapsed.n_vars:,} genes, each {_METHODS[method]}."
    )
    if reasons := [f"{count:,} {reason}" for reason, count in lost.items() if count]:
        detail += f" Of the rest, {', '.join(reasons)}."
    get.record_step(collapsed, "collapse_probes", detail, params={"method": method, "multi_gene": multi_gene})
    return collapsed
