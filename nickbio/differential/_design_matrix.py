"""Design matrices from a formula over the sample table."""

from dataclasses import dataclass, field

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.transforms import TRANSFORMS

from .._errors import DesignError
from ..samples._levels import levels
from ..stats._moderated_t import check_design


@dataclass(frozen=True)
class DesignMatrix:
    """A full-rank design matrix, with columns named as R names them.

    Attributes
    ----------
    matrix
        One row for each usable sample, indexed by its position in the sample table.
    synonyms
        formulaic's spelling of the column names, such as `group[T.B]` for `groupB`.
    codings
        For each factor with a main effect, its levels x the columns of that effect.
    """

    matrix: pd.DataFrame
    description: str
    synonyms: dict[str, str] = field(default_factory=dict)
    codings: dict[str, pd.DataFrame] = field(default_factory=dict)


def build_design(
    samples: pd.DataFrame, design: str | pd.DataFrame | np.ndarray, *, usable: np.ndarray | None = None
) -> DesignMatrix:
    """Build the design of a formula, or align a ready matrix. Samples with a missing term are left out."""
    rows = np.arange(len(samples)) if usable is None else np.flatnonzero(usable)
    built = _from_formula(samples, design, rows) if isinstance(design, str) else _from_matrix(samples, design, rows)
    if not (names := built.matrix.columns).is_unique:
        raise DesignError(f"Two coefficients are both named {names[names.duplicated()][0]!r}. Rename a column.")
    check_design(built.matrix)
    return built


def _from_matrix(samples: pd.DataFrame, design: pd.DataFrame | np.ndarray, rows: np.ndarray) -> DesignMatrix:
    matrix = pd.DataFrame(design).rename(columns=str, index=str)
    if len(matrix) != len(samples):
        raise DesignError(f"The design has {len(matrix)} rows, but there are {len(samples)} samples.")
    numbered = any(list(matrix.index) == [str(i + first) for i in range(len(matrix))] for first in (0, 1))
    if isinstance(design, pd.DataFrame) and set(design.index) == set(samples.index):
        matrix = matrix.loc[samples.index]
    elif not numbered:
        strangers = list(matrix.index.difference(samples.index)[:3])
        raise DesignError(f"The rows of the design must be the samples, but it has rows such as {strangers}.")
    if text := [name for name, column in matrix.items() if not pd.api.types.is_numeric_dtype(column)]:
        raise DesignError(f"The design matrix has columns that are not numbers: {text}. Give a formula instead.")
    # The R package builds the matrix of a formula itself, and says here what it stands for.
    origin = getattr(design, "attrs", {})
    matrix = matrix.astype(float).reset_index(drop=True).loc[rows].dropna()
    codings = {name: pd.DataFrame(coding) for name, coding in origin.get("codings", {}).items()}
    return DesignMatrix(matrix, origin.get("formula", "a given matrix"), codings=codings)


def _from_formula(samples: pd.DataFrame, formula: str, rows: np.ndarray) -> DesignMatrix:
    formula = f"~ `{formula}`" if formula in samples.columns else formula
    table = samples.reset_index(drop=True).loc[rows]
    # The first pass finds the complete samples, and the second drops the levels that only the others had.
    matrix = _evaluate(formula, table.loc[_evaluate(formula, table).index])

    names = {column: "(Intercept)" if column == "Intercept" else column for column in matrix.columns}
    spec, codings = matrix.model_spec, {}
    effects = {term.factors[0].expr: list(at) for term, at in spec.term_indices.items() if len(term.factors) == 1}
    for factor, coding in spec.factor_contrasts.items():
        if len(coding.levels) < 2:
            raise DesignError(
                f"The term {factor.expr!r} has only the levels {list(coding.levels)} among the samples that "
                "have every term of the design. There is nothing to compare."
            )
        if is_indicator(reduced := pd.DataFrame(coding.get_coding_matrix(reduced_rank=True))):
            for level in coding.levels:
                for spelling in (f"{factor.expr}[T.{level}]", f"{factor.expr}[{level}]"):
                    names = {old: new.replace(spelling, f"{factor.expr}{level}") for old, new in names.items()}
        if columns := [names[matrix.columns[at]] for at in effects.get(factor.expr, [])]:
            rows_of_levels = np.eye(len(columns)) if len(columns) == len(coding.levels) else reduced.to_numpy()
            codings[factor.expr] = pd.DataFrame(rows_of_levels, list(map(str, coding.levels)), columns)
    return DesignMatrix(pd.DataFrame(matrix, dtype=float).rename(columns=names), formula, names, codings)


def is_indicator(coding: pd.DataFrame) -> bool:
    """Whether each column marks one level, as in treatment contrasts and unlike in sum or polynomial ones."""
    return bool(coding.isin([0, 1]).all(axis=None) and (coding.sum() == 1).all())


def _evaluate(formula: str, table: pd.DataFrame) -> formulaic.ModelMatrix:
    typed = pd.DataFrame({str(name): _typed(column) for name, column in table.items()}, index=table.index)
    try:
        with np.errstate(all="ignore"):
            matrix = formulaic.model_matrix(formula, typed, context={"factor": TRANSFORMS["C"]})
    except (FormulaicError, SyntaxError) as error:
        raise DesignError(
            f"The design {formula!r} cannot be built: {str(error).splitlines()[0]} The columns of the sample "
            f"table are {list(table.columns)}; put `backticks` around a name with spaces or signs."
        ) from error
    if not isinstance(matrix, formulaic.ModelMatrix):
        raise DesignError(f"The design {formula!r} must have one part and no left side, as in '~ batch + group'.")
    return matrix


def _typed(column: pd.Series) -> pd.Series:
    column = column.infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    if not pd.api.types.is_numeric_dtype(column):
        # As in R, letter case only breaks ties, so "control" comes before "Treated".
        text = levels(column)
        order = sorted(text.dropna().unique(), key=lambda level: (level.casefold(), level.swapcase()))
        return text.astype(pd.CategoricalDtype(order))
    return column if column.dtype == np.int64 else column.astype(float)
