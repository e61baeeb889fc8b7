"""New samples for a signature with reference genes, whatever their amount; and Ct values, which run backwards."""

import numpy as np
import pandas as pd

from .._errors import ScaleError
from .._typing import Matrix
from ..models._signature._likeness import correlations
from ..models._signature._preparation import Preparation
from ..models._signature._signature import Signature
from ..stats._values._dense import as_array
from ..stats._values._depth import thinned_logs
from ..stats._values._missing import row_medians
from ..stats._values._scale import LAST_CYCLE, appearance, inspected, like_cycles
from ._screen import columns_of

_LEAST_COUNT = 0.5
# The highest genes lie above this on a log2 scale, and below it among log ratios and log10 intensities.
_BASE_2_LEVEL = 7
# Water gives such late signals too.
_BACKGROUND_CYCLE = 35
# A typical gene lies 0.7 spreads from its mean, and 2.2 if log2 values meet a model of log10 values.
_WIDEST_IN_ONE_BASE = 1.4
_SAMPLES_JUDGED = 50
RECALIBRATE = "Run `validate` on samples of this platform with known outcomes, and use its recalibrated signature."


def panel_logs(values: Matrix, steps: Preparation) -> Matrix:
    """As `steps.logs`, but without counts per million, which a few genes cannot give."""
    if steps.scale == "counts" and not steps.needs_counts:
        return np.log2(np.maximum(as_array(values, np.float64), _LEAST_COUNT))
    return steps.logs(values)


def relative(values: pd.DataFrame, steps: Preparation, signature: Signature) -> pd.DataFrame:
    """From `panel_logs`, what each sample would have given with the amount of input that was typical in training."""
    references = values.columns.intersection(signature.reference_genes)
    undetected = {"ct": 0, "abundance": 0, "counts": 0 if steps.needs_counts else np.log2(_LEAST_COUNT)}
    values = values.copy()
    values[references] = values[references].where(values[references] > undetected.get(steps.scale, -np.inf))
    if steps.scale == "ct":
        values.loc[values.max(axis=1) < LAST_CYCLE - _BACKGROUND_CYCLE, references] = np.nan
    centers = pd.Series(signature.center, signature.genes)[references].to_numpy()

    def at_typical_amount(amounts: pd.DataFrame, typical: np.ndarray) -> pd.DataFrame:
        return amounts.div(np.exp2(np.log2(amounts[references] / typical).mean(axis=1).fillna(0)), axis="index")

    # Near 0 these two are no logarithms, so a factor must be taken out before them.
    if steps.needs_counts:
        grid = np.geomspace(0.01, 1e9, 1000)
        typical = np.interp(centers, thinned_logs(grid[None], np.array([steps.depth]))[0], grid)
        counts = at_typical_amount(values, typical).to_numpy()
        values = pd.DataFrame(thinned_logs(counts, np.full(len(counts), steps.depth)), values.index, values.columns)
    elif steps.scale == "abundance" and (centers > 1).all():
        values = np.log2(at_typical_amount(np.exp2(values) - 1, np.exp2(centers) - 1) + 1)
    return signature.levelled(values)


def check_direction(values: Matrix, genes: pd.Index, signature: Signature, *, cycle_sized: bool) -> None:
    """Refuse prepared `values` of no stated scale that may run the other way from training's."""
    trained_on_cycles = signature.preparation.scale == "ct"
    as_high = signature.preparation.scale == "log" and like_cycles(signature.center)
    in_doubt = cycle_sized != trained_on_cycles and not as_high
    if not (in_doubt or signature.reference_genes):
        return
    table = pd.DataFrame(as_array(values[:_SAMPLES_JUDGED], np.float64), columns=genes)
    ranks = pd.DataFrame(columns_of(table, signature.genes)).rank(axis="columns").to_numpy()
    agreements, n = correlations(ranks, pd.Series(signature.center).rank().to_numpy())
    judged = agreements != 0
    # Where genes differ less than patients do, as among log ratios, their levels tell nothing.
    telling = judged.any() and signature.center.std() > np.median(signature.spread)
    evidence = np.median((agreements * np.sqrt(np.maximum(n - 1, 0)))[judged]) if telling else 0
    if evidence < -2 or (in_doubt and evidence < 2.3):
        sign = "The genes that were high in training are low here" if evidence < -2 else "Their size leaves it open"
        trained = "log" if trained_on_cycles else signature.preparation.scale
        raise ScaleError(
            f"Are these Ct values, of which a higher one means less expression? {sign}. If they are, say so with "
            f'`scale="ct"`. If not, state their scale, as in `scale="{trained}"`.'
        )


def may_be_any_multiple(values: Matrix, signature: Signature) -> bool:
    """Whether a panel's few values are linear, as training's were. Their size tells nothing, and their range does."""
    if signature.preparation.scale in ("log", "ct") or values.shape[1] >= 1000:
        return False
    rows = inspected(values)
    if appearance(rows) != "log":
        return True
    expected = np.sqrt(signature.center.var() + np.mean(signature.spread**2))
    return not (rows < 0).any() and bool(np.log2(rows[rows > 0]).std() > 0.4 * expected)


def base_in_doubt(signature: Signature, scale: str | None) -> bool:
    """Whether values become log2 for a model whose logarithms may have had another base."""
    highest = max((signature.likeness or signature).center)
    return signature.preparation.scale == "log" and scale not in (None, "log") and highest < _BASE_2_LEVEL


def check_base(expression: pd.DataFrame, signature: Signature) -> None:
    distances = signature.distances(columns_of(expression, signature.genes))
    if len(distances) and (typical := row_medians(distances[None])[0]) > _WIDEST_IN_ONE_BASE:
        raise ScaleError(
            "These values are in steps of log2, and the model was trained on log ratios, or on logarithms to base 10. "
            f"Their typical gene lies {typical:.1f} standard deviations from its training mean. {RECALIBRATE}"
        )
