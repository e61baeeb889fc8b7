"""The patients of a cohort that a signature has seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from ..stats._fingerprint import shared_share
from ..stats._missing import filled
from ._applied import Applied
from ._training_patients import (
    overlap_warnings,
)

# The share of the patients, as the signature's fingerprint estimates it.
_SAME_COHORT = 0.7


def overlap_notes(one: Applied, *, keep_overlap: bool) -> tuple[list[str], list[str]]:
    """What could not be checked, and warnings. A cohort that trained the signature is refused."""
    name, prints = one.source.name, one.signature.fingerprints
    if one.pairs is None:
        has_folder = not (one.source.published or "cohorts" in one.signature.provenance)
        remedy = " Give the folder of its analysis to have them left out." * has_folder
        notes = [f"Overlap with the training patients of {name} could not be checked.{remedy}"]
    elif "borrowed" in one.signature.provenance:
        notes, prints = [f"Overlap with the cohorts that {name} borrowed from could not be checked."], prints[1:]
    else:
        return [], []
    values = filled(one.expression.to_numpy())
    shares = np.array([shared_share(fingerprint, values, one.expression.columns) for fingerprint in prints])
    if (shares > _SAME_COHORT).any() and not keep_overlap:
        raise ValueError(
            f"This cohort seems to be one that {name} was trained on, so its score would be no validation. Give "
            "other patients, or the folder of the analysis, or score them all the same with `keep_overlap`."
        )
    return notes, overlap_warnings(name, shares)


@dataclass(frozen=True, kw_only=True, eq=False)
class Overlap:
    new: np.ndarray
    """Which of the labelled samples are to be scored."""
    pairs: pd.DataFrame
    checked: bool
    notes: list[str]
    warnings: list[str]


def overlap(adata: AnnData, labelled: np.ndarray, models: list[Applied], *, donors: np.ndarray, keep: bool) -> Overlap:
    checks = [overlap_notes(one, keep_overlap=keep) for one in models]
    unchecked, warnings = ([line for lines in part for line in lines] for part in zip(*checks, strict=True))
    found = [one.pairs for one in models if one.pairs is not None]
    pairs = pd.concat(found) if found else pd.DataFrame({"sample": [], "training_sample": [], "correlation": []})
    pairs = pairs[pairs["sample"].isin(adata.obs_names[labelled])].drop_duplicates(["sample", "training_sample"])
    new = keep | ~np.isin(donors, donors[adata.obs_names[labelled].isin(pairs["sample"])])
    notes, fate = unchecked + warnings, "were scored all the same" if keep else "were left out"
    if found:
        others = ", with their donors' other samples" if (~new).sum() > pairs["sample"].nunique() else ""
        matched = f"{pairs['sample'].nunique():,} samples match training patients, and {fate}{others}."
        notes.append(matched if len(pairs) else "No sample matches a training patient.")
    return Overlap(new=new, pairs=pairs.reset_index(drop=True), checked=not unchecked, notes=notes, warnings=warnings)
