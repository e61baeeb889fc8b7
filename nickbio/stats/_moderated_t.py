"""The moderated t-statistic, from the equations of Smyth (2004), Stat Appl Genet Mol Biol 3:3."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, special, stats

from .._errors import DataError, DesignError

_RANK_TOLERANCE = 1e-7
_MAX_BATCH_CELLS = 4_000_000
# The priors of the log-odds B: the share of genes that change, and bounds on the spread of their changes.
_CHANGED_SHARE = 0.01
_CHANGE_SD_BOUNDS = np.array([0.1, 4.0])


def moderated_t(values: ArrayLike, design: ArrayLike, contrast: ArrayLike) -> pd.DataFrame:
    """Test one contrast of a linear model in each gene, sharing variance information between genes.

    Each residual variance s², on d degrees of freedom, is shrunk to (d₀s₀² + ds²)/(d₀ + d), where the
    prior (d₀, s₀²) is estimated from all genes (Smyth 2004). The result equals that of limma 3.54's `lmFit`,
    `contrasts.fit` and plain `eBayes`, and needs no R. Where d differs between genes, limma from 3.62 needs
    `legacy=TRUE` for the same prior. As in limma, a contrast of several coefficients takes
    their correlation from the complete design, also in a gene with missing values.

    Parameters
    ----------
    values
        Log-scale expression, samples x genes. A missing value leaves that sample out for that gene.
    design
        Samples x coefficients, of full rank.
    contrast
        One weight for each coefficient.

    Returns
    -------
    One row a gene, in the order given, with `logFC`, `AveExpr`, `t`, `P.Value`, `adj.P.Val`
    (Benjamini-Hochberg) and `B` (log-odds of a change). They are NaN where the observed values of a gene
    do not determine a tested coefficient.

    Examples
    --------
    >>> values = np.random.default_rng(0).normal(size=(10, 200))
    >>> treated = np.repeat([0, 1], 5)
    >>> values[:, 7] += 5 * treated
    >>> table = nb.stats.moderated_t(values, np.column_stack([np.ones(10), treated]), [0, 1])
    >>> int(table["t"].idxmax())
    7
    """
    return moderated_test(values, design, contrast).drop(columns=["SE", "df"])


def moderated_test(
    values: ArrayLike,
    design: ArrayLike,
    contrast: ArrayLike,
    *,
    precision: np.ndarray | None = None,
    threshold: float | None = None,
) -> pd.DataFrame:
    """`moderated_t`'s table with the moderated standard error `SE` and its degrees of freedom `df`.

    `precision` weights each sample or value. With a `threshold` the test is TREAT (McCarthy and Smyth 2009), of whether
    the change exceeds it, and there is no `B`.
    """
    y, x, weights = (np.asarray(array, dtype=float) for array in (values, design, contrast))
    if y.ndim != 2 or x.ndim != 2 or len(y) != len(x):
        raise DesignError(
            f"The values have shape {y.shape} and the design {x.shape}. Both need one row for each sample."
        )
    if weights.shape != (x.shape[1],) or not np.isfinite(weights).all() or not weights.any():
        raise DesignError(
            f"The contrast {weights.tolist()} must hold {x.shape[1]} finite weights, not all zero: "
            "one for each column of the design."
        )
    if n_infinite := np.isinf(y).sum():
        raise DataError(f"{n_infinite} values are infinite. Take logarithms of x + 1, or set them to NaN.")
    check_design(pd.DataFrame(design))

    effect, unscaled_variance, mean, variance, df = _fit_genes(y, x, weights, precision)
    if not df.any():
        raise DataError("No gene has more observed values than the design has coefficients.")
    prior_df, prior_variance = _variance_prior(variance[df > 0], df[df > 0])
    if np.isinf(prior_df):
        shrunk = np.full_like(variance, prior_variance)
    else:
        with np.errstate(invalid="ignore"):
            shrunk = (prior_df * prior_variance + df * variance) / (prior_df + df)
    total_df = np.minimum(df + prior_df, df.sum())
    error, margin = np.sqrt(shrunk * unscaled_variance), threshold or 0
    with np.errstate(invalid="ignore", divide="ignore"):
        near, far = (np.abs(effect) - margin) / error, (np.abs(effect) + margin) / error
    t = np.sign(effect) * np.maximum(near, 0)
    p_value = stats.t.sf(near, total_df) + stats.t.sf(far, total_df)

    adjusted, log_odds = np.full((2, len(t)), np.nan)
    if (tested := np.isfinite(t)).any():
        adjusted[tested] = stats.false_discovery_control(np.minimum(p_value[tested], 1))
        log_odds[tested] = _log_odds(t[tested], total_df[tested], unscaled_variance[tested], (prior_df, prior_variance))
    table = pd.DataFrame(
        {"logFC": effect, "AveExpr": mean, "t": t, "P.Value": p_value, "adj.P.Val": adjusted, "B": log_odds},
        index=values.columns if isinstance(values, pd.DataFrame) else None,
    )
    return (table if threshold is None else table.drop(columns="B")).assign(SE=error, df=total_df)


def check_design(design: pd.DataFrame) -> None:
    """Refuse a design that cannot be fitted, naming the columns at fault."""
    x = design.to_numpy(dtype=float)
    if (unusable := ~np.isfinite(x).all(axis=0)).any():
        raise DesignError(f"The design has missing or infinite values in {list(design.columns[unusable])}.")
    if not 0 < x.shape[1] < x.shape[0]:
        raise DesignError(
            f"The design has {x.shape[1]} coefficients for {x.shape[0]} samples. It needs at least one "
            "coefficient, and more samples than coefficients. Is a term unique to each sample?"
        )
    if (confounded := ~_decompose(x)[2]).any():
        raise DesignError(
            f"The design is not of full rank: the columns {list(design.columns[confounded])} are confounded "
            "(each is a combination of the others). Remove one of their terms."
        )


def _decompose(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give an orthonormal basis of x's columns, its map to coefficients, and which of them are determined."""
    # Columns of unit length make the rank independent of a covariate's unit.
    lengths = np.linalg.norm(x, axis=0)
    lengths[lengths == 0] = 1
    u, singular, vt = np.linalg.svd(x / lengths, full_matrices=False)
    kept = singular > _RANK_TOLERANCE
    determined = (vt[kept] ** 2).sum(axis=0) > 1 - _RANK_TOLERANCE
    return u[:, kept], vt[kept].T / singular[kept] / lengths[:, None], determined


def _fit_genes(y: np.ndarray, x: np.ndarray, weights: np.ndarray, precision: np.ndarray | None) -> np.ndarray:
    """Give each gene's effect, unscaled variance of the effect, mean, residual variance and residual df."""
    present = ~np.isnan(y)
    root = _decompose(x)[1]
    if precision is not None and precision.ndim == 1:
        if present.all() and precision.all():  # one weighted design then serves every gene
            root = _decompose(x * np.sqrt(precision)[:, None])[1]
        precision = np.broadcast_to(precision[:, None], y.shape)
    correlation_root = root / np.linalg.norm(root, axis=1, keepdims=True)
    observed = present if precision is None else present & (precision > 0)
    genes_by_pattern: dict[bytes, list[int]] = {}
    for gene, pattern in enumerate(np.packbits(observed, axis=0).T):
        genes_by_pattern.setdefault(pattern.tobytes(), []).append(gene)

    fits = np.full((5, y.shape[1]), np.nan)
    effect, unscaled_variance, mean, variance, df = fits
    variance[:] = df[:] = 0
    np.divide(np.nansum(y, axis=0), present.sum(axis=0), out=mean, where=present.any(axis=0))
    size = len(x) if precision is None else x.size
    for alike in genes_by_pattern.values():
        if not (rows := observed[:, alike[0]]).any():
            continue
        basis, root, determined = _decompose(x[rows])
        for genes in np.array_split(alike, min(len(alike), 1 + len(alike) * size // _MAX_BATCH_CELLS)):
            block = y[np.ix_(rows, genes)]
            if precision is None:
                scale, projection, spread = 1.0, basis.T @ block, np.linalg.norm(root, axis=1)
            else:
                scale = precision[np.ix_(rows, genes)]
                inverse = np.linalg.inv((basis.T * scale.T[:, None]) @ basis)
                projection = np.einsum("gij,jg->ig", inverse, basis.T @ (scale * block))
                spread = np.sqrt((root @ inverse * root).sum(axis=2))
            if residual_df := len(block) - basis.shape[1]:
                df[genes] = residual_df
                variance[genes] = (scale * (block - basis @ projection) ** 2).sum(axis=0) / residual_df
            if determined[weights != 0].all():
                effect[genes] = weights @ root @ projection
                unscaled_variance[genes] = np.sum((weights * spread @ correlation_root) ** 2, axis=-1)
    return fits


def _variance_prior(variance: np.ndarray, df: np.ndarray) -> tuple[float, float]:
    """Estimate (d₀, s₀²) by matching the first two moments of log s² (section 6.2)."""
    if len(variance) == 1:
        return 0.0, float(variance[0])
    # A constant gene would put minus infinity into the moments.
    variance = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    logs = np.log(variance) - special.digamma(df / 2) + np.log(df / 2)
    excess = logs.var(ddof=1) - special.polygamma(1, df / 2).mean()
    if excess <= 1e-12:
        return np.inf, float(variance.mean())
    half = optimize.brentq(lambda a: special.polygamma(1, a) - excess, 1e-6, 1e13, xtol=1e-15, maxiter=500)
    return 2 * half, float(np.exp(logs.mean() + special.digamma(half) - np.log(half)))


def _log_odds(t: np.ndarray, df: np.ndarray, unscaled_variance: np.ndarray, prior: tuple[float, float]) -> np.ndarray:
    """Give B (section 5), with the variance of true changes estimated from the largest |t| (section 6.3)."""
    prior_df, prior_variance = prior
    n_top = int(np.ceil(_CHANGED_SHARE / 2 * len(t)))
    share = max(n_top / len(t), _CHANGED_SHARE)
    null_p = 2 * stats.t.sf(np.abs(t), df)
    # Order statistics need one distribution, so each t is restated on the largest degrees of freedom.
    size = np.abs(t)
    restated = (df < df.max()) & (null_p > 0)
    size[restated] = stats.t.isf(null_p[restated] / 2, df.max())
    top = np.argsort(-size, kind="stable")[:n_top]
    changed_p = ((np.arange(n_top) + 0.5) / len(t) - (1 - share) * null_p[top]) / share
    with np.errstate(divide="ignore"):
        estimates = unscaled_variance[top] * ((size[top] / stats.t.isf(changed_p / 2, df.max())) ** 2 - 1)
        bounds = _CHANGE_SD_BOUNDS**2 / prior_variance
    change_variance = np.clip(np.where(changed_p > null_p[top], estimates, 0), *bounds).mean()

    ratio = 1 + change_variance / unscaled_variance
    if prior_df > 1e6:
        evidence = t**2 * (1 - 1 / ratio) / 2
    else:
        evidence = (1 + df) / 2 * np.log((t**2 + df) / (t**2 / ratio + df))
    return special.logit(_CHANGED_SHARE) - np.log(ratio) / 2 + evidence
