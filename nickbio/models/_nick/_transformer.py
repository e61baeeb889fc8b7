"""NICK as a linear map, for use before any other estimator."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ...network import Laplacian, Root
from ...network._checks import check_beta
from ...stats._values._dense import as_array
from .._checks import NetworkArgument, induced_network, refuse_counts


class NICKTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Meta-features X R with R Rᵀ = (I + βB)⁻¹, one a gene: their inner products are the NICK kernel.

    Parameters
    ----------
    network
        Matched to the columns of `X` by name. `None` leaves `X` as it is.
    root
        `"symmetric"` does not depend on the order of the genes. `"cholesky"` is the paper's lower
        triangular factor, which does, and allows 6,000 linked genes.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> network, X = nb.get.network(adata), adata.to_df()
    >>> features = nb.models.NICKTransformer(network).fit_transform(X)
    >>> np.allclose(features @ features.T, network.kernel(X))
    True
    """

    def __init__(
        self,
        network: NetworkArgument = "auto",
        beta: float = 1.0,
        *,
        root: Root = "symmetric",
        laplacian: Laplacian = "combinatorial",
        n_jobs: int | None = None,
    ) -> None:
        self.network = network
        self.beta = beta
        self.root = root
        self.laplacian = laplacian
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:  # noqa: ARG002
        """Match the network to the columns. Nothing is learnt from the values or from `y`."""
        check_beta(self.beta)
        refuse_counts(validate_data(self, X, accept_sparse="csr"))
        self.network_ = induced_network(self)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The dense meta-features."""
        check_is_fitted(self)
        values = as_array(validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False))
        if self.network_ is None:
            return np.array(values)
        frame = pd.DataFrame(values, columns=self.network_.genes)
        return self.network_.transform(
            frame, self.beta, root=self.root, laplacian=self.laplacian, n_jobs=self.n_jobs or 1
        ).to_numpy(copy=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
