"""Which samples belong together: donors, who stay in one fold, and batches."""

from typing import Any, Literal

import numpy as np
from anndata import AnnData

from ..stats._duplicates import matching_samples, merged_groups
from ._covariates import group_codes

Groups = str | Literal[False] | None


def sample_groups(adata: AnnData, groups: Groups, rows: np.ndarray, values: Any, notes: list[str]) -> np.ndarray:
    codes = np.arange(len(rows))
    if groups is False:
        return codes
    if groups is not None:
        codes = group_codes(adata, groups, rows)
        notes.append(f"Samples with the same {groups!r} stayed in one fold ({codes.max() + 1:,} groups).")
    pairs = matching_samples(values)
    pairs = pairs[codes[pairs["row"]] != codes[pairs["match"]]]
    if pairs.empty:
        return codes
    names = adata.obs_names[rows]
    notes.append(
        f"{len(np.union1d(pairs['row'], pairs['match'])):,} samples look like repeats of one another, such as "
        f"{names[pairs['row'].iloc[0]]!r} and {names[pairs['match'].iloc[0]]!r}, and were never split between "
        "training and testing."
    )
    return merged_groups(codes, pairs)
