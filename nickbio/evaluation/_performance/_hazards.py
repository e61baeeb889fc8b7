"""The tables of a score against follow-up: hazard ratios, the AUC over time, and risk groups."""

import numpy as np
import pandas as pd

from ...models._signature._clinical import Covariate
from ...notes import Note
from ...notes._evaluation import INCOMPLETE_FOR_COX, NO_HAZARD_RATIO
from ...stats._inference import inflation_within
from ...stats._outcomes._accuracy import UNKNOWN, Accuracy
from ...stats._outcomes._outcome import Survival
from ...stats._survival._baseline import GROUP_NAMES
from ...stats._survival._cox import CoxFit, cox_regression
from ...stats._survival._curves import kaplan_meier, observed_risk
from ...stats._survival._times import round_times

RATIO_COLUMNS = ["hazard_ratio", "ratio_low", "ratio_high"]


def cox(outcome: Survival, design: np.ndarray, clusters: np.ndarray | None) -> CoxFit:
    """Stratified by the batches that track the outcome."""
    return cox_regression(outcome.time, outcome.event, design, strata=outcome.batches, clusters=clusters)


def _terms(covariates: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each number, and each level of a factor against its first."""
    terms: dict[str, np.ndarray] = {}
    for _, cells in covariates.items():
        covariate = Covariate.of(cells)
        names = [f"{cells.name}: {level} against {covariate.levels[0]}" for level in covariate.levels[1:]]
        columns = covariate.columns(cells).T
        terms |= zip(names, columns[1:], strict=True) if covariate.levels else {covariate.name: columns[0]}
    return terms


def hazard_ratios(
    outcome: Survival,
    scores: np.ndarray,
    covariates: pd.DataFrame | None,
    clusters: np.ndarray | None,
    inflation: float = 1.0,
) -> pd.DataFrame:
    """`inflation` multiplies the variance of the score's term. The covariates were not learnt, and need none."""
    standard, tables = scores[:, 0] / (scores.std(ddof=1) or 1.0), []
    models: dict[str, tuple[np.ndarray, dict[str, np.ndarray]]] = {"alone": (np.arange(len(outcome)), {})}
    if covariates is not None:
        complete = np.flatnonzero(covariates.notna().all(axis="columns"))
        models["adjusted"] = complete, _terms(covariates.iloc[complete])
    for model, (rows, terms) in models.items():
        design = np.column_stack([standard[rows], *terms.values()])
        fit = cox(outcome[rows], design, None if clusters is None else clusters[rows])
        fit = fit.inflated(np.append(inflation, np.ones(len(terms))))
        with np.errstate(over="ignore"):
            ratios = dict(zip(("hazard_ratio", "low", "high"), np.exp(fit.limits).T, strict=True))
        tests = {"p_value": fit.p_values, "proportional_p": fit.proportional_p}
        sizes = {"n": len(rows), "events": outcome.event[rows].sum()}
        tables.append(pd.DataFrame({"model": model, "term": ["score, per SD", *terms]} | ratios | tests | sizes))
    return pd.concat(tables, ignore_index=True)


def hazard_notes(table: pd.DataFrame) -> list[Note]:
    notes = []
    if n_incomplete := table["n"].max() - table["n"].min():
        notes.append(INCOMPLETE_FOR_COX(n=n_incomplete))
    if len(terms := table["term"][table["hazard_ratio"].isna()].unique()):
        notes.append(NO_HAZARD_RATIO(terms=list(terms)))
    return notes


def time_auc(
    outcome: Survival,
    scores: np.ndarray,
    at: float | None,
    unit: str | None,
    clusters: np.ndarray | None,
    inflation: float,
) -> pd.DataFrame | None:
    rows = []
    for time in np.union1d(round_times(outcome, unit), [] if at is None else [at]):
        by_then = outcome.by(time)
        without, events = np.bincount(by_then.strata, minlength=2)[:2]
        rows.append([time, *Accuracy(by_then, clusters, inflation).auc(scores[:, 0]), events, without])
    return pd.DataFrame(rows, columns=["time", "auc", "low", "high", "events", "at_risk"]) if rows else None


def group_tables(
    outcome: Survival, predictions: pd.DataFrame, at: float | None, clusters: np.ndarray | None, inflation: float
) -> dict[str, pd.DataFrame]:
    members = {name: rows for name in GROUP_NAMES[3] if (rows := predictions["risk_group"].to_numpy() == name).any()}
    factors = {name: inflation_within(rows.mean(), inflation) for name, rows in members.items()}
    curves = {
        name: kaplan_meier(outcome.time[rows], outcome.event[rows], factors[name]) for name, rows in members.items()
    }
    table = pd.DataFrame(
        [
            [
                *(name, rows.sum(), outcome.event[rows].sum()),
                predictions["risk"][rows].mean() if "risk" in predictions else np.nan,
                *(UNKNOWN if at is None else observed_risk(outcome.time[rows], outcome.event[rows], at, factors[name])),
            ]
            for name, rows in members.items()
        ],
        columns=["group", "n", "events", "predicted", "observed", "low", "high"],
    )
    fit = cox(outcome, np.column_stack(list(members.values()))[:, 1:].astype(float), clusters).inflated(inflation)
    table[RATIO_COLUMNS] = np.exp(np.vstack([[0, np.nan, np.nan], fit.limits]))
    return {"risk_groups": table, "survival": pd.concat(curves, names=["group"]).reset_index(0).reset_index(drop=True)}
