"""Which genes and gene sets matter."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._errors import ArgumentError
from ..evaluation import Contributions, DifferentialExpression, Enrichment, GeneSetTest, ShortSignature
from ..evaluation._engine._study import checked_count
from ..evaluation._performance._performance import METRIC_NAMES
from ..models._signature._signature import Signature
from ._source import Source, find, with_genes
from ._style import BLUE, GREY, INK, PALE, RED, SMALL, canvas, intervals, label_rows, legend, plain, points, say

_MAX_ROWS = 200
_MAX_VOLCANO_LABELS = 14


def sign_entries(signature: Signature) -> list[tuple[Line2D, str]]:
    """What the colour of a negative and of a positive weight means, for a legend."""
    classes = signature.classes
    if len(classes) == 2:
        meanings = [f"Towards “{plain(name, 16)}”" for name in classes]
    elif classes:
        meanings = ["Against its class", "For its class"]
    else:
        what = "risk" if signature.kind == "survival" else "value"
        meanings = [f"Lower {what}", f"Higher {what}"]
    return [
        (Line2D([], [], marker="o", linestyle="", color=color), meaning)
        for color, meaning in zip((BLUE, RED), meanings, strict=True)
    ]


def _minus_log10(p_values: pd.Series) -> pd.Series:
    return -np.log10(p_values.clip(lower=1e-300))


def weights(source: Source, key: str | None = None, *, n_genes: int = 20, ax: Axes | None = None) -> Axes:
    """The `n_genes` largest effects in the model of `tl.analyze`, with their 95% range over halves of the cohort.

    An effect is the weight times the gene's standard deviation. Beyond two classes each row names its class.
    A gene whose weight is mostly borrowed is hollow, and has no range.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.analyze(adata, "outcome", n_permutations=1, n_repeats=1, protocol="paper")
    >>> len(nb.pl.weights(adata, n_genes=5).get_yticklabels())
    5
    """
    genes, _, signature = with_genes(source, key)
    top = genes.head(checked_count(n_genes, "genes", high=_MAX_ROWS))
    ax = canvas(ax, "Genes with the largest effect", n_rows=len(top))
    if top.empty:
        return say(ax, "No gene has a weight.")
    notes = [plain(name, 16) for name in top["class"]] if len(signature.classes) > 2 else []
    rows = label_rows(ax, top["gene"], notes=notes, width=18)
    effects = top[["weight", "weight_low", "weight_high"]].mul(top["effect"] / top["weight"], axis=0)
    ax.axvline(0, color=GREY, linewidth=1)
    for color, side in [(BLUE, top["effect"] < 0), (RED, top["effect"] >= 0)]:
        intervals(ax, rows[side], effects[side], color=color)
    entries = sign_entries(signature)
    if (borrowed := top["weight_low"].isna()).any():
        ax.plot(top["effect"][borrowed], rows[borrowed], "o", color="white", markersize=2.5)
        ring = Line2D([], [], marker="o", linestyle="", color=GREY, markerfacecolor="white", markeredgewidth=1.5)
        entries.append((ring, "Mostly borrowed"))
    ax.set_xlabel("Change in score per standard deviation")
    legend(ax, entries)
    return ax


def panel_sizes(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The cross-validated score of short signatures from 5 to 100 genes, beside that of the full model.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.short_signature(adata, "outcome", 10, n_repeats=1)
    >>> nb.pl.panel_sizes(adata).get_xlabel()
    'Marker genes'
    """
    result = find(source, key, ShortSignature)
    table, name = result.sizes, METRIC_NAMES[result.metric]
    if table is None:
        raise ArgumentError("This result was stored without panels of other sizes. Run the analysis again.")
    ax, sizes = canvas(ax, f"{name} by the size of the panel"), table["n_genes"]
    band = ax.fill_between(sizes, table["ci_low"], table["ci_high"], color=BLUE, alpha=0.15, linewidth=0)
    (curve,) = ax.plot(sizes, table["score"], "o-", color=BLUE, linewidth=1.8, markersize=4)
    (saved,) = ax.plot(result.n_genes, result.score, "D", color=RED, markersize=6.5)
    full = ax.axhline(result.full_score, color=INK, linewidth=1.2, linestyle="--")
    ax.set(xscale="log", xlabel="Marker genes", ylabel=f"{name}, with 95% interval")
    ticks = [size for size in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000) if sizes.min() <= size <= sizes.max()]
    ax.set_xticks(ticks, map(str, ticks))
    ax.minorticks_off()
    legend(ax, [((band, curve), "Panels"), (saved, "Saved panel"), (full, "Full model")])
    return ax


def contributions(source: Source, key: str | None = None, *, n_genes: int = 15, ax: Axes | None = None) -> Axes:
    """The `n_genes` that move one sample's score most, from `tl.contributions`.

    The title gives the score, and the axis label what all other genes and the intercept add to it.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.short_signature(adata, "outcome", 10, n_repeats=1)
    >>> nb.tl.contributions(adata, nb.get.result(adata, "short_signature"), "sample1")
    >>> len(nb.pl.contributions(adata).patches)
    10
    """
    result = find(source, key, Contributions)
    top = result.table.head(checked_count(n_genes, "genes", high=_MAX_ROWS))
    ax = canvas(ax, f"{plain(result.sample, 20)}: score {result.score:+.3g}", n_rows=len(top))
    parts = top["contribution"]
    ax.barh(label_rows(ax, top["gene"], width=18), parts, height=0.65, color=np.where(parts > 0, RED, BLUE))
    ax.axvline(0, color=GREY, linewidth=1)
    ax.set_xlabel(
        f"Contribution towards “{plain(result.towards, 18)}”\n"
        f"Other genes and the intercept: {result.score - parts.sum():+.3g}"
    )
    return ax


def _name_in_margins(ax: Axes, named: pd.DataFrame) -> None:
    """Labels stand in a column on either side, so none covers another or a point."""
    sides = [(0.19, "right", 1, named[named["x"] < 0]), (0.81, "left", 0, named[named["x"] >= 0])]
    for edge, align, line_start, side in sides:
        for place, row in enumerate(side.itertuples()):
            line = {"arrowstyle": "-", "color": PALE, "linewidth": 0.6, "relpos": (line_start, 0.5)}
            ax.annotate(
                plain(row.Index, 10),
                (row.x, row.y),
                (edge, 0.97 - 0.065 * place),
                textcoords="axes fraction",
                ha=align,
                va="center",
                color=INK,
                fontsize=SMALL - 1,
                arrowprops=line,
                zorder=1,
            )


def volcano(
    source: Source, key: str | None = None, *, fdr: float = 0.05, n_genes: int = 10, ax: Axes | None = None
) -> Axes:
    """Fold changes against p-values, from `tl.limma` or `tl.differential_expression`.

    Genes that pass `fdr` are coloured, and the `n_genes` with the smallest p-values are named. A joint test
    of several coefficients shows each gene's largest.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.differential_expression(adata, "~ outcome")
    >>> len(nb.pl.volcano(adata, n_genes=3).texts)
    3
    """
    if not 0 < fdr <= 1:
        raise ArgumentError(f"fdr is {fdr!r}. Use a rate above 0 and at most 1, such as 0.05.")
    n_genes = checked_count(n_genes, "genes", low=0, high=_MAX_VOLCANO_LABELS)
    result = find(source, key, DifferentialExpression)
    table = result.table.dropna(subset="P.Value").sort_values("P.Value", kind="stable")
    changes = table.filter(regex=r"^(logFC|Coef\d+)$").fillna(0).to_numpy()
    largest = changes[np.arange(len(table)), np.abs(changes).argmax(axis=1)]
    genes = pd.DataFrame({"x": largest, "y": _minus_log10(table["P.Value"])})
    ax = canvas(ax, f"Test of {plain(result.tested, 30)}")
    passes, entries = table["adj.P.Val"] <= fdr, []
    for name, color, chosen in [
        (f"FDR > {fdr:g}", PALE, ~passes),
        ("Down", BLUE, passes & (genes["x"] < 0)),
        ("Up", RED, passes & (genes["x"] >= 0)),
    ]:
        drawn = points(ax, genes["x"][chosen], genes["y"][chosen], color=color)
        entries.append((drawn, f"{name} ({chosen.sum():,})" if color != PALE else name))
    reach = (np.abs(largest).max(initial=0) or 1) * (1.7 if n_genes else 1.05)
    ax.set(xlim=(-reach, reach), ylabel="−log₁₀ p")
    ax.set_xlabel("log fold change" if "logFC" in table else "Largest log fold change")
    _name_in_margins(ax, genes.head(n_genes))
    legend(ax, entries)
    return ax


def enrichment(source: Source, key: str | None = None, *, n_sets: int = 15, ax: Axes | None = None) -> Axes:
    """The `n_sets` gene sets of `tl.enrich`, `tl.camera` or `tl.fry` with the smallest p-values.

    Beside each stands how many of its genes overlap, or its size and direction. Where there are no p-values,
    the bars show the fold enrichment.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=100)
    >>> nb.tl.enrich(adata, {"first": ["G1", "G2", "G3"]}, ["G1", "G2"])
    >>> nb.pl.enrichment(adata).texts[0].get_text()
    '2 of 3'
    """
    result = find(source, key, Enrichment, GeneSetTest)
    table = result.table.rename(columns={"FDR": "fdr"})
    top = table.head(checked_count(n_sets, "gene sets", high=_MAX_ROWS))
    ax = canvas(ax, "Gene sets", n_rows=len(top))
    if top.empty:
        return say(ax, "No gene set was tested.")
    if isinstance(result, GeneSetTest):
        names, notes = list(top.index), [f"{row.NGenes} genes, {row.Direction.lower()}" for row in top.itertuples()]
    else:
        grouped = table["group"].nunique() > 1
        names = [f"{row.group}: {row.gene_set}" if grouped else row.gene_set for row in top.itertuples()]
        notes = [f"{row.overlap} of {row.set_size}" for row in top.itertuples()]
    rows = label_rows(ax, names, notes=notes, width=28)
    if isinstance(result, Enrichment) and top["fdr"].isna().all():
        ax.barh(rows, top["fold_enrichment"], height=0.65, color=BLUE)
        ax.set_xlabel("Overlap, over that of random genes")
        return ax
    ax.barh(rows, _minus_log10(top["fdr"]), height=0.65, color=np.where(top["fdr"] <= 0.05, BLUE, PALE))
    ax.set_xlabel("−log₁₀ FDR")
    legend(ax, [(ax.axvline(-np.log10(0.05), color=INK, linewidth=1, linestyle=":"), "FDR = 0.05")])
    return ax
