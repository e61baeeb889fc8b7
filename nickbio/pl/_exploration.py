"""Figures of the analyses that need no outcome."""

from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .. import get
from .._errors import ArgumentError
from ..evaluation import Clustering, Coexpression, Duplicates, PrincipalComponents
from ._source import Source, find
from ._style import BLUE, INK, MAX_GROUPS, canvas, grouped_points, label_rows, legend, legend_rows, points, say

_MAX_NAMED_PAIRS = 20


def coexpression(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The levels of correlation among gene pairs, by their closeness in the network: the paper's Figure 1.

    The number of sampled pairs stands on the right.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=100)
    >>> nb.tl.coexpression(adata, n_pairs=200, n_permutations=1)
    >>> nb.pl.coexpression(adata).get_yticklabels()[0].get_text()
    'adjacent'
    """
    result = find(source, key, Coexpression)
    table = result.table
    ax = canvas(ax, "Co-expression by closeness", n_rows=len(table) + 2)
    rows = label_rows(ax, table["population"], notes=[f"{n:,}" for n in table["n_pairs"]])
    shares = result.levels.pivot(index="population", columns=["lower", "upper"], values="share")
    shares = shares.loc[table["population"]].sort_index(axis=1)
    starts, colors = shares.cumsum(axis=1) - shares, colormaps["YlGnBu"](np.linspace(0.15, 1, shares.shape[1]))
    entries = [
        (ax.barh(rows, shares[level], left=starts[level], height=0.75, color=color), "{:g}–{:g}".format(*level))
        for level, color in zip(shares, colors, strict=True)
    ]
    ax.set(xlim=(0, 1), xlabel="Share of pairs at each level of |r|")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    legend(ax, entries)
    return ax


def _sample_groups(source: Source, color: str, samples: pd.Series) -> pd.Series:
    if not isinstance(source, AnnData):
        raise ArgumentError(f"color={color!r} names a column of .obs, so give the AnnData, not the result.")
    labels = get.column(source, color).astype(object).reindex(samples)
    if labels.nunique() >= MAX_GROUPS:
        raise ArgumentError(
            f"{color!r} has {labels.nunique():,} levels, too many to tell apart. Choose a column with fewer "
            f"than {MAX_GROUPS}."
        )
    return labels.map(str).where(labels.notna(), "unknown")


def pca(
    source: Source,
    key: str | None = None,
    *,
    kind: Literal["scores", "variance"] = "scores",
    color: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The samples on the first two components of `tl.pca`, or with `kind="variance"` what each explains.

    `color` names a column of `.obs` whose levels colour the samples.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=60)
    >>> nb.tl.pca(adata, 5)
    >>> nb.pl.pca(adata, color="outcome").get_xlabel()
    'PC1 (...% of variance)'
    """
    if kind not in ("scores", "variance"):
        raise ArgumentError(f"kind is {kind!r}. Use 'scores' or 'variance'.")
    result = find(source, key, PrincipalComponents)
    groups = None if color is None else _sample_groups(source, color, result.scores["sample"])
    ratios = result.variance_ratio
    title = "Principal components" + (f" (β = {result.beta:g})" if result.beta else "")
    ax = canvas(ax, title, n_rows=legend_rows(0 if groups is None else groups.nunique()))
    if kind == "variance":
        numbers = np.arange(1, len(ratios) + 1)
        each = ax.bar(numbers, ratios, color=BLUE)
        (total,) = ax.plot(numbers, ratios.cumsum(), ".-", color=INK, linewidth=1.2, markersize=4)
        ax.set(xlabel="Component", ylabel="Variance explained", xlim=(0.4, len(ratios) + 0.6))
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        legend(ax, [(each, "Each"), (total, "Cumulative")])
        return ax
    xy = result.scores.reindex(columns=["PC1", "PC2"], fill_value=0.0).to_numpy()
    if groups is None:
        points(ax, *xy.T)
    else:
        grouped_points(ax, {name: xy[groups == name] for name in sorted(groups.unique())})
    for axis, name, ratio in zip((ax.xaxis, ax.yaxis), ("PC1", "PC2"), ratios, strict=False):
        axis.set_label_text(f"{name} ({ratio:.1%} of variance)")
    return ax


def clusters(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The clusters of `tl.cluster`, on the first two principal components of what was clustered.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=60)
    >>> nb.tl.cluster(adata, 3)
    >>> len(nb.pl.clusters(adata).get_legend().get_texts())
    3
    """
    result = find(source, key, Clustering)
    title = f"Clusters of {result.axis} (silhouette {result.silhouette:.2f})"
    ax = canvas(ax, title, n_rows=legend_rows(result.n_clusters))
    members = result.table.groupby(result.table["cluster"].astype(int))[["PC1", "PC2"]]
    grouped_points(ax, {f"{number} (n = {len(xy):,})": xy.to_numpy() for number, xy in members})
    ax.set(xlabel="PC1", ylabel="PC2")
    return ax


def duplicates(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The correlation of each pair that `tl.find_duplicates` matched; beyond 20 pairs, a histogram.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=30, n_genes=60)
    >>> adata.X[1] = adata.X[0]
    >>> nb.tl.find_duplicates(adata)
    >>> nb.pl.duplicates(adata).get_yticklabels()[0].get_text()
    'sample1 = sample2'
    """
    table = find(source, key, Duplicates).table.sort_values("correlation", ascending=False)
    named = len(table) <= _MAX_NAMED_PAIRS
    ax = canvas(ax, f"Matched pairs: {len(table):,}", n_rows=len(table) if named else 12)
    if table.empty:
        return say(ax, "No two samples look like the same patient.")
    if named:
        rows = label_rows(ax, [f"{row.sample} = {row.match}" for row in table.itertuples()], width=30)
        ax.plot(table["correlation"], rows, "o", color=BLUE, markersize=5.5)
    else:
        ax.hist(table["correlation"].clip(upper=1), 25, range=(0.5, 1), color=BLUE, edgecolor="white")
        ax.set_ylabel("Pairs")
        ax.locator_params(axis="y", integer=True)
    ax.set(xlabel="Correlation of the two profiles", xlim=(0.48, 1.02))
    return ax
