"""The averaged model: on a hundred patients, averaging beats selecting.

One half spreads its weight over all genes, and the other gives each gene a prior variance of r⁴, r being its
correlation with the outcome. A network enters both in so far as it makes the training outcome likelier.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ...network import Network
from ...stats._outcomes._association import top_columns
from ...stats._outcomes._folds import Split
from .._contract import NO_SAMPLES
from ._geometry import Geometry, ScaledGenes, Selected
from ._spaces import Space
from ._trainer import KernelTrainer, Solution

# The focused half has next to no weight beyond these, and leaving the rest out makes each fold cheap.
_FOCUSED_GENES = 2_000

Member = tuple[float, Geometry, Space, Selected]


def _scaled(solution: Solution, factor: float | np.ndarray) -> Solution:
    return replace(solution, scores=solution.scores * factor, weights=lambda: solution.weights() * np.c_[factor])


class AveragingTrainer(KernelTrainer):
    def _used_networks(self) -> list[Network | None]:
        return [None, *self.networks]

    def _members(
        self, split: Split, beta: float, correlations: Callable[[Geometry | None], np.ndarray]
    ) -> tuple[list[Member], np.ndarray]:
        """Each member's share, geometry, space and genes; and each network's share."""
        train, test = split
        response, selected = self.samples.outcome[train].response, self._selected(train)
        geometries = [self._geometry(network, beta) for network in (self._used_networks() if beta else [None])]
        spaces = [geometry.space(train, test, selected, normalize=self.model.normalize) for geometry in geometries]
        shares, best = np.zeros(len(self.networks)), 0
        if len(spaces) > 1:
            plain, *networked = (space.evidence(response) for space in spaces)
            best = int(np.argmax(networked))
            # The best of several networks must also make up for having been picked.
            shares[best] = np.clip(networked[best] - plain - np.log(len(networked)), 0, 1)
        share, relevance = shares.sum(), (correlations(None) ** 2).sum(axis=0)
        members = [((1 - share) / 2, geometries[0], spaces[0], selected)]
        if share:
            smoothed = (correlations(geometries[best + 1]) ** 2).sum(axis=0)
            relevance = (1 - share) * relevance + share * smoothed * relevance.sum() / max(smoothed.sum(), 1e-300)
            members.append((share / 2, geometries[best + 1], spaces[best + 1], selected))
        focus = top_columns(relevance, _FOCUSED_GENES, self.samples.genes) if selected is None else selected
        focused = ScaledGenes(self.cohort, geometries[0].smoother, relevance, squared_loss=self.model.squared_loss)
        members.append((1 / 2, focused, focused.space(train, test, focus, normalize=True), focus))
        return [member for member in members if member[0]], shares

    def _paths(self, splits: list[Split], beta: float, Cs: list[float]) -> Iterator[list[Solution]]:
        # One pass over the values, and at most one over each network, serves all the splits.
        trains = [train for train, _ in splits]
        moments = self.cohort.moments(trains, [self.samples.outcome[train].response for train in trains])
        plain = np.array([one.correlations for one in moments])

        @cache
        def smoothed(geometry: Geometry) -> np.ndarray:
            return geometry.weights(np.concatenate(plain), None).reshape(plain.shape)

        def correlations(index: int, geometry: Geometry | None) -> np.ndarray:
            """Of a split's genes with its outcome, smoothed if there is a `geometry`."""
            if geometry is None:
                return plain[index]
            selected = self._selected(trains[index])
            return smoothed(geometry)[index] if selected is None else geometry.weights(plain[index], selected)

        for index, split in enumerate(splits):
            members, shares = self._members(split, beta, partial(correlations, index))
            yield [replace(self._average(members, split[0], C), network_shares=shares) for C in Cs]
            del members  # or two splits' matrices would be held at once

    def directions(self, trains: list[np.ndarray]) -> list[np.ndarray]:
        """Each training set's weights up to a factor, which spares the inner folds."""
        paths = self._paths([(train, NO_SAMPLES) for train in trains], self.model.betas[0], self.model.Cs[:1])
        return [path[0].weights() for path in paths]

    def _average(self, members: list[Member], train: np.ndarray, C: float) -> Solution:
        """Bring the members to one spread on the training samples, their mean one, and add them up."""
        shares = np.array([member[0] for member in members])
        outcome, parts, spreads = self.samples.outcome[train], [], []
        for _, geometry, space, genes in members:
            solved = self.model.solve(space, outcome, C, None)
            parts.append(self._solution(geometry, space, train, genes, solved))
            spreads.append(np.maximum(space.fitted(solved[0]).std(axis=0), 1e-150))
        factors = shares[:, None] * (shares @ spreads) / spreads
        parts = [_scaled(part, factor) for part, factor in zip(parts, factors, strict=True)]
        return Solution(
            scores=np.sum([part.scores for part in parts], axis=0),
            intercept=shares @ [part.intercept for part in parts],
            weights=lambda: np.sum([part.weights() for part in parts], axis=0),
        )

    def _solve(
        self, train: np.ndarray, test: np.ndarray, *, inner: bool
    ) -> tuple[Solution, float, float, np.ndarray | None]:
        outcome = self.samples.outcome[train]
        solution, beta, C, inner_scores = super()._solve(train, test, inner=inner or not outcome.judged_by_rank)
        if inner_scores is not None:
            # The focused half has picked its genes, and so promises more than it keeps on new samples.
            factor = outcome.shrinkage(inner_scores)
            solution = _scaled(solution, factor)
            inner_scores = solution.intercept + factor * (inner_scores - solution.intercept)
        return solution, beta if np.any(solution.network_shares) else 0.0, C, inner_scores
