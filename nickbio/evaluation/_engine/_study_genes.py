"""Which genes a study uses. No rule here sees the outcome, so each runs once on the whole cohort."""

import numpy as np
import pandas as pd

from ..._errors import DataError
from ..._typing import Matrix
from ...notes import Note
from ...notes._verbs import FILLED_IN_STUDY, MOST_VARIABLE, PATCHY_GENES
from ...stats._outcomes._association import column_moments, top_columns
from ...stats._values._missing import MAX_MISSING, missing_share, standardised


def within_cohorts(values: np.ndarray, cohorts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values standardised within each cohort; each gene's largest missing share in any; and its former variance."""
    members = [cohorts == cohort for cohort in dict.fromkeys(cohorts)]
    missing = np.max([missing_share(values[rows]) for rows in members], axis=0)
    values, variances = values.copy(), np.zeros(values.shape[1])
    for rows in members:
        table = pd.DataFrame(values[rows])
        # Platforms differ in spread, so each cohort counts equally towards which genes vary most.
        own = table.var(ddof=0).fillna(0).to_numpy()
        variances += own / (own.mean() or 1.0)
        values[rows] = standardised(table)
    return values, missing, variances


def usable_genes(values: Matrix, wanted: np.ndarray, measured: np.ndarray, notes: list[Note]) -> np.ndarray:
    """The positions of the wanted genes that have enough values."""
    kept = np.flatnonzero(wanted & measured)
    if not len(kept):
        raise DataError(
            f"None of the {wanted.sum():,} genes is measured in at least {1 - MAX_MISSING:.0%} of the labelled "
            "samples. Leave out the samples with many missing values, or check `mask_var`."
        )
    if n_patchy := wanted.sum() - len(kept):
        notes.append(PATCHY_GENES(n=n_patchy, limit=MAX_MISSING))
    if n_filled := round(missing_share(values)[kept].sum() * values.shape[0]):
        notes.append(FILLED_IN_STUDY(n=n_filled))
    return kept


def most_variable(
    values: Matrix, genes: pd.Index, n: int | None, variances: np.ndarray | None, notes: list[Note]
) -> tuple[Matrix, pd.Index]:
    """At most `n` genes, by their variance in `values` unless `variances` are given."""
    if n is None or len(genes) <= n:
        return values, genes
    top = top_columns(column_moments(values)[1] if variances is None else variances, n, genes)
    notes.append(MOST_VARIABLE(n=len(top), n_genes=len(genes)))
    return values[:, top], genes[top]
