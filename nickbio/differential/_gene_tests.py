"""Testing each gene of a linear model: with the moderated t, or by limma itself."""

import numpy as np

from .._errors import ArgumentError, DesignError
from .._params import Params
from ..evaluation import DifferentialExpression
from ..stats._moderated_t import moderated_test
from ..stats._voom import voom
from ._limma import ask_limma
from ._linear_model import LinearModel


def _threshold(treat: float | None) -> float | None:
    """The log2 fold change of `treat`. `True` stands for limma's default, a fold change of 1.2."""
    if treat is None or isinstance(treat, bool):
        return float(np.log2(1.2)) if treat else None
    if not (isinstance(treat, int | float | np.number) and 0 <= treat < np.inf):
        raise ArgumentError(f"`treat` is {treat!r}. Give a log2 fold change of 0 or more, such as 0.585 for 1.5-fold.")
    return float(treat)


def moderated_t(model: LinearModel, treat: float | None) -> DifferentialExpression:
    if model.contrasts.shape[1] > 1:
        raise DesignError(f"Give one of {list(model.contrasts)}, or test them jointly with `tl.limma`.")
    values, precision, treat = model.values.to_numpy(), model.weights, _threshold(treat)
    if model.library_sizes is not None:
        values, precision = voom(values, model.design.to_numpy(), model.library_sizes, precision)
    table = moderated_test(values, model.design, model.contrasts.iloc[:, 0], precision=precision, threshold=treat)
    return DifferentialExpression(
        **model.record,
        method="moderated t",
        table=table.drop(columns=["SE", "df"]).set_axis(model.values.columns),
        errors=table[["SE", "df"]],
        params=model.params | {"treat": treat},
    )


def by_limma(
    model: LinearModel, treat: float | None, *, trend: bool, robust: bool, contrasted: bool
) -> DifferentialExpression:
    options: Params = {"trend": bool(trend), "robust": bool(robust), "treat": _threshold(treat)}
    if options["treat"] is not None and model.contrasts.shape[1] > 1:
        raise DesignError(f"`treat` tests one contrast at a time. Give one of {list(model.contrasts)}.")
    fit = ask_limma("limma", model, {"contrasted": contrasted, **options})
    return DifferentialExpression(
        **model.record,
        method=f"limma {fit['version']}",
        table=fit["table"].set_axis(model.values.columns),
        errors=fit["errors"],
        correlation=fit["correlation"],
        params=model.params | options,
    )
