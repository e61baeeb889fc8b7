"""Differential expression between two classes, with the design made from the sample table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._lineage import LINEAGE, mark, with_outcome
from ..evaluation import DifferentialExpression
from ..get._steps import pseudobulk_columns, recorded_logs
from ..pp._prepared import kept_counts
from ..samples._design_columns import batch_columns, batch_labels, donor_columns, donor_labels
from ..samples._levels import levels, numbers
from ..samples._target import Target
from ._differential import differential_expression


def _covariate(column: pd.Series) -> pd.Series:
    labels = levels(column)
    is_number = pd.to_numeric(labels, errors="coerce").notna().sum() > labels.notna().sum() / 2
    return numbers(column) if is_number else labels


def _donors(adata: AnnData, groups: Any) -> pd.Series | None:
    summed_by = [name for name in pseudobulk_columns(adata)[:1] if name in adata.obs and not adata.obs[name].is_unique]
    names = summed_by + donor_columns(adata.obs) if groups is None else [groups] if groups else []
    if not names:
        return None
    labels = donor_labels(get.column(adata, names[0]))
    return labels.where(labels.notna(), "sample " + adata.obs_names).rename(names[0])


def _batches(adata: AnnData, batch: Any, classes: pd.Series) -> pd.Series | None:
    named = {batch: batch_labels(get.column(adata, batch))} if batch else {}
    found = batch_columns(adata.obs.drop(columns=classes.name)) if batch is None else named
    varying = [labels.fillna("unknown").rename(name) for name, labels in found.items() if labels.nunique() > 1]
    for labels in varying:
        if classes.groupby(labels).nunique().max() < 2:
            raise ValueError(
                f"No level of {labels.name!r} holds both classes, so a difference between them cannot be told from "
                "a batch effect. To test all the same, give `batch=False`."
            )
    return varying[0] if varying else None


def two_class_test(
    adata: AnnData,
    target: Target,
    *,
    groups: Any = None,
    batch: Any = None,
    covariates: Sequence[str],
    treat: float | None,
) -> tuple[DifferentialExpression, list[str]]:
    """Test prepared data for the positive class against the negative; also gives notes on all that was done.

    A donor's samples of one class count as one, and donors that are in both classes make the test paired.
    """
    rows, outcome, notes = target.read(adata)
    if len(outcome.classes) != 2:
        raise ValueError(
            f"{target.target!r} has {len(outcome.classes)} levels. Name two with `positive` and `negative`."
        )
    logs = recorded_logs(adata, None) or {}
    layer = None if kept_counts(adata, None, logs) is None else logs["counts"]
    steps = get.steps(adata)
    notes[:0] = steps["detail"][~steps["step"].isin(["log_transform", "normalize"] if layer else [])]

    adata = adata[rows]
    values = get.expression(adata, layer=layer)
    name = get.column(adata, target.target).name
    classes = pd.Series(pd.Categorical.from_codes(outcome.values, outcome.classes), adata.obs_names, name=name)
    terms = [_covariate(get.column(adata, covariate)).rename(covariate) for covariate in covariates]
    donors, batches = _donors(adata, groups), _batches(adata, batch, classes)
    is_paired = donors is not None and (classes.groupby(donors).nunique() == 2).mean() >= 0.5
    if donors is not None and is_paired:
        terms.append(donors)
        notes.append(f"The classes were compared within each level of {donors.name!r}.")
        if batches is not None and batches.groupby(donors).nunique().max() == 1:
            batches = None  # the donors' terms hold the batches'
    if batches is not None:
        terms.append(batches)
        notes.append(f"The test is adjusted for {batches.name!r}.")
    obs = pd.DataFrame({str(term.name).replace("`", "'"): term for term in [*terms, classes]})

    if donors is not None and (units := pd.factorize(pd.MultiIndex.from_arrays([donors, classes]))[0]).max() + 1 < len(
        obs
    ):
        values, obs = values.groupby(units).agg("sum" if layer else "mean"), obs.iloc[np.unique(units, True)[1]]
        notes.append(f"Samples of one class with the same {donors.name!r} were merged: {len(units)} into {len(obs)}.")
    merged = AnnData(values.to_numpy(), obs=obs, var=pd.DataFrame(index=values.columns))
    design = "~ " + " + ".join(term if term.isidentifier() else f"`{term}`" for term in obs)
    differential_expression(merged, design, voom=layer is not None, treat=treat)
    result = get.result(merged, "differential_expression")
    mark(result.table, with_outcome(result.params[LINEAGE], {"target": str(name), "classes": list(outcome.classes)}))
    return result, notes
