"""All that is done to values between a file and a model."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from ..._errors import ScaleError, SignatureError
from ..._memory import require_memory
from ..._typing import Matrix
from ...stats._values._counts import at_lengths
from ...stats._values._dense import as_array
from ...stats._values._depth import library_sizes, reference_levels, thinned_logs
from ...stats._values._missing import filled
from ...stats._values._scale import (
    SCALE_WORDS,
    all_whole,
    appearance,
    detect_scale,
    floored,
    inspected,
    like_cycles,
    to_log,
)

Normalization = Literal["none", "median_ratio", "library", "ranks"]


def _ranks(values: Matrix) -> np.ndarray:
    if sparse.issparse(values):
        require_memory(32 * np.prod(values.shape, dtype=float), "Ranking a sparse matrix", "Sum cells by donor first.")
    return pd.DataFrame(as_array(values)).rank(axis="columns").to_numpy()


@dataclass(frozen=True, kw_only=True, eq=False)
class Preparation:
    """How raw values become a model's input: `logs`, the merging of probes, and `normalized`.

    It is plain data, is fitted without the outcome, and treats each sample without regard to the others.
    `nickbio.pp.prepare` and the analyses fit one, and a `Signature` stores it.

    Examples
    --------
    >>> nb.models.Preparation(scale="abundance").logs(np.array([[0.0, 7.0]]))
    array([[0., 3.]])
    """

    scale: str = "log"
    """The scale of the raw values."""
    looks_like: str | None = None
    """The scale that the raw numbers suggest by themselves, as `"abundance"` for estimated counts."""
    floor: float = 0.0
    """The least intensity, to which lower ones are raised: 1 if training's went below 0."""
    lengths: dict[str, float] = field(default_factory=dict)
    """Each gene's mean effective length, to which counts that come with their own lengths are scaled."""
    literal_values: bool = False
    """Intensities below 0 are missing, and logged counts are any logs. So formats 1 and 2 had it."""
    pseudobulk: list[str] = field(default_factory=list)
    """The columns by which cells were summed into the training samples."""
    cell_kind: dict[str, str] = field(default_factory=dict)
    """Those of them in which all training samples have one level, such as a cell type, with that level."""
    probes: dict[str, str] | None = None
    """Each gene's probes, joined by `///`, if the raw data had probes."""
    exact_ids: bool = False
    """Meet genes by equal ids alone, unless the data has another kind. Format 1 did, and its scores must stay."""
    collapse: str = "mean"
    log_before_collapse: bool = True
    normalization: Normalization = "none"
    reference: dict[str, float] = field(default_factory=dict)
    """The genes that measure depth, with their mean counts; or those that are ranked, with their typical ranks."""
    depth: float = 0.0
    """The common depth of counts, as a multiple of the reference's."""
    n_counted: int = 0
    """For counts that are not normalised, the number of features that counts per million were taken over."""

    def __post_init__(self) -> None:
        if self.scale not in SCALE_WORDS:
            raise ScaleError(f"`scale` is {self.scale!r}. Use 'auto', {', '.join(map(repr, SCALE_WORDS))}.")
        if self.normalization not in get_args(Normalization):
            raise SignatureError(f"`normalization` is {self.normalization!r}. Upgrade nickbio.")

    @property
    def needs_counts(self) -> bool:
        return self.normalization in ("median_ratio", "library")

    def fitted(self, values: Matrix, genes: pd.Index, *, ranks: bool) -> "Preparation":
        """With the reference for ranks, or else for counts, of samples x `genes`."""
        if genes.has_duplicates:
            once = ~genes.duplicated(keep=False)
            values, genes = values[:, once], genes[once]
        if ranks:
            order = _ranks(values)
            n_ranked = np.maximum((~np.isnan(order)).sum(axis=1, keepdims=True), 1)
            typical = pd.Series(filled(order / n_ranked).mean(axis=0), genes)
            # Ties go by name, so that the order of the columns does not matter.
            typical = typical[typical > 0].sort_index().rank(method="first")
            return replace(self, normalization="ranks", reference=((typical - 0.5) / len(typical)).to_dict())
        levels, median = reference_levels(values)
        if not (used := levels > 0).any():
            raise ScaleError("All counts are 0. Check the table.")
        sizes = library_sizes(values[:, used], levels[used], median=median)
        return replace(
            self,
            normalization="median_ratio" if median else "library",
            reference=dict(zip(genes[used], levels[used].tolist(), strict=True)),
            # Reads can only be thinned, so the depth lies below nearly every sample's, new ones' too.
            depth=float(np.nanquantile(sizes, 0.1)) / 2,
            n_counted=0,
        )

    def logs(self, values: Matrix) -> Matrix:
        """Logarithms or ranks of raw values. Counts that `normalized` takes stay as they are."""
        if self.scale == "ranks":
            return _ranks(values)
        if self.scale == "linear" and not self.literal_values:
            values = floored(values, self.floor)
        return values if self.needs_counts else to_log(values, self.scale)

    def length_scaled(self, counts: Matrix, lengths: np.ndarray, genes: pd.Index) -> np.ndarray:
        """Counts of samples x `genes`, brought from their own `lengths` to training's."""
        return at_lengths(counts, lengths, pd.Series(self.lengths, dtype=float).reindex(genes).to_numpy())

    def normalized(self, values: Matrix, genes: pd.Index) -> Matrix:
        """Samples x `genes` against the reference, of whose genes some may be absent."""
        if self.normalization == "none":
            return values
        levels = pd.Series(self.reference, dtype=float).reindex(genes).to_numpy()
        used = np.flatnonzero(~np.isnan(levels))
        if self.needs_counts:
            sizes = library_sizes(values[:, used], levels[used], median=self.normalization == "median_ratio")
            return thinned_logs(values, self.depth / sizes)
        result = np.full(values.shape, np.nan)
        for row, ranks in zip(result, _ranks(values[:, used]), strict=True):
            # The genes at hand share out the places that they typically hold, so absent ones shift no others.
            if len(seen := used[~np.isnan(ranks)]):
                row[seen] = np.interp(ranks[~np.isnan(ranks)], np.arange(1, len(seen) + 1), np.sort(levels[seen]))
        return result

    def _are_per_million(self, values: Matrix) -> bool:
        """Tell TPM and FPKM from estimated counts: they add up to a million, or to far less than training's did."""
        totals = np.nansum(inspected(values), axis=1)
        lowest = 0 if sum(self.reference.values()) > 5e6 else 0.999e6
        return bool(((totals > lowest) & (totals < 1.001e6)).all()) and not all_whole(values)

    def check_scale(self, *views: Matrix, declared: str | None = None) -> None:
        """Refuse new values unless one of their `views` looks as the training values did.

        Only the scale that their format has `declared` tells for certain whether fractions are counts.
        """
        trained = {self.scale, self.looks_like}
        for values in views:
            found: str = appearance(values)
            if declared and found != "log" and "counts" in (declared, self.scale):
                found = declared
                if declared == self.scale or declared == self.looks_like == "counts":
                    return
                continue
            if self.needs_counts and found in ("linear", "abundance") and self._are_per_million(values):
                continue
            if found in trained or detect_scale(values) in trained:
                return
            if (self.scale == "counts" and all_whole(values)) or (self.scale == "ct" and like_cycles(values)):
                return
            # A few zeros, or none, do not tell intensities from abundances.
            few_zeros = (values != 0).sum() > 0.95 * np.prod(values.shape, dtype=float) or (values < 0).sum() > 0
            if few_zeros and found in ("linear", "abundance") and trained & {"linear", "abundance"}:
                return
        remedy = "Give the raw counts" if self.needs_counts else "Give values on that scale"
        estimated = ' Estimated counts are `scale="counts"`.' if self.needs_counts and found != "log" else ""
        raise ScaleError(
            f"The data is on another scale: it looks like {SCALE_WORDS[found]}, and the model was trained on "
            f'{SCALE_WORDS[self.scale]}. {remedy}, or state theirs, as in `scale="{found}"`.{estimated}'
        )
