"""The columns of unknown meaning that could be donors or batches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...stats._patients._resemblance import Likeness, Resemblance
from ._names import batch_labels, reads_as_biology

_MIN_LEVELS_OF_A_MEASURE = 8


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    codes: np.ndarray
    """Each sample's place in `found`, or -1."""
    found: pd.Series

    @cached_property
    def reads_as_biology(self) -> bool:
        return reads_as_biology(self.name, self.found)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def labels(self) -> pd.Series:
        return pd.Series(np.array([*self.found, None], dtype=object)[self.codes], dtype=object)

    def likeness(self, resemblance: Resemblance) -> Likeness:
        """Many whole numbers may be ids or a measure, such as age. Under a measure, neighbours are alike too."""
        numbers = pd.to_numeric(self.found, errors="coerce")
        if len(numbers) < _MIN_LEVELS_OF_A_MEASURE or numbers.isna().any():
            return resemblance.within(self.codes)
        return resemblance.within(self.codes, trend=np.append(numbers.rank(pct=True), 0.5)[self.codes] - 0.5)


def candidate(name: str, column: pd.Series) -> Candidate | None:
    """The column as levels, unless it is constant, a measurement, or different for each sample."""
    raw, distinct = pd.factorize(column)
    if not 1 < len(distinct) < (raw >= 0).sum() and column.dtype.kind != "M":
        return None
    if column.dtype.kind == "f" and len(distinct) >= _MIN_LEVELS_OF_A_MEASURE and (distinct.to_numpy(float) % 1).any():
        return None
    codes, found = pd.factorize(batch_labels(pd.Series(distinct, name=name)))
    return Candidate(name, np.append(codes, -1)[raw], pd.Series(found, dtype=object)) if len(found) > 1 else None


def candidates(obs: pd.DataFrame) -> list[Candidate]:
    return [one for name, column in obs.items() if (one := candidate(str(name), column))]
