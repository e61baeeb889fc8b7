"""The models that can be asked for by name."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import RidgeClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from .. import models
from ..network import Network
from ._profiles import as_selector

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

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Give the log odds of the second class."""
        return np.diff(self.predict_joint_log_proba(X)).ravel()


def make_model(
    name: str,
    *,
    network: Network | None = None,
    select: int | BaseEstimator | None = None,
    paper: bool = False,
    random_state: int | None = 0,
) -> BaseEstimator:
    """Make an unfitted two-class model from its name.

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
        raise ValueError(
            f"The model {name!r} needs a gene network. Give one, or choose a model such as 'svm'."
        )
    if select is None and name not in _USE_ALL_GENES:
        select = _DEFAULT_SELECT
    class_weight = None if paper else "balanced"
    bayes = NaiveBayes(priors=None if paper else [0.5, 0.5])
    selection = [] if select is None else [as_selector(select)]

    match name:
        case "svm":
            return models.NICKClassifier(
                None, beta=0, select=select, normalize=not paper, class_weight=class_weight
            )
        case "nick" | "spectral":
            kind = models.NICKClassifier if name == "nick" else models.SpectralClassifier
            return kind(network, beta=1, select=select, normalize=not paper, class_weight=class_weight)
        case "netprop":
            return models.NetProp(beta=0, select=select, transductive=paper, class_weight=class_weight)
        case "hypergene":
            return models.HyperGene(network, select=select, transductive=paper, class_weight=class_weight)
        case "pinnaclez" if isinstance(select, BaseEstimator):
            return make_pipeline(
                models.PinnacleZ(network, select=None, random_state=random_state), *selection, bayes
            )
        case "pinnaclez":
            return make_pipeline(models.PinnacleZ(network, select=select, random_state=random_state), bayes)
        case "knn":
            return models.CorrelationNeighbors(beta=0, select=select, class_weight=class_weight)
        case "cluster":
            return models.ClusterClassifier(beta=0, select=select, class_weight=class_weight)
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
