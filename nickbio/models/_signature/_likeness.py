"""What training samples look like, in averages alone, so that a sample of another kind can be told."""

from dataclasses import dataclass, field, replace
from typing import Self
from zlib import crc32

import numpy as np
import pandas as pd

from ..._typing import Matrix
from ...stats._values._dense import as_array
from ...stats._values._missing import row_medians

_N_GENES, _N_SAMPLES = 1000, 400
_MIN_SAMPLES, _MIN_TERMS = 8, 30
# Single-channel arrays and bulk RNA-seq lie above this, and log ratios and single cells mostly below.
_CLEAR_LEVELS = 0.8
# A limit lies so many robust standard deviations above the typical training sample, and at least so many times as high.
_DISTANCE_MARGIN, _MISMATCH_MARGIN, _CELL_MARGIN = (6, 1.5), (6, 2), (3.5, 1.5)
_MIN_GENES_TO_MATCH = 200


def correlations(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each row of `a` with that of `b`, over the terms that both have; and the number of those."""
    known = ~np.isnan(a + b)
    n = known.sum(axis=1)
    a, b = (np.where(known, side, 0) for side in (a, b))
    a, b = (known * (side - side.sum(axis=1, keepdims=True) / np.maximum(n, 1)[:, None]) for side in (a, b))
    return (a * b).sum(axis=1) / np.sqrt(np.maximum((a * a).sum(axis=1) * (b * b).sum(axis=1), 1e-200)), n


def _partners(values: np.ndarray) -> list[list[int]]:
    """Pairs of columns that rise and fall together, no column being in two."""
    centred = values - values.mean(axis=0)
    unit = (centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)).astype(np.float32)
    together = unit.T @ unit
    np.fill_diagonal(together, -1)
    free = np.ones(len(together), dtype=bool)
    pairs: list[list[int]] = []
    for gene in np.argsort(-together.max(axis=1), kind="stable"):
        if free[gene] and len(pairs) < len(free) // 3:
            partner = np.where(free, together[gene], -2).argmax()
            free[[gene, partner]] = False
            pairs.append([int(gene), int(partner)])
    return pairs


def _limit(figures: np.ndarray, n_spreads: float, least_fold: float) -> float:
    logs = np.log(np.maximum(figures, 1e-9))
    spread = 1.48 * np.median(np.abs(logs - np.median(logs)))
    return float(f"{np.exp(np.median(logs) + max(n_spreads * spread, np.log(least_fold))):.3g}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Likeness:
    """The `center` and `spread` of up to 1,000 `genes`. The methods take samples x those genes, with gaps."""

    genes: list[str]
    center: list[float]
    spread: list[float]
    pairs: list[list[int]] = field(default_factory=list)
    """Positions of genes that are expressed together."""
    patterned: bool = False
    """Held-out training samples showed their genes' pattern clearly, so that a lack of it tells."""
    limit: float | None = None
    """The distance that a sample like the training samples stays within."""
    least_correlation: float | None = None
    """The correlation with `center` that such a sample reaches."""
    cells: bool = False
    """The samples were single cells or their sums."""
    zero_share: float | None = None
    """The share of the training values that are exactly 0."""

    @classmethod
    def _of(cls, values: np.ndarray, genes: list[str]) -> Self:
        center, spread = values.mean(axis=0).round(4), values.std(axis=0).round(4)
        return cls(genes=genes, center=center.tolist(), spread=spread.tolist(), pairs=_partners(values))

    @classmethod
    def fit(cls, values: Matrix, genes: pd.Index, first: list[str], *, summed: bool = False) -> Self | None:
        """From complete samples x `genes`. The genes `first` are taken first, and the choice is otherwise arbitrary."""
        if values.shape[0] < _MIN_SAMPLES:
            return None
        names = genes.tolist()
        columns = np.lexsort(([crc32(gene.encode()) for gene in names], ~genes.isin(first)))[:_N_GENES]
        rows = np.random.default_rng(0).permutation(values.shape[0])[:_N_SAMPLES]
        chosen = as_array(values[:, columns][rows], np.float64)
        names = [names[column] for column in columns]
        # Each half is judged by the other, as a new sample will be judged by both.
        halves = np.array_split(chosen, 2)
        judged = [(cls._of(one, names), other) for one, other in (halves, halves[::-1])]
        distances = np.concatenate([half.distances(other) for half, other in judged])
        patterns = np.concatenate([half._patterns(other) for half, other in judged]).max(axis=1)
        mismatches = np.concatenate([1 - correlations(other, np.array(half.center))[0] for half, other in judged])
        # Cells of one type vary far more evenly than tumours do, and types differ in few genes.
        cells = summed or bool(np.mean(chosen == chosen.min(axis=1, keepdims=True)) > 0.5)
        least = round(1 - _limit(mismatches, *(_CELL_MARGIN if cells else _MISMATCH_MARGIN)), 4)
        return replace(
            cls._of(chosen, names),
            patterned=bool(np.quantile(patterns, 0.05) > 1.3 and np.median(patterns) > 2),
            limit=_limit(distances, *_DISTANCE_MARGIN),
            least_correlation=least if least > 0 else None,
            cells=cells,
            zero_share=round(float(np.mean(chosen == 0)), 6),
        )

    def distances(self, values: np.ndarray) -> np.ndarray:
        """Each sample's root mean square z-score. No gene counts for over 10, and quiet genes get some spread."""
        spread = np.array(self.spread)
        floor = np.median(spread[spread > 0]) / 2 if spread.any() else np.inf
        squares = np.minimum((values - self.center) ** 2 / (spread**2 + floor**2), 100)
        return np.sqrt(np.nansum(squares, axis=1) / np.maximum((squares == squares).sum(axis=1), 1))

    def too_far(self, values: np.ndarray) -> np.ndarray:
        """Which samples fail `least_correlation`, or the `limit`, which is wider for one with few of the genes."""
        matches, n = correlations(values, np.array(self.center))
        widening = 1 + 2 / np.sqrt(np.maximum(n, 1)) - 2 / np.sqrt(len(self.genes))
        far = self.distances(values) > (self.limit or np.inf) * widening
        return far | ((n >= _MIN_GENES_TO_MATCH) & (matches < (self.least_correlation or -np.inf)))

    def _patterns(self, values: np.ndarray) -> np.ndarray:
        """Three signs that values belong to their genes, each as a correlation over the least that counts.

        The genes that are high in training are high, those that reach far there reach far, and pairs agree.
        """
        center = np.array(self.center)
        ranks = pd.DataFrame(values).rank(axis="columns", pct=True).to_numpy()
        reach = np.abs(values - row_medians(values)[:, None])
        left, right = np.array(self.pairs, dtype=int).reshape(-1, 2).T
        signs = [
            correlations(values, center),
            correlations(reach, np.hypot(center - np.median(center), self.spread)),
            correlations(ranks[:, left], ranks[:, right]),
        ]
        return np.column_stack(
            [np.where(n < _MIN_TERMS, 0, r / np.clip(3 / np.sqrt(np.maximum(n, 1)), 0.15, 0.2)) for r, n in signs]
        )

    def patternless(self, values: np.ndarray) -> np.ndarray:
        """Which samples have values that bear no relation to their genes, where that can be told."""
        n, between = (values == values).sum(axis=1), np.var(self.center)
        if between > _CLEAR_LEVELS**2 * (between + np.mean(np.square(self.spread))):
            return (n >= _MIN_TERMS) & (self._patterns(values)[:, 0] < 1)
        if not self.patterned:
            return np.zeros(len(values), dtype=bool)
        return (n >= max(_MIN_TERMS, len(self.genes) / 2)) & (self._patterns(values).max(axis=1) < 1)
