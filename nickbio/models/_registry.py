"""The models that can be asked for by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from .._errors import ArgumentError, NetworkError
from ..network import Network
from ._baselines._cluster import ClusterClassifier
from ._baselines._elastic_net import ElasticNet, ElasticNetClassifier
from ._baselines._hypergene import HyperGene
from ._baselines._neighbors import CorrelationNeighbors
from ._baselines._netprop import NetProp
from ._baselines._pinnaclez import PinnacleZ
from ._nick._base import NICKModel
from ._nick._classifier import NICKClassifier, NICKRidgeClassifier, SpectralClassifier
from ._nick._regression import NICKCox, NICKRidge
from ._selection import TTestSelector

_REGRESSIONS: dict[str, type[NICKModel]] = {"survival": NICKCox, "continuous": NICKRidge}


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


@dataclass(frozen=True)
class Wishes:
    """The arguments of `make_model`, from which an entry builds its estimator."""

    network: Network | None
    select: int | BaseEstimator | None
    paper: bool
    kind: str
    seed: int | None

    @property
    def class_weight(self) -> Literal["balanced"] | None:
        return None if self.paper else "balanced"

    def nick(self, classifier: type[NICKModel], **params: object) -> BaseEstimator:
        """`classifier`, or for another kind of outcome the NICK model with that kind's loss."""
        model = _REGRESSIONS.get(self.kind, classifier)()
        weights = {"class_weight": self.class_weight} if hasattr(model, "class_weight") else {}
        shared = {"network": self.network, "select": self.select, "normalize": not self.paper}
        return model.set_params(**shared | weights | params)

    def profiles(self, classifier: Callable[..., BaseEstimator], **params: object) -> BaseEstimator:
        return classifier(self.network, select=self.select, class_weight=self.class_weight, **params)

    def pipeline(self, *steps: BaseEstimator) -> BaseEstimator:
        selector = self.select if isinstance(self.select, BaseEstimator | None) else TTestSelector(self.select)
        return make_pipeline(*steps) if selector is None else make_pipeline(selector, *steps)


class Entry(NamedTuple):
    title: str
    build: Callable[[Wishes], BaseEstimator]
    network: Literal["needed", "optional", "unused"] = "unused"
    select: int | None = None
    """How many genes it keeps unless told."""
    tested: str | None = None
    """The model with fixed settings that the network test of an analysis uses in its place."""


def _default(w: Wishes) -> BaseEstimator:
    return w.nick(NICKClassifier) if w.paper else w.nick(NICKRidgeClassifier, average=True)


def _tuned(w: Wishes) -> BaseEstimator:
    return w.nick(NICKClassifier) if w.paper else w.nick(NICKClassifier, beta=(0.0, 0.1, 1.0, 10.0), C=(0.1, 1.0, 10.0))


def _spectral(w: Wishes) -> BaseEstimator:
    return SpectralClassifier(w.network, select=w.select, normalize=not w.paper, class_weight=w.class_weight)


def _pinnaclez(w: Wishes) -> BaseEstimator:
    # One thread, since folds and null networks already run side by side.
    finder, bayes = PinnacleZ(w.network, select=None, random_state=w.seed, n_jobs=1), NaiveBayes(balanced=not w.paper)
    if isinstance(w.select, BaseEstimator):
        return make_pipeline(finder, w.select, bayes)
    return make_pipeline(finder.set_params(select=w.select), bayes)


# These import their part of scikit-learn on use, which spares every other run half a second.
def _cubic_svm(w: Wishes) -> BaseEstimator:
    from sklearn.svm import SVC

    return w.pipeline(StandardScaler(), SVC(kernel="poly", degree=3, coef0=1, class_weight=w.class_weight))


def _adaboost(w: Wishes) -> BaseEstimator:
    from sklearn.ensemble import AdaBoostClassifier

    return w.pipeline(AdaBoostClassifier(random_state=w.seed))


def _ridge(w: Wishes) -> BaseEstimator:
    from sklearn.linear_model import RidgeClassifierCV

    return w.pipeline(StandardScaler(), RidgeClassifierCV(alphas=np.logspace(-1, 6, 15), class_weight=w.class_weight))


def _elastic_net(w: Wishes, l1_ratio: float) -> BaseEstimator:
    model = ElasticNetClassifier if w.kind == "classes" else ElasticNet
    return w.pipeline(model(l1_ratio, kind=w.kind, random_state=w.seed))


MODELS = {
    "default": Entry("nickbio's default: two ridges averaged", _default, "optional", tested="nick_ridge"),
    "svm": Entry("Linear SVM, no network", lambda w: w.nick(NICKClassifier, beta=0)),
    "nick": Entry("NICK: an SVM with the network's kernel", lambda w: w.nick(NICKClassifier), "needed"),
    "nick_ridge": Entry("Ridge with the network's kernel", lambda w: w.nick(NICKRidgeClassifier), "needed"),
    "nick_tuned": Entry("NICK with β and C tuned", _tuned, "needed", tested="nick"),
    "spectral": Entry("SVM on spectrally filtered genes", _spectral, "needed"),
    "netprop": Entry(
        "NetProp label propagation", lambda w: w.profiles(NetProp, beta=0, transductive=w.paper), select=200
    ),
    "hypergene": Entry(
        "HyperGene label propagation", lambda w: w.profiles(HyperGene, transductive=w.paper), "needed", 200
    ),
    "pinnaclez": Entry("PinnacleZ modules, then naive Bayes", _pinnaclez, "needed", 200),
    "svm_poly": Entry("SVM with a cubic kernel", _cubic_svm),
    "knn": Entry("Five nearest neighbours", lambda w: w.profiles(CorrelationNeighbors, beta=0), select=200),
    "cluster": Entry("Nearest cluster", lambda w: w.profiles(ClusterClassifier, beta=0), select=200),
    "adaboost": Entry("AdaBoost on stumps", _adaboost, select=200),
    "naive_bayes": Entry("Gaussian naive Bayes", lambda w: w.pipeline(NaiveBayes(balanced=not w.paper)), select=200),
    "ridge": Entry("Ridge on standardised genes", _ridge),
    "lasso": Entry("Lasso", lambda w: _elastic_net(w, 1.0)),
    "elastic_net": Entry("Elastic net: half lasso, half ridge", lambda w: _elastic_net(w, 0.5)),
}
MODEL_NAMES = tuple(MODELS)


def entry_named(name: str) -> Entry:
    if name not in MODELS:
        raise ArgumentError(f"There is no model named {name!r}. Choose from: {', '.join(MODELS)}.")
    return MODELS[name]


def make_model(
    name: str,
    *,
    network: Network | None = None,
    select: int | BaseEstimator | None = None,
    paper: bool = False,
    kind: str = "classes",
    random_state: int | None = 0,
) -> BaseEstimator:
    """Make an unfitted estimator from its name.

    Parameters
    ----------
    name
        One of `MODEL_NAMES`.
    network
        Needed by the NICK models, ``spectral``, ``hypergene`` and ``pinnaclez``, and optional for ``default``.
    select
        The number of genes that the model keeps by t-test, or a scikit-learn selector. For ``pinnaclez`` it
        is the number of modules. `None` means all genes for the linear
        models and ``svm_poly``, and 200 for the others.
    paper
        Use the settings of Lavi et al. (2012): raw kernels, unweighted classes, and transductive propagation.
    kind
        ``classes``, ``survival`` or ``continuous``. The NICK models, ``svm``, ``lasso`` and ``elastic_net`` then take
        that kind's loss.
    random_state
        Seed for ``pinnaclez`` and ``adaboost``.

    Examples
    --------
    >>> nb.models.make_model("netprop", select=50)
    NetProp(beta=0, network=None, select=50)
    """
    entry = entry_named(name)
    if network is None and entry.network == "needed":
        raise NetworkError(f"The model {name!r} needs a gene network. Give one, or choose a model such as 'svm'.")
    network = None if entry.network == "unused" else network
    return entry.build(Wishes(network, entry.select if select is None else select, paper, kind, random_state))
