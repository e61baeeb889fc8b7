"""Results about single samples."""

from dataclasses import dataclass

import pandas as pd

from ..._lineage import LINEAGE, mark
from ._result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Predictions(Result):
    """The result of `tl.predict`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.predict(adata, nb.get.result(adata, "analyze").signature)
    >>> nb.get.result(adata, "predict").n_missing_genes
    0
    """

    table: pd.DataFrame
    """`sample`, `score` and, for classes, `probability` and `prediction`. If some samples could not be scored,
    their cells are empty and a last column gives the `reason`."""
    n_missing_genes: int
    weight_lost: float
    """The share of |weight| x spread that the missing genes carry."""
    notes: pd.DataFrame | None = None
    """Each `note` names impossible values, or says how many genes were found under other ids."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Contributions(Result):
    """The result of `tl.contributions`: `score` is `intercept` plus the sum of the contributions.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> nb.tl.analyze(adata, "outcome", n_repeats=1, n_permutations=5)
    >>> nb.tl.contributions(adata, nb.get.result(adata, "analyze").signature, "sample1")
    >>> result = nb.get.result(adata, "contributions")
    >>> bool(np.isclose(result.intercept + result.table["contribution"].sum(), result.score))
    True
    """

    sample: str
    score: float
    intercept: float
    towards: str
    """What a positive contribution speaks for: a class, or a higher risk or value."""
    table: pd.DataFrame
    """By falling |contribution|: `gene`, `deviation` from the training mean, `weight`, `contribution`."""
    pathways: pd.DataFrame | None = None
    """The sum of `contribution` over the `n_genes` that each built-in `pathway` of a `collection` has in the signature,
    the largest first. Pathways overlap, so these do not add up to the score. `None` if the signature has none."""
    in_sample: bool | None = None
    """Whether the sample trained the signature, whose score then flatters it. `None` if that cannot be told."""

    def __post_init__(self) -> None:
        mark(self.table, self.params.get(LINEAGE))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Duplicates(Result):
    """The result of `tl.find_duplicates`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> adata.X[1] = adata.X[0]
    >>> nb.tl.find_duplicates(adata)
    >>> nb.get.result(adata, "find_duplicates").table[["sample", "match"]]
        sample    match
    0  sample1  sample2
    """

    table: pd.DataFrame
    """`sample`, `match`, `correlation`."""
    n_genes: int
