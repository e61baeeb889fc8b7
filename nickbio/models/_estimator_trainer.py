"""Any scikit-learn estimator in the loop: a fresh clone for each training set."""

from copy import copy
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from .._memory import require_memory
from ..network import Network
from ..stats._values._dense import as_array
from ._contract import Abilities, Fit, Prediction, Samples, Trainer


def network_parameters(model: BaseEstimator) -> dict[str, object]:
    return {name: value for name, value in model.get_params().items() if name.rpartition("__")[2] == "network"}


def _steps(model: BaseEstimator) -> list[BaseEstimator]:
    if not isinstance(model, Pipeline):
        return [model]
    return [part for _, step in model.steps if step not in (None, "passthrough") for part in _steps(step)]


def abilities_of(model: BaseEstimator) -> Abilities:
    """What a model declares, or else what its parts show."""
    if hasattr(model, "abilities"):
        return model.abilities
    *first, last = _steps(model)
    if hasattr(last, "abilities"):
        kinds, linear = last.abilities.kinds, last.abilities.linear
    else:
        kinds = ("classes",) if is_classifier(last) else ("continuous", "survival")
        linear = any(base.__name__ in ("LinearClassifierMixin", "LinearModel") for base in type(last).__mro__)
    return Abilities(
        kinds=kinds,
        network=any(isinstance(value, Network) for value in network_parameters(model).values()),
        shared_kernel=False,
        linear=linear and all(isinstance(step, SelectorMixin | StandardScaler) for step in first),
    )


def _group_arguments(model: BaseEstimator) -> list[str]:
    """The arguments of `fit` that pass the groups to each part that splits the samples itself."""
    if isinstance(model, Pipeline):
        parts = [(name, step) for name, step in model.steps if hasattr(step, "fit")]
        return [f"{name}__{argument}" for name, step in parts for argument in _group_arguments(step)]
    routing = getattr(getattr(model, "cv", None), "get_metadata_routing", None)
    by_group = routing is not None and routing().consumes("split", ["groups"])
    return ["groups"] if by_group or has_fit_parameter(model, "groups") else []


def _weight_arguments(model: BaseEstimator) -> list[str]:
    """The argument of `fit` that weighs the samples in the last step, if it takes one."""
    if isinstance(model, Pipeline):
        return [f"{model.steps[-1][0]}__{argument}" for argument in _weight_arguments(model[-1])]
    return ["sample_weight"] if has_fit_parameter(model, "sample_weight") else []


def predict_with(model: BaseEstimator, X: pd.DataFrame) -> Prediction:
    """Scores in one form: a column whose sign is the call for two classes, otherwise one a class."""
    if not is_classifier(model):
        return Prediction(np.reshape(model.predict(X), (len(X), 1)))
    chances = model.predict_proba(X) if hasattr(model, "predict_proba") else None
    if hasattr(model, "decision_function"):
        return Prediction(np.reshape(model.decision_function(X), (len(X), -1)), chances)
    scores = model.predict(X)[:, None] == model.classes_ if chances is None else chances
    return Prediction(scores[:, 1:] - 0.5 if scores.shape[1] == 2 else 1.0 * scores, chances)


class EstimatorTrainer(Trainer):
    def __init__(self, model: BaseEstimator, samples: Samples, seed: int) -> None:
        n_samples, n_genes = samples.values.shape
        require_memory(
            24.0 * n_samples * n_genes,
            f"Fitting {type(model).__name__} on {n_samples:,} samples x {n_genes:,} genes",
            "Choose fewer genes with `mask_var`.",
        )
        self._holders = {name: net for name, net in network_parameters(model).items() if isinstance(net, Network)}
        networks = [network.match(samples.genes) for network in list(self._holders.values())[:1]]  # type: ignore[arg-type]
        super().__init__(model, samples, networks, abilities_of(model), seed)

    def with_networks(self, networks: list[Network]) -> Self:
        genes = self.samples.genes
        other = copy(self)
        other.networks = networks[:1]
        # Some models insist on a network, so none is one without edges.
        network = networks[0] if networks else Network.from_adjacency(sparse.csr_array((len(genes),) * 2), genes)  # type: ignore[arg-type]
        other.model = clone(self.model).set_params(**dict.fromkeys(self._holders, network))
        return other

    def _table(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(as_array(self.samples.values[rows]), columns=self.samples.genes)

    def _fitted(self, train: np.ndarray) -> BaseEstimator:
        outcome = self.samples.outcome[train]
        train = train[outcome.known]
        arguments = dict.fromkeys(_group_arguments(self.model), self.samples.groups[train])
        if outcome.weights is not None:
            arguments |= dict.fromkeys(_weight_arguments(self.model), outcome.weights[outcome.known])
        # The arguments name their steps, which scikit-learn refuses while its metadata routing is on.
        with config_context(enable_metadata_routing=False):
            return clone(self.model).fit(self._table(train), self.samples.outcome.values[train], **arguments)

    def _inner_scores(self, train: np.ndarray) -> np.ndarray:
        scores = np.empty((len(train), self.samples.outcome.n_scores))
        for fit_on, score_on in self._inner_splits(train):
            scores[score_on] = self.predict(train[fit_on], train[score_on]).scores
        return scores

    def predict(self, train: np.ndarray, test: np.ndarray, *, calibrate: bool = False) -> Prediction:
        own = predict_with(self._fitted(train), self._table(test))
        if not calibrate:
            return own
        return self._calibrated(Prediction(own.scores, inner_scores=self._inner_scores(train)), train)

    def fit(self, train: np.ndarray, *, calibrate: bool = True) -> Fit:
        model, center = self._fitted(train), self._table(train).mean().to_frame().T
        *first, last = _steps(model)
        weights = np.atleast_2d(last.coef_)
        for step in reversed(first):
            if isinstance(step, SelectorMixin):
                weights = step.inverse_transform(weights)
            elif step.with_std:
                weights = weights / step.scale_
        used = np.flatnonzero(weights.any(axis=0))
        inner_scores = self._inner_scores(train) if calibrate else None
        return Fit(
            weights=weights,
            center=center.to_numpy()[0],
            intercept=predict_with(model, center).scores[0],
            selected=used if len(used) else None,
            calibration=None if inner_scores is None else self.samples.outcome[train].calibrate(inner_scores),
            inner_scores=inner_scores,
        )
