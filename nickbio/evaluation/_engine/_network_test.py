"""Does the network help? The real network against shuffled ones and against none."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

import numpy as np
import pandas as pd

from ..._errors import ArgumentError, NetworkError
from ..._parallel import parallel_map
from ..._progress import track
from ...models._contract import Trainer
from ...network import Null
from ...stats._inference import Estimate, at_least, permutation_p_value
from .._performance._performance import METRIC_NAMES
from .._results._result import Summarised
from .._verdict import ALPHA, ROUNDING, WORDS, Verdict
from ._loop import estimate, mean_score
from ._plan import Plan
from ._power import planted_power
from ._study import Study, checked_count

# Without a clear gain no p-value could give `helps`, and a rough one will do.
_ROUGH_DRAWS = 39


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PermutationTest(Summarised):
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
    detectable_gain: float | None = None
    """After `no evidence`: the gain that this cohort would show four times in five, found by planting signal.
    `None` if no planted gain was clear, or if that gain would take the score beyond 1."""
    planted_gains: np.ndarray | None = None
    """The gain with signal planted on each of some modules of the network, and the outcome discarded."""
    n_planted_found: int | None = None
    """How many of those were clear of 0."""
    networks: pd.DataFrame | None = None
    """Of several networks, each one's `network`, `verdict`, `n_edges`, `score`, `difference`, `difference_low`,
    `difference_high`, `p_value` and `detectable_gain`. The other fields are then those of the first row, the
    best. All p-values and intervals of differences are corrected for the number of networks (Bonferroni)."""

    def full_verdict(self) -> Verdict:
        """:meta private:"""
        n_tests = 1 if self.networks is None else len(self.networks)
        needed = round(n_tests / ALPHA) - 1
        return Verdict(
            word=self.verdict,
            subject="the network",
            baseline="no network",
            metric=self.metric,
            gain=self.difference,
            interval=self.difference_ci,
            p_value=self.p_value,
            rivals="random networks",
            as_good=at_least(self.null, self.observed),
            rivals_needed=needed if self.params["n_permutations"] < needed else None,
        )

    def findings(self) -> list[str]:
        lines = self.grounds()
        lines[0] = f"{self.full_verdict().heading} {lines[0]}"
        if self.networks is not None:
            lines.append(f"Each network, with p and interval corrected for testing {len(self.networks)}:")
            lines += [
                f"{row.network}: {row.verdict}; {row.difference:+.3f} ({row.difference_low:+.3f} to "
                f"{row.difference_high:+.3f}), p = {row.p_value:.3g}."
                for row in self.networks.itertuples()
            ]
        return lines

    def grounds(self) -> list[str]:
        """The paragraphs that follow the verdict."""
        text = self.full_verdict().grounds()
        if self.networks is not None:
            text = f"The best of the {len(self.networks)} is {self.networks['network'][0]!r}. {text}"
        return [text] if self.planted_gains is None else [text, self._power_words(self.planted_gains)]

    def _power_words(self, gains: np.ndarray) -> str:
        name = METRIC_NAMES[self.metric]
        trial = f"with the outcome discarded and signal planted on {len(gains)} of the network's modules"
        if not self.n_planted_found:
            return f"This test could well have missed a gain: {trial}, none was clear."
        if self.detectable_gain is None:
            return (
                f"This test could well have missed a gain: the {name} is {self.no_network:.2f} without the network, "
                "and the room left above that is too small for this cohort to show one reliably."
            )
        return (
            f"This cohort could have shown a gain in {name} of about {self.detectable_gain:.2f} or more, judging by "
            f"the gain's standard error {trial}. There it averaged {gains.mean():+.2f}, and was clear in "
            f"{self.n_planted_found}."
        )


def _null_score(trainer: Trainer, plan: Plan, study: Study, null: Null, index: int) -> float:
    shuffled = trainer.networks[0].shuffled(study.rng("null network", index), null=null)
    return mean_score(trainer.with_random_network(shuffled), plan)


@dataclass(frozen=True)
class NullDraws:
    """How random networks are drawn. `None` is the protocol's choice."""

    n_permutations: int | None
    null: Null | None
    early_stop: bool

    def most(self, study: Study, n_tests: int, *, promising: bool) -> int:
        rules = study.protocol
        usual = _ROUGH_DRAWS if self.early_stop and rules.stop_after and not promising else rules.n_permutations
        if promising and n_tests > 1:
            usual = max(usual, round(2 * n_tests / ALPHA) - 1)
        return checked_count(self.n_permutations, "permutations", default=usual)


def _one_test(
    trainer: Trainer, study: Study, plan: Plan, draws: NullDraws, *, none: Estimate, n_tests: int, n_jobs: int
) -> PermutationTest:
    real, alpha, null = estimate(trainer, plan, n_jobs=n_jobs), ALPHA / n_tests, draws.null or study.protocol.null
    interval = (real - none).interval(alpha)
    n_draws = draws.most(study, n_tests, promising=interval[0] > ROUNDING)

    limit = study.protocol.stop_after if draws.early_stop else None
    scores: list[float] = []
    n_as_good = 0
    indices = takewhile(lambda _: n_as_good != limit, range(n_draws))
    task = partial(_null_score, trainer, plan, study, null)
    for score in track(
        parallel_map(task, indices, n_jobs=n_jobs, threads=trainer.releases_gil), "Random networks", n_draws
    ):
        # Draws that were under way at the stop are ignored, so the number of workers does not matter.
        if n_as_good != limit:
            scores.append(score)
            n_as_good += int(at_least(score, real.value))

    p_value = min(1.0, n_tests * permutation_p_value(real.value, np.array(scores), stopped_early=n_as_good == limit))
    verdict = Verdict.decide(interval, above_chance=real.value > study.outcome.chance, p_value=p_value)
    power = {}
    if verdict == "no evidence" and study.protocol.n_plantings and trainer.abilities.shared_kernel:
        power = planted_power(trainer, study, plan, no_network=none.value, alpha=alpha, n_jobs=n_jobs)
    # Too few nulls, as asked for, are told apart from the few that are drawn when more could change nothing.
    allowed = draws.most(study, n_tests, promising=True)
    return PermutationTest(
        verdict=verdict,
        metric=study.outcome.metric,
        observed=real.value,
        observed_ci=real.interval(),
        p_value=p_value,
        null=np.array(scores),
        stopped_early=len(scores) < allowed or n_as_good == limit,
        no_network=none.value,
        difference=real.value - none.value,
        difference_ci=interval,
        n_samples=len(study.samples),
        n_genes=len(study.genes),
        n_edges=trainer.networks[0].n_edges,
        params=study.params | {"null": null, "n_permutations": allowed, "n_splits": len(plan.splits)},
        **power,
    )


def require_network(trainer: Trainer, study: Study) -> None:
    if not trainer.abilities.network:
        study.required_network()
        raise ArgumentError("This model uses no network. Choose one that does, such as nick, hypergene or pinnaclez.")
    if not trainer.networks[0].n_edges:
        raise NetworkError("The model's network has no edges among these genes. Use a larger network, or more genes.")


def network_test(trainer: Trainer, study: Study, plan: Plan, draws: NullDraws, *, n_jobs: int) -> PermutationTest:
    """Score each real network, no network and the nulls, all on the same folds."""
    require_network(trainer, study)
    none = estimate(trainer.with_networks([]), plan, n_jobs=n_jobs)
    test = partial(_one_test, study=study, plan=plan, draws=draws, none=none, n_jobs=n_jobs)
    if len(study.networks) < 2:
        return test(trainer, n_tests=1)
    study.required_network()
    tests = {
        name: test(trainer.with_networks([net]), n_tests=len(study.networks)) for name, net in study.networks.items()
    }
    ranked = sorted(tests.items(), key=lambda pair: (list(WORDS).index(pair[1].verdict), -pair[1].difference))
    rows = [
        [name, one.verdict, one.n_edges, one.observed, one.difference, *one.difference_ci, one.p_value]
        for name, one in ranked
    ]
    columns = ["network", "verdict", "n_edges", "score", "difference", "difference_low", "difference_high", "p_value"]
    detectable = np.array([one.detectable_gain for _, one in ranked], dtype=float)
    return replace(ranked[0][1], networks=pd.DataFrame(rows, columns=columns).assign(detectable_gain=detectable))
