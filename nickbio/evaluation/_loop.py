"""The one cross-validation loop, for NICK's models and for any scikit-learn estimator."""

import time
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier

from .._memory import require_memory
from .._parallel import n_workers, parallel_map
from .._progress import track
from ..models._base import NICKModel
from ..models._trainer import Prediction, Trainer
from ..network import Network
from ..stats._inference import Estimate
from ._plan import Plan
from ._study import Study


def network_parameters(model: Any) -> list[str]:
    return [name for name in model.get_params() if name.rpartition("__")[2] == "network"]


class EstimatorTrainer:
    """Fits a fresh clone on each training set. It mirrors `Trainer`, which shares work between them."""

    releases_gil = False

    def __init__(self, model: Any, study: Study) -> None:
        require_memory(
            24 * np.prod(study.values.shape, dtype=float),
            f"Fitting {type(model).__name__} on {len(study.samples):,} samples x {len(study.genes):,} genes",
            "Choose fewer genes with mask_var.",
        )
        values = study.values.toarray() if sparse.issparse(study.values) else study.values
        self.model, self.outcome = model, study.outcome
        self._expression = pd.DataFrame(values, columns=study.genes, copy=False)
        networks = (model.get_params()[name] for name in network_parameters(model))
        self.network = next((network.match(study.genes) for network in networks if network is not None), None)

    def with_network(self, network: Network) -> "EstimatorTrainer":
        other = copy(self)
        other.model = clone(self.model).set_params(**dict.fromkeys(network_parameters(self.model), network))
        other.network = network
        return other

    def prepare(self, n_workers: int = 1) -> None:
        """Nothing is shared between the folds."""

    def predict(self, train: np.ndarray, test: np.ndarray, *, detailed: bool = False) -> Prediction:
        model = clone(self.model).fit(self._expression.iloc[train], self.outcome.values[train])
        return predict_with(model, self._expression.iloc[test], probabilities=detailed)


def predict_with(model: Any, X: Any, *, probabilities: bool = False) -> Prediction:
    """Scores in one form: a column whose sign is the call for two classes, otherwise one a class."""
    if not is_classifier(model):
        return Prediction(np.reshape(model.predict(X), (len(X), 1)))
    chances = model.predict_proba(X) if probabilities and hasattr(model, "predict_proba") else None
    if hasattr(model, "decision_function"):
        return Prediction(np.reshape(model.decision_function(X), (len(X), -1)), chances)
    scores = model.predict_proba(X) if hasattr(model, "predict_proba") else model.predict(X)[:, None] == model.classes_
    return Prediction(scores[:, 1:] - 0.5 if scores.shape[1] == 2 else 1.0 * scores, chances)


AnyTrainer = Trainer | EstimatorTrainer


def nick_trainer(model: NICKModel, study: Study) -> Trainer:
    network = None if model.network is None else model.network.match(study.genes)
    return Trainer(model, study.values, study.genes, network=network, outcome=study.outcome, groups=study.groups)


def protocol_trainer(study: Study) -> Trainer:
    """NICK with β = 1 and C = 1 on the study's network."""
    return nick_trainer(study.protocol.model(study.outcome.kind, study.required_network()), study)


def make_trainer(model: Any, study: Study) -> AnyTrainer:
    kind = getattr(model, "kind", "classes" if is_classifier(model) else None)
    if kind != study.outcome.kind and (kind is not None or study.outcome.kind == "classes"):
        raise ValueError(
            f"{type(model).__name__} does not fit a target of the kind {study.outcome.kind!r}. Use a classifier "
            "for classes, NICKCox for survival and NICKRidge for a continuous target."
        )
    return nick_trainer(model, study) if isinstance(model, NICKModel) else EstimatorTrainer(model, study)


def _predict(trainer: AnyTrainer, plan: Plan, detailed: bool, index: int) -> Prediction:
    start = time.perf_counter()
    return replace(trainer.predict(*plan.splits[index], detailed=detailed), seconds=time.perf_counter() - start)


def run_folds(
    trainer: AnyTrainer,
    plan: Plan,
    *,
    n_jobs: int = 1,
    detailed: bool = False,
    description: str | None = None,
) -> list[Prediction]:
    """Fit on each training set, and score its test set."""
    trainer.prepare(n_workers(n_jobs))
    task, indices = partial(_predict, trainer, plan, detailed), range(len(plan.splits))
    predictions = parallel_map(task, indices, n_jobs=n_jobs, threads=trainer.releases_gil)
    return list(track(predictions, description, len(indices)))


def estimate(trainer: AnyTrainer, plan: Plan, *, n_jobs: int, description: str | None = None) -> Estimate:
    """The cross-validated score with its uncertainty."""
    return plan.estimate([fold.scores for fold in run_folds(trainer, plan, n_jobs=n_jobs, description=description)])


def mean_score(trainer: AnyTrainer, plan: Plan) -> float:
    """The cross-validated score alone, on the calling thread: one draw of a null distribution."""
    return float(plan.fold_scores([trainer.predict(*split).scores for split in plan.splits]).mean())


def score_interval(estimate: Estimate, metric: str) -> np.ndarray:
    return estimate.interval(-np.inf if metric == "r2" else 0, 1)
