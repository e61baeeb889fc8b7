"""PinnacleZ: greedy subnetwork markers."""

from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ..._errors import ArgumentError
from ..._parallel import parallel_map
from .._checks import NetworkArgument, check_count, coded_classes, induced_network, refuse_counts
from ._module_search import ModuleScorer


class PinnacleZ(TransformerMixin, BaseEstimator):
    """Turn genes into the activities of network modules that separate the classes (Chuang et al. 2007).

    A module's activity is Σ z_g / √size. Its score is the mutual information, less its bias, of the class and
    the activity cut into ⌊log₂ n⌋ + 1 bins. A module grows greedily from every gene that has an edge, and
    must then pass three filters: against all modules of shuffled networks, against those of its own seed
    node (by a gamma fit), and against shuffled labels.

    The filters ignore the search that made a module, so many modules pass on pure noise. **A module that
    passes is not significant.** Judge the method by cross-validation.

    Parameters
    ----------
    network
        With `None`, or no edge among the genes, each gene is a module.
    select
        Keep at most this many modules, best first; `None` keeps all that pass. If none passes, the best is
        kept, so that a classifier can follow.
    max_genes
        Search among this many most variable genes; `None` searches all.
    max_size, max_distance, max_degree, min_gain
        A module takes at most `max_size` genes, within `max_distance` of its seed, while each raises the
        score by the share `min_gain`. The neighbours of a gene with `max_degree` edges or more are not tried.
    n_node_shuffles, node_alpha
        The shuffled networks and the level of the first two filters; 0 shuffles skips both.
    n_label_shuffles, label_alpha
        The same for the third filter.
    random_state, n_jobs
        The seed, and the number of threads, which does not change the result.

    Attributes
    ----------
    modules_
        One row for each distinct module, best first: `seed`, `genes` (a list), `score`, `pooled_p`, `seed_p`,
        `label_p` (missing if an earlier filter failed), `passed`, and `kept` for the output columns.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=60, n_genes=100, rng=0)
    >>> finder = nb.models.PinnacleZ(nb.get.network(adata), select=1)
    >>> finder.fit_transform(adata.to_df(), adata.obs["outcome"]).shape
    (60, 1)
    """

    def __init__(
        self,
        network: NetworkArgument = "auto",
        *,
        select: int | None = 200,
        max_genes: int | None = 2000,
        max_size: int = 20,
        max_distance: int = 2,
        max_degree: int = 300,
        min_gain: float = 0.05,
        n_node_shuffles: int = 100,
        node_alpha: float = 0.05,
        n_label_shuffles: int = 20_000,
        label_alpha: float = 5e-5,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.network = network
        self.select = select
        self.max_genes = max_genes
        self.max_size = max_size
        self.max_distance = max_distance
        self.max_degree = max_degree
        self.min_gain = min_gain
        self.n_node_shuffles = n_node_shuffles
        self.node_alpha = node_alpha
        self.n_label_shuffles = n_label_shuffles
        self.label_alpha = label_alpha
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search for modules in samples x genes `X` that separate the classes `y`."""
        self._check_parameters()
        values, labels = validate_data(self, X, y, dtype=np.float64)
        refuse_counts(values)
        codes = coded_classes(labels)[1].values
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.scaler_ = StandardScaler().set_output(transform="default").fit(values)
        columns, links = self._search_space()
        scorer = ModuleScorer(self.scaler_.transform(values)[:, columns], codes, self.max_size)

        limits = (int(self.max_size), int(self.max_distance), int(self.max_degree), float(self.min_gain))
        scores, padded = scorer.grow(links, limits, np.arange(len(columns)))
        members = [row[row >= 0] for row in padded]
        names = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))[columns]
        table = pd.DataFrame({"seed": names, "genes": [names[m].tolist() for m in members], "score": scores})
        table[["pooled_p", "seed_p", "label_p"]] = np.nan
        passed = scores > 0
        if self.n_node_shuffles:
            orders = [rng.permutation(len(columns)) for _ in range(self.n_node_shuffles)]
            searches = parallel_map(partial(scorer.grow, links, limits), orders, n_jobs=self.n_jobs)
            table["pooled_p"], table["seed_p"] = _node_p_values(scores, np.array([s for s, _ in searches]))
            passed &= (table[["pooled_p", "seed_p"]] < self.node_alpha).all(axis=1).to_numpy()
        if self.n_label_shuffles and passed.any():
            modules = [members[seed] for seed in np.flatnonzero(passed)]
            table.loc[passed, "label_p"] = scorer.label_p_values(modules, self.n_label_shuffles, rng)
            passed &= table["label_p"].to_numpy() < self.label_alpha

        # Several seeds may reach one module. It passes if it does so from any of them.
        table = table.assign(passed=passed).sort_values(["score", "passed"], ascending=False, kind="stable")
        table = table[~table["genes"].map(frozenset).duplicated()]
        kept = table.index[table["passed"]][: self.select] if passed.any() else table.index[:1]
        self.modules_ = table.assign(kept=table.index.isin(kept)).reset_index(drop=True)
        self.members_ = [columns[members[seed]] for seed in kept]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Give the activity of each kept module in each sample."""
        check_is_fitted(self)
        z = self.scaler_.transform(validate_data(self, X, reset=False, dtype=np.float64))
        return np.column_stack([z[:, genes].sum(axis=1) / np.sqrt(len(genes)) for genes in self.members_])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Name each output column by its genes, joined by ``+``."""
        check_is_fitted(self)
        if input_features is None:
            input_features = getattr(self, "feature_names_in_", None)
        names = self.scaler_.get_feature_names_out(input_features)
        return np.array(["+".join(names[genes]) for genes in self.members_], dtype=object)

    def _check_parameters(self) -> None:
        for name in ("select", "max_genes"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        for name in ("max_size", "max_distance", "max_degree"):
            check_count(name, getattr(self, name))
        for name in ("n_node_shuffles", "n_label_shuffles"):
            check_count(name, getattr(self, name), least=0)
        if self.n_label_shuffles and (self.n_label_shuffles + 1) * self.label_alpha <= 1:
            raise ArgumentError(
                f"No p-value from {self.n_label_shuffles} label shuffles can be below {self.label_alpha}. "
                "Raise n_label_shuffles or label_alpha."
            )

    def _search_space(self) -> tuple[np.ndarray, sparse.csr_array]:
        """Give the columns to search, and the edges among them."""
        columns = np.sort(np.argsort(-self.scaler_.var_, kind="stable")[: self.max_genes])
        if (network := induced_network(self)) is not None:
            links = sparse.csr_array(network.adjacency > 0)[columns][:, columns]
            if (linked := np.flatnonzero(np.diff(links.indptr))).size:
                return columns[linked], links[linked][:, linked]
        return columns, sparse.csr_array((len(columns), len(columns)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _node_p_values(scores: np.ndarray, null: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Set each score against all of `null` (shuffles x seeds), and against a gamma fit to its own column."""
    as_high = null.size - np.searchsorted(np.sort(null, axis=None), scores)
    # Moments, since null scores of 0 have no likelihood.
    mean, variance = null.mean(axis=0).clip(min=1e-9), null.var(axis=0).clip(min=1e-18)
    return (as_high + 1) / (null.size + 1), stats.gamma.sf(scores, mean**2 / variance, scale=variance / mean)
