"""What to test in a design: coefficients, or arithmetic on coefficients and levels."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from .._errors import DesignError
from ._design_matrix import DesignMatrix, is_indicator

Coefficient = str | int
Contrast: TypeAlias = str | Mapping[str, float] | Sequence[float] | pd.DataFrame

_NUMBER = r"(?:\d+\.?\d*|\.\d+)"


def build_contrasts(
    design: DesignMatrix,
    coef: Coefficient | Sequence[Coefficient] | None,
    contrast: Contrast | Sequence[str] | None,
) -> pd.DataFrame:
    """Give the weights, coefficients x tests. Without `coef` or `contrast`, test the last coefficient."""
    names = design.matrix.columns
    if coef is not None and contrast is not None:
        raise DesignError(f"Give either coef ({coef!r}) or contrast ({contrast!r}), not both.")
    if contrast is None:
        chosen = [_default(design)] if coef is None else np.array(coef, dtype=object, ndmin=1)
        columns = [_coefficient(design, item) for item in chosen]
        weights = pd.DataFrame(np.eye(len(names)), index=names, columns=names)[columns]
    elif isinstance(contrast, pd.DataFrame):
        weights = pd.DataFrame({str(label): _column(design, column) for label, column in contrast.items()}, index=names)
    elif isinstance(contrast, Mapping):
        label = " ".join(f"{weight:+g} {name}" for name, weight in contrast.items())
        weights = pd.DataFrame({label: _weights(design, dict(contrast), label)}, index=names)
    elif all(isinstance(item, str) for item in contrast):
        texts = [contrast] if isinstance(contrast, str) else list(map(str, contrast))
        weights = pd.DataFrame({t: _weights(design, _parse(design, t), t) for t in texts}, index=names)
    elif np.shape(contrast) == (len(names),):
        return build_contrasts(design, None, dict(zip(names, np.asarray(contrast, float), strict=True)))
    else:
        raise DesignError(f"The contrast {contrast!r} must have one weight for each of {list(names)}.")
    if weights.empty or not np.isfinite(weights).all(axis=None) or not weights.any().all():
        raise DesignError(f"{list(weights.columns)} tests nothing: the weights must be finite and not all zero.")
    return weights


def _column(design: DesignMatrix, weights: pd.Series) -> pd.Series:
    """A column of a contrast matrix, whose rows are named or in the order of the coefficients."""
    if not isinstance(weights.index, pd.RangeIndex):
        # limma's makeContrasts drops the brackets.
        return _weights(design, weights.rename({"Intercept": "(Intercept)"}).to_dict(), str(weights.name))
    return build_contrasts(design, None, weights.tolist()).iloc[:, 0]


def _default(design: DesignMatrix) -> str:
    last = design.matrix.columns[-1]
    group_means = [name for coding in design.codings.values() if len(coding) == coding.shape[1] for name in coding]
    if last in ("(Intercept)", *group_means):
        raise DesignError(
            f"The last coefficient, {last!r}, is a mean and not a difference, so the test would ask whether "
            f"expression is zero. Give a contrast such as 'B - A', or for log ratios `coef={last!r}`."
        )
    return last


def _coefficient(design: DesignMatrix, coef: Coefficient) -> str:
    names = list(design.matrix.columns)
    if isinstance(coef, str):
        if (name := _vocabulary(design).get(coef)) in names:
            return str(name)
        raise DesignError(f"Unknown coefficient {coef!r}. The design has {names}.")
    # Someone who counts from 0 would get the intercept, in which every gene is significant.
    if coef not in range(1, len(names) + 1) or names[int(coef) - 1] == "(Intercept)":
        raise DesignError(
            f"coef={coef} is the intercept or out of range: as in limma, coefficients are counted from 1. "
            f"Name one of {names}."
        )
    return names[int(coef) - 1]


def _vocabulary(design: DesignMatrix) -> dict[str, str | tuple[str, str]]:
    """Map each accepted word to its column or, for a level without a column of its own, to (factor, level)."""
    words: dict[str, str | tuple[str, str]] = {}
    all_levels = [level for coding in design.codings.values() for level in coding.index]
    for factor, coding in design.codings.items():
        own = dict(zip(coding.idxmax(), coding.columns, strict=True)) if is_indicator(coding) else {}
        for level in coding.index:
            column = own.get(level)
            words[factor + level] = words[f"{factor}[{level}]"] = column or (factor, level)
            if level and all_levels.count(level) == 1 and not re.fullmatch(f"-?{_NUMBER}", level):
                words[level] = column or (factor, level)
    return words | design.synonyms | {name: name for name in design.matrix.columns}


def _unknown(design: DesignMatrix, label: str, fault: str) -> DesignError:
    levels = "".join(f" The levels of {name} are {list(each.index)}." for name, each in design.codings.items())
    return DesignError(
        f"Unknown contrast {label!r}: {fault}. The coefficients are {list(design.matrix.columns)}.{levels}"
    )


def _weights(design: DesignMatrix, terms: Mapping[str, float], label: str) -> pd.Series:
    vocabulary = _vocabulary(design)
    weights = pd.Series(0.0, index=design.matrix.columns)
    references: dict[str, float] = {}
    for word, weight in terms.items():
        if word not in vocabulary:
            raise _unknown(design, label, f"{word!r} names no single coefficient or level")
        if isinstance(meaning := vocabulary[word], str):
            weights[meaning] += weight
        elif weight:
            factor, level = meaning
            weights[design.codings[factor].columns] += weight * design.codings[factor].loc[level]
            references[factor] = references.get(factor, 0) + weight
    # Levels are coded as differences from a baseline, which drops out only of a comparison.
    for factor, weight in references.items():
        coding = design.codings[factor]
        if abs(weight + (weights[coding.columns].sum() if is_indicator(coding) else 0)) > 1e-9:
            raise _unknown(design, label, f"the weights on the levels of {factor} must sum to zero")
    return weights


def _parse(design: DesignMatrix, text: str) -> dict[str, float]:
    """Read arithmetic on names. Known names come first, because levels such as `ER+/HER2-` hold signs."""
    words = sorted(_vocabulary(design), key=len, reverse=True)
    known = "|".join(re.escape(word) + (r"(?![\w.])" if word[-1].isalnum() else "") for word in words)
    tokens = re.findall(rf"`?({known})`?|({_NUMBER}(?!\w)|[-+*/()])|([^-+*/()\s]+)", text)
    if strangers := [stranger for _, _, stranger in tokens if stranger]:
        raise _unknown(design, text, f"{strangers[0]!r} names no single coefficient or level")
    source = " ".join(f"_{words.index(word)}" if word else sign for word, sign, _ in tokens)
    try:
        weights = _linear(ast.parse(source, mode="eval").body, len(words))
    except (SyntaxError, ArithmeticError, RecursionError):
        weights = None
    if not isinstance(weights, np.ndarray):
        raise _unknown(design, text, "it is not a weighted sum such as '(B + C)/2 - A'")
    return {word: weight for word, weight in zip(words, weights, strict=True) if weight}


def _linear(node: ast.expr, size: int) -> np.ndarray | float:
    match node:
        case ast.Name(name):
            return np.eye(1, size, int(name[1:]))[0]
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(sign, operand):
            return _linear(operand, size) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, operator, right):
            a, b = _linear(left, size), _linear(right, size)
            if isinstance(operator, ast.Add | ast.Sub) and np.ndim(a) == np.ndim(b):
                return a + b if isinstance(operator, ast.Add) else a - b
            if isinstance(operator, ast.Mult) and np.ndim(a) + np.ndim(b) < 2:
                return a * b
            if isinstance(operator, ast.Div) and isinstance(b, float):
                return a * (1 / b)
    raise SyntaxError
