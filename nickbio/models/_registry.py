"""The models that can be asked for by name."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import RidgeClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from ..network import Network
from ._classifier import NICKClassifier, SpectralClassifier
from ._cluster import ClusterClassifier
from ._hypergene import HyperGene
from ._neighbors import CorrelationNeighbors
from ._netprop import NetProp
from ._pinnaclez import PinnacleZ
from ._profiles import ClassWeight
from ._selection import TTestSelector

MODEL_NAMES = (
    "svm",
    "nick",
    "spectral",
    "netprop",
    "hypergene",
    "pinnaclez",
    "svm_poly",
    "knn",
    "cluster",
    "adaboost",
    "naive_bayes",
    "ridge",
)
_NEED_NETWORK = ("nick", "spectral", "hypergene", "pinnaclez")
_USE_ALL_GENES = ("svm", "nick", "spectral", "svm_poly", "ridge")
_DEFAULT_SELECT = 200


class NaiveBayes(GaussianNB):
    """Gaussian naive Bayes, scored by log odds: on many genes its probabilities tie at 0 and 1."""

    def __init__(self, *, balanced: bool = True) -> None:
        self.balanced = balanced
        super().__init__()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit, with equal priors if `balanced`."""
        return super().fit(X, y, compute_sample_weight("balanced", y) if self.balanced else None)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Give the log odds of each class; with two classes, of the second alone."""
        joint = self.predict_joint_log_proba(X)
        odds = [own - logsumexp(np.delete(joint, k, axis=1), axis=1) for k, own in enumerate(joint.T)]
        return odds[1] if len(odds) == 2 else np.column_stack(odds)


def make_model(
    name: str,
    *,
    network: Network | None = None,
    select: int | BaseEstimator | None = None,
    paper: bool = False,
    random_state: int | None = 0,
) -> BaseEstimator:
    """Make an unfitted classifier from its name.

    Parameters
    ----------
    name
        One of `MODEL_NAMES`.
    network
        Needed by ``nick``, ``spectral``, ``hypergene`` and ``pinnaclez``. The others do not use it.
    select
        The number of genes that the model keeps by t-test, or a scikit-learn selector. For ``pinnaclez`` it
        is the number of modules. `None` means all genes for ``svm``, ``nick``, ``spectral``, ``svm_poly`` and
        ``ridge``, and 200 for the others.
    paper
        Use the settings of Lavi et al. (2012): raw kernels, unweighted classes, and transductive propagation.
    random_state
        Seed for ``pinnaclez`` and ``adaboost``.

    Examples
    --------
    >>> nb.models.make_model("netprop", select=50)
    NetProp(beta=0, select=50)
    """
    if name not in MODEL_NAMES:
        raise ValueError(f"There is no model named {name!r}. Choose from: {', '.join(MODEL_NAMES)}.")
    if network is None and name in _NEED_NETWORK:
        raise ValueError(f"The model {name!r} needs a gene network. Give one, or choose a model such as 'svm'.")
    if select is None and name not in _USE_ALL_GENES:
        select = _DEFAULT_SELECT
    class_weight: ClassWeight = None if paper else "balanced"
    bayes = NaiveBayes(balanced=not paper)
    selector = select if isinstance(select, BaseEstimator) or select is None else TTestSelector(select)
    selection = [] if selector is None else [selector]

    match name:
        case "svm":
            return NICKClassifier(None, beta=0, select=select, normalize=not paper, class_weight=class_weight)
        case "nick" | "spectral":
            kind = NICKClassifier if name == "nick" else SpectralClassifier
            return kind(network, beta=1, select=select, normalize=not paper, class_weight=class_weight)
        case "netprop":
            return NetProp(beta=0, select=select, transductive=paper, class_weight=class_weight)
        case "hypergene":
            return HyperGene(network, select=select, transductive=paper, class_weight=class_weight)
        case "pinnaclez":
            # One thread, since folds and null networks already run side by side.
            finder = PinnacleZ(network, select=None, random_state=random_state, n_jobs=1)
            if selector is select:
                return make_pipeline(finder, selector, bayes)
            return make_pipeline(finder.set_params(select=select), bayes)
        case "knn":
            return CorrelationNeighbors(beta=0, select=select, class_weight=class_weight)
        case "cluster":
            return ClusterClassifier(beta=0, select=select, class_weight=class_weight)
        case "svm_poly":
            svm = SVC(kernel="poly", degree=3, coef0=1, class_weight=class_weight)
            return make_pipeline(*selection, StandardScaler(), svm)
        case "adaboost":
            return make_pipeline(*selection, AdaBoostClassifier(random_state=random_state))
        case "naive_bayes":
            return make_pipeline(*selection, bayes)
        case _:
            ridge = RidgeClassifierCV(alphas=np.logspace(-1, 6, 15), class_weight=class_weight)
            return make_pipeline(*selection, StandardScaler(), ridge)
