"""The results of tests for differential expression, of genes and of gene sets."""

from dataclasses import dataclass

import pandas as pd

from ..._lineage import LINEAGE, mark
from ...notes import Spelling, notes_of
from ...notes._note import in_python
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
    """How many samples had every term of the design, after merging a donor's samples of one condition."""
    table: pd.DataFrame
    """topTable's columns, one row a tested gene, in the order of `.var_names`.

    A joint test has `Coef1`, `Coef2`, ... (in the order of `tested`) and `F` for `logFC`, `t` and `B`.
    With `treat` there is no `B`.
    """
    correlation: float | None = None
    """The consensus correlation within blocks, if there were blocks."""
    errors: pd.DataFrame | None = None
    """For each row of `table`, the moderated standard error `SE` of `logFC` and its degrees of freedom `df`."""
    preparation: str | None = None
    """What was done to counts and to the samples of one donor, in words."""
    notes: pd.DataFrame | None = None
    """The same as records, one a row."""

    def __post_init__(self) -> None:
        mark(self.table, self.params.get(LINEAGE))

    def summary(self, spell: Spelling = in_python) -> str:
        """The result in plain words."""
        adjusted = self.table["adj.P.Val"].dropna()
        size = f" by more than {2**treat:.3g}-fold" if (treat := self.params.get("treat")) else ""
        return _found(self, f"{(adjusted <= 0.05).sum():,} of {len(adjusted):,} genes differ{size}", spell)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class GeneSetTest(Result):
    """Tests of gene sets or of the network's modules, from `tl.camera` or `tl.fry`.

    `method`, `design`, `tested`, `n_samples`, `preparation` and `notes` are as in :class:`DifferentialExpression`.

    Examples
    --------
    >>> adata = nb.datasets.simulate(n_samples=20, n_genes=100)
    >>> nb.tl.fry(adata, "~ outcome")
    >>> nb.get.result(adata, "fry").source
    "the network's modules"
    """

    method: str
    design: str
    tested: str
    n_samples: int
    source: str
    """What was tested, in words."""
    table: pd.DataFrame
    """One row a set, smallest p-value first: limma's `NGenes`, `Direction`, `PValue` and `FDR`, and its `genes`.

    `fry` adds `PValue.Mixed` and `FDR.Mixed`, for changes in either direction, and `camera` the `Correlation`
    if it was estimated.
    """
    preparation: str | None = None
    notes: pd.DataFrame | None = None

    def summary(self, spell: Spelling = in_python) -> str:
        """The result in plain words."""
        n_found = (self.table["FDR"] <= 0.05).sum()
        return _found(self, f"Of {self.source}, {n_found:,} in {len(self.table):,} differ", spell)


def _found(result: DifferentialExpression | GeneSetTest, finding: str, spell: Spelling) -> str:
    done = " ".join(note.words(spell) for note in notes_of(result.notes)) or result.preparation
    return (
        f"{finding} at a false discovery rate of 5%, for {result.tested} in the design {result.design}, on "
        f"{result.n_samples:,} samples. {done or ''}"
    ).strip()
