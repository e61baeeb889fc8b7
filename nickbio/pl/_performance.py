"""How well held-out samples were predicted."""

import textwrap
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from .._errors import ArgumentError
from ..evaluation import Performance, Predictions
from ..evaluation._performance._performance import METRIC_NAMES
from ._source import Source, find
from ._style import (
    BLUE,
    GREY,
    INK,
    MAX_GROUPS,
    PALETTE,
    SMALL,
    canvas,
    grouped_points,
    label_rows,
    legend,
    legend_rows,
    plain,
    points,
)
from ._words import follow_up_label, time_words

_MAX_NUMBERED_CLASSES = 12
_MAX_NAMED_CLASSES = 30


def table_of(result: Performance, name: str, needs: str) -> pd.DataFrame:
    if getattr(result, name) is None:
        raise ArgumentError(f"This result has no {name} table, which needs {needs}. Try `pl.predictions`.")
    return getattr(result, name)


def headline(result: Performance) -> str:
    return f"{METRIC_NAMES[result.metric]} {result.score:.3f} ({result.ci[0]:.3f} to {result.ci[1]:.3f})"


def _unit_square(ax: Axes, xlabel: str, ylabel: str) -> None:
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=xlabel, ylabel=ylabel)


def roc(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The ROC curve of `tl.analyze`, `tl.cross_validate` or `tl.validate`; one a class beyond two classes.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.pl.roc(adata).get_xlabel()
    'False positive rate'
    """
    result = find(source, key, Performance)
    curves = list(table_of(result, "roc", "a target with classes").groupby("class", sort=False, observed=True))
    several = len(curves) > 1
    title = f"{'Mean ' if several else ''}{headline(result)}"
    ax = canvas(ax, title, n_rows=legend_rows(len(curves)))
    _unit_square(ax, "False positive rate", "True positive rate")
    if not several:
        curve = curves[0][1]
        ax.fill_between(curve["fpr"], curve["tpr"], curve["fpr"], color=BLUE, alpha=0.1, linewidth=0)
        ax.plot(curve["fpr"], curve["tpr"], color=BLUE, linewidth=2)
    elif len(curves) > MAX_GROUPS:
        lines = [ax.plot(one["fpr"], one["tpr"], color=BLUE, linewidth=0.8, alpha=0.4)[0] for _, one in curves]
        legend(ax, [(lines[0], f"Each of {len(curves)} classes against the rest")])
    else:
        looks = zip(curves, product(["-", "--", ":"], PALETTE), strict=False)
        entries = [
            (ax.plot(curve["fpr"], curve["tpr"], dashes, color=color, linewidth=1.6)[0], plain(name))
            for (name, curve), (dashes, color) in looks
        ]
        legend(ax, entries)
    return ax


def calibration(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Predicted probabilities against what happened, in bins of equal size with 95% intervals.

    For survival it is the risk by one time, against Kaplan and Meier's.
    Beyond two classes it is the probability of the predicted class, against the share predicted rightly.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.pl.calibration(adata).get_xlabel()
    'Predicted probability'
    """
    result = find(source, key, Performance)
    bins = table_of(result, "calibration", "probabilities of classes, or risks")
    ax = canvas(ax, "Calibration" + ("" if result.at is None else f" at {plain(time_words(result, result.at))}"))
    if result.roc is None or result.at is not None:
        _unit_square(ax, "Predicted risk", "Observed risk")
    else:
        classes = result.roc["class"].unique()
        share = "Share predicted rightly" if len(classes) > 1 else f"Share that is “{plain(classes[0])}”"
        _unit_square(ax, "Predicted probability", share)
    ax.vlines(bins["predicted"], bins["low"], bins["high"], color=BLUE, linewidth=1.4, alpha=0.45)
    ax.plot(bins["predicted"], bins["observed"], "o-", color=BLUE, linewidth=1.4, markersize=5.5)
    return ax


def confusion(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The confusion matrix, shaded by each cell's share of its observed class.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> sum(int(cell.get_text()) for cell in nb.pl.confusion(adata).texts)
    40
    """
    table = table_of(find(source, key, Performance), "confusion", "a target with classes")
    classes = table["observed"].unique()
    counts = table["count"].to_numpy().reshape(len(classes), -1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    named = np.arange(len(classes))[:: 1 + (len(classes) - 1) // _MAX_NAMED_CLASSES]
    labels = [plain(classes[k], 18) for k in named]
    if len(labels) == 2:
        labels = [textwrap.fill(label, 16, break_long_words=False, break_on_hyphens=False) for label in labels]
    upright = max(map(len, "\n".join(labels).split("\n"))) * len(labels) > 32
    ax = canvas(ax, f"{np.trace(counts):,} of {counts.sum():,} predicted rightly", n_rows=17 if upright else 12)
    shades = LinearSegmentedColormap.from_list("shares", ["#f4f7f9", BLUE])
    edges = np.arange(len(classes) + 1) - 0.5
    ax.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1, rasterized=len(classes) > MAX_GROUPS)
    if len(classes) <= _MAX_NUMBERED_CLASSES:
        size = SMALL + 2 if len(classes) < 6 else SMALL - 2
        for (row, column), count in np.ndenumerate(counts):
            color = "white" if shares[row, column] > 0.7 else INK
            ax.text(column, row, str(count), ha="center", va="center", color=color, fontsize=size)
    ax.set_xticks(named, labels, rotation=90 if upright else 0)
    ax.set_yticks(named, labels)
    ax.set(xlabel="Predicted", ylabel="Observed", ylim=(edges[-1], edges[0]))
    ax.tick_params(length=0, labelsize=min(SMALL, 190 / len(named)))
    ax.spines[:].set_visible(False)
    return ax


def _scores_by_class(ax: Axes, table: pd.DataFrame, classes: np.ndarray, *, has_calls: bool) -> None:
    label_rows(ax, classes)
    table = table[table["observed"].isin(classes)]
    # Beyond two classes the scores are of different classes, so only the probabilities compare.
    several = has_calls and len(classes) > 2
    column = "probability" if several and table["probability"].notna().all() else "score"
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(table))
    xy = np.column_stack([table[column], pd.Index(classes).get_indexer(table["observed"]) + jitter])
    if has_calls:
        right = (table["observed"] == table["prediction"]).to_numpy()
        grouped_points(ax, {"Predicted rightly": xy[right], "Predicted wrongly": xy[~right]})
    else:
        points(ax, *xy.T)
    of_what = " of the predicted class" if several else ""
    ax.set(xlabel=column.capitalize() + of_what, ylabel="Observed")


def predictions(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each sample's held-out prediction against what was observed: its class, follow-up time or value.

    The result of `tl.predict` has no observations, and gives a histogram of the scores.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "time", continuous=True, n_repeats=1)
    >>> nb.pl.predictions(adata).get_ylabel()
    'Observed time'
    """
    result = find(source, key, Performance, Predictions)
    if isinstance(result, Predictions):
        ax = canvas(ax, f"Scores of {len(result.table):,} samples")
        ax.hist(result.table["score"], bins=20, color=BLUE, edgecolor="white")
        ax.set(xlabel="Score", ylabel="Samples")
        ax.locator_params(axis="y", integer=True)
        return ax
    table = result.predictions
    if result.roc is not None:
        if result.confusion is None:
            classes = table_of(result, "counts", "a target with classes")["level"].unique()
        else:
            classes = result.confusion["observed"].unique()
        ax = canvas(ax, "Each held-out sample", n_rows=max(12, len(classes)))
        _scores_by_class(ax, table, classes, has_calls=result.confusion is not None)
        return ax
    ax = canvas(ax, headline(result) if result.survival is None else "Each held-out sample")
    if result.survival is not None:
        xy, event = table[["score", "time"]].to_numpy(), table["observed"].to_numpy() == 1
        grouped_points(ax, {"Censored": xy[~event], "Event": xy[event]})
        ax.set(xlabel="Score (higher is riskier)", ylabel=plain(follow_up_label(result), 34))
    else:
        points(ax, table["score"], table["observed"])
        ax.axline((table["score"].mean(),) * 2, slope=1, color=GREY, linewidth=1, linestyle=":")
        target = plain(result.params["target"])
        ax.set(xlabel=f"Predicted {target}", ylabel=f"Observed {target}")
    ax.locator_params(axis="x", nbins=5)
    return ax
