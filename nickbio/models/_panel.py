"""A panel of few genes, each weighted in the direction of its own association with the outcome.

Nothing is refitted on the chosen genes, since among correlated ones that turns weights against their genes.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self, TypeAlias

import numpy as np

from ..network import Network
from ..stats._outcomes._association import top_columns
from ..stats._outcomes._outcome import Outcome
from ..stats._values._dense import as_array
from ._borrowing import BorrowingTrainer
from ._contract import NO_SAMPLES, Fit, Prediction, Trainer
from ._nick._averaging import AveragingTrainer
from ._nick._cohort import Moments

_SHOWN_SIZES = (5, 10, 15, 20, 30, 50, 75, 100)
_TOP = 20
# As a share of the largest. A gene that the model turns round comes last, but can still fill a panel from few genes.
_LEAST_EFFECT = 0.01
_HIGH_LEVEL = 0.75


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelFit(Fit):
    """`selected` holds the markers, the strongest first, and then the references."""

    references: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelPrediction(Prediction):
    markers: np.ndarray
    references: np.ndarray
    scores_by_size: list[np.ndarray]


@dataclass(frozen=True, eq=False)
class _Ranking:
    """What one training set says of the genes that a panel of any size may use."""

    train: np.ndarray
    outcome: Outcome
    markers: np.ndarray
    references: np.ndarray
    center: np.ndarray
    """Of all genes."""
    weights: np.ndarray
    """Scores x markers, in proportion."""
    deviations: np.ndarray
    """All samples x markers, from their training means and relative to the references."""

    @property
    def intercept(self) -> float:
        return 0.0 if self.outcome.judged_by_rank else float(self.outcome.values.mean())

    def scored(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The weights of the first markers and every sample's scores, scaled by least squares on the training set."""
        weights = self.weights[:, :size]
        scores = self.deviations[:, :size] @ weights.T
        fitted = scores[self.train]
        slopes = np.abs((fitted * self.outcome.response).sum(axis=0)) / np.maximum((fitted**2).sum(axis=0), 1e-300)
        return weights * slopes[:, None], scores * slopes


_InnerRankings: TypeAlias = list[tuple[np.ndarray, _Ranking]]
"""Of each inner fold, after the positions in the training set that it holds out."""


def _shrunk(whole: _Ranking, parts: _InnerRankings, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights, scores and inner scores. Chosen genes promise more than they keep, as the inner folds show."""
    weights, scores = whole.scored(size)
    inner = np.empty((len(whole.train), len(weights)))
    for held_out, part in parts:
        inner[held_out] = part.scored(size)[1][whole.train[held_out]]
    factor = whole.outcome.shrinkage(inner)
    return factor * weights, whole.intercept + factor * scores, whole.intercept + factor * inner


def _top_level(strengths: np.ndarray) -> float:
    return float(np.sort(np.abs(strengths[strengths != 0]))[-_TOP:].mean()) if strengths.any() else 1.0


class PanelTrainer(Trainer):
    """The strongest genes, whose z-scores are weighted by their strengths.

    A strength is the geometric mean of two views of a gene: its t times sd / (sd + the median sd), and its effect in
    a model of all genes, which gives less to a gene that repeats many others.
    """

    releases_gil = True

    def __init__(
        self, guide: AveragingTrainer, n_genes: int, references: int | np.ndarray, borrower: BorrowingTrainer | None
    ) -> None:
        """`guide` is the model of all genes. `references` is how many to choose, or their columns."""
        super().__init__(guide.model, guide.samples, [], guide.abilities, guide._seed)
        self._guide, self._references, self._borrower = guide, references, borrower
        self._name_order = np.asarray(guide.samples.genes).argsort().argsort()
        available = guide.cohort.n_genes - (references if isinstance(references, int) else len(references))
        self.n_genes = min(n_genes, available)
        self.sizes = sorted({min(size, available) for size in (*_SHOWN_SIZES, n_genes)})

    def with_networks(self, networks: list[Network]) -> Self:  # noqa: ARG002
        return self

    def prepare(self, n_workers: int = 1) -> None:
        self._guide.prepare(n_workers)
        if self._borrower is not None:
            self._borrower.prepare(n_workers)

    def _steadiest(self, level: np.ndarray, spread: np.ndarray, t: np.ndarray) -> np.ndarray:
        """Among well expressed genes with |t| < 1; if those are too few, among the next best."""
        if not isinstance(self._references, int):
            return self._references
        if not self._references:
            return NO_SAMPLES
        # A gene at the level of the background is steady too, and of no use to a lab.
        is_low = level < np.quantile(level, _HIGH_LEVEL)
        association = np.maximum(np.abs(t).max(axis=0), 1)
        order = np.lexsort((self._name_order, spread.astype(np.float32), is_low, association, spread == 0))
        return order[: self._references]

    def _strongest(self, strengths: np.ndarray) -> np.ndarray:
        """In falling order. Several classes take turns, so that the easiest does not get every gene."""
        by_class = []
        for row in np.abs(strengths).astype(np.float32):
            top = top_columns(row, self.sizes[-1], self.samples.genes)
            by_class.append(top[np.lexsort((self._name_order[top], -row[top]))])
        in_turn = np.array(list(dict.fromkeys(np.ravel(by_class, order="F"))))
        return in_turn[strengths[:, in_turn].any(axis=0)][: self.sizes[-1]]

    def _ranking(self, train: np.ndarray, moments: Moments, direction: np.ndarray, trust: float) -> _Ranking:
        level, spread, r = moments
        t = r * np.sqrt(max(len(train) - 2, 1) / np.maximum(1 - r**2, 1e-6))
        typical = np.median(spread[spread > 0]) if spread.any() else 1.0
        effects = direction * spread * np.sign(t)
        effects = np.maximum(effects, _LEAST_EFFECT * np.abs(effects).max())
        strengths = np.sign(t) * np.sqrt(effects * np.abs(t) * spread / (spread + typical))
        if self._borrower is not None:
            # With full trust, the best borrowed genes count as much as the cohort's own best.
            borrowed = self._borrower.weights * spread
            strengths += trust * borrowed * _top_level(strengths) / _top_level(borrowed)
            strengths[strengths * t <= 0] = 0
        references = self._steadiest(level, spread, t)
        strengths[:, references] = 0
        markers = self._strongest(strengths)
        deviations = as_array(self.samples.values[:, markers]) - level[markers]
        if len(references):
            deviations -= (as_array(self.samples.values[:, references]) - level[references]).mean(axis=1, keepdims=True)
        weights = strengths[:, markers] / spread[markers]
        return _Ranking(train, self.samples.outcome[train], markers, references, level, weights, deviations)

    def _rankings(self, train: np.ndarray) -> tuple[_Ranking, _InnerRankings]:
        splits = self._inner_splits(train)
        trains = [train, *(train[fit_on] for fit_on, _ in splits)]
        trust = 0.0 if self._borrower is None else self._borrower.trust(train)
        moments = self._guide.cohort.moments(trains, [self.samples.outcome[rows].response for rows in trains])
        whole, *parts = map(partial(self._ranking, trust=trust), trains, moments, self._guide.directions(trains))
        return whole, [(score_on, part) for (_, score_on), part in zip(splits, parts, strict=True)]

    def predict(self, train: np.ndarray, test: np.ndarray, *, calibrate: bool = False) -> Prediction:
        whole, parts = self._rankings(train)
        _, scores, inner_scores = _shrunk(whole, parts, self.n_genes)
        if whole.outcome.judged_by_rank:
            by_size = [whole.scored(size)[1][test] for size in self.sizes]
        else:
            by_size = [_shrunk(whole, parts, size)[1][test] for size in self.sizes]
        prediction = PanelPrediction(
            scores=scores[test],
            inner_scores=inner_scores,
            markers=whole.markers[: self.n_genes],
            references=whole.references,
            scores_by_size=by_size,
        )
        return self._calibrated(prediction, train) if calibrate else prediction

    def fit(self, train: np.ndarray, *, calibrate: bool = True) -> PanelFit:
        whole, parts = self._rankings(train)
        of_markers, _, inner_scores = _shrunk(whole, parts, self.n_genes)
        markers, references = whole.markers[: self.n_genes], whole.references
        weights = np.zeros((len(of_markers), len(whole.center)))
        weights[:, markers] = of_markers
        if len(references):
            weights[:, references] = -of_markers.sum(axis=1, keepdims=True) / len(references)
        return PanelFit(
            weights=weights,
            center=whole.center,
            intercept=np.full(len(weights), whole.intercept),
            selected=np.r_[markers, references],
            references=references,
            calibration=whole.outcome.calibrate(inner_scores) if calibrate else None,
            inner_scores=inner_scores,
        )
