"""The figures of a clinical paper: survival, hazard ratios, net benefit and the flow of samples."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from .._errors import ArgumentError
from ..evaluation import Performance, PooledValidation, Result, Validation
from ._performance import headline, table_of
from ._source import Source, find
from ._style import BLUE, GREY, INK, PALE, RED, SMALL, canvas, intervals, label_rows, legend, plain
from ._words import follow_up_label, time_words

_GROUP_LOOKS = {"low risk": (BLUE, "-"), "high risk": (RED, "--")}
_MIDDLE_LOOKS = ((GREY, "-."), ("#009e73", ":"), ("#cc79a7", "-."))
_RATIO_TICKS = ((0.25, 0.5, 1, 2, 4), (0.03, 0.1, 0.3, 1, 3, 10, 30), (0.01, 1, 100))
_MAX_TERMS = 40
_FEWEST_THRESHOLDS = 20


def _numbers_at_risk(ax: Axes, rows: list[tuple[str, str, pd.DataFrame]], ticks: list[float]) -> None:
    under: dict[str, Any] = {"xycoords": ax.get_xaxis_transform(), "textcoords": "offset points", "fontsize": SMALL}
    ax.annotate("At risk", (0, 0), (-20, -38), ha="right", color=INK, fontweight="bold", **under)
    for line, (name, color, curve) in enumerate(rows):
        ax.annotate(name, (0, 0), (-20, -50 - 12 * line), ha="right", color=color, **under)
        for tick in ticks:
            at_risk = np.max(curve.loc[curve["time"] >= tick, "at_risk"].to_numpy(), initial=0)
            ax.annotate(str(at_risk), (tick, 0), (0, -50 - 12 * line), ha="center", color=color, **under)


def ratio_axis(ax: Axes, ratios: np.ndarray) -> None:
    """A logarithmic x axis that holds these hazard ratios, with 1 marked."""
    ax.set_xscale("log")
    low, high = np.nanmin(ratios, initial=0.45) / 1.1, np.nanmax(ratios, initial=2) * 1.1
    ticks = [tick for tick in _RATIO_TICKS[int(np.searchsorted([20, 150], high / low))] if low <= tick <= high]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.axvline(1, color=GREY, linewidth=1, linestyle=":")
    ax.set(xlim=(low, high), xlabel="Hazard ratio (95% interval)")


def _curves(result: Performance | PooledValidation, cohort: str | None) -> tuple[pd.DataFrame, str, str]:
    """The table of the curves, their title, and the label of their times."""
    if isinstance(result, Performance):
        if cohort is not None:
            raise ArgumentError(f"`cohort` is {cohort!r}, but this result is of one cohort. Leave it out.")
        title = headline(result)
        if isinstance(result, Validation) and result.log_rank_p is not None:
            title = f"Risk groups: log-rank p = {result.log_rank_p:.2g}"
        return table_of(result, "survival", "a follow-up time"), title, follow_up_label(result)
    if result.survival is None:
        raise ArgumentError("This result has no survival table, which needs a follow-up time. Try `pl.forest`.")
    if cohort not in (names := result.cohorts["cohort"].tolist()):
        raise ArgumentError(f"`cohort` is {cohort!r}. Choose one of {names}.")
    row = result.cohorts.iloc[names.index(cohort)]
    title = plain(cohort) + (f": log-rank p = {row['log_rank_p']:.2g}" if pd.notna(row["log_rank_p"]) else "")
    label = follow_up_label(Result(params={"time": row["time"], "time_unit": row["time_unit"]}))
    return result.survival[result.survival["cohort"] == cohort], title, label


def survival(source: Source, key: str | None = None, *, cohort: str | None = None, ax: Axes | None = None) -> Axes:
    """Kaplan-Meier curves of the risk groups, with 95% bands and the numbers at risk.

    A validation whose groups were frozen in training also gets their log-rank test. Of a validation in several
    cohorts, name the `cohort` to draw.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "event", time="time", n_repeats=1)
    >>> nb.pl.survival(adata).get_ylabel()
    'Share without the event'
    """
    table, title, times = _curves(find(source, key, Performance, PooledValidation), cohort)
    n_groups = table["group"].nunique()
    ax = canvas(ax, title, n_rows=11 + 2 * n_groups)
    end = table["time"].max() or 1.0
    ticks = [tick for tick in MaxNLocator(5).tick_values(0, end) if 0 <= tick <= end]
    entries, rows = [], []
    for line, (group, curve) in enumerate(table.groupby("group", sort=False, observed=True)):
        color, dashes = _GROUP_LOOKS.get(group, _MIDDLE_LOOKS[(line - 1) % len(_MIDDLE_LOOKS)])
        (steps,) = ax.step(curve["time"], curve["survival"], dashes, where="post", color=color, linewidth=1.6)
        if "low" in curve:
            ax.fill_between(curve["time"], curve["low"], curve["high"], step="post", color=color, alpha=0.13, lw=0)
        censored = curve[curve["censored"] > 0]
        ax.plot(censored["time"], censored["survival"], "|", color=color, markersize=5, markeredgewidth=0.8)
        entries.append((steps, f"{group.capitalize()}, {curve['events'].sum():,} events"))
        rows.append((group.removesuffix(" risk").capitalize(), color, curve))
    _numbers_at_risk(ax, rows, ticks)
    ax.set(xticks=ticks, xlim=(0, end * 1.06), ylim=(0, 1.03))
    ax.set(xlabel=plain(times, 40), ylabel="Share without the event")
    legend(ax, entries, drop=42 + 12 * n_groups)
    return ax


def hazard_ratios(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The hazard ratio per standard deviation of the score, alone and beside the covariates, with 95% intervals.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "event", time="time", n_repeats=1)
    >>> nb.pl.hazard_ratios(adata).get_yticklabels()[0].get_text()
    'Score, alone'
    """
    table = table_of(find(source, key, Performance), "hazard_ratios", "a follow-up time").head(_MAX_TERMS)
    is_score = ~table["model"].duplicated().to_numpy()
    ax = canvas(ax, "Cox regression", n_rows=len(table) + 2)
    notes = [
        f"{row.hazard_ratio:.2f} ({row.low:.2f}–{row.high:.2f})" if row.high < 100 else "too uncertain"
        for row in table.itertuples()
    ]
    names = np.where(is_score, "Score, " + table["model"], table["term"])
    rows = label_rows(ax, names, notes=notes, width=26)
    ratios = table[["hazard_ratio", "low", "high"]].clip(0.01, 100).to_numpy()
    for color, chosen in [(BLUE, is_score), (GREY, ~is_score)]:
        intervals(ax, rows[chosen], ratios[chosen], color=color)
    ratio_axis(ax, ratios)
    return ax


def time_auc(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The AUC for an event by each time, weighted for censoring, with 95% intervals.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=60, n_genes=60)
    >>> nb.tl.cross_validate(adata, "event", time="time", n_repeats=1)
    >>> nb.pl.time_auc(adata).get_ylabel()
    'AUC, with 95% interval'
    """
    result = find(source, key, Performance)
    table = table_of(result, "time_auc", "a follow-up time and enough events")
    ax = canvas(ax, "AUC for an event by each time")
    ax.axhline(0.5, color=GREY, linewidth=1, linestyle=":")
    ax.vlines(table["time"], table["low"], table["high"], color=BLUE, linewidth=1.6, alpha=0.45)
    ax.plot(table["time"], table["auc"], "o-", color=BLUE, linewidth=1.8, markersize=5.5)
    ax.set(xlim=(0, 1.1 * table["time"].max()), ylim=(min(0.4, table["low"].min() - 0.02), 1.02))
    ax.set(xlabel=plain(follow_up_label(result), 40), ylabel="AUC, with 95% interval")
    ax.locator_params(axis="x", nbins=5)
    return ax


def decision_curve(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The net benefit of treating the patients whose risk is above a threshold, beside treating all and none.

    Net benefit is the share of true positives, less that of false positives times the threshold's odds.
    Those odds grow without bound, so the figure ends where a model's harm would exceed the greatest benefit.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.pl.decision_curve(adata).get_ylabel()
    'Net benefit'
    """
    result = find(source, key, Performance)
    table = table_of(result, "decision_curve", "probabilities of two classes, or risks")
    ax = canvas(ax, "Decision curve" + ("" if result.at is None else f" at {plain(time_words(result, result.at))}"))
    curves = [(table, "model", "Expression", BLUE, "-"), (table, "treat_all", "Treat all", GREY, "--")]
    if result.joint is not None and result.joint.decision_curve is not None:
        curves.insert(1, (result.joint.decision_curve, "model", "With covariates", RED, "-."))
    models = np.array([one[column] for one, column, *_ in curves[:-1]])
    top = max(models.max(), table["treat_all"].max(), 0.01)
    harmful = np.flatnonzero(models.min(axis=0) < -top)
    end = max(harmful[0], _FEWEST_THRESHOLDS) if len(harmful) else len(table)
    entries = [
        (ax.plot(one["threshold"][:end], one[column][:end], dashes, color=color, linewidth=1.7)[0], name)
        for one, column, name, color, dashes in curves
    ]
    entries.append((ax.axhline(0, color=INK, linewidth=1, linestyle=":"), "Treat none"))
    bottom = min(models[:, :end].min(), -0.2 * top)
    ax.set(xlim=(0, table["threshold"].iloc[end - 1] + 0.01), ylim=(bottom - 0.08 * top, 1.08 * top))
    ax.set(xlabel="Risk above which one would treat", ylabel="Net benefit")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params(nbins=5)
    legend(ax, entries)
    return ax


def flow(source: Source, key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The samples read, those left out at each step, and those scored.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=40, n_genes=60)
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.pl.flow(adata).texts[0].get_text()
    '40 read'
    """
    table = table_of(find(source, key, Performance), "flow", "an analysis by this release")
    losses = table[table["left_out"] > 0]
    ax = canvas(ax, "Flow of samples", n_rows=4 * len(losses))
    ax.set(xlim=(0, 1), ylim=(len(losses) + 1.45, -0.45))
    ax.set_axis_off()

    def box(x: float, y: float, text: str, edge: str, align: str) -> None:
        frame = {"boxstyle": "round,pad=0.6", "facecolor": "white", "edgecolor": edge}
        ax.text(x, y, text, ha=align, va="center", color=INK, fontsize=SMALL + 1, bbox=frame)

    ax.plot([0.17, 0.17], [0, len(losses) + 1], color=GREY, linewidth=1)
    box(0.17, 0, f"{table['n'].iloc[0]:,} read", BLUE, "center")
    for row, loss in enumerate(losses.itertuples(), 1):
        ax.plot([0.17, 0.38], [row, row], color=GREY, linewidth=1)
        box(0.38, row, f"{loss.left_out:,} left out:\n{plain(loss.step, 34)}", PALE, "left")
    box(0.17, len(losses) + 1, f"{table['n'].iloc[-1]:,} scored", BLUE, "center")
    return ax
