"""Whether gene weights follow a cohort's sampling noise, which weights from other patients cannot know."""

import numpy as np
import pandas as pd
from scipy import linalg, stats

from ..._typing import Matrix
from .._outcomes._association import column_moments
from .._values._dense import as_array

_MIN_GENES, _MIN_SAMPLES = 5, 10
_MAX_GENES, _MAX_VALUES = 3_000, 10_000_000
_PATTERNS, _MAX_RIDGE_SAMPLES = 5, 2_000
_CHANCE = 0.002


def _without(columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    basis = linalg.orth(columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300), rcond=1e-6)
    return values - basis @ (basis.T @ values)


def _small_gram(values: np.ndarray) -> np.ndarray:
    return values.T @ values if values.shape[0] > values.shape[1] else values @ values.T


def _patterns(values: np.ndarray, count: int) -> np.ndarray:
    """Genes x the strongest principal components of genes x samples, at any length."""
    vectors = np.linalg.eigh(_small_gram(values))[1][:, ::-1][:, :count]
    return values @ vectors if values.shape[0] > values.shape[1] else vectors


def _forms(weights: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """A weight may be a difference, a statistic, a coefficient or only a sign."""
    forms = np.c_[weights / spread, weights * spread, weights, np.sign(weights)]
    return forms[:, : max(len(weights) // 3, 2)] if np.ptp(np.abs(weights)) else forms[:, -1:]


def _too_little(left: float, gram: np.ndarray) -> bool:
    """Whether a sum of squares is far below what noise of this covariance gives."""
    if (expected := gram.trace()) < 1e-9:
        return False
    ratio, degrees = left / expected, expected**2 / np.sum(gram**2)
    return bool(ratio < 0.65 and stats.chi2.cdf(ratio * degrees, degrees) < _CHANCE)


def _beats_sampling_error(values: np.ndarray, weights: np.ndarray, contrast: np.ndarray, freedom: int) -> bool:
    """Even the true effects would miss each gene's association with the outcome by its sampling error."""
    effects = values @ contrast
    residuals = values - np.outer(effects, contrast)
    spread = np.maximum(np.linalg.norm(residuals, axis=1) / np.sqrt(freedom), 1e-9)
    residuals /= spread[:, None]
    # Noise that many genes share could follow the weights by chance.
    shared = _patterns(residuals, min(_PATTERNS, len(weights) // 15, freedom // 5))
    # Another normalisation moves all differences alike.
    shift = np.empty((len(weights), 0)) if len(weights) < 30 else 1 / spread
    known = np.c_[_forms(weights, spread), shared, shift]
    left = np.sum(_without(known, effects / spread) ** 2)
    return _too_little(left, _small_gram(_without(known, residuals)) / freedom)


def _spread_within(values: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    return np.maximum((values - np.outer(values @ contrast, contrast)).std(axis=1), 1e-9)


def _top_of_own_model(values: np.ndarray, weights: np.ndarray, contrast: np.ndarray, others: np.ndarray) -> bool:
    """The same for a model's coefficients: they are far out among those of this cohort's ridge, and too alike."""
    spread = _spread_within(values, contrast)
    values, others = values / spread[:, None], others / _spread_within(others, contrast)[:, None]
    gram = others.T @ others / len(others)
    inverse = np.linalg.inv(gram + 0.5 * np.eye(len(gram)))
    noise = stats.median_abs_deviation(others @ inverse @ contrast, scale="normal")
    coefficients = values @ inverse @ contrast / max(noise, 1e-300)
    if np.mean(coefficients * np.sign(weights)) < 1.5:
        return False
    residuals = values @ inverse
    residuals -= np.outer(residuals @ contrast, contrast)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), 1e-300)
    known = _forms(weights, spread)
    return _too_little(np.sum(_without(known, coefficients) ** 2), _small_gram(_without(known, residuals)))


def _sum_of_samples(values: np.ndarray, weights: np.ndarray) -> bool:
    """A linear model's weights, or a difference of means, are a weighted sum of the samples, whatever the outcome."""
    n_genes, n_samples = values.shape
    if n_genes < max(1.5 * n_samples, 200):
        return False
    spread = np.maximum(values.std(axis=1), 1e-9)
    profiles = values / spread[:, None]
    # Any cohort of the same disease has the strongest patterns.
    forms = _without(_patterns(profiles, n_samples // 3), np.c_[weights / spread, weights, weights * spread])
    fitted = profiles @ np.linalg.lstsq(profiles.T @ profiles, profiles.T @ forms, rcond=1e-10)[0]
    left, by_chance = np.sum((forms - fitted) ** 2, axis=0), (n_genes - n_samples) / (n_genes - n_samples // 3)
    return bool((left < 0.6 * by_chance * np.sum(forms**2, axis=0)).any())


def _follows_own_model(values: np.ndarray, weights: np.ndarray, contrast: np.ndarray) -> bool:
    """The test of sampling error for many genes, once all that they share is taken out.

    What is left are the coefficients of this cohort's ridge. True effects could explain only their excess over noise.
    """
    n_genes, n_samples = values.shape
    if n_genes < max(2 * n_samples, 200):
        return False
    spread = np.maximum(values.std(axis=1), 1e-9)
    profiles = values / spread[:, None]
    # The constant fills the direction that centring has emptied.
    inverse = np.linalg.inv(profiles.T @ profiles / n_genes + 0.05 * np.eye(n_samples) + 1)
    excess = max(inverse.trace() / (n_samples - 1) / (contrast @ inverse @ contrast), 1)
    coefficients = profiles @ inverse @ contrast
    # Ranks, since a network gives a few genes very large weights.
    forms = np.c_[_forms(weights, spread), np.sign(weights) * stats.rankdata(np.abs(weights * spread))]
    ratio = excess * np.sum(_without(forms, coefficients) ** 2) / np.sum(coefficients**2)
    return bool(ratio < 0.85 and stats.chi2.cdf(ratio * (n_genes - n_samples), n_genes - n_samples) < _CHANCE)


def _top_of_noise(values: Matrix, weights: np.ndarray, contrast: np.ndarray, variances: np.ndarray) -> bool:
    """A short list is this cohort's very best genes, although they are no better than the best that chance gives."""
    listed, varies = weights != 0, variances > 1e-12
    effects = np.asarray(contrast @ values).ravel()
    left = np.maximum(variances * len(contrast) - effects**2, 1e-12)
    t = np.where(varies, effects / np.sqrt(left / (len(contrast) - 2)), 0)
    n_listed, n_genes = (listed & varies).sum(), varies.sum()
    noise = max(stats.median_abs_deviation(t[varies], scale="normal"), 1)
    by_chance = noise * stats.t.isf(n_listed / (4 * n_genes), len(contrast) - 2)
    if 10 * n_listed > n_genes or np.median(np.abs(t[listed])) > 1.25 * by_chance:
        return False
    for statistic in (t, effects):
        bar = np.sort(np.abs(statistic))[-round(1.5 * n_listed)]
        if np.mean((statistic * np.sign(weights))[listed & varies] >= bar) >= 0.9:
            return True
    return False


def _centred(values: Matrix, columns: np.ndarray) -> np.ndarray:
    """Genes x samples."""
    picked = as_array(values[:, columns], np.float64).T
    return picked - picked.mean(axis=1, keepdims=True)


def _thinned(columns: np.ndarray, n_samples: int) -> np.ndarray:
    return columns[:: 1 + len(columns) // int(np.clip(_MAX_VALUES / n_samples, 100, _MAX_GENES))]


def mirrors(values: Matrix, weights: np.ndarray, response: np.ndarray, groups: np.ndarray) -> bool:
    """Of samples x genes, a weight for each gene, and the outcome as a number for each sample."""
    n_samples, (means, variances) = len(response), column_moments(values)
    varies = variances > 1e-12
    in_list = np.flatnonzero(varies & (weights != 0))
    # Ways of taking logarithms differ most for faint genes.
    used = _thinned(in_list[np.argsort(-means[in_list])[: max(len(in_list) // 2, _MAX_GENES // 3)]], n_samples)
    if len(used) < _MIN_GENES or n_samples < _MIN_SAMPLES or np.ptp(response) == 0:
        return False
    all_weights = weights
    listed, weights, contrast = _centred(values, used), weights[used], response - response.mean()
    if _sum_of_samples(listed, weights):
        return True
    # Where patients are compared with themselves, what sets them apart is no part of the sampling error.
    within = contrast - pd.Series(contrast).groupby(groups).transform("mean").to_numpy()
    if within @ within > contrast @ contrast / 2:
        listed = listed - pd.DataFrame(listed.T).groupby(groups).transform("mean").to_numpy().T
        freedom = max(n_samples - len(set(groups)) - 1, 1)
        return _beats_sampling_error(listed, weights, within / np.linalg.norm(within), freedom)
    contrast = contrast / np.linalg.norm(contrast)
    if _beats_sampling_error(listed, weights, contrast, n_samples - 2) or _follows_own_model(listed, weights, contrast):
        return True
    if _top_of_noise(values, all_weights, contrast, variances):
        return True
    # The other genes' coefficients show the noise, if they are most of the genes.
    if n_samples > _MAX_RIDGE_SAMPLES or 3 * len(in_list) > varies.sum():
        return False
    others = _thinned(np.setdiff1d(np.flatnonzero(varies), in_list), n_samples)
    return _top_of_own_model(listed, weights, contrast, _centred(values, others))
