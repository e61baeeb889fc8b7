"""Differential expression between two classes, with the design made from the sample table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import DesignError, TargetError
from .._lineage import LINEAGE, mark, with_outcome
from ..evaluation import DifferentialExpression
from ..get._steps import recorded_logs, step_notes
from ..notes import Note
from ..notes._verbs import TEST_ADJUSTED, TEST_ADJUSTED_UNEXPLAINED
from ..preparation._values import kept_counts
from ..samples._design._design import Column, Design, find_design
from ..samples._levels import levels, numbers
from ..samples._target import Target
from ..stats._patients._batches import crossed
from ._gene_tests import moderated_t
from ._linear_model import linear_model


def _covariate(column: pd.Series) -> pd.Series:
    labels = levels(column)
    is_number = pd.to_numeric(labels, errors="coerce").notna().sum() > labels.notna().sum() / 2
    return numbers(column) if is_number else labels


def _batch_terms(design: Design, terms: list[pd.Series], classes: pd.Series) -> list[pd.Series]:
    """Each batch that says more than the terms before it, since a test can afford to adjust for all."""
    batches: list[pd.Series] = []
    for name, codes in design.batches.items():
        labels = pd.Series(codes.astype(str), classes.index, name=name)
        if classes.groupby(labels).nunique().max() < 2:
            # A batch of one donor is that donor, whose samples are merged.
            if crossed(codes, design.groups).max() == codes.max() and design.columns("donor"):
                continue
            raise DesignError(
                f"No level of {name!r} holds both classes, so a difference between them cannot be told from "
                "a batch effect. To test all the same, give `batch=False`."
            )
        together = pd.concat([*terms, *batches, labels, classes], axis="columns").dropna()
        columns = pd.get_dummies(together, drop_first=True, dtype=float).assign(_intercept=1.0)
        if codes.max() and (not batches or np.linalg.matrix_rank(columns) == columns.shape[1] < len(columns)):
            batches.append(labels)
    return batches


def two_class_test(
    adata: AnnData,
    target: Target,
    *,
    groups: Column = None,
    batch: Column = None,
    biology: Sequence[str] | None = None,
    covariates: Sequence[str],
    treat: float | None,
) -> tuple[DifferentialExpression, list[Note]]:
    """Test prepared data for the positive class against the negative; also gives notes on all that was done.

    A donor's samples of one class count as one, and donors that are in both classes make the test paired.
    """
    rows, outcome, notes = target.read(adata)
    if len(outcome.classes) != 2:
        raise TargetError(
            f"{target.target!r} has {len(outcome.classes)} levels. Name two with `positive` and `negative`."
        )
    logs = recorded_logs(adata, None) or {}
    layer = None if kept_counts(adata, None, logs) is None else logs["counts"]
    notes = step_notes(adata, without=["log_transform", "normalize"] if layer else []) + notes

    design = find_design(
        adata,
        rows,
        adata[rows].X,
        outcome,
        groups=groups,
        batch=batch,
        biology=biology,
        ignored=[target.target],
        covariates=covariates,
        repeats=False,
    )
    adata = adata[rows]
    values = get.expression(adata, layer=layer)
    name = get.column(adata, target.target).name
    classes = pd.Series(pd.Categorical.from_codes(outcome.values, outcome.classes), adata.obs_names, name=name)
    terms = [_covariate(get.column(adata, covariate)).rename(covariate) for covariate in covariates]
    for labels in _batch_terms(design, terms, classes):
        if labels.name not in covariates:
            terms.append(labels)
        kind = TEST_ADJUSTED_UNEXPLAINED if labels.name in design.columns("unexplained") else TEST_ADJUSTED
        notes.append(kind(column=labels.name))
    obs = pd.DataFrame({str(term.name).replace("`", "'"): term for term in [*terms, classes]})
    formula = "~ " + " + ".join(term if term.isidentifier() else f"`{term}`" for term in obs)
    donors = next((donors for donors in design.columns("donor") if donors not in obs), None)
    if donors:
        obs[donors] = design.groups
    tested = AnnData(values.to_numpy(), obs=obs, var=pd.DataFrame(index=values.columns))
    result = moderated_t(linear_model(tested, formula, groups=donors or False, voom=layer is not None), treat)
    mark(
        result.table,
        with_outcome(result.params[LINEAGE] or "", {"target": str(name), "classes": list(outcome.classes)}),
    )
    return result, notes
