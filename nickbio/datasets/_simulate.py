"""Cohorts in which the truth is known."""

import networkx as nx
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from .._errors import ArgumentError
from .._typing import Seed

_MODULE_SIZE = 20
_LINKS_WITHIN_MODULE = 0.3
_LINKS_BETWEEN_MODULES_PER_GENE = 0.5


def simulate(
    *, n_samples: int = 120, n_genes: int = 1000, n_modules: int = 3, effect: float = 0.4, rng: Seed = 0
) -> AnnData:
    """Simulate a cohort whose outcome shifts whole modules of the network.

    The network has modules of 20 genes, linked densely within and sparsely between. Expression is
    independent standard normal noise around a level for each gene, on a log scale.

    Parameters
    ----------
    n_modules
        How many modules carry signal. They go up and down in turn.
    effect
        The difference between the classes in each of their genes, in standard deviations. With 0 the
        outcome cannot be predicted.

    Returns
    -------
    An AnnData with `.obs["outcome"]` (0 or 1, half each), a survival outcome that follows it
    (`.obs["time"]`, `.obs["event"]`), `.var["module"]`, `.var["planted"]` and `.varp["network"]`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=60, n_genes=200)
    >>> adata.shape, int(adata.var["planted"].sum())
    ((60, 200), 60)
    """
    if n_samples < 2 or n_modules < 0 or n_genes < max(1, n_modules) * _MODULE_SIZE:
        raise ArgumentError(
            f"Cannot plant {n_modules} modules of {_MODULE_SIZE} genes in {n_samples} samples x {n_genes} "
            "genes. Ask for more genes or samples, or fewer modules."
        )
    rng = np.random.default_rng(rng)
    module = np.arange(n_genes) // _MODULE_SIZE
    graph = nx.random_partition_graph(
        np.bincount(module).tolist(),
        _LINKS_WITHIN_MODULE,
        _LINKS_BETWEEN_MODULES_PER_GENE / n_genes,
        seed=int(rng.integers(2**32)),
    )
    outcome = rng.permutation(np.arange(n_samples) % 2)
    shift = np.where(module < n_modules, effect * (-1.0) ** module, 0.0)
    # Every seed has the same gene levels, as cohorts from one platform do. Skipping a draw keeps each seed's patients.
    rng.random(n_genes)
    levels = np.random.default_rng(0).uniform(6, 10, n_genes)
    values = levels + rng.normal(size=(n_samples, n_genes)) + np.outer(outcome - 0.5, shift)
    event_time, follow_up = rng.exponential(np.where(outcome, 2.0, 12.0)), rng.uniform(5, 15, n_samples)
    return AnnData(
        values,
        obs=pd.DataFrame(
            {
                "outcome": outcome,
                "time": np.minimum(event_time, follow_up),
                "event": np.where(event_time <= follow_up, 1, 0),
            },
            index=[f"sample{k + 1}" for k in range(n_samples)],
        ),
        var=pd.DataFrame({"module": module, "planted": shift != 0}, index=[f"G{k + 1}" for k in range(n_genes)]),
        varp={"network": sparse.csr_matrix(nx.to_scipy_sparse_array(graph, range(n_genes), dtype=float))},
    )
