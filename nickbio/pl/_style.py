"""The one look of all figures. It is set on each `Axes`, so matplotlib's settings stay as they are."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.transforms import ScaledTranslation, blended_transform_factory
from numpy.typing import ArrayLike

from ..evaluation._performance._performance import METRIC_NAMES
from ..stats._outcomes._outcome import METRICS

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, RED = "#0072b2", "#d55e00"
PALETTE = (BLUE, RED, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
INK, GREY, PALE = "#1f2933", "#66727f", "#c5ccd3"
SMALL = 9
MAX_GROUPS = 21
"""Beyond this many, neither colours and markers nor a legend tell groups apart."""
MAX_VECTOR_POINTS = 500
in_print: ContextVar[bool] = ContextVar("in_print", default=False)
"""A figure in a paper has no table beside it in which to look up a name, so long ones are wrapped and not cut."""
_ROW_HEIGHT = 0.22


class _OnePass(TightLayoutEngine):
    """A tight layout that measures a lone plot only once, since measuring takes longer than drawing."""

    def execute(self, fig: Figure) -> None:
        if len(fig.axes) != 1 or fig.texts or fig.legends:
            return super().execute(fig)
        inner, pad = fig.axes[0].get_position(), 6 / 72 / fig.get_size_inches()
        outer = fig.transFigure.inverted().transform(np.asarray(fig.axes[0].get_tightbbox(for_layout_only=True)))
        (left, bottom), (right, top) = inner.min - outer[0] + pad, inner.max - outer[1] + 1 - pad
        return fig.subplots_adjust(left, bottom, max(right, left + 0.05), max(top, bottom + 0.05))


class Sheet(Figure):
    """A figure for one plot, which gives it its size."""

    def __init__(self, **options: Any) -> None:
        options["layout"] = _OnePass()
        super().__init__(**options)


def _alone(ax: Axes) -> bool:
    return isinstance(ax.figure, Sheet) and ax.figure.axes == [ax]


def canvas(ax: Axes | None, title: str, *, n_rows: int = 12) -> Axes:
    """Styled axes. A figure of our own is made tall enough for `n_rows` labelled rows."""
    if ax is None:
        import matplotlib.pyplot as plt  # the report brings its own axes, and needs no display

        ax = plt.figure(FigureClass=Sheet).add_subplot()
    if isinstance(ax.figure, Sheet) and _alone(ax) and not ax.has_data():
        ax.figure.set_size_inches(5.0, max(2.6, 1.5 + _ROW_HEIGHT * n_rows))
    ax.grid(False)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelcolor=INK, labelsize=SMALL, length=3)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(color=INK, fontsize=SMALL + 1)
    ax.set_title(title, loc="left", y=1, color=INK, fontsize=SMALL + 1.5, fontweight="bold", pad=9)
    return ax


def plain(text: object, width: int = 24) -> str:
    """Users' text as one short line, or in print a few, that matplotlib does not read as mathematics."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    most = 4 * width if in_print.get() else width
    if len(line) > most:
        line = f"{line[: most - 1 - most // 3]}…{line[-(most // 3) :]}"
    if len(line) > width + 4:
        line = textwrap.fill(line, width + 4, break_on_hyphens=False)
    return line.replace("$", r"\$")


def legend(ax: Axes, entries: Sequence[tuple[object, str]], *, drop: float = 34) -> None:
    """A legend `drop` points under the axes, where it hides nothing."""
    handles, labels = zip(*entries, strict=True)
    across = ax.figure.transSubfigure if _alone(ax) else ax.transAxes
    under = blended_transform_factory(across, ax.transAxes) + ScaledTranslation(
        0, -drop / 72, ax.figure.dpi_scale_trans
    )
    box = ax.legend(
        handles,
        [""] * len(labels),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=under,
        ncols=max(1, 60 // (max(map(len, "\n".join(labels).split("\n"))) + 6)),
        frameon=False,
        fontsize=SMALL,
        labelcolor=INK,
        handlelength=1.5,
        handletextpad=0.5,
        columnspacing=1.2,
    )
    # Passed to `legend`, a label that starts with an underscore would be dropped.
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(label)


def say(ax: Axes, message: str) -> Axes:
    """In place of a figure that has nothing to show."""
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", color=GREY, fontsize=SMALL)
    ax.set_axis_off()
    return ax


def label_rows(ax: Axes, names: Iterable[object], *, notes: Iterable[str] = (), width: int = 24) -> np.ndarray:
    """Name one row for each item from the top down, with `notes` on the right, and give their positions."""
    labels = [plain(name, width) for name in names]
    rows, notes = np.arange(len(labels)), list(notes)
    if isinstance(ax.figure, Sheet) and _alone(ax):
        n_breaks = max((text.count("\n") for text in [*labels, *notes]), default=0)
        ax.figure.set_figheight(ax.figure.get_figheight() + 0.6 * _ROW_HEIGHT * n_breaks * len(rows))
    ax.set_yticks(rows, labels)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.locator_params(axis="x", nbins=4)
    for row, note in zip(rows, notes, strict=False):
        place = ax.get_yaxis_transform()
        ax.annotate(note, (1, row), (6, 0), place, "offset points", va="center", color=GREY, fontsize=SMALL)
    return rows


def intervals(ax: Axes, rows: ArrayLike, estimates: ArrayLike, *, color: str = BLUE) -> Artist:
    """A point and a bar for each row of `estimates`: the value, and the two ends of its interval."""
    value, low, high = np.asarray(estimates, dtype=float).T
    ax.hlines(rows, low, high, color=color, linewidth=1.6, alpha=0.6)
    return ax.plot(value, rows, "o", color=color, markersize=5.5)[0]


def score_axis(ax: Axes, metric: str) -> tuple[Artist, str]:
    """Name the x axis for a metric and mark chance on it. Gives the legend's entry."""
    ax.set_xlabel(f"{METRIC_NAMES[metric]}, with 95% interval")
    return ax.axvline(METRICS[metric].chance, color=GREY, linewidth=1, linestyle=":"), "Chance"


def points(ax: Axes, x: ArrayLike, y: ArrayLike, *, color: str = BLUE, marker: str = "o") -> Artist:
    many = np.size(x) > MAX_VECTOR_POINTS
    size = 2.5 if many else 4.5
    return ax.plot(x, y, marker, color=color, markersize=size, markeredgewidth=0, alpha=0.75, rasterized=many)[0]


def legend_rows(n_groups: int) -> int:
    """The height, in rows, of a plot with a legend of this many of the user's labels."""
    return 12 + (n_groups // 2 if n_groups <= MAX_GROUPS else 0)


def grouped_points(ax: Axes, groups: Mapping[str, np.ndarray]) -> None:
    """A colour and a marker for each group of (x, y) rows."""
    entries = [
        (points(ax, *xy.T, color=color, marker=marker), plain(name))
        for (name, xy), color, marker in zip(groups.items(), cycle(PALETTE), cycle("o^sDv"), strict=False)
    ]
    if len(entries) <= MAX_GROUPS:
        legend(ax, entries)
