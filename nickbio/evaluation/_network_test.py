"""Does the network help? The real network against shuffled ones and against none."""

from dataclasses import dataclass
from functools import partial
from itertools import takewhile

import numpy as np
from scipy import sparse

from .._parallel import parallel_map
from .._progress import track
from ..network import Network, Null
from ..stats._inference import at_least, permutation_p_value
from ._loop import AnyTrainer, estimate, mean_score, score_interval
from ._performance import METRIC_NAMES, difference_words
from ._plan import Plan
from ._result import Result
from ._study import Study, checked_count

ALPHA = 0.05


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PermutationTest(Result):
    """The result of `tl.permutation_test`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.permutation_test(adata, "outcome", n_permutations=19, n_repeats=1)
    >>> result = nb.get.result(adata, "permutation_test")
    >>> len(result.null), result.p_value
    (19, 0.05)
    """

    verdict: str
    """`"helps"`, `"no evidence"` or `"hurts"`."""
    metric: str
    observed: float
    """The score with the real network."""
    observed_ci: np.ndarray
    p_value: float
    null: np.ndarray
    """One score a null network."""
    stopped_early: bool
    no_network: float
    difference: float
    """`observed` minus `no_network`, on the same folds."""
    difference_ci: np.ndarray
    n_samples: int
    n_genes: int
    n_edges: int

    def summary(self) -> str:
        """The verdict and its grounds in plain words."""
        opening = {
            "helps": "The network helps.",
            "hurts": "The network hurts.",
            "no evidence": "There is no evidence that the network helps.",
        }[self.verdict]
        text = (
            f"{opening} The {METRIC_NAMES[self.metric]} is {self.observed:.3f} with it and {self.no_network:.3f} "
            f"without, a difference of {difference_words(self.difference, self.difference_ci)}. "
            f"{at_least(self.null, self.observed).sum()} of {len(self.null):,} random networks did at least as "
            f"well (p = {self.p_value:.3g})."
        )
        if self.verdict != "no evidence":
            return text
        if 1 / (len(self.null) + 1) > ALPHA:
            return f"{text} So few random networks cannot give p ≤ {ALPHA}: draw at least 19."
        if self.p_value > ALPHA:
            return text
        if self.difference <= 0:
            return f"{text} It beats random networks, but not having no network."
        return f"{text} It beats random networks, but the model itself is not clearly better than chance."


def _null_score(trainer: AnyTrainer, plan: Plan, study: Study, null: Null, index: int) -> float:
    shuffled = trainer.network.shuffled(study.rng("null network", index), null=null)  # type: ignore[union-attr]
    return mean_score(trainer.with_network(shuffled), plan)


def without_edges(network: Network) -> Network:
    return Network.from_adjacency(sparse.csr_array((len(network.genes),) * 2), network.genes)


def network_test(
    trainer: AnyTrainer,
    study: Study,
    plan: Plan,
    *,
    n_permutations: int | None,
    null: Null,
    early_stop: bool,
    n_jobs: int,
) -> PermutationTest:
    """Score the real network, no network and the nulls, all on the same folds."""
    n_permutations = checked_count(n_permutations, "permutations", default=study.protocol.n_permutations)
    network = trainer.network
    if network is None or network.n_edges == 0:
        raise ValueError("The model has no network with edges among these genes. Choose a model such as 'nick'.")
    real = estimate(trainer, plan, n_jobs=n_jobs)
    none = estimate(trainer.with_network(without_edges(network)), plan, n_jobs=n_jobs)

    limit = study.protocol.stop_after if early_stop else None
    scores: list[float] = []
    n_as_good = 0
    indices = takewhile(lambda _: n_as_good != limit, range(n_permutations))
    task = partial(_null_score, trainer, plan, study, null)
    draws = parallel_map(task, indices, n_jobs=n_jobs, threads=trainer.releases_gil)
    for score in track(draws, "Random networks", n_permutations):
        # Draws that were under way at the stop are ignored, so the number of workers does not matter.
        if n_as_good != limit:
            scores.append(score)
            n_as_good += int(at_least(score, real.value))

    p_value = permutation_p_value(real.value, np.array(scores), stopped_early=n_as_good == limit)
    interval, gain = score_interval(real, study.outcome.metric), real - none
    helps = p_value <= ALPHA and gain.value > 1e-12 and interval[0] > study.outcome.chance
    return PermutationTest(
        verdict="helps" if helps else "hurts" if gain.interval()[1] < -1e-12 else "no evidence",
        metric=study.outcome.metric,
        observed=real.value,
        observed_ci=interval,
        p_value=p_value,
        null=np.array(scores),
        stopped_early=n_as_good == limit,
        no_network=none.value,
        difference=gain.value,
        difference_ci=gain.interval(),
        n_samples=len(study.samples),
        n_genes=len(study.genes),
        n_edges=network.n_edges,
        params=study.params | {"null": null, "n_permutations": n_permutations, "n_splits": len(plan.splits)},
    )
