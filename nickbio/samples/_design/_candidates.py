"""The columns of unknown meaning that could be donors or batches."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...stats._patients._resemblance import Likeness, Resemblance
from ._names import batch_labels, id_stems, reads_as_biology

_MIN_LEVELS_OF_A_MEASURE = 8
# Titles and ids stand early in a sample table, and single cells have runs instead.
_MAX_ID_COLUMNS, _MAX_TITLED_SAMPLES = 5, 5_000


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    codes: np.ndarray
    """Each sample's place in `found`, or -1."""
    found: pd.Series
    are_stems: bool = False
    """The levels are what is left of each sample's id or title without its last part."""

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
    if len(distinct) == 1 and (raw < 0).any():  # a mark, or a blank
        return Candidate(name, raw + 1, pd.Series(["", str(distinct[0])], dtype=object))
    if not 1 < len(distinct) < (raw >= 0).sum() and column.dtype.kind != "M":
        return None
    if column.dtype.kind == "f" and len(distinct) >= _MIN_LEVELS_OF_A_MEASURE and (distinct.to_numpy(float) % 1).any():
        return None
    codes, found = pd.factorize(batch_labels(pd.Series(distinct, name=name)))
    return Candidate(name, np.append(codes, -1)[raw], pd.Series(found, dtype=object)) if len(found) > 1 else None


def candidates(obs: pd.DataFrame) -> list[Candidate]:
    return [one for name, column in obs.items() if (one := candidate(str(name), column))]


def stem_candidates(obs: pd.DataFrame) -> list[Candidate]:
    """The donors that ids or titles such as `patient7_rep2` may spell out."""
    ids = {"the id": obs.index.to_series()}
    if len(obs) <= _MAX_TITLED_SAMPLES:
        titles = [name for name, column in obs.items() if column.dtype.kind == "O" and column.is_unique]
        ids |= {str(name): obs[name] for name in titles[:_MAX_ID_COLUMNS]}
    stems = (candidate(f"start of {name}", id_stems(column)) for name, column in ids.items())
    return [replace(one, are_stems=True) for one in stems if one]
