"""Training on several cohorts, each of which is held out in turn."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._parallel import parallel_map
from .._progress import track
from ..models._contract import Trainer
from ._loop import make_trainer, recorded
from ._performance import difference_words, notes_table, score_words
from ._plan import bootstrap
from ._result import Result
from ._study import Study
from ._validation import require_scorable


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CohortValidation(Result):
    """The result of `tl.leave_one_cohort_out`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> adata.obs["site"] = ["A", "B", "C"] * 40
    >>> nb.tl.leave_one_cohort_out(adata, "outcome", "site")
    >>> nb.get.result(adata, "leave_one_cohort_out").table["cohort"].tolist()
    ['A', 'B', 'C']
    """

    metric: str
    score: float
    """The mean over cohorts."""
    table: pd.DataFrame
    """One row a held-out `cohort`: `n_samples`, `n_overlap`, `score`, `ci_low`, `ci_high`, `beta`, `no_network`,
    and the paired `difference` from that with `difference_low` and `difference_high`."""
    n_genes: int
    notes: pd.DataFrame

    def summary(self) -> str:
        """The result in plain words, a line a cohort."""
        return "\n".join(
            f"{row.cohort}: {score_words(self.metric, row.score, (row.ci_low, row.ci_high))} on "
            f"{row.n_samples:,} samples, with {row.n_overlap:,} left out as training patients; against no network "
            f"{difference_words(row.difference, (row.difference_low, row.difference_high))}."
            for row in self.table.itertuples()
        )


def _held_out_cohort(trainer: Trainer, study: Study, cohorts: np.ndarray, name: str) -> dict[str, Any]:
    train, held_out = np.flatnonzero(cohorts != name), np.flatnonzero(cohorts == name)
    test = held_out[~np.isin(study.groups[held_out], study.groups[train])]
    outcome, n_overlap = study.outcome[test], len(held_out) - len(test)
    require_scorable(outcome, f"cohort {name!r}", n_overlap)
    require_scorable(study.outcome[train], f"the cohorts other than {name!r}", 0)
    fits = [one.predict(train, test) for one in (trainer, trainer.with_networks([]))]
    found, plain = (bootstrap(outcome, fit.scores, study.groups[test], seed=study.seed) for fit in fits)
    row = {"cohort": name, "n_samples": len(test), "n_overlap": n_overlap, "score": found.value}
    row |= zip(("ci_low", "ci_high"), found.interval(), strict=True)
    row |= {"beta": fits[0].beta, "no_network": plain.value, "difference": (found - plain).value}
    return row | dict(zip(("difference_low", "difference_high"), (found - plain).interval(), strict=True))


def validate_across_cohorts(study: Study, cohorts: np.ndarray, *, n_jobs: int) -> CohortValidation:
    """Hold out each cohort in turn. The study's genes are already standardised within each."""
    names = list(dict.fromkeys(cohorts))
    trainer = make_trainer("default", study)
    study.required_network()
    trainer.prepare()
    rows = parallel_map(partial(_held_out_cohort, trainer, study, cohorts), names, n_jobs=n_jobs)
    table = pd.DataFrame(track(rows, "Cohorts", len(names)))
    return CohortValidation(
        metric=study.outcome.metric,
        score=float(table["score"].mean()),
        table=table,
        n_genes=len(study.genes),
        notes=notes_table(study.notes),
        params=study.params | recorded("default", trainer),
    )
