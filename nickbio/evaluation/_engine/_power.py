"""What `no evidence` is worth: the gain that this cohort could have shown, had there been one."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from ..._parallel import parallel_map, single_threaded_blas
from ..._progress import track
from ...models._contract import Trainer
from ...stats._inference import Estimate
from ...stats._outcomes._association import column_moments
from .._verdict import ROUNDING
from ._loop import one_draw
from ._plan import Plan, shuffled_outcome
from ._study import Study

_MODULE_SIZE = 100
_STRENGTHS = (0.8, 1.0, 1.25)
# On the way from chance to perfection, where a signal leaves room for a gain. Near a perfect score all models
# agree, and the gain would seem surer than it is.
_TELLING_SKILL = (0.15, 0.6)
_MAX_ADJUSTMENTS = 5
_POWER = 0.8
_MAX_VALUES_SIDE_BY_SIDE = 50_000_000


def _modules(trainer: Trainer, study: Study) -> list[np.ndarray]:
    """The genes nearest to each of a few seeds. A seed is drawn by its degree, and so lies in a dense part."""
    network, n_modules = trainer.networks[0], study.protocol.n_plantings
    by_name = study.genes.argsort()
    degrees = network.degrees.to_numpy()[by_name]
    seeds = by_name[study.rng("modules").choice(len(degrees), n_modules, p=degrees / degrees.sum())]
    at_seeds = (seeds[:, None] == np.arange(len(degrees))).astype(float)
    nearness = network.smoother(1.0, laplacian="equalized").smooth(at_seeds)
    size = int(np.clip(len(degrees) // 20, 2, _MODULE_SIZE))
    nearest = (by_name[np.argsort(-row[by_name].round(9), kind="stable")[:size]] for row in nearness)
    return [genes[row[genes] > 0] for genes, row in zip(nearest, nearness, strict=True)]


@dataclass(frozen=True)
class _Planting:
    trainer: Trainer
    study: Study
    plan: Plan
    spread: np.ndarray
    modules: list[np.ndarray]

    def _planted(self, trainer: Trainer, size: float, index: int) -> tuple[Trainer, Plan]:
        module, shift = self.modules[index], np.zeros(len(self.spread))
        outcome, plan = shuffled_outcome(self.study, self.plan, self.study.rng("planted outcome", index))
        signal = outcome.response[:, 0] / (outcome.response[:, 0].std() or 1)
        shift[module] = size * np.sqrt(_MODULE_SIZE / len(module)) * self.spread[module]
        return trainer.with_signal(signal, shift, outcome), plan

    def skill(self, found: Estimate) -> float:
        return (found.value - self.study.outcome.chance) / (1 - self.study.outcome.chance)

    def size(self) -> float:
        """A shift that is learnt, but not perfectly, without the network."""
        n_samples, n_genes = self.study.values.shape
        # That is 0.7 SD between two classes, on 100 of 8,000 genes in 100 tumours. The rest scales it.
        size, step = 0.35 * (n_genes / n_samples / 80) ** 0.25, 1.5
        for attempt in range(_MAX_ADJUSTMENTS):
            planted, plan = self._planted(self.trainer.with_networks([]), size, attempt % len(self.modules))
            side = np.searchsorted(_TELLING_SKILL, self.skill(one_draw(planted, plan))) - 1
            if not side:
                break
            size, step = size / step**side, step**0.8
        return size

    def gain(self, size: float, index: int) -> tuple[Estimate, float]:
        planted, plan = self._planted(self.trainer, size * _STRENGTHS[index % len(_STRENGTHS)], index)
        none = one_draw(planted.with_networks([]), plan)
        return one_draw(planted, plan) - none, self.skill(none)


def detectable_gain(margin: float, gains: np.ndarray, clear: np.ndarray, room: float) -> float | None:
    """The `margin` that the standard errors ask for, as far as the planted `gains` bear it out and there is `room`."""
    if not clear.any():
        return None
    for size in [margin, *np.sort(gains[gains > margin])]:
        as_large = clear[gains >= size]
        if as_large.sum() >= _POWER * len(as_large):
            return float(size) if size <= room else None
    return None


def planted_power(
    trainer: Trainer, study: Study, plan: Plan, *, no_network: float, alpha: float, n_jobs: int
) -> dict[str, Any]:
    """Plant signal on modules of the trainer's network, with the outcome discarded, and test each gain."""
    with single_threaded_blas():
        planting = _Planting(trainer, study, plan, np.sqrt(column_moments(study.values)[1]), _modules(trainer, study))
        task, count = partial(planting.gain, planting.size()), len(planting.modules)
    # A planting may hold its own copy of the values.
    n_jobs = 1 if study.values.size > _MAX_VALUES_SIDE_BY_SIDE else n_jobs
    gains, skills = zip(*track(parallel_map(task, range(count), n_jobs=n_jobs), "Planted signal", count), strict=True)
    margins = np.array([gain.reach(alpha) + special.ndtri(_POWER) * gain.standard_error for gain in gains])
    with_room = np.array(skills) <= max(_TELLING_SKILL[1], min(skills))
    values = np.array([gain.value for gain in gains])
    clear = np.array([gain.value > gain.reach(alpha) + ROUNDING for gain in gains])
    room = 1 - max(no_network, study.outcome.chance)
    return {
        "planted_gains": values,
        "n_planted_found": int(clear.sum()),
        "detectable_gain": detectable_gain(float(np.median(margins[with_room])), values, clear, room),
    }
