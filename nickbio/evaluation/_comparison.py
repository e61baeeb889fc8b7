"""Several models, or several settings of one, on identical folds."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, rankdata

from .._progress import track
from ..models._nick._trainer import KernelTrainer
from ..models._registry import entry_named
from ..notes import Spelling, notes_table
from ..notes._note import in_python
from ..notes._verbs import UNKNOWN_FEATURES
from ..stats._inference import Estimate
from . import _summary
from ._engine._loop import Model, estimate, make_trainer, model_name, recorded, run_folds
from ._engine._plan import Plan
from ._engine._study import Study
from ._results._result import Result, Summarised


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(Summarised):
    """The result of `tl.compare`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.compare(adata, "outcome", ["svm", "nick"], n_repeats=1)
    >>> nb.get.result(adata, "compare").table["model"].tolist()
    ['svm', 'nick']
    """

    metric: str
    reference: str
    """The first model, from which the differences are taken."""
    table: pd.DataFrame
    """One row a model: `model`, the score under the metric's name, `ci_low`, `ci_high`, `difference`,
    `difference_low`, `difference_high`, `p_value`, `fdr`, `mean_rank` (1 is best) and `seconds`, summed over
    the folds."""
    n_samples: int
    n_genes: int
    notes: pd.DataFrame

    def summary(self, spell: Spelling = in_python) -> str:
        """The answer in labelled lines. `spell` writes an option as another front end names it."""
        table, metric = self.table, self.metric
        best = table.loc[table[metric].idxmax()]
        which = best["model"] if len(table) == 1 else f"{best['model']}, the highest of {len(table)}"
        how = f"for {self.params['target']!r} by {which}, cross-validated on {self.n_samples:,} samples"
        lines = {
            "Prediction": _summary.prediction_line(self, metric, best[metric], (best["ci_low"], best["ci_high"]), how)
        }
        if len(table) > 1:
            lines |= _summary.ranking_lines(table, table["model"].tolist(), table[metric])
        if "network" in self.params:
            lines["Network"] = f"Models with a network use the built-in {self.params['network']}."
        elif any(note.kind == UNKNOWN_FEATURES.name for note in self.recorded_notes()):
            lines["Network"] = _summary.why_no_network(self)
        return _summary.summary_text(self, spell, lines)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Sweep(Result):
    """The result of `tl.sweep`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.sweep(adata, "outcome", values=[0, 1], n_repeats=1)
    >>> nb.get.result(adata, "sweep").table["value"].tolist()
    [0.0, 1.0]
    """

    metric: str
    parameter: str
    """`"beta"` or `"n_genes"`."""
    table: pd.DataFrame
    """One row a setting: `value`, `score`, `ci_low`, `ci_high`, `no_network`, and against that the paired
    `difference`, `difference_low`, `difference_high`, `p_value` and `fdr`."""


def paired_table(estimates: Sequence[Estimate], baselines: Sequence[Estimate]) -> pd.DataFrame:
    """Scores and their paired differences. An estimate that is its own baseline is not a test."""
    rows = []
    for one, baseline in zip(estimates, baselines, strict=True):
        gain = one - baseline
        p_value = np.nan if one is baseline else gain.p_value
        rows.append([one.value, *one.interval(), gain.value, *gain.interval(), p_value, np.nan])
    columns = ["score", "ci_low", "ci_high", "difference", "difference_low", "difference_high", "p_value", "fdr"]
    table = pd.DataFrame(rows, columns=columns)
    if (tested := table["p_value"].notna()).any():
        table.loc[tested, "fdr"] = false_discovery_control(table.loc[tested, "p_value"])
    return table


def compare_models(
    models: Mapping[str, Model], study: Study, plan: Plan, *, select: int | None, n_jobs: int
) -> Comparison:
    for model in models.values():
        if isinstance(model, str) and entry_named(model_name(model)).network == "needed":
            study.required_network()
    estimates, seconds, records = [], [], []
    for name, model in models.items():
        start, trainer = time.perf_counter(), make_trainer(model, study, select=select)
        records.append(recorded(model, trainer))
        trainer.prepare()
        shared = time.perf_counter() - start
        folds = run_folds(trainer, plan, n_jobs=n_jobs, description=name)
        estimates.append(plan.estimate([fold.scores for fold in folds]))
        # Timed inside the workers, so that no model pays for starting them.
        seconds.append(shared + sum(fold.seconds for fold in folds))
    metric = study.outcome.metric
    table = paired_table(estimates, estimates[:1] * len(estimates)).rename(columns={"score": metric})
    table.insert(0, "model", list(models))
    ranks = rankdata([-one.replicates.round(12) for one in estimates], axis=0).mean(axis=1)
    return Comparison(
        metric=metric,
        reference=next(iter(models)),
        table=table.assign(mean_rank=ranks, seconds=seconds),
        n_samples=len(study.samples),
        n_genes=len(study.genes),
        notes=notes_table(study.notes),
        params=study.params | {"scheme": plan.scheme, "n_splits": len(plan.splits), "models": records},
    )


def _sweep(study: Study, parameter: str, values: Sequence[float], pairs: list[tuple[Estimate, Estimate]]) -> Sweep:
    estimates, baselines = zip(*pairs, strict=True)
    table = paired_table(estimates, baselines)
    table.insert(0, "value", np.array(values, dtype=float))
    table.insert(4, "no_network", [baseline.value for baseline in baselines])
    return Sweep(metric=study.outcome.metric, parameter=parameter, table=table, params=study.params)


def sweep_beta(trainer: KernelTrainer, study: Study, plan: Plan, *, betas: Sequence[float], n_jobs: int) -> Sweep:
    distinct = list(dict.fromkeys([0.0, *betas]))
    at = {
        beta: estimate(trainer.with_params(beta=beta), plan, n_jobs=n_jobs)
        for beta in track(distinct, "Values of β", len(distinct))
    }
    return _sweep(study, "beta", betas, [(at[beta], at[0.0]) for beta in betas])


def sweep_genes(trainer: KernelTrainer, study: Study, plan: Plan, *, sizes: Sequence[int], n_jobs: int) -> Sweep:
    pairs = []
    for size in track(sizes, "Numbers of genes", len(sizes)):
        selecting = trainer.with_params(select=size)
        plain = selecting.with_networks([])
        pairs.append((estimate(selecting, plan, n_jobs=n_jobs), estimate(plain, plan, n_jobs=n_jobs)))
    return _sweep(study, "n_genes", sizes, pairs)
