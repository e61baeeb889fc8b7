"""What cohorts must share before they are analysed as one table."""

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import ScaleError, TargetError
from .._typing import Matrix
from ..stats._outcomes._outcome import Outcome
from ..stats._survival._times import conversion
from ..stats._values._scale import SCALE_WORDS, detect_scale
from ._covariates import factor
from ._levels import in_order, levels


def check_same_scale(values: Matrix, cohorts: np.ndarray) -> None:
    scales = {cohort: SCALE_WORDS[detect_scale(values[cohorts == cohort])] for cohort in dict.fromkeys(cohorts)}
    if SCALE_WORDS["log"] in scales.values() and len(set(scales.values())) > 1:
        raise ScaleError(
            f"The cohorts are on different scales: {scales}. Run `pp.log_transform` on each, then join them."
        )


def check_same_coding(adata: AnnData, target: str, cohort: str) -> None:
    by_cohort = levels(get.column(adata, target)).groupby(factor(adata, cohort, adata.obs_names))
    pairs = {name: in_order(labels) for name, labels in by_cohort if labels.nunique() == 2}
    if len({tuple(pair) for pair in pairs.values()}) > 1:
        raise TargetError(f"The cohorts code {target!r} differently: {pairs}. Give them the same two levels.")


def check_same_unit(outcome: Outcome, cohorts: np.ndarray, unit: str | None) -> None:
    if (follow_up := outcome.follow_up) is None:
        return
    longest = pd.Series(follow_up.time).groupby(cohorts).max()
    if conversion(unit, longest.min(), unit, longest.max()) is None:
        raise TargetError(
            f"Follow-up runs to {longest.min():g} in {longest.idxmin()!r} and to {longest.max():g} in "
            f"{longest.idxmax()!r}, which looks like another unit. Convert the times or, if they do share one, name it "
            "with `time_unit`."
        )
