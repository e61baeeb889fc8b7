"""Making a linear model allow for donors that its design leaves out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._errors import DesignError
from ..stats._patients._batches import crossed, level_means

_TOLERATED_VARIANCE = 1.5


@dataclass(frozen=True)
class DonorModel:
    """A design whose rows are independent."""

    units: np.ndarray
    """For each sample, the row of `design` that it is merged into."""
    design: pd.DataFrame
    contrasts: pd.DataFrame
    is_paired: bool


def _rank(columns: np.ndarray) -> int:
    lengths = np.linalg.norm(columns, axis=0)
    return int(np.linalg.matrix_rank(columns / np.where(lengths > 1e-9, lengths, np.inf), tol=1e-7))


def _is_estimable(design: np.ndarray, contrasts: np.ndarray) -> bool:
    return _rank(np.vstack([design, contrasts.T])) == _rank(design)


def _independent(design: pd.DataFrame, first: list[str]) -> pd.DataFrame:
    """Without the columns that add nothing to those before them, taking `first` first."""
    basis, kept = np.empty((len(design), 0)), set()
    for name in dict.fromkeys([*first, *design.columns]):
        column = design[name].to_numpy()
        rest = column - basis @ (basis.T @ column)
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(column):
            basis = np.c_[basis, rest / np.linalg.norm(rest)]
            kept.add(name)
    return design.loc[:, design.columns.isin(kept)]


def _conditions(matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.unique(matrix[:, columns], axis=0, return_inverse=True)[1].ravel()


def _factors(matrix: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """The columns that tell conditions apart: those tested, and other factors, such as the time of an interaction."""
    return tested | np.isin(matrix, (0, 1)).all(axis=0)


def overstates(design: pd.DataFrame, contrasts: pd.DataFrame, donors: np.ndarray) -> bool:
    """Whether ignoring the donors would overstate the evidence. Ignoring mere pairs only loses power."""
    matrix, weights = design.to_numpy(), contrasts.to_numpy()
    if crossed(donors, _conditions(matrix, _factors(matrix, weights.any(axis=1)))).max() + 1 < len(donors):
        return True
    # Each sample's part in the estimate. Where a donor's parts have one sign, its own level does not cancel.
    parts = np.linalg.pinv(matrix).T @ weights
    by_donor = pd.DataFrame(parts).groupby(donors).sum().to_numpy()
    return bool(((by_donor**2).sum(axis=0) > _TOLERATED_VARIANCE * (parts**2).sum(axis=0)).any())


def donor_model(design: pd.DataFrame, contrasts: pd.DataFrame, donors: np.ndarray, name: str) -> DonorModel | None:
    """Merge a donor's samples of one condition, and give each donor a term if most are in several conditions.

    It is `None` if the samples are independent, or the design tells the donors apart already.
    """
    matrix, weights, n_donors = design.to_numpy(), contrasts.to_numpy(), donors.max() + 1
    inside = (matrix - level_means(matrix, donors)).round(10)
    if n_donors == len(donors) or _rank(inside) + n_donors == matrix.shape[1]:
        return None
    tested = weights.any(axis=1)
    conditions = _conditions(matrix, tested)
    in_several = pd.Series(conditions).groupby(donors).nunique() > 1
    is_paired = bool(in_several.mean() >= 0.5) and _is_estimable(inside, weights)
    if is_paired:
        conditions = _conditions(matrix, _factors(matrix, tested))
    units = pd.factorize(crossed(donors, conditions))[0]
    merged, firsts = design.groupby(units).mean(), np.unique(units, return_index=True)[1]
    if not is_paired and (in_several.mean() >= 0.5 or not _is_estimable(merged.to_numpy(), weights)):
        raise DesignError(
            f"Samples with the same {name!r} are not independent, and this test compares both within and between "
            f"them. Use `tl.limma` with `block={name!r}`, or if they are independent, `groups=False`."
        )
    if is_paired:
        terms = pd.get_dummies(donors[firsts], prefix=f"{name} #", prefix_sep="", dtype=float)
        merged = pd.concat([merged, terms], axis="columns")
    merged = _independent(merged, list(design.columns[tested])).set_axis(design.index[firsts])
    if len(merged) <= merged.shape[1]:
        raise DesignError(
            f"The {len(donors):,} samples come from only {n_donors} levels of {name!r}, too few to tell a difference "
            "from the variation between them. Add donors, or if the samples are independent, use `groups=False`."
        )
    padded = contrasts.set_axis(design.columns).reindex(merged.columns, fill_value=0.0)
    return DonorModel(units, merged, padded, is_paired)
