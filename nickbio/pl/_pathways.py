"""The leading pathways, sample by sample."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch

from .._errors import ArgumentError
from ..evaluation import Analysis
from ..evaluation._engine._study import checked_count
from ._source import Source, find
from ._style import BLUE, GREY, INK, RED, canvas, label_rows, legend, plain

_COLOURS = LinearSegmentedColormap.from_list("pathways", [BLUE, "white", RED])
_REACH = 2
_MAX_LEVEL_CLASSES = 2


def _sample_axis(ax: Axes, result: Analysis, samples: pd.Index) -> pd.Series:
    """Put the samples in order, and say on the x axis what order that is."""
    scored = result.cross_validation.predictions
    scored = scored[scored["sample"].isin(samples)].drop_duplicates("sample")
    if result.metric != "auc":
        by, words = ("score", "predicted risk") if result.metric == "c_index" else ("observed", "outcome")
        ax.set(xticks=[], xlabel=f"Samples, by rising {words}")
        return scored.sort_values(by)["sample"]
    scored = scored.sort_values(["observed", "score"])
    sizes = scored.groupby("observed", sort=False, observed=True).size()
    ends = sizes.cumsum().to_numpy()
    turn = 90 if len(sizes) > _MAX_LEVEL_CLASSES or sizes.min() < len(scored) / 5 else 0
    ax.set_xticks(ends - sizes.to_numpy() / 2 - 0.5, [plain(name, 10) for name in sizes.index], rotation=turn)
    ax.vlines(ends[:-1] - 0.5, -0.03, 1, transform=ax.get_xaxis_transform(), color=INK, linewidth=2, clip_on=False)
    ax.set_xlabel("Samples, by outcome")
    return scored["sample"]


def pathways(source: Source, key: str | None = None, *, n_sets: int = 12, ax: Axes | None = None) -> Axes:
    """A heat map of the samples by the `n_sets` leading pathways of `tl.analyze`, without near-duplicates.

    Each row is standardised, and has its false discovery rate on the right. Samples come by class and then by their
    cross-validated score, by predicted risk, or by a numeric outcome. Of more than 2,000, an even subset is drawn.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> sets = {"first": adata.var_names[:20], "last": adata.var_names[-20:]}
    >>> nb.tl.analyze(adata, "outcome", gene_sets=sets, n_permutations=1, n_repeats=1, protocol="paper")
    >>> nb.pl.pathways(adata).images[0].get_array().shape
    (2, 40)
    """
    result = find(source, key, Analysis)
    top, scores = result.leading_pathways(), result.leading_scores()
    if top is None or scores is None:
        raise ArgumentError("This analysis has no pathways. Run it on human or mouse genes, or give it `gene_sets`.")
    top = top.head(checked_count(n_sets, "gene sets", high=20))
    scores = scores.iloc[:, : len(top)]
    ax = canvas(ax, "Leading pathways", n_rows=len(top) + 3)
    label_rows(ax, top["label"], notes=[f"FDR {fdr:.2g}" for fdr in top["fdr"]], width=28)
    standardised = ((scores - scores.mean()) / scores.std()).fillna(0).loc[_sample_axis(ax, result, scores.index)]
    ax.imshow(standardised.T, _COLOURS, vmin=-_REACH, vmax=_REACH, aspect="auto", interpolation="none")
    ax.tick_params(length=0)
    ax.spines["bottom"].set_visible(False)
    levels = {f"−{_REACH} SD": BLUE, "Average": "white", f"+{_REACH} SD": RED}
    entries = [(Patch(facecolor=color, edgecolor=GREY, linewidth=0.5), name) for name, color in levels.items()]
    turned = [len(label.get_text()) for label in ax.get_xticklabels() if label.get_rotation()]
    legend(ax, entries, drop=34 + 6 * np.max(turned, initial=0))
    return ax
