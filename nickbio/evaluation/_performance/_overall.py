"""The score over all samples, which stands beside a headline that compares them within a column's levels."""

from dataclasses import replace
from typing import Any

from .._engine._loop import Model, estimate, make_trainer
from .._engine._plan import Plan, make_plan
from .._engine._study import Study
from ._performance import unexplained_columns


def overall_figures(model: Model, study: Study, plan: Plan, *, n_jobs: int) -> dict[str, Any]:
    """The fields of `Headline`, from a model that is free to learn the column, on folds that ignore it."""
    if not unexplained_columns(study.params):
        return {}
    study = replace(study, outcome=replace(study.outcome, batches=None))
    if plan.scheme == "kfold":
        plan = make_plan(study, n_folds=len(plan.splits) // plan.n_repeats, n_repeats=plan.n_repeats)
    else:
        plan = replace(plan, outcome=study.outcome)
    overall = estimate(make_trainer(model, study), plan, n_jobs=n_jobs, description="Over all samples")
    return {"overall_score": overall.value, "overall_ci": overall.interval()}
