"""The check that an estimator is not given raw counts."""

from typing import Any

import numpy as np

from .._errors import ScaleError
from ..stats._values._scale import detect_scale, inspected

_MIN_GENES, _N_INSPECTED = 20, 30


def refuse_counts(values: Any) -> None:
    """In counts every gene rises with a sample's depth, so a class that was sequenced deeper can be told from noise."""
    rows = inspected(values[:: 1 + values.shape[0] // _N_INSPECTED])
    totals = rows.sum(axis=1)
    if rows.shape[1] < _MIN_GENES or rows.min() < 0 or np.ptp(totals) <= 0.01 * totals.mean():
        return
    if detect_scale(rows) == "counts":
        raise ScaleError(
            f"X holds raw counts, with totals from {totals.min():,.0f} to {totals.max():,.0f} a sample, so the model "
            "would learn sequencing depth. Give log values at one depth, as from `nickbio.pp.prepare`, or use "
            "`nickbio.tl.cross_validate`, which prepares them."
        )
