"""What a fitted model says about genes, and how far that can be trusted."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from .._parallel import parallel_map
from .._progress import track
from ..models._borrowing import BlendedFit
from ..models._contract import Fit, Trainer
from ..models._nick._cohort import MAX_KERNEL_SAMPLES
from ..network import Network
from ..stats._inference import permutation_p_value
from ..stats._outcomes._association import column_moments, top_columns
from ..stats._outcomes._column_tests import column_tests
from ..stats._outcomes._folds import Split, k_fold
from ._engine._study import Study
from ._results._result import Summarised

_N_RESAMPLES, _N_RESAMPLES_OF_THOUSANDS = 50, 40
_N_TOP_GENES = 100
_N_HALVINGS = 10


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Stability(Summarised):
    """The result of `tl.stability`. An overlap is the share of top genes that two disjoint halves agree on.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.stability(adata, "outcome", n_genes=50, n_permutations=3)
    >>> len(nb.get.result(adata, "stability").null)
    3
    """

    n_genes: int
    observed: float
    """The mean overlap with the real network. If there is no network, the fields below are `None`."""
    no_network: float | None = None
    null: np.ndarray | None = None
    """The mean overlap with each shuffled network."""
    p_value: float | None = None

    def findings(self) -> list[str]:
        agree = f"Disjoint halves of the cohort agree on {self.observed:.0%} of their top {self.n_genes} genes"
        if self.null is None:
            return [f"{agree}."]
        return [
            f"{agree} with the network, {self.no_network:.0%} without, and {self.null.mean():.0%} with shuffled "
            f"networks (p = {self.p_value:.3g})."
        ]


def _resampled_weights(trainer: Trainer, study: Study, fit: Fit, index: int) -> np.ndarray:
    """From half of the patients, which strays from the whole as far as the whole does from the truth.

    A bootstrap strays too little: with more genes than samples, a patient drawn twice counts hardly more than once.
    """
    train = k_fold(study.outcome, study.groups, 2, study.rng("resample", index))[0][index % 2]
    weights = trainer.fit(train, calibrate=False).weights
    # Fewer samples shrink every weight alike, which is no uncertainty.
    shrinkage = np.sum(weights * fit.weights) / max(np.sum(fit.weights**2), 1e-300)
    return (weights / shrinkage if shrinkage > 0 else weights).astype(np.float32)


def _modules(network: Network, ranked: pd.Index) -> tuple[pd.Series, pd.DataFrame]:
    """Number the connected sets among the top genes from the largest down; a lone gene gets 0."""
    top = network.subgraph(ranked[:_N_TOP_GENES])
    component = pd.Series(connected_components(top.adjacency, directed=False)[1], index=top.genes)
    sizes = component.groupby(component).size().sort_values(ascending=False, kind="stable")
    numbers = pd.Series(np.where(sizes > 1, np.arange(1, len(sizes) + 1), 0), index=sizes.index)
    return component.map(numbers), top.edges()


def marker_strength(statistic: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """|t| times sd / (sd + the median sd), since a large t in a gene that hardly varies is less often found again."""
    typical = np.median(spread[spread > 0]) if spread.any() else 1.0
    return np.abs(statistic) * spread / (spread + typical)


def by_effect(genes: pd.DataFrame) -> pd.DataFrame:
    """The `genes` of an `Analysis`, with those first that move the model's score most."""
    return genes.sort_values("effect", key=abs, ascending=False, kind="stable", ignore_index=True)


def gene_tables(
    trainer: Trainer, study: Study, fit: Fit, network: Network | None, *, n_jobs: int
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The `genes` and `edges` of an `Analysis`."""
    task = partial(_resampled_weights, trainer.settled(fit), study, fit)
    count = _N_RESAMPLES if len(study.samples) <= MAX_KERNEL_SAMPLES else _N_RESAMPLES_OF_THOUSANDS
    refits = parallel_map(task, range(count), n_jobs=n_jobs, threads=trainer.releases_gil)
    draws = np.array(list(track(refits, "Resampling", count)))
    low, high = np.quantile(draws, [0.025, 0.975], axis=0, method="weibull").astype(float)
    n_scores, spread = len(fit.weights), np.sqrt(column_moments(study.values)[1])
    tests = column_tests(study.values, study.outcome, study.groups)
    table = pd.DataFrame(
        {
            "gene": np.tile(study.genes, n_scores),
            "class": np.repeat(study.outcome.classes[-n_scores:] or [""], len(study.genes)),
            "weight": fit.weights.ravel(),
            "weight_low": low.ravel(),
            "weight_high": high.ravel(),
            "same_sign": (draws * fit.weights > 0).mean(axis=0).ravel(),
            "effect": (fit.weights * spread).ravel(),
            "degree": 0 if network is None else np.tile(network.degrees, n_scores),
        }
    )
    if isinstance(fit, BlendedFit):
        own = fit.own_weights.ravel()
        table["borrowed"] = table["weight"] - own
        # No refit on this cohort can tell how uncertain another cohort's weights are.
        table.loc[table["borrowed"].abs() > np.abs(own), ["weight_low", "weight_high", "same_sign"]] = np.nan
    table["module"], edges = 0, None
    if network is not None:
        linked = by_effect(table[(table["weight"] != 0) & (table["degree"] > 0)])
        modules, edges = _modules(network, pd.Index(linked["gene"].unique()))
        table["module"] = modules.reindex(table["gene"], fill_value=0).to_numpy(dtype=int)
    table = table.assign(statistic=tests.statistic.ravel(), p_value=tests.p_value.ravel(), fdr=tests.fdr.ravel())
    table = table.iloc[np.lexsort((-table["effect"].abs(), -marker_strength(tests.statistic, spread).ravel()))]
    return table[table["weight"] != 0].reset_index(drop=True), edges


def _overlap(trainer: Trainer, study: Study, halves: list[Split], spread: np.ndarray, size: int, index: int) -> float:
    """Index 0 is the real network, 1 is none, and the others are shuffled."""
    if index == 1:
        trainer = trainer.with_networks([])
    elif index:
        shuffled = trainer.networks[0].shuffled(study.rng("null network", index), null=study.protocol.null)
        trainer = trainer.with_random_network(shuffled)

    def top(weights: np.ndarray) -> np.ndarray:
        effects = np.abs(weights).max(axis=0) * spread
        return top_columns(effects, min(size, int(np.count_nonzero(effects))) or 1, study.genes)

    tops = [top(weights) for weights in trainer.fitted_weights([half for pair in halves for half in pair])]
    return float(np.mean([len(np.intersect1d(*pair)) / size for pair in zip(tops[::2], tops[1::2], strict=True)]))


def signature_stability(trainer: Trainer, study: Study, *, n_genes: int, n_permutations: int, n_jobs: int) -> Stability:
    size = min(n_genes, len(study.genes))
    halves = [k_fold(study.outcome, study.groups, 2, study.rng("halves", k))[0] for k in range(_N_HALVINGS)]
    trainer.prepare()
    count = n_permutations + 2 if trainer.networks else 1
    task = partial(_overlap, trainer, study, halves, np.sqrt(column_moments(study.values)[1]), size)
    draws = parallel_map(task, range(count), n_jobs=n_jobs)
    real, *others = track(draws, "Stability", count)
    if not others:
        return Stability(n_genes=size, observed=real, params=study.params)
    none, *null = others
    return Stability(
        n_genes=size,
        observed=real,
        no_network=none,
        null=np.array(null),
        p_value=permutation_p_value(real, np.array(null)),
        params=study.params,
    )
