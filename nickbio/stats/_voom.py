"""Counts made ready for a linear model. All arrays are samples x genes."""

import math

import numpy as np
from scipy import stats

from .._errors import DataError

_MIN_COUNT, _MIN_TOTAL = 10, 15
_LARGE_GROUP, _SHARE_BEYOND = 10, 0.7
_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05


def expressed(counts: np.ndarray, design: np.ndarray) -> np.ndarray:
    """Mark the genes with enough reads to test, as edgeR's `filterByExpr` does (Chen, Lun and Smyth 2016).

    A gene needs 15 reads in all, and the CPM of 10 reads at the median depth in as many samples as the smallest
    group has. That size is the inverse of the largest leverage, and only 70% of what exceeds 10 counts.
    """
    with_intercept = np.column_stack([np.ones(len(design)), design])
    size = 1 / np.einsum("ij,ji->i", with_intercept, np.linalg.pinv(with_intercept, rcond=1e-12)).max()
    size = min(size, _LARGE_GROUP + _SHARE_BEYOND * (size - _LARGE_GROUP))
    depth = counts.sum(axis=1)
    high = counts * (1e6 / depth[:, None]) >= _MIN_COUNT / np.median(depth) * 1e6
    return (high.sum(axis=0) >= size - 1e-9) & (counts.sum(axis=0) >= _MIN_TOTAL - 1e-9)


def tmm_factors(counts: np.ndarray) -> np.ndarray:
    """Give each sample's trimmed mean of M-values (Robinson and Oshlack 2010), scaled to a geometric mean of 1.

    The reference is the sample whose upper quartile, as a share of its depth, is nearest to the mean.
    """
    counts = counts[:, counts.any(axis=0)]
    quartile = np.quantile(counts, 0.75, axis=1) / counts.sum(axis=1)
    typical = -np.abs(quartile - quartile.mean()) if np.median(quartile) > 0 else np.sqrt(counts).sum(axis=1)
    logs = np.array([_trimmed_mean_ratio(sample, counts[typical.argmax()]) for sample in counts])
    return 2 ** (logs - logs.mean())


def _trimmed_mean_ratio(sample: np.ndarray, reference: np.ndarray) -> float:
    pair = np.stack([sample, reference])
    depth = pair.sum(axis=1, keepdims=True)
    pair = pair[:, pair.all(axis=0)]
    share = pair / depth
    ratio = _log2(share[0] / share[1])
    kept = _middle(ratio, _RATIO_TRIM) & _middle(_log2(share[0]) + _log2(share[1]), _ABUNDANCE_TRIM)
    if not kept.any() or np.abs(ratio).max() < 1e-6:
        return 0.0
    variance = ((1 - share) / pair).sum(axis=0)
    return float(np.average(ratio[kept], weights=1 / variance[kept]))


def _log2(values: np.ndarray) -> np.ndarray:
    # Ties decide what is trimmed, and numpy's own log2 rounds differently from one processor to the next.
    return np.fromiter(map(math.log2, values.tolist()), float, len(values))


def _middle(values: np.ndarray, trim: float) -> np.ndarray:
    rank, n_cut = stats.rankdata(values), int(len(values) * trim)
    return (rank >= n_cut + 1) & (rank <= len(values) - n_cut)


def voom(
    counts: np.ndarray, design: np.ndarray, library_sizes: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Give log2 CPM and its precision, from the trend of spread against count (Law et al. 2014).

    Prior `weights`, one a sample or value, count in the trend and multiply the precision.
    """
    log_depth = np.log2((library_sizes[:, None] + 1) / 1e6)
    logs = np.log2(counts + 0.5) - log_depth
    basis = np.linalg.qr(design)[0]
    if weights is None:
        fitted, weights = basis @ (basis.T @ logs), np.ones_like(logs)
    else:
        weights = np.broadcast_to(weights.reshape(len(logs), -1), logs.shape)
        roots = np.sqrt(weights)
        fits = [np.linalg.lstsq(basis * root[:, None], root * y)[0] for root, y in zip(roots.T, logs.T, strict=True)]
        fitted = basis @ np.transpose(fits)
    df = np.count_nonzero(weights, axis=0) - design.shape[1]
    used = counts.any(axis=0) & (df > 0)
    if used.sum() < 2:
        raise DataError(f"The trend of variance needs at least two genes with counts, and there are {used.sum()}.")
    variance = (weights * (logs - fitted) ** 2).sum(axis=0)[used] / df[used]
    mean = logs.mean(axis=0)[used] + log_depth.mean()
    order = np.argsort(mean, kind="stable")
    trend = _lowess(mean[order], variance[order] ** 0.25)
    return logs, weights / np.interp(fitted + log_depth, mean[order], trend) ** 4


def _lowess(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Cleveland's (1979) robust smoother on sorted x, with a span of half the points and three reweightings.

    Lines are fitted at points up to 1% of the range apart, and the rest is interpolated (Cleveland 1981).
    """
    width = x[-1] - x[0]
    knots = [x[0]]
    while knots[-1] < x[-1]:
        following, beyond = np.searchsorted(x, [knots[-1], knots[-1] + 0.01 * width], side="right")
        knots.append(x[max(following, beyond - 1)])
    offsets = x - np.array(knots)[:, None]
    n_near = max(2, len(x) // 2)
    reach = np.partition(np.abs(offsets), n_near - 1, axis=1)[:, [n_near - 1]]
    nearness = _taper(np.abs(offsets), reach, 3)
    trust = np.ones(len(x))
    for _ in range(4):
        share = nearness * trust
        with np.errstate(invalid="ignore", divide="ignore"):
            share /= share.sum(axis=1, keepdims=True)
            center = (share * offsets).sum(axis=1)
            centered = offsets - center[:, None]
            spread = (share * centered**2).sum(axis=1)
            slope = np.where(np.sqrt(spread) > 1e-3 * width, (share * centered) @ y / spread, 0)
        at_knots = share @ y - slope * center
        fitted = np.interp(x, knots, np.where(np.isnan(at_knots), y[np.searchsorted(x, knots)], at_knots))
        misfit = np.abs(y - fitted)
        if (limit := 6 * np.median(misfit)) <= 1e-7 * misfit.mean():
            break
        trust = _taper(misfit, limit, 2)
    return fitted


def _taper(distance: np.ndarray, limit: np.ndarray | np.floating, power: int) -> np.ndarray:
    """The bisquare or tricube weight, rounded to 1 and 0 within a thousandth of either end."""
    with np.errstate(invalid="ignore", divide="ignore"):
        weight = (1 - (distance / limit) ** power) ** power
    return np.where(distance <= 1e-3 * limit, 1, np.where(distance <= 0.999 * limit, weight, 0))
