"""A model that adds what other cohorts learnt to its own score, as far as the training samples bear it out."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Self, Unpack, cast

import numpy as np
import pandas as pd

from .._typing import Matrix
from ..network import Network
from ..stats._outcomes._outcome import Outcome
from ._contract import Fit, Prediction, SampleChanges, Samples, Trainer

# The evidence, in standard errors, that earns the outside score its full weight.
_FULL_TRUST = 3.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Blend(Prediction):
    """A prediction, and enough of its parts to blend another outside score into it."""

    own_scores: np.ndarray
    own_inner_scores: np.ndarray
    own_level: float
    own_spread: float
    own_evidence: float
    trust: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class BlendedFit(Fit):
    trust: float
    own_weights: np.ndarray
    """The part of `weights` that was not borrowed."""


def evidence(samples: Samples, train: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each column of the training samples' scores, the z statistic of its ranks' correlation with the outcome.

    For two classes it is Mann and Whitney's. Samples of one donor count once.
    """
    ranks, response = pd.DataFrame(scores).rank().to_numpy() - (len(train) + 1) / 2, samples.outcome[train].response
    lengths = np.maximum(np.linalg.norm(ranks, axis=0) * np.linalg.norm(response), 1e-300)
    return response[:, 0] @ ranks / lengths * np.sqrt(len(np.unique(samples.groups[train])) - 1)


def trust_in(outside_evidence: np.ndarray, own_evidence: float) -> np.ndarray:
    """From 0 to 1. In a large cohort even a weak score is beyond doubt, so it must also keep up with the own model."""
    return np.clip(outside_evidence / max(_FULL_TRUST, own_evidence), 0, 1)


def centred_scores(values: Matrix, weights: np.ndarray) -> np.ndarray:
    """Samples x rows of `weights`, each with mean 0."""
    scores = np.asarray(values @ weights.T)
    return scores - scores.mean(axis=0)


def _calibrated_on(fit: Fit, inner_scores: np.ndarray, outcome: Outcome) -> Fit:
    return replace(fit, inner_scores=inner_scores, calibration=outcome.calibrate(inner_scores))


class BorrowingTrainer(Trainer):
    """Score = own score + trust x the own score's training spread x outside score."""

    def __init__(self, own: Trainer, weights: np.ndarray) -> None:
        """`weights` is one row, on this cohort's genes, whose score has a spread of at most 1."""
        super().__init__(own.model, own.samples, own.networks, own.abilities, own._seed)
        self.own, self.weights, self.releases_gil = own, weights, own.releases_gil
        self.outside = centred_scores(own.samples.values, weights)
        self._settled: BlendedFit | None = None

    def _around(self, own: Trainer) -> Self:
        other = copy(self)
        other.own, other.samples, other.networks = own, own.samples, own.networks
        return other

    def with_networks(self, networks: list[Network]) -> Self:
        return self._around(self.own.with_networks(networks))

    def with_samples(self, **changes: Unpack[SampleChanges]) -> Self:
        return type(self)(self.own.with_samples(**changes), self.weights)

    def settled(self, fit: Fit) -> Self:
        other = self._around(self.own.settled(fit))
        other._settled = cast(BlendedFit, fit)
        return other

    def prepare(self, n_workers: int = 1) -> None:
        self.own.prepare(n_workers)

    def _blend(self, train: np.ndarray, test: np.ndarray) -> tuple[Blend, float]:
        """The prediction without probabilities, and the factor that keeps it on the outcome's own scale."""
        own = self.own.predict(train, np.r_[test, train], calibrate=True)
        scores, fitted = own.scores[: len(test)], own.scores[len(test) :]
        own_inner = np.asarray(own.inner_scores)
        own_evidence, theirs = evidence(self.samples, train, np.c_[own_inner, self.outside[train]])
        trust, level, spread = float(trust_in(theirs, own_evidence)), float(fitted.mean()), float(fitted.std())
        added = trust * spread * (self.outside - self.outside[train].mean())
        inner = added[train] - level + own_inner
        factor = self.samples.outcome[train].shrinkage(inner) if trust else 1.0
        blend = Blend(
            scores=level + factor * (scores - level + added[test]),
            inner_scores=level + factor * inner,
            beta=own.beta,
            C=own.C,
            own_scores=scores,
            own_inner_scores=own_inner,
            own_level=level,
            own_spread=spread,
            own_evidence=own_evidence,
            trust=trust,
        )
        return blend, factor

    def predict(self, train: np.ndarray, test: np.ndarray, *, calibrate: bool = False) -> Prediction:
        blend = self._blend(train, test)[0]
        return self._calibrated(blend, train) if calibrate else blend

    def trust(self, train: np.ndarray) -> float:
        """How far these samples bear the outside score out, from 0 to 1."""
        return self._blend(train, train[:0])[0].trust

    def _trusting(self, trust: float, own: Fit, train: np.ndarray, factor: float) -> BlendedFit:
        """The own model's fit with the outside added."""
        spread = centred_scores(self.samples.values, own.weights)[train].std()
        weights = factor * (own.weights + trust * spread * self.weights)
        selected = None if own.selected is None else np.union1d(own.selected, np.flatnonzero(weights))
        changed = {"weights": weights, "selected": selected}
        return BlendedFit(**vars(own) | changed, trust=trust, own_weights=factor * own.weights)

    def fit(self, train: np.ndarray, *, calibrate: bool = True) -> Fit:
        if (whole := self._settled) is not None and not calibrate:
            # A resample shrinks the own weights alike. The borrowed ones, which it cannot move, keep in proportion.
            own = self.own.fit(train, calibrate=False)
            shrinkage = np.sum(own.weights * whole.own_weights) / max(np.sum(whole.own_weights**2), 1e-300)
            return replace(own, weights=own.weights + abs(shrinkage) * (whole.weights - whole.own_weights))
        blend, factor = self._blend(train, train[:0])
        # The default model scales a hazard only when it calibrates, as it did for the blend.
        fit = self._trusting(blend.trust, self.own.fit(train, calibrate=True), train, factor)
        return _calibrated_on(fit, np.asarray(blend.inner_scores), self.samples.outcome[train])
