"""Genes and their links. They stand on a ring, where no name can cover another or a link."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from scipy.sparse import csr_array
from scipy.sparse.csgraph import depth_first_order

from .._errors import ArgumentError
from ..evaluation import BooleanRules
from ..evaluation._engine._study import checked_count
from ._genes import sign_entries
from ._source import NO_NETWORK, Source, find, with_genes
from ._style import BLUE, GREY, INK, RED, SMALL, canvas, legend, plain, say

_RING_ROWS = 18
_MAX_LEVEL_NAMES = 8
_MAX_GENES = 60
_SIGNS = {1: ("Activates", RED, "-|>"), -1: ("Represses", BLUE, "-["), 0: ("Either", GREY, "->")}


def _ring(ax: Axes, groups: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
    """Name the genes clockwise, with a gap after each group, and give their places."""
    genes = [gene for group in groups for gene in group]
    slots = np.arange(len(genes)) + 0.6 * np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    last_gap = 0.6 if len(groups) > 1 else 0
    angles = np.pi / 2 - 2 * np.pi * (slots + 0.5) / (slots[-1] + 1 + last_gap)
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    labels = [plain(gene, 12) for gene in genes]
    # Long names leave a smaller ring, and so crowd it as more genes would.
    size = SMALL
    if len(genes) > 30:
        size -= 2 if len(genes) > 45 or max(map(len, labels)) > 9 else 1
    for label, angle, place in zip(labels, angles, places, strict=True):
        left = place[0] < 0
        upright = np.degrees(angle) + (180 if left else 0)
        ax.annotate(
            label,
            place,
            10 * place,
            textcoords="offset points",
            rotation=upright if len(genes) > _MAX_LEVEL_NAMES else 0,
            rotation_mode="anchor",
            ha="right" if left else "left",
            va="center",
            color=INK,
            fontsize=size,
        )
    # The names keep their size in points, so the ring gets what they leave of the axes.
    radius = min(ax.bbox.size) * 72 / ax.figure.dpi / 2
    reach = 1 / max(0.3, 1 - (10 + 0.62 * size * max(map(len, labels))) / radius)
    ax.update_datalim([(-reach, -reach), (reach, reach)])
    ax.margins(0)
    # Shrinking the box instead would mislead the layout, and push the legend off the figure.
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return dict(zip(genes, places, strict=True))


def _chord(start: np.ndarray, end: np.ndarray) -> Path:
    """A curve that bends inwards, the more the farther apart its ends are."""
    pull = 0.62 - 0.26 * np.linalg.norm(start - end)
    return Path([start, pull * (start + end) / 2, end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])


def _strongest_links(genes: pd.DataFrame, edges: pd.DataFrame, n_genes: int) -> list[tuple[str, str]]:
    """Go down the ranking, taking each gene that links to a stronger one, with that one. Give all their links."""
    links, taken = list(zip(edges["gene_a"], edges["gene_b"], strict=True)), set[str]()
    rank = {gene: place for place, gene in enumerate(genes.index)}
    for pair in sorted(links, key=lambda pair: sorted(map(rank.__getitem__, pair), reverse=True)):
        if len(taken.union(pair)) <= n_genes:
            taken.update(pair)
    return [pair for pair in links if taken.issuperset(pair)]


def _depth_first(genes: pd.Index, links: list[tuple[str, str]]) -> list[str]:
    """The linked genes, in an order that puts most neighbours side by side."""
    ends = genes.get_indexer(np.ravel(links)).reshape(-1, 2)
    graph, walk = csr_array((np.ones(len(ends)), ends.T), (len(genes), len(genes))), list[int]()
    for start in np.unique(ends):
        if start not in walk:
            walk.extend(depth_first_order(graph, start, directed=False, return_predecessors=False))
    return genes[walk].tolist()


def subnetwork(source: Source, key: str | None = None, *, n_genes: int = 40, ax: Axes | None = None) -> Axes:
    """The strongest genes of `tl.analyze` that link to one another, module by module.

    At most `n_genes` are drawn, from the top 100 that have an edge. A dot's area shows the size of the gene's
    effect and its colour the sign; a band joins the genes of a module.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.analyze(adata, "outcome", n_permutations=1, n_repeats=1, protocol="paper")
    >>> len(nb.pl.subnetwork(adata, n_genes=12).texts)
    12
    """
    genes, edges, signature = with_genes(source, key)
    if edges is None:
        raise ArgumentError(NO_NETWORK)
    genes = genes[genes["module"] > 0].drop_duplicates("gene").set_index("gene")
    links = _strongest_links(genes, edges, checked_count(n_genes, "genes", low=2, high=_MAX_GENES))
    ax = canvas(ax, "Top genes that are linked", n_rows=_RING_ROWS)
    if not links:
        return say(ax, "The top genes have no links to one another.")
    genes = genes.loc[_depth_first(genes.index, links)]
    modules = [list(members.index) for _, members in genes.groupby("module")]
    places = _ring(ax, modules)
    for members in modules:
        first, last = (np.arctan2(*places[gene]) % (2 * np.pi) for gene in (members[0], members[-1]))
        arc = np.linspace(first, last, 90)
        ax.plot(np.sin(arc), np.cos(arc), color="#e4e9ee", linewidth=14, solid_capstyle="round", zorder=1)
    chords = [_chord(places[a], places[b]) for a, b in links]
    ax.add_collection(PathCollection(chords, facecolors="none", edgecolors=GREY, linewidths=0.9, alpha=0.65))
    effects = genes["effect"]
    x, y = np.transpose([places[gene] for gene in genes.index])
    area = 130 * effects.abs() / effects.abs().max()
    ax.scatter(x, y, s=area, c=np.where(effects > 0, RED, BLUE), edgecolors="white", linewidths=0.6, zorder=3)
    legend(ax, sign_entries(signature), drop=4)
    return ax


def boolean_network(source: Source, key: str | None = None, *, ambiguous: bool = False, ax: Axes | None = None) -> Axes:
    """The wiring that `tl.reveal` found, with an arrow from each input to its gene, for up to 60 genes.

    A hollow dot is a gene that several rules fit, or none. `ambiguous` also draws the inputs of every
    candidate rule.

    Examples
    --------
    >>> from anndata import AnnData
    >>> adata = AnnData(pd.DataFrame({"A": [0, 1, 1, 0, 0], "B": [0, 0, 1, 1, 0]}, index=list("01234")))
    >>> nb.tl.reveal(adata)
    >>> len(nb.pl.boolean_network(adata).patches)
    2
    """
    graph = find(source, key, BooleanRules).to_networkx(ambiguous=ambiguous)
    ax = canvas(ax, "Boolean network", n_rows=_RING_ROWS)
    if len(graph) > _MAX_GENES:
        return say(ax, f"{len(graph):,} genes are too many to draw.\nExport them with to_networkx().")
    places = _ring(ax, [list(graph)])
    for start, end, sign in graph.edges(data="sign"):
        a, b = places[start], places[end]
        # Each arrow keeps to its own side, so that two opposite ones stay apart.
        aside = 0.15 * np.array([b[1] - a[1], a[0] - b[0]])
        bends = [0.6 * a + aside, 0.6 * b + aside]
        if start == end:
            bends = [0.55 * a + turn * np.array([a[1], -a[0]]) for turn in (0.25, -0.25)]
        ends = [
            point + 0.07 * (bend - point) / np.linalg.norm(bend - point)
            for point, bend in zip((a, b), bends, strict=True)
        ]
        path = Path([ends[0], *bends, ends[1]], [Path.MOVETO, *[Path.CURVE4] * 3])
        _, color, head = _SIGNS[sign]
        style = f"{head},widthB=0.35,lengthB=0" if sign < 0 else head
        ax.add_patch(FancyArrowPatch(path=path, arrowstyle=style, mutation_scale=12, color=color, fill=False))
    faces = [INK if status == "unique" else "white" for _, status in graph.nodes(data="status")]
    x, y = np.transpose(list(places.values()))
    ax.scatter(x, y, s=60, c=faces, edgecolors=INK, zorder=3)
    entries = [(Line2D([], [], color=color), name) for name, color, _ in _SIGNS.values()]
    hollow = Line2D([], [], marker="o", linestyle="", color=INK, markerfacecolor="white")
    legend(ax, [*entries, (hollow, "Unsettled")], drop=4)
    return ax
