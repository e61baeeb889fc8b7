"""The real network against random ones, and against none."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .._errors import ArgumentError
from ..evaluation import PermutationTest, Stability, Sweep
from ..evaluation._performance._performance import METRIC_NAMES
from ._source import NO_NETWORK, Source, find
from ._style import BLUE, INK, PALE, canvas, legend

_MAX_TICKS = 9


def _against_null(ax: Axes, observed: float, no_network: float, null: np.ndarray) -> None:
    scores = np.append(null, [observed, no_network])
    span = (scores.min() - 1e-3, scores.max() + 1e-3)
    bars = ax.hist(null, bins=24, range=span, color=PALE, edgecolor="white", linewidth=0.6)[2]
    entries = [
        (ax.axvline(observed, color=BLUE, linewidth=2.4), "Real network"),
        (ax.axvline(no_network, color=INK, linewidth=1.4, linestyle="--"), "No network"),
        (bars, "Random"),
    ]
    ax.set_ylabel(f"Random networks (of {len(null):,})")
    ax.locator_params(axis="x", nbins=5)
    ax.locator_params(axis="y", integer=True)
    legend(ax, entries)


def null(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The scores of the random networks of `tl.permutation_test`, beside the real network's and none's.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.permutation_test(adata, "outcome", n_permutations=3, n_repeats=1)
    >>> nb.pl.null(adata).get_xlabel()
    'Cross-validated AUC'
    """
    result = find(source, key, PermutationTest)
    ax = canvas(ax, f"Network test: {result.verdict} (p = {result.p_value:.3g})")
    _against_null(ax, result.observed, result.no_network, result.null)
    ax.set_xlabel(f"Cross-validated {METRIC_NAMES[result.metric]}")
    return ax


def stability(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """How far disjoint halves agree on the top genes, with the real network, none and shuffled ones.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.stability(adata, "outcome", n_genes=10, n_permutations=1)
    >>> nb.pl.stability(adata).get_xlabel()
    'Top 10 genes shared by two halves'
    """
    result = find(source, key, Stability)
    if result.null is None or result.no_network is None:
        raise ArgumentError(NO_NETWORK)
    ax = canvas(ax, f"Stability of the top genes (p = {result.p_value:.3g})")
    _against_null(ax, result.observed, result.no_network, result.null)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel(f"Top {result.n_genes} genes shared by two halves")
    return ax


def sweep(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The score along β or the number of genes, with 95% intervals, beside the score without the network.

    The settings are evenly spaced, whatever their values.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.sweep(adata, "outcome", values=[0, 1], n_repeats=1)
    >>> [label.get_text() for label in nb.pl.sweep(adata).get_xticklabels()]
    ['0', '1']
    """
    result = find(source, key, Sweep)
    table, name = result.table.sort_values("value"), METRIC_NAMES[result.metric]
    along_beta, x = result.parameter == "beta", np.arange(len(table))
    ax = canvas(ax, f"{name} by {'weight of the network' if along_beta else 'number of genes'}")
    ax.vlines(x, table["ci_low"], table["ci_high"], color=BLUE, linewidth=1.6, alpha=0.45)
    (real,) = ax.plot(x, table["score"], "o-", color=BLUE, linewidth=1.8, markersize=5.5)
    (none,) = ax.plot(x, table["no_network"], "_--", color=INK, linewidth=1.2)
    step = 1 + (len(x) - 1) // _MAX_TICKS
    ax.set_xticks(x[::step], [f"{value:.3g}" if along_beta else f"{value:.0f}" for value in table["value"]][::step])
    ax.set_xlim(-0.4, len(x) - 0.6)
    ax.set(xlabel="β" if along_beta else "Genes selected in each fold", ylabel=f"{name}, with 95% interval")
    legend(ax, [(real, "With the network"), (none, "No network")])
    return ax
