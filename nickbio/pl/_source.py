"""Finding the result that a figure draws."""

from typing import TypeAlias, TypeVar, overload

import pandas as pd
from anndata import AnnData

from .. import evaluation, get
from .._errors import ArgumentError
from ..evaluation import Analysis, Result
from ..evaluation._interpretation import by_effect
from ..models._signature._signature import Signature

Source: TypeAlias = AnnData | Result
_One = TypeVar("_One", bound=Result)
_Other = TypeVar("_Other", bound=Result)
NO_NETWORK = "This analysis was run without a network. Add one with `pp.add_network`, and run it again."

# For each kind of result: the keys to try, and the part of an `Analysis` that is of this kind.
_HOMES: dict[type[Result], tuple[tuple[str, ...], str | None]] = {
    evaluation.Analysis: (("analyze",), None),
    evaluation.BooleanRules: (("reveal",), None),
    evaluation.Borrowing: (("analyze",), "borrowing"),
    evaluation.Clustering: (("cluster",), None),
    evaluation.Coexpression: (("coexpression",), None),
    evaluation.CohortValidation: (("leave_one_cohort_out",), None),
    evaluation.Comparison: (("compare",), None),
    evaluation.Contributions: (("contributions",), None),
    evaluation.Controls: (("controls", "analyze"), "controls"),
    evaluation.DifferentialExpression: (("limma", "differential_expression"), None),
    evaluation.Duplicates: (("find_duplicates",), None),
    evaluation.Enrichment: (("enrich",), None),
    evaluation.GeneSetTest: (("camera", "fry"), None),
    evaluation.Performance: (("analyze", "cross_validate", "validate"), "cross_validation"),
    evaluation.PermutationTest: (("permutation_test", "analyze"), "network_test"),
    evaluation.PooledValidation: (("validate",), None),
    evaluation.Predictions: (("predict",), None),
    evaluation.PrincipalComponents: (("pca",), None),
    evaluation.ShortSignature: (("short_signature", "analyze"), "short_signature"),
    evaluation.Stability: (("stability", "analyze"), "stability"),
    evaluation.Sweep: (("sweep", "analyze"), "sweep"),
    evaluation.Validation: (("validate",), None),
}


@overload
def find(source: Source, key: str | None, kind: type[_One], /) -> _One: ...
@overload
def find(source: Source, key: str | None, kind: type[_One], other: type[_Other], /) -> _One | _Other: ...
def find(source: Source, key: str | None, *kinds: type[Result]) -> Result:
    """The result of one of these `kinds` that `source` is or holds."""
    homes = [next(_HOMES[parent] for parent in one.__mro__ if parent in _HOMES) for one in kinds]
    keys = [name for names, _ in homes for name in names]
    if isinstance(source, AnnData):
        source = get.result(source, key or next((name for name in keys if name in source.uns), keys[0]))
    part = homes[0][1]
    if isinstance(source, Analysis) and part:
        if getattr(source, part) is None:
            if part in ("network_test", "sweep"):
                raise ArgumentError(NO_NETWORK)
            remedy = "Give it `borrow`" if part == "borrowing" else f"Run `tl.{keys[0]}` first"
            raise ArgumentError(f"This analysis was run without {part}. {remedy}.")
        source = getattr(source, part)
    if not isinstance(source, kinds):
        makers = " or ".join(f"`tl.{name}`" for name in keys)
        raise ArgumentError(
            f"This figure cannot draw a {type(source).__name__}. Give it the result of {makers}, "
            "or the AnnData that holds it."
        )
    return source


def with_genes(source: Source, key: str | None) -> tuple[pd.DataFrame, pd.DataFrame | None, Signature]:
    """The `genes` of an `Analysis` by falling |effect|, its `edges` and its `signature`."""
    result = find(source, key, Analysis)
    if result.genes is None or result.signature is None:
        raise ArgumentError(
            f"The model {result.params['model']!r} has no weights on the genes. Analyse a linear model."
        )
    return by_effect(result.genes), result.edges, result.signature
