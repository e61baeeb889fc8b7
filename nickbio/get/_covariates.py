"""Columns of `.obs` that describe a study's samples: groups, cohorts, batches and covariates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from ..evaluation._study import Study
from ._column import column
from ._follow_up import time_columns
from ._levels import counted, levels

_MAX_LEVELS = 200


def group_codes(adata: AnnData, name: str, rows: np.ndarray) -> np.ndarray:
    """A code from 0 for each group. A sample without a value is a group of its own."""
    codes = pd.factorize(levels(column(adata, name)).iloc[rows])[0]
    return np.unique(np.where(codes < 0, -1 - np.arange(len(codes)), codes), return_inverse=True)[1]


def factor(adata: AnnData, name: str, samples: pd.Index) -> np.ndarray:
    """Each sample's batch or cohort as text."""
    labels = levels(column(adata, name))[samples].fillna("unknown")
    if not 2 <= labels.nunique() <= min(_MAX_LEVELS, len(labels) // 2):
        raise ValueError(
            f"{name!r} has {labels.nunique():,} levels among {len(labels):,} samples: {counted(labels)}. "
            f"Name a column with 2 to {_MAX_LEVELS} levels that samples share."
        )
    return labels.to_numpy(dtype=str).astype(object)


def _columns(adata: AnnData, name: str, samples: pd.Index) -> np.ndarray:
    labels = levels(column(adata, name))[samples]
    if labels.nunique() < 2:
        raise ValueError(f"The covariate {name!r} does not vary among the labelled samples. Leave it out.")
    values = pd.to_numeric(labels, errors="coerce").to_numpy(dtype=float)
    is_number = np.isfinite(values)
    if is_number.sum() == labels.notna().sum():
        return values[:, None]
    if len(np.unique(values[is_number])) > 10:
        text = labels[~is_number].dropna()
        raise ValueError(
            f"The covariate {name!r} holds numbers, but sample {text.index[0]!r} has {text.iloc[0]!r}. "
            "Correct it, or leave the cell empty."
        )
    return pd.get_dummies(factor(adata, name, samples)).to_numpy(dtype=float)


def _repeats_outcome(columns: np.ndarray, study: Study) -> bool:
    outcome, known = study.outcome, ~np.isnan(columns).any(axis=1)
    copies = (outcome.values if outcome.kind == "survival" else outcome.design)[known]
    copies = copies[:, copies.std(axis=0) > 0]
    design = np.c_[columns[known], np.ones(known.sum())]
    unexplained = (copies - design @ np.linalg.lstsq(design, copies)[0]).var(axis=0) / copies.var(axis=0)
    return bool((unexplained < 1e-4).any())


def covariate_design(adata: AnnData, names: Sequence[str] | str, study: Study) -> np.ndarray:
    """Numbers as they are, with missing values kept, and one indicator for each level of a factor."""
    blocks = []
    for name in [names] if isinstance(names, str) else names:
        blocks.append(_columns(adata, name, study.samples))
        times = time_columns(adata, study.params["time"]) if study.params["time"] else []
        outcome_names = [cells.name for cells in (column(adata, study.params["target"]), *times)]
        if column(adata, name).name in outcome_names or _repeats_outcome(blocks[-1], study):
            raise ValueError(
                f"The covariate {name!r} is the target {study.params['target']!r}, its time, or a copy of "
                "either, so it would give the answer away. Leave it out."
            )
    return np.hstack(blocks)
