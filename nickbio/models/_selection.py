"""Choosing genes by their association with the outcome."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import stats
from .._errors import TargetError
from .._typing import Matrix
from ..stats._outcomes._association import explained_variance, top_columns
from ..stats._outcomes._outcome import Classes, Outcome
from ..stats._values._dense import as_array
from ._checks import check_count


class TTestSelector(SelectorMixin, BaseEstimator):
    """Keep the `k` genes that differ most between the classes.

    Give it to a NICK model as `select=`, so that the model keeps the whole network. As an earlier step
    of a `Pipeline` it would leave the model only the few edges among the chosen genes.

    Parameters
    ----------
    k
        How many genes to keep; all, if there are fewer.
    moderated
        Rank by the moderated t of Smyth (2004), not Student's. Beyond two classes, Student's t
        becomes F, and the moderated t is the largest of each class against the others.

    Attributes
    ----------
    scores_
        Each gene's strength: R² on the classes, which orders genes as t does, or the moderated |t|.

    Examples
    --------
    >>> adata = nb.datasets.simulate(effect=2)
    >>> selector = nb.models.TTestSelector(10).fit(adata.to_df(), adata.obs["outcome"])
    >>> bool(adata.var["planted"][selector.get_support()].all())
    True
    """

    def __init__(self, k: int = 200, *, moderated: bool = False) -> None:
        self.k = k
        self.moderated = moderated

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Rank the genes."""
        check_count("The number of genes to select", self.k)
        values, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(labels)
        values = sparse.csr_array(values) if sparse.issparse(values) else values
        classes, codes = np.unique(labels, return_inverse=True)
        if not self.moderated:
            self.scores_ = explained_variance(values, Classes(codes, tuple(classes)))
            return self
        if not 1 < len(classes) < len(codes):
            raise TargetError(
                f"A moderated t needs two classes and a replicate; y has {len(classes)} class(es) "
                f"in {len(codes)} sample(s)."
            )
        values, design = as_array(values), np.eye(len(classes))[codes]
        contrasts = np.eye(len(classes)) - 1 / len(classes)
        if len(classes) == 2:
            contrasts = contrasts[1:]
        self.scores_ = np.abs([stats.moderated_t(values, design, one)["t"] for one in contrasts]).max(axis=0)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        chosen = top_columns(self.scores_, self.k, getattr(self, "feature_names_in_", None))
        return np.isin(np.arange(self.n_features_in_), chosen)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.sparse = True
        return tags


def selected_columns(
    select: int | BaseEstimator, values: Matrix, outcome: Outcome, genes: pd.Index | None
) -> np.ndarray:
    """The columns that `select`, a number or a scikit-learn selector, picks from these samples."""
    if not hasattr(select, "get_support"):
        check_count("The number of genes to select", select)
        return top_columns(explained_variance(values, outcome), select, genes)
    if outcome.weights is not None:
        values, outcome = values[outcome.known], outcome[outcome.known]
    if isinstance(select, TTestSelector):  # spared scikit-learn's slow check of a wide DataFrame
        return top_columns(clone(select).fit(values, outcome.values).scores_, select.k, genes)
    X = values if genes is None or sparse.issparse(values) else pd.DataFrame(values, columns=genes)
    return clone(select).fit(X, outcome.values).get_support(indices=True)
