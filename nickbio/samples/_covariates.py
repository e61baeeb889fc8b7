"""Reading covariates and other named columns, for training and again for new samples."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from anndata import AnnData

from .._errors import DesignError
from .._params import Params
from ..get._column import column, matching_columns
from ..models._signature._clinical import Covariate, JointModel, design_matrix
from ..notes import Note
from ..notes import _samples as kinds
from ..stats._outcomes._outcome import Outcome
from ..stats._outcomes._outcome import samples as counted_samples
from ..stats._survival._baseline import CROWD
from ._follow_up import time_columns
from ._levels import counted, in_order, levels, numbers

# A column with more levels holds ids.
_MAX_LEVELS = 200
# Beside more different numbers than this, a word is a slip, and no level.
_MAX_CODES = 10
# Fewer samples than this may share a class by chance.
_TELLING_SIZE = 5


def factor(adata: AnnData, name: str, samples: pd.Index) -> np.ndarray:
    """Each sample's batch or cohort as text."""
    labels = levels(column(adata, name))[samples].fillna("unknown")
    if not 2 <= labels.nunique() <= min(_MAX_LEVELS, len(labels) // 2):
        raise DesignError(
            f"{name!r} has {labels.nunique():,} levels among {len(labels):,} samples: {counted(labels)}. "
            f"Name a column with 2 to {_MAX_LEVELS} levels that samples share."
        )
    return labels.to_numpy(dtype=str).astype(object)


def _cells(adata: AnnData, name: str, samples: pd.Index) -> pd.Series:
    """Numbers, or a categorical whose first level is the reference."""
    source = column(adata, name)
    labels = levels(source)[samples]
    values = pd.to_numeric(labels, errors="coerce").astype(float)
    is_number = np.isfinite(values)
    if is_number.sum() == labels.notna().sum():
        return values
    if values[is_number].nunique() > _MAX_CODES:
        text = labels[~is_number].dropna()
        raise DesignError(
            f"The covariate {name!r} holds numbers, but sample {text.index[0]!r} has {text.iloc[0]!r}. "
            "Correct it, or leave the cell empty."
        )
    if labels.nunique() > 1:
        factor(adata, name, samples)
    if source.dtype == "category":
        order = labels[source[samples].sort_values().index].dropna().unique()
    else:
        order = in_order(labels)
    return labels.astype(pd.CategoricalDtype(order))


def _repeats_outcome(columns: np.ndarray, outcome: Outcome) -> bool:
    known = ~np.isnan(columns).any(axis=1)
    copies = (outcome.follow_up.values if outcome.follow_up else outcome.design)[known]
    copies = copies[:, copies.std(axis=0) > 0]
    design = np.c_[columns[known], np.ones(known.sum())]
    unexplained = (copies - design @ np.linalg.lstsq(design, copies)[0]).var(axis=0) / copies.var(axis=0)
    return bool((unexplained < 1e-4).any())


def _check_separation(cells: pd.Series, outcome: Outcome, notes: list[Note]) -> None:
    """Refuse a covariate that tells the classes without error, and note a level that holds one class only."""
    if not outcome.classes:
        return
    cells, codes = cells.iloc[outcome.known], outcome.values[outcome.known]
    by_class = {outcome.classes[code]: cells[codes == code].dropna() for code in np.unique(codes)}
    if cells.dtype == "category":
        sizes = pd.DataFrame({name: part.value_counts() for name, part in by_class.items()})
        mixed = (sizes > 0).sum(axis="columns") > 1
        notes += [
            kinds.SEPARATING_LEVEL(name=cells.name, n=row.sum(), level=level, outcome=row.idxmax())
            for level, row in sizes[~mixed & (sizes.sum(axis="columns") >= _TELLING_SIZE)].iterrows()
        ]
        apart, how = not mixed.any(), "each of its levels holds one class"
    else:
        parts = sorted(by_class.values(), key=pd.Series.mean)
        apart = all(lower.max() < higher.min() for lower, higher in pairwise(parts))
        how = f"one has values up to {parts[0].max():g}, the next from {parts[1].min():g}"
    if apart and min(map(len, by_class.values())) >= _TELLING_SIZE:
        raise DesignError(
            f"The covariate {cells.name!r} separates the classes completely: {how}. Its weight has no finite "
            "estimate, and expression can add nothing to it. Leave it out."
        )


def covariate_table(
    adata: AnnData,
    names: Sequence[str] | str | None,
    samples: pd.Index,
    *,
    outcome: Outcome,
    params: Params,
    notes: list[Note],
) -> pd.DataFrame | None:
    """Numbers and categoricals, with missing values kept. `params` names the target and the time."""
    if names is None:
        return None
    table = {}
    for name in [names] if isinstance(names, str) else names:
        cells = _cells(adata, name, samples)
        if cells.nunique() < 2:
            raise DesignError(f"The covariate {name!r} does not vary among the labelled samples. Leave it out.")
        times = time_columns(adata, params["time"]) if params["time"] else []
        outcome_names = [source.name for source in (column(adata, params["target"]), *times)]
        if cells.name in outcome_names or _repeats_outcome(design_matrix(cells.to_frame()), outcome):
            raise DesignError(
                f"The covariate {name!r} is the target {params['target']!r}, its time, or a copy of either. It "
                "separates the outcomes completely, and would give the answer away. Leave it out."
            )
        _check_separation(cells, outcome, notes)
        table[str(cells.name)] = cells
    return pd.DataFrame(table) if table else None


def _as_trained(cells: pd.Series, covariate: Covariate) -> pd.Series:
    if not covariate.levels:
        return numbers(cells)
    labels = levels(cells)
    spellings = {level.casefold(): level for level in covariate.levels} | {level: level for level in covariate.levels}
    known = labels.map(lambda label: spellings.get(label, spellings.get(label.casefold())), na_action="ignore")
    unseen = labels.notna() & known.isna()
    # A level that most of many samples have is no rare one, but another coding.
    if unseen.any() and (not covariate.rare or unseen.sum() >= max(CROWD, labels.count() / 2)):
        raise DesignError(
            f"The covariate {covariate.name!r} has the level {labels[unseen].iloc[0]!r} in sample {unseen.idxmax()!r}, "
            f"and the model was trained on {', '.join(map(repr, covariate.levels))}. Code it as in training."
        )
    return known.astype(pd.CategoricalDtype(covariate.levels))


def _check_limits(cells: pd.Series, covariate: Covariate, *, lenient: bool) -> list[Note]:
    """Refuse numbers that the model cannot have been trained for or, if `lenient`, note a few."""
    if not covariate.limits or (far := cells[~cells.between(*covariate.limits)].dropna()).empty:
        return []
    mean, example, value = np.mean(covariate.limits), far.index[0], far.iloc[0]
    if not lenient or 2 * len(far) > cells.count():
        raise DesignError(
            f"The covariate {covariate.name!r} lies far outside its training values, which average {mean:.3g}, for "
            f"{counted_samples(len(far))}, such as {example!r} ({value:g}). Give it in the unit of training, and leave "
            "the cell of an unknown value empty."
        )
    return [kinds.FAR_COVARIATE(name=covariate.name, mean=mean, n=len(far), example=example, value=value)]


def trained_covariates(
    adata: AnnData, model: JointModel, samples: pd.Index, *, allow_missing: bool
) -> tuple[pd.DataFrame, list[Note]]:
    """A joint model's covariates for new samples, and notes."""
    if absent := [name for name in model.names if not matching_columns(adata, name)]:
        raise DesignError(
            f"The joint model needs the covariate {' and '.join(map(repr, absent))}, and the samples have "
            f"{', '.join(map(repr, adata.obs.columns[:20])) or 'no columns'}. Add it, or predict with "
            "`expression_only`."
        )
    table, notes = {}, []
    for covariate in model.covariates:
        given = column(adata, covariate.name)[samples]
        table[covariate.name] = cells = _as_trained(given, covariate)
        rare = cells.isna() & levels(given).notna() & covariate.rare
        if rare.any():
            notes.append(kinds.RARE_LEVEL(name=covariate.name, n=rare.sum(), example=rare.idxmax()))
        notes += _check_limits(cells, covariate, lenient=allow_missing)
        if not (gaps := cells.isna() & ~rare).any():
            continue
        if not (allow_missing or covariate.optional):
            raise DesignError(
                f"The covariate {covariate.name!r} is missing for {counted_samples(gaps.sum())}, such as "
                f"{gaps.idxmax()!r}. Fill it in, or use `allow_missing` to count it as its training mean."
            )
        notes.append(kinds.MISSING_COVARIATE(name=covariate.name, n=gaps.sum(), example=gaps.idxmax()))
    return pd.DataFrame(table), notes
