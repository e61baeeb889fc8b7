"""NICK's penalty with a squared loss on the classes."""

import numpy as np

from ...stats._outcomes._outcome import Outcome
from ._classifier import ClassesModel
from ._spaces import Space


class NICKRidgeClassifier(ClassesModel):
    """Ridge regression on each class's indicator, with weights that are smooth on a gene network.

    It minimises ½ wᵀPw + ½C Σ_i (y_i - ȳ - w·(x_i - x̄))², with y = ±1 and P the network's penalty. A score
    above 0 makes the class likelier than it was in training. With `average=True` this is the model that
    `nickbio.tl.analyze` saves. The parameters and attributes are those of `NICKClassifier`.

    Examples
    --------
    >>> adata = nb.datasets.simulate()
    >>> model = nb.models.NICKRidgeClassifier(nb.get.network(adata), average=True)
    >>> model.fit(adata.to_df(), adata.obs["outcome"]).coef_.shape
    (1, 1000)
    """

    loss, squared_loss = "ridge regression on the classes", True

    def solve(
        self, space: Space, outcome: Outcome, C: float, _start: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """:meta private:"""
        return space.ridge(outcome.response, C), np.zeros(outcome.n_scores)
