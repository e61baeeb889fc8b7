"""Finding the result that a figure draws."""

from typing import Any, TypeAlias

from anndata import AnnData

from .. import evaluation, get
from .._errors import InputError
from ..evaluation import Analysis, Result

Source: TypeAlias = AnnData | Result

# For each kind of result: the keys to try, and the part of an `Analysis` that is of this kind.
_HOMES: dict[type, tuple[tuple[str, ...], str | None]] = {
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
    evaluation.Predictions: (("predict",), None),
    evaluation.PrincipalComponents: (("pca",), None),
    evaluation.ShortSignature: (("short_signature", "analyze"), "short_signature"),
    evaluation.Stability: (("stability", "analyze"), "stability"),
    evaluation.Sweep: (("sweep", "analyze"), "sweep"),
    evaluation.Validation: (("validate",), None),
}


def find(source: Source, key: str | None, *kinds: type) -> Any:
    """The result of one of these `kinds` that `source` is, or holds."""
    keys = [name for kind in kinds for name in _HOMES[kind][0]]
    if isinstance(source, AnnData):
        source = get.result(source, key or next((name for name in keys if name in source.uns), keys[0]))
    part = _HOMES[kinds[0]][1]
    if isinstance(source, Analysis) and part:
        if getattr(source, part) is None:
            remedy = "Give it `borrow`" if part == "borrowing" else f"Run `tl.{keys[0]}` first"
            raise InputError(f"This analysis was run without {part}. {remedy}.")
        source = getattr(source, part)
    if not isinstance(source, kinds):
        makers = " or ".join(f"`tl.{name}`" for name in keys)
        raise InputError(
            f"This figure cannot draw a {type(source).__name__}. Give it the result of {makers}, "
            "or the AnnData that holds it."
        )
    return source


def with_genes(source: Source, key: str | None) -> Any:
    """An `Analysis` that has a signature."""
    result = find(source, key, Analysis)
    if result.genes is None:
        raise InputError(f"The model {result.params['model']!r} has no weights on the genes. Analyse a linear model.")
    return result
