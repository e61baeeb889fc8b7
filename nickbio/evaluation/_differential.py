"""The result of a test for differential expression."""

from dataclasses import dataclass

import pandas as pd

from ._result import Result


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DifferentialExpression(Result):
    """Moderated tests of each gene, from `tl.limma` or `tl.differential_expression`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=20, n_genes=100)
    >>> nb.tl.differential_expression(adata, "~ outcome")
    >>> list(nb.get.result(adata, "differential_expression").table)
    ['logFC', 'AveExpr', 't', 'P.Value', 'adj.P.Val', 'B']
    """

    method: str
    """What computed the statistics."""
    design: str
    """The formula."""
    tested: str
    """The coefficient or contrast. Several are separated by semicolons."""
    n_samples: int
    """How many samples had every term of the design."""
    table: pd.DataFrame
    """topTable's columns, one row a gene, in the order of `.var_names`.

    A joint test has `Coef1`, `Coef2`, ... (in the order of `tested`) and `F` for `logFC`, `t` and `B`.
    """
    correlation: float | None = None
    """The consensus correlation within blocks, if there were blocks."""
