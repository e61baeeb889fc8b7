"""Turning class scores into probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax


def _per_class(columns: np.ndarray) -> np.ndarray:
    """Two classes have one score, against 0 for the negative class."""
    return np.concatenate([np.zeros_like(columns), columns], axis=-1) if columns.shape[-1] == 1 else columns


@dataclass(frozen=True, eq=False)
class Calibration:
    """Probabilities softmax(slope · score + offsets); for two classes, the logistic function of that."""

    slope: float
    offsets: np.ndarray

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(_per_class(self.slope * scores + self.offsets), axis=1)

    @classmethod
    def fit(cls, scores: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None) -> "Calibration":
        """Platt's (1999) method on out-of-fold scores, with two parameters whatever the number of classes.

        The offsets are a multiple of the log class frequencies, so classes of equal size get none. The
        slope stays positive: where scores carry no signal, probabilities fall back to the frequencies.
        """
        from scipy.optimize import minimize  # scoring a saved signature does not need it

        counts = np.bincount(codes, weights)
        prior = np.log(counts / counts[0])
        spread = float(scores.std()) or 1.0
        terms = np.stack(np.broadcast_arrays(_per_class(scores) / spread, prior))
        # Platt's softened targets keep the slope finite when the classes separate.
        doubt = 1 / (counts[codes, None] + 2)
        targets = np.where(codes[:, None] == np.arange(len(counts)), 1 - doubt, doubt / (len(counts) - 1))
        shares = 1.0 if weights is None else weights[:, None]

        def loss(params: np.ndarray) -> tuple[float, np.ndarray]:
            log_p = log_softmax(np.tensordot(params, terms, 1), axis=1)
            pull = np.array([0, params[1] - 1])
            gradient = np.tensordot(terms, shares * (np.exp(log_p) - targets), 2) + pull
            return -np.sum(shares * targets * log_p) + pull @ pull / 2, gradient

        options = {"ftol": 1e-14, "gtol": 1e-9}
        best = minimize(loss, [1, 1], jac=True, bounds=[(1e-3, None), (None, None)], options=options).x
        return cls(best[0] / spread, best[1] * prior[-scores.shape[1] :])
