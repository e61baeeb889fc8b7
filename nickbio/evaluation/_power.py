"""What `no evidence` is worth: the gain that this cohort could have shown, had there been one."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse, special

from .._parallel import parallel_map
from .._progress import track
from ..models._contract import Trainer
from ..stats._association import column_moments
from ..stats._inference import Estimate
from ._loop import one_draw
from ._plan import Plan, shuffled_outcome
from ._study import Study

_MODULE_SIZE = 100
_STRENGTHS = (0.7, 1.0, 1.4)
_POWER = 0.8


def _modules(trainer: Trainer, study: Study) -> list[np.ndarray]:
    """The genes nearest to each of a few seeds. A seed is drawn by its degree, and so lies in a dense part."""
    network, n_modules = trainer.networks[0], study.protocol.n_plantings
    by_name = study.genes.argsort()
    degrees = network.degrees.to_numpy()[by_name]
    seeds = by_name[study.rng("modules").choice(len(degrees), n_modules, p=degrees / degrees.sum())]
    nearness = network.smoother(1.0, laplacian="equalized").smooth(1.0 * (seeds[:, None] == np.arange(len(degrees))))
    size = int(np.clip(len(degrees) // 20, 2, _MODULE_SIZE))
    nearest = (by_name[np.argsort(-row[by_name].round(9), kind="stable")[:size]] for row in nearness)
    return [genes[row[genes] > 0] for genes, row in zip(nearest, nearness, strict=True)]


def _planted_gain(
    trainer: Trainer, study: Study, plan: Plan, spread: np.ndarray, modules: list[np.ndarray], index: int
) -> Estimate:
    (n_samples, n_genes), module = study.values.shape, modules[index]
    outcome, plan = shuffled_outcome(study, plan, study.rng("planted outcome", index))
    signal = outcome.response[:, 0] / (outcome.response[:, 0].std() or 1)
    # 0.7 SD between two classes, on 100 of 8,000 genes, is just learnt from 100 tumours. The rest scales that.
    size = 0.35 * (n_genes / n_samples / 80) ** 0.25 * (_MODULE_SIZE / len(module)) ** 0.5
    shift = np.zeros(n_genes)
    shift[module] = size * _STRENGTHS[index % len(_STRENGTHS)] * spread[module]
    values = study.values + sparse.csr_array(signal[:, None]) @ sparse.csr_array(shift[None])
    planted = trainer.with_samples(values=values, outcome=outcome)
    return one_draw(planted, plan) - one_draw(planted.with_networks([]), plan)


def planted_power(trainer: Trainer, study: Study, plan: Plan, *, alpha: float, n_jobs: int) -> dict[str, Any]:
    """Plant signal on modules of the trainer's network, with the outcome discarded, and test each gain."""
    modules, spread = _modules(trainer, study), np.sqrt(column_moments(study.values)[1])
    task = partial(_planted_gain, trainer, study, plan, spread, modules)
    gains = list(track(parallel_map(task, range(len(modules)), n_jobs=n_jobs), "Planted signal", len(modules)))
    margins = [gain.reach(alpha) + special.ndtri(_POWER) * gain.standard_error for gain in gains]
    return {
        "planted_gains": np.array([gain.value for gain in gains]),
        "n_planted_found": sum(bool(gain.value > gain.reach(alpha) + 1e-12) for gain in gains),
        "detectable_gain": float(np.median(margins)),
    }
