"""Scores with their intervals, one row each: models, cohorts, controls."""

import numpy as np
from matplotlib.axes import Axes

from .._errors import ArgumentError
from ..evaluation import Borrowing, CohortValidation, Comparison, Controls, PooledValidation, ShortSignature, Validation
from ..evaluation._performance._performance import METRIC_NAMES
from ._clinical import ratio_axis
from ._source import Source, find
from ._style import BLUE, GREY, INK, RED, canvas, intervals, label_rows, legend, score_axis

_RATIO_TITLES = {"hazard_ratio": "Hazard ratio", "adjusted_hazard_ratio": "Adjusted ratio"}
COVARIATE_ROWS = {
    "covariates": "Covariates alone",
    "expression": "Expression alone",
    "both": "Both together",
}


def comparison(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The models of `tl.compare` from the best down, with 95% intervals and run times.

    It also draws the several signatures of one `tl.validate`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.compare(adata, "outcome", ["svm", "nick"], n_repeats=1)
    >>> sorted(label.get_text() for label in nb.pl.comparison(adata).get_yticklabels())
    ['nick', 'svm']
    """
    result = find(source, key, Comparison, Validation)
    if isinstance(result, Comparison):
        title, table = "Models on identical folds", result.table.rename(columns={result.metric: "score"})
        asides = [f" in {seconds:,.{0 if seconds >= 10 else 2}f} s" for seconds in table["seconds"]]
    elif result.comparison is not None:
        title, table = "Signatures on the same patients", result.comparison.rename(columns={"signature": "model"})
        asides = [""] * len(table)
    else:
        raise ArgumentError("This validation has one signature only. Give `tl.validate` several.")
    table = table.assign(aside=asides).sort_values("score", ascending=False, kind="stable")
    ax = canvas(ax, title, n_rows=len(table) + 2)
    notes = [f"{row.score:.3f}{row.aside}" for row in table.itertuples()]
    rows = label_rows(ax, table["model"], notes=notes, width=20)
    intervals(ax, rows, table[["score", "ci_low", "ci_high"]])
    legend(ax, [score_axis(ax, result.metric)])
    return ax


def _diamond(ax: Axes, row: float, value: float, low: float, high: float) -> None:
    ax.fill([low, value, high, value], [row, row - 0.3, row, row + 0.3], color=INK, linewidth=0)


def _pooled_forest(result: PooledValidation, measure: str, ax: Axes | None) -> Axes:
    if measure not in (offered := result.pooled["measure"].tolist()):
        raise ArgumentError(f"`measure` is {measure!r}. Choose one of {offered}.")
    each, pooled = result.measures[result.measures["measure"] == measure], result.pooled.iloc[offered.index(measure)]
    estimates = np.vstack([part[["value", "low", "high"]].to_numpy(float) for part in (each, pooled)])
    title = f"{_RATIO_TITLES.get(measure) or METRIC_NAMES[measure]}: I² = {pooled['i_squared']:.0%}"
    ax = canvas(ax, title, n_rows=len(each) + 4)
    notes = [
        f"{value:.2f} ({low:.2f}–{high:.2f})" if high < 100 else f"{value:.2f} (very uncertain)"
        for value, low, high in estimates
    ]
    rows = label_rows(ax, [*each["cohort"], "Pooled"], notes=notes, width=20)
    if measure in _RATIO_TITLES:
        estimates = estimates.clip(0.01, 100)
        ratio_axis(ax, estimates)
    else:
        legend(ax, [score_axis(ax, measure)])
    intervals(ax, rows[:-1], estimates[:-1])
    _diamond(ax, rows[-1], *estimates[-1])
    return ax


def forest(source: Source, key: str | None = None, *, measure: str | None = None, ax: Axes | None = None) -> Axes:
    """Each cohort of `tl.leave_one_cohort_out` or `tl.validate` with its 95% interval, and the pooled estimate.

    Of a validation, `measure` may be `"hazard_ratio"` or `"adjusted_hazard_ratio"` in place of the score.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> adata.obs["site"] = ["A", "B"] * 20
    >>> nb.tl.leave_one_cohort_out(adata, "outcome", "site", n_permutations=1)
    >>> [label.get_text() for label in nb.pl.forest(adata).get_yticklabels()]
    ['A', 'B', 'Mean', 'Pooled']
    """
    result = find(source, key, CohortValidation, PooledValidation)
    if isinstance(result, PooledValidation):
        return _pooled_forest(result, measure or result.metric, ax)
    if measure not in (None, result.metric):
        raise ArgumentError(f"`measure` is {measure!r}, but held-out cohorts have only their score. Leave it out.")
    table, totals = result.table, {"Mean": result.score, "Pooled": result.pooled}
    totals = {name: score for name, score in totals.items() if score is not None}
    ax = canvas(ax, "Each cohort held out", n_rows=len(table) + 3)
    notes = [f"{row.score:.3f}, n = {row.n_samples:,}" for row in table.itertuples()]
    notes += [f"{score:.3f}" for score in totals.values()]
    rows = label_rows(ax, [*table["cohort"], *totals], notes=notes, width=20)
    intervals(ax, rows[: len(table)], table[["score", "ci_low", "ci_high"]])
    ax.plot(result.score, len(table), "D", color=INK, markersize=5.5)
    if result.pooled is not None and result.pooled_ci is not None:
        _diamond(ax, rows[-1], result.pooled, *result.pooled_ci)
    legend(ax, [score_axis(ax, result.metric)])
    return ax


def borrowing(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The scores of own data alone, the borrowed signatures alone and both, from `tl.analyze` with `borrow`.

    Examples
    --------
    >>> other, adata = nb.datasets.simulate(n_genes=60, rng=1), nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.short_signature(other, "outcome", 20, n_repeats=1)
    >>> signature = nb.get.result(other, "short_signature").signature
    >>> nb.tl.analyze(adata, "outcome", borrow=[signature], n_permutations=1, n_repeats=1, protocol="paper")
    >>> [label.get_text() for label in nb.pl.borrowing(adata).get_yticklabels()]
    ['Own data alone', 'Borrowed alone', 'Both together']
    """
    result = find(source, key, Borrowing)
    ax = canvas(ax, f"Borrowing: {result.verdict}", n_rows=5)
    names = ["Own data alone", "Borrowed alone", "Both together"]
    rows = label_rows(ax, names, notes=[f"{score:.3f}" for score in result.table["score"]])
    intervals(ax, rows, result.table[["score", "ci_low", "ci_high"]])
    legend(ax, [score_axis(ax, result.metric)])
    return ax


def _control_rows(result: Controls) -> list[tuple[str, str, list]]:
    """Each row's name, colour, and value with its interval."""
    rows: list[tuple[str, str, list]] = []
    if result.covariates is not None:
        for row in result.covariates.itertuples():
            color = GREY if row.model == "covariates" else BLUE
            rows.append((COVARIATE_ROWS[row.model], color, [row.score, row.ci_low, row.ci_high]))
    if result.batch_ci is not None:
        name, color = ("Batch alone (warning)", RED) if result.batch_warning else ("Batch alone", GREY)
        rows.append((name, color, [result.batch_score, *result.batch_ci]))
    for real, random, observed, draws in [
        ("Real outcome", "Shuffled outcomes", result.label_observed, result.label_null),
        (
            f"{result.n_genes} selected genes",
            f"{result.n_genes} random genes",
            result.genes_observed,
            result.genes_null,
        ),
    ]:
        if draws is not None:
            rows.append((real, BLUE, [observed] * 3))
            rows.append((random, GREY, [draws.mean(), *np.quantile(draws, [0.025, 0.975])]))
    return rows


def controls(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The model beside covariates, the batch, shuffled outcomes and random genes, whichever were run.

    A bar is a 95% interval, or for shuffled outcomes and random genes the middle 95% of the draws.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.controls(adata, "outcome", n_permutations=2, n_repeats=1)
    >>> nb.pl.controls(adata).get_yticklabels()[1].get_text()
    'Shuffled outcomes'
    """
    result = find(source, key, Controls)
    names, colors, estimates = zip(*_control_rows(result), strict=True)
    ax = canvas(ax, "Controls", n_rows=len(names) + 2)
    rows = label_rows(ax, names, notes=[f"{estimate[0]:.3f}" for estimate in estimates])
    for row, color, estimate in zip(rows, colors, estimates, strict=True):
        intervals(ax, [row], [estimate], color=color)
    legend(ax, [score_axis(ax, result.metric)])
    return ax


def short_signature(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """What a short signature costs: its paired difference from the full model, with a 95% interval.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.short_signature(adata, "outcome", 10, n_repeats=1)
    >>> [label.get_text() for label in nb.pl.short_signature(adata).get_yticklabels()]
    ['Full model', '10 genes']
    """
    result = find(source, key, ShortSignature)
    name = METRIC_NAMES[result.metric]
    ax = canvas(ax, "The cost of a short signature", n_rows=2)
    notes = [f"{name} {score:.3f}" for score in (result.full_score, result.score)]
    label_rows(ax, ["Full model", f"{result.n_genes} genes"], notes=notes)
    ax.axvline(0, color=GREY, linewidth=1, linestyle=":")
    ax.plot(0, 0, "o", color=GREY, markersize=5.5)
    intervals(ax, [1], [[result.difference, *result.difference_ci]])
    ax.set_xlabel(f"Change in {name}, with 95% interval")
    return ax
