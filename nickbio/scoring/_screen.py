"""The one check of what a new sample is. One that a signature cannot speak for gets a reason, and no score."""

import numpy as np
import pandas as pd

from .._typing import Matrix
from ..models._signature._likeness import Likeness, correlations
from ..models._signature._signature import MAX_LOST_WEIGHT, Signature
from ..notes import Note
from ..notes._scoring import UNSCORED
from ..stats._outcomes._outcome import samples
from ..stats._values._dense import as_array, is_sparse, row_blocks
from ..stats._values._missing import filled

MAX_EMPTY_WEIGHT = 0.5
"""A sample whose empty cells carry more of the signature's weight than this is not scored."""
# Fewer genes may all have one value by chance.
_MIN_GENES_TO_VARY = 10
# A smaller spread is rounding error: the gene was constant in training.
_NO_SPREAD = 1e-9
# A value of 0 is unlikely for a gene whose training mean lies so many standard deviations above it.
_FAR_ABOVE_ZERO = 4
# With more zeros than this, as in single cells, any gene may drop out.
_SPARSE = 0.6
_BASES = "Logarithms to base 2 are 3.3 times those to base 10, and 1.4 times natural ones."


def columns_of(expression: pd.DataFrame, genes: list[str]) -> np.ndarray:
    return expression.reindex(columns=genes).to_numpy(dtype=np.float64)


def usable_spread(spread: np.ndarray) -> np.ndarray:
    """Missing for the genes that were constant."""
    return np.where(spread > _NO_SPREAD, spread, np.nan)


def _no_reasons(expression: pd.DataFrame) -> pd.Series:
    return pd.Series("", index=expression.index, dtype=object)


def _likeness(signature: Signature) -> Likeness:
    """A signature of format 1 or 2 knows only its own genes' means and spreads."""
    return signature.likeness or Likeness(
        genes=signature.genes, center=signature.center.tolist(), spread=signature.spread.tolist()
    )


def _zeros_stand_apart(values: np.ndarray, trained_share: float) -> bool:
    """Whether zeros are foreign to this kind of data. Measured ones are the foot of a scale that runs down to them."""
    others = values[(values != 0) & ~np.isnan(values)]
    if np.mean(others < 0) > 0.1:
        return bool(trained_share < 0.03 and np.mean(values == 0) > 0.1)
    return trained_share == 0 and bool(np.quantile(others, 0.01) > 0.25 * np.median(others))


def may_be_zero_filled(signature: Signature) -> bool:
    return (_likeness(signature).zero_share or 0) <= _SPARSE


def are_flat(values: Matrix) -> np.ndarray:
    """Which samples have one value for all their genes."""
    n_known = values.shape[1] - (values != values).sum(axis=1)
    if is_sparse(values):
        low, high = (as_array(end).ravel() for end in (values.nanmin(axis=1), values.nanmax(axis=1)))
    else:
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    return (low == high) & (n_known >= _MIN_GENES_TO_VARY)


def zero_filled(expression: pd.DataFrame, zeros: np.ndarray, signature: Signature) -> np.ndarray:
    """Which of the cells that held `zeros` were not measured, but filled in. Each sample is judged alone."""
    likeness, steps = _likeness(signature), signature.preparation
    moments = pd.DataFrame(
        {"center": [*signature.center, *likeness.center], "spread": [*signature.spread, *likeness.spread]},
        index=[*signature.genes, *likeness.genes],
    )
    center, spread = moments[~moments.index.duplicated()].reindex(expression.columns).to_numpy().T
    spread = usable_spread(spread)
    trained_share = likeness.zero_share
    counted = expression.columns.isin(list(steps.reference)) & (steps.normalization == "median_ratio")
    result, table = np.zeros_like(zeros), expression.to_numpy()
    for row in np.flatnonzero(zeros.any(axis=1) & (~zeros & ~np.isnan(table)).any(axis=1)):
        values, zero = table[row], zeros[row]
        if steps.normalization == "none" and trained_share is not None and _zeros_stand_apart(values, trained_share):
            result[row] = zero
            continue
        heights = (center - np.nan_to_num(values[zero]).min()) / spread
        high = (heights > _FAR_ABOVE_ZERO) & ~np.isnan(values)
        # By Cantelli's inequality, no distribution has more zeros than this.
        most = np.sum(1 / (1 + heights[high] ** 2))
        if (zero & high).sum() <= max(most + 3 * np.sqrt(most) + 1, 0.03 * high.sum()):
            continue
        # Measured zeros fall on the low genes, and filled ones anywhere. They leave the other genes as they should be.
        anywhere = zero[high].mean() > 0.4 * (zero.mean() - (trained_share or 0))
        rest = ~zero & ~np.isnan(values + spread)
        if steps.normalization == "none":
            rest_fits = rest.any() and np.median(np.abs(values - center)[rest] / spread[rest]) < 2
        else:
            rest_fits = correlations(values[None, rest], center[rest])[0][0] > 0.25
        if anywhere and rest_fits:
            result[row] = zero & ((heights > 1) | counted)
    return result


def unmeasured_reasons(
    expression: pd.DataFrame,
    signature: Signature,
    *,
    offered: np.ndarray,
    flat: np.ndarray,
    limit: float = MAX_EMPTY_WEIGHT,
) -> pd.Series:
    """Why a sample holds too little to score, or "". The data has the signature's genes that are `offered`."""
    shares = signature.weight_shares
    lost = np.isnan(columns_of(expression, signature.genes)) @ shares
    empty = (lost - shares[~offered].sum()) / max(shares[offered].sum(), 1e-300)
    reasons = _no_reasons(expression)
    gaps = (empty > limit) | (lost > MAX_LOST_WEIGHT)
    reasons[gaps] = [
        f"Its values are missing or zero-filled for genes that carry {share:.0%} of the signature's weight."
        for share in lost[gaps]
    ]
    if signature.reference_genes:
        n_measured = (~np.isnan(columns_of(expression, signature.reference_genes))).sum(axis=1)
        n_offered = (offered & pd.Index(signature.genes).isin(signature.reference_genes)).sum()
        reasons[2 * n_measured < max(n_offered, 1)] = (
            f"Most of its reference genes ({', '.join(signature.reference_genes)}) are missing or were not detected."
        )
    reasons[flat] = "All its genes have the same value."
    return reasons


def _unlike_reasons(expression: pd.DataFrame, likeness: Likeness, whose: str, *, any_level: bool) -> pd.Series:
    values, reasons = columns_of(expression, likeness.genes), _no_reasons(expression)
    far, patternless = np.zeros((2, len(values)), dtype=bool)
    for rows in row_blocks(values):
        far[rows], patternless[rows] = likeness.too_far(values[rows]), likeness.patternless(values[rows])
    if not any_level:
        reasons[far] = f"It lies far from {whose}, as another tissue, cell type or platform, or a failed sample, would."
    reasons[patternless] = (
        f"Its genes do not follow their pattern in {whose}, as with mixed-up gene names, another tissue, or log "
        "ratios in place of levels."
    )
    return reasons


def _deny_background(expression: pd.DataFrame, likeness: Likeness, signature: Signature, reasons: pd.Series) -> None:
    """Without its level, a blank shows only in that one value for all genes fits it far better than their means do."""
    if not signature.reference_genes:
        return
    means, spreads = (
        pd.Series(one, likeness.genes).filter(signature.genes) for one in (likeness.center, likeness.spread)
    )
    # Among log ratios, an ordinary patient's genes lie at one level too.
    if means.std(ddof=0) > spreads.median():
        values = expression.reindex(columns=means.index)
        even = (values.var(axis=1) < (values - means).var(axis=1) / 2) & (values.count(axis=1) >= _MIN_GENES_TO_VARY)
        reasons[even & (reasons == "")] = "Its genes all lie at about one level, as in a blank."


def _scale_reasons(expression: pd.DataFrame, signature: Signature) -> tuple[pd.Series, str | None]:
    """Why a sample is on another scale than training's, or ""; and the fault of the data, if most of it is."""
    values, reasons = columns_of(expression, signature.genes), _no_reasons(expression)
    if signature.preparation.normalization == "ranks" or not len(values):
        return reasons, None
    # Log ratios lie around 0 in any base, so a wrong base shows only in their size.
    sizes, typical = signature.amplitudes(values), signature.typical_amplitude
    margin = 1.2 + 2 / np.sqrt(len(signature.genes))
    low, high = signature.amplitude or (0, np.inf)
    # Real log ratios vary severalfold in size, so the training range is widened by its own width.
    odd = sizes < low**2 / typical / margin
    if signature.amplitude:
        odd |= sizes > min(high**2 / typical * margin, max(high * margin, 2.8 * typical))
    comparable = signature.amplitude is not None or (values == 0).mean() < 0.2
    if comparable and len(sizes) >= 5 and abs(np.log(pd.Series(sizes).median() / typical)) > np.log(margin + 0.9):
        odd[:] = True
    reasons[odd] = [
        f"Its values are {size / typical:.2g} times as large as in training. {_BASES}" for size in sizes[odd]
    ]
    # A typical gene lies 0.7 spreads from its mean. The median of few genes is noisier.
    distances = signature.distances(values)
    far = distances > max(3 + 6 / np.sqrt((signature.spread > _NO_SPREAD).sum() or 1), 1.1 * signature.farthest)
    reasons[far] = [
        f"Its typical gene lies {one:.1f} standard deviations from its training mean." for one in distances[far]
    ]
    if 2 * (n_off := int((odd | far).sum())) <= len(reasons):
        return reasons, None
    first = (far if far.any() else odd).argmax()
    return reasons, (
        f"The data is on another scale{' or platform' if far.any() else ''} in {samples(n_off)} of {len(reasons):,}, "
        f"such as {reasons.index[first]!r}. {reasons.iloc[first]}"
    )


def against_training(
    expression: pd.DataFrame, signature: Signature, reasons: pd.Series
) -> tuple[pd.Series, str | None]:
    """`reasons`, with those of samples unlike the training samples; and the fault of data on another scale."""
    rest, reasons = (reasons == "").to_numpy(), reasons.copy()
    # Ranks are meant for other platforms, whose levels all differ. For cells, another type is the likelier cause.
    any_level = signature.preparation.normalization == "ranks" and not _likeness(signature).cells
    expression = expression[rest]
    likeness, judged = _likeness(signature), expression
    if signature.reference_genes:
        # A gene that was not detected lies arbitrarily low, and must not cost the sample its score.
        floor = np.array(likeness.center) - _FAR_ABOVE_ZERO * np.array(likeness.spread)
        judged = pd.DataFrame(
            np.maximum(columns_of(expression, likeness.genes), floor), expression.index, likeness.genes
        )
    unlike = _unlike_reasons(judged, likeness, "the training samples", any_level=any_level)
    off_scale, fault = _scale_reasons(expression, signature)
    _deny_background(expression, likeness, signature, unlike)
    reasons[rest] = np.where(off_scale == "", unlike, off_scale)
    return reasons, fault


def against_cohort(expression: pd.DataFrame, signature: Signature, reasons: pd.Series) -> pd.Series:
    """`reasons`, with those of samples unlike the others. Genes that are standardised keep no other standard."""
    rest, reasons = (reasons == "").to_numpy(), reasons.copy()
    measured = expression[rest].dropna(axis="columns", how="all")
    if likeness := Likeness.fit(filled(measured.to_numpy()), measured.columns, signature.genes):
        unlike = _unlike_reasons(measured, likeness, "the rest of this cohort", any_level=False)
        _deny_background(measured, likeness, signature, unlike)
        reasons[rest] = unlike.to_numpy()
    return reasons


def denial_notes(reasons: pd.Series) -> list[Note]:
    if (denied := reasons[reasons != ""]).empty:
        return []
    return [UNSCORED(n=len(denied), n_samples=len(reasons), example=denied.index[0], reason=denied.iloc[0])]
