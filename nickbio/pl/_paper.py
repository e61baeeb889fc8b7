"""The figures of the NICK paper for one cohort, as `nickbio reproduce` saves them."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..evaluation import Result
from ._exploration import coexpression
from ._network_test import null, sweep
from ._style import GREY, PALETTE, canvas, legend

Drawing = Callable[..., Axes]

_DRAWINGS: dict[str, Drawing] = {
    "figure1": coexpression,
    "figure2_pinnaclez": null,
    "figure2_hypergene": null,
    "figure4": sweep,
    "figure5": null,
}


def figure_writers(
    cohort: str, results: Mapping[str, Result], table4: pd.DataFrame | None
) -> dict[str, Callable[[Path], None]]:
    """For each file name, a function that draws the figure and saves it to a path."""
    drawings = {name: partial(_DRAWINGS[name], result) for name, result in results.items()}
    if table4 is not None:
        drawings |= {"figure6": partial(_scores, table4), "figure7": partial(_times, table4)}
    return {f"{cohort}_{name}.png": partial(_save, draw, f"{cohort}, {name}") for name, draw in drawings.items()}


def _save(draw: Drawing, title: str, path: Path) -> None:
    figure = Figure(figsize=(6, 5), layout="constrained")
    draw(ax=figure.subplots())
    figure.suptitle(title.replace("figure", "as Figure ").replace("_", ", "), color=GREY, fontsize=10)
    figure.savefig(path, dpi=150)


def _by_genes(table: pd.DataFrame, column: str, ax: Axes, style: str = "o-") -> list[tuple[Line2D, str]]:
    entries = [
        (ax.plot(rows["n_genes"], rows[column], style, color=color, markersize=4)[0], model)
        for (model, rows), color in zip(table.groupby("model", sort=False), PALETTE, strict=False)
    ]
    sizes = table["n_genes"].unique()
    ax.set(xscale="log", xlabel="Selected genes")
    ax.set_xticks(sizes, sizes)
    ax.set_xticks([], minor=True)
    return entries


def _scores(table: pd.DataFrame, *, ax: Axes) -> Axes:
    entries = _by_genes(table, "auc", canvas(ax, "Methods by the number of genes"))
    if table["paper_auc"].notna().any():
        _by_genes(table, "paper_auc", ax, ":")
        entries.append((Line2D([], [], color=GREY, linestyle=":"), "Paper"))
    ax.set_ylabel("AUC")
    legend(ax, entries)
    return ax


def _times(table: pd.DataFrame, *, ax: Axes) -> Axes:
    legend(ax, _by_genes(table, "seconds", canvas(ax, "Run time of the cross-validation")))
    ax.set(yscale="log", ylabel="Seconds")
    return ax
