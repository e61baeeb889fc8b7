"""Results in `.uns`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, overload

from anndata import AnnData

from .. import evaluation
from .._errors import InputError
from ..evaluation import Result


def store(adata: AnnData, key: str, result: Result) -> None:
    """Keep a result in `.uns[key]`, in a form that survives `write_h5ad`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.get.store(adata, "note", nb.evaluation.Result(params={"beta": 1.0}))
    >>> nb.get.result(adata, "note").params
    {'beta': 1.0}
    """
    adata.uns[key] = result.to_dict()


@overload
def result(adata: AnnData, key: Literal["analyze"] = ...) -> evaluation.Analysis: ...
@overload
def result(adata: AnnData, key: Literal["cross_validate"]) -> evaluation.CrossValidation: ...
@overload
def result(adata: AnnData, key: Literal["permutation_test"]) -> evaluation.PermutationTest: ...
@overload
def result(adata: AnnData, key: Literal["compare"]) -> evaluation.Comparison: ...
@overload
def result(adata: AnnData, key: Literal["sweep"]) -> evaluation.Sweep: ...
@overload
def result(adata: AnnData, key: Literal["controls"]) -> evaluation.Controls: ...
@overload
def result(adata: AnnData, key: Literal["stability"]) -> evaluation.Stability: ...
@overload
def result(adata: AnnData, key: Literal["short_signature"]) -> evaluation.ShortSignature: ...
@overload
def result(adata: AnnData, key: Literal["leave_one_cohort_out"]) -> evaluation.CohortValidation: ...
@overload
def result(adata: AnnData, key: Literal["validate"]) -> evaluation.Validation: ...
@overload
def result(adata: AnnData, key: Literal["predict"]) -> evaluation.Predictions: ...
@overload
def result(adata: AnnData, key: Literal["contributions"]) -> evaluation.Contributions: ...
@overload
def result(adata: AnnData, key: Literal["find_duplicates"]) -> evaluation.Duplicates: ...
@overload
def result(adata: AnnData, key: Literal["coexpression"]) -> evaluation.Coexpression: ...
@overload
def result(adata: AnnData, key: Literal["enrich"]) -> evaluation.Enrichment: ...
@overload
def result(adata: AnnData, key: Literal["reveal"]) -> evaluation.BooleanRules: ...
@overload
def result(adata: AnnData, key: Literal["pca"]) -> evaluation.PrincipalComponents: ...
@overload
def result(adata: AnnData, key: Literal["cluster"]) -> evaluation.Clustering: ...
@overload
def result(adata: AnnData, key: Literal["differential_expression", "limma"]) -> evaluation.DifferentialExpression: ...
@overload
def result(adata: AnnData, key: Literal["camera", "fry"]) -> evaluation.GeneSetTest: ...
@overload
def result(adata: AnnData, key: str) -> Any: ...
def result(adata: AnnData, key: str = "analyze") -> Result:
    """The result that a `tl` function stored under `key`, by default that function's name.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.cross_validate(adata, "outcome", n_repeats=1)
    >>> nb.get.result(adata, "cross_validate").metric
    'auc'
    """
    keys = [name for name, item in adata.uns.items() if isinstance(item, Mapping) and "format_version" in item]
    if key not in keys:
        raise InputError(
            f"There is no result {key!r} in .uns, which holds {keys or 'no results'}. "
            "Run the `tl` function first, or pass the `key_added` that it was given."
        )
    return Result.from_dict(adata.uns[key])
