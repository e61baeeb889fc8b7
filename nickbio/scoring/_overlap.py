"""The one policy on patients that a signature has seen: leave out those who are recognised, and refuse if more remain.

It serves `validate`, `borrow` and the validation across cohorts.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from .._barcodes import TCGA_PATIENT
from .._errors import SignatureError
from .._lineage import lineage_text
from .._typing import Matrix
from ..evaluation._engine._study import Study
from ..get._matrices import dense
from ..io._annotation._outside import Outside
from ..notes import Note
from ..notes import _scoring as kinds
from ..stats._outcomes._association import column_moments
from ..stats._outcomes._outcome import Outcome
from ..stats._patients._duplicates import MIN_GENES, matching_samples, merged_groups
from ..stats._patients._fingerprint import (
    Fingerprint,
    Membership,
    fingerprints,
    gene_columns,
    likeness,
    same_moments,
    shared_share,
)
from ..stats._patients._mirror import mirrors
from ..stats._values._missing import MAX_MISSING, filled, missing_share
from ._training_patients import training_patients

# The chance that a fingerprint names anyone in a cohort of strangers.
_CHANCE = 1e-4
# Once it has, fainter likenesses go too.
_FAINT_Z = 3.0
# In a large cohort a mere resemblance is significant too, so a sample, or the rest on average, must also be this much
# of a training patient.
_MIN_PART, _MIN_MEAN_PART = 0.3, 0.05
# With less, finding nobody shows nothing.
_MIN_POWER = 5.0
# A fingerprint of format 2 only estimates the share of common patients, and below this that is noise.
_FORMAT_2_SHARE = 0.15
# Beyond this, the rest are most likely training patients who were missed.
_MAX_LEFT_OUT = 0.9
_PAIRS = {"sample": object, "training_sample": object, "correlation": float}
TCGA_PATIENTS: Fingerprint = {"genes": [], "barcodes": "TCGA"}
"""Stands for the fingerprint of TCGA's patients, who are known by name alone, and is handed on like one."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Cohort:
    """The labelled samples that a signature is about to meet. No value is missing."""

    values: Matrix
    samples: pd.Index
    genes: pd.Index
    outcome: Outcome
    donors: np.ndarray
    obs: pd.DataFrame | None = None
    """The sample table, where barcodes may stand."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Seen:
    """What a signature has seen of a cohort."""

    rows: np.ndarray
    """Which samples are of its patients."""
    pairs: pd.DataFrame
    """`sample`, `training_sample`, `correlation`. A fingerprint tells only the first."""
    checked: bool
    """Whether every cohort behind it was compared patient by patient."""
    refusal: Note | None
    """Why the other samples cannot be scored either."""


def measured(expression: pd.DataFrame) -> tuple[np.ndarray, pd.Index]:
    """The values and names of the genes that few samples lack, with the gaps filled in."""
    values = expression.to_numpy()
    kept = (missing_share(values) <= MAX_MISSING) & ~expression.columns.duplicated()
    return filled(values[:, kept]), expression.columns[kept]


def table_lineage(values: pd.DataFrame, library_sizes: np.ndarray | None) -> str:
    """For a table of tests on these samples x genes, which are counts if they have sizes."""
    logs = values if library_sizes is None else np.log1p(values / library_sizes[:, None] * 1e6)
    return lineage_text(fingerprints(*measured(logs)))


def recognised(
    fingerprint: Fingerprint, values: Matrix, genes: pd.Index, *, standardised: bool = False
) -> np.ndarray | None:
    """Which samples are the fingerprint's patients, if it can tell."""
    return _members(likeness(fingerprint, values, genes, standardised=standardised), faint=True)


def _members(found: Membership | None, *, faint: bool) -> np.ndarray | None:
    if found is None:
        return None
    z = np.where(found.parts > _MIN_PART, found.z, 0)
    clear = z > stats.norm.isf(_CHANCE / len(z))
    if not clear.any():
        return clear if found.power >= _MIN_POWER else None
    return z > _FAINT_Z if faint else clear


def _from_tcga(cohort: Cohort) -> np.ndarray:
    """Which samples have a barcode of TCGA, in their name or in the sample table."""
    table = pd.DataFrame() if cohort.obs is None else cohort.obs.select_dtypes(exclude=["number", "bool"])
    found = np.zeros(len(cohort.samples), dtype=bool)
    for cells in [cohort.samples.to_series(), *(column for _, column in table.items())]:
        if barcodes := [cell for cell in cells.dropna().astype(str).unique() if TCGA_PATIENT.search(cell)]:
            found |= cohort.samples.isin(cells.index[cells.isin(barcodes)])
    return found


def _same_levels(theirs: list[str], means: ArrayLike, spreads: ArrayLike, values: Matrix, genes: pd.Index) -> bool:
    columns = gene_columns(theirs, genes)
    here = columns >= 0
    mean, variance = column_moments(values[:, columns[here]])
    return same_moments((np.array(means)[here], np.array(spreads)[here]), (mean, np.sqrt(variance)), values.shape[0])


def _shares_patients(
    fingerprint: Fingerprint, found: Membership | None, values: Matrix, genes: pd.Index, rest: np.ndarray
) -> bool | None:
    """By the `rest` of the samples together, who can show what none does alone. `None` if it cannot tell."""
    if "means" in fingerprint:
        return _same_levels(fingerprint["genes"], fingerprint["means"], fingerprint["spreads"], values, genes) or None
    if "moments" in fingerprint:
        share = shared_share(fingerprint, values[np.flatnonzero(rest)], genes)
        return None if np.isnan(share) else share > _FORMAT_2_SHARE
    if not rest.any() or found is None:
        return None
    together = found.z[rest].sum() / np.sqrt(rest.sum())
    # Once some patients are known to be shared, less evidence is needed that there are more.
    needed = stats.norm.isf(_CHANCE / 10) if rest.all() else _FAINT_Z
    if together > needed and found.parts[rest].mean() > _MIN_MEAN_PART:
        return True
    return False if found.power >= _MIN_POWER else None


def _looks_own(source: Outside, cohort: Cohort) -> bool:
    """By the numbers alone, for a signature that says nothing usable of its patients."""
    signature = source.signature
    levels = (signature.genes, signature.center, signature.spread)
    if not source.published and _same_levels(*levels, cohort.values, cohort.genes):
        return True
    columns, weights = gene_columns(signature.genes, cohort.genes), np.zeros(len(cohort.genes))
    weights[columns[columns >= 0]] = signature.weights[-1, columns >= 0]
    return mirrors(cohort.values, weights, cohort.outcome.design[:, -1], cohort.donors)


def _own_data(source: Outside, found: list[Fingerprint]) -> Note:
    if found == [TCGA_PATIENTS]:
        return kinds.TCGA_HERE(signature=source.name)
    if found and all(one.get("recalibrated") for one in found):
        return kinds.RECALIBRATED_HERE(signature=source.name)
    if "borrowed" in source.signature.provenance:
        return kinds.BORROWED_HERE(signature=source.name)
    return kinds.TRAINED_HERE(signature=source.name)


def _refusal(
    source: Outside, cohort: Cohort, rows: np.ndarray, named: list[np.ndarray | None], alike: list[Membership | None]
) -> Note | None:
    prints = source.signature.fingerprints
    if rows.mean() > _MAX_LEFT_OUT:
        found = [one for one, who in zip(prints, named, strict=True) if who is not None and who.any()]
        return _own_data(source, found)
    if source.published and prints == [TCGA_PATIENTS]:
        return None  # TCGA's own weights, whose origin is known
    shared = [_shares_patients(*pair, cohort.values, cohort.genes, ~rows) for pair in zip(prints, alike, strict=True)]
    if any(shared):
        return _own_data(source, [one for one, shares in zip(prints, shared, strict=True) if shares])
    of_weights = [shares for one, shares in zip(prints, shared, strict=True) if not one.get("recalibrated")]
    without_data = source.training is None or len(cohort.genes) < MIN_GENES
    if without_data and (not of_weights or of_weights[0] is None) and _looks_own(source, cohort):
        return kinds.MADE_FROM_HERE(signature=source.name)
    return None


def seen_by(source: Outside, cohort: Cohort) -> Seen:
    """By the training data where it is at hand, by the fingerprints, and failing both by the weights themselves."""
    pairs, has_data = pd.DataFrame(columns=list(_PAIRS)), source.training is not None
    if has_data:
        pairs = training_patients(pd.DataFrame(dense(cohort.values), cohort.samples, cohort.genes), source)
    # Among a panel's few genes the data shows only exact copies, so finding nobody there shows nothing.
    has_data = has_data and (len(cohort.genes) >= MIN_GENES or not pairs.empty)
    alike = [likeness(one, cohort.values, cohort.genes) for one in source.signature.fingerprints]
    named = [_members(one, faint=number > 0 or not has_data) for number, one in enumerate(alike)]
    # A fingerprint that names nobody has cleared everyone, which the lack of barcodes does not.
    told = [one is not None for one in named] or [False]
    for number, one in enumerate(source.signature.fingerprints):
        if one == TCGA_PATIENTS:
            named[number] = _from_tcga(cohort)
    paired = cohort.samples.isin(pairs["sample"])
    found = np.any([paired, *(one for one in named if one is not None)], axis=0)
    unpaired = pd.DataFrame({"sample": cohort.samples[found & ~paired], "training_sample": "", "correlation": np.nan})
    pairs = pd.concat([table[list(_PAIRS)].astype(_PAIRS) for table in (pairs, unpaired)], ignore_index=True)
    rows = np.isin(cohort.donors, cohort.donors[found])

    # The first fingerprint is that of the training cohort, for which its data can speak too.
    told[0] |= has_data
    # A table of unknown origin that was borrowed or recalibrated leaves no fingerprint.
    n_recalibrations = sum("recalibrated" in one for one in source.signature.fingerprints)
    checked = all(told) and len(told) - n_recalibrations > len(source.signature.provenance.get("borrowed", []))
    return Seen(rows=rows, pairs=pairs, checked=checked, refusal=_refusal(source, cohort, rows, named, alike))


def refuse_if_own(seen: Seen, source: Outside, remedy: str) -> None:
    if seen.refusal is None:
        return
    if seen.rows.mean() > _MAX_LEFT_OUT:
        remedy = f"There are {seen.rows.sum():,} training patients among {len(seen.rows):,} samples. {remedy}"
    elif source.training is None:
        remedy += " If only some patients are shared, give the folder of its analysis, and they will be left out."
    raise SignatureError(f"{seen.refusal} {remedy}")


def share_unmatched(values: Matrix, other: Matrix, genes: pd.Index, rest: np.ndarray) -> bool:
    """Whether the `rest` of the `other` cohort, who match nobody one by one, still hold patients of the first."""
    prints = fingerprints(values, genes)
    return any(_shares_patients(one, likeness(one, other, genes), other, genes, rest) for one in prints)


def kept_apart(study: Study, cohorts: np.ndarray) -> Study:
    """With one group for a patient who is in several cohorts, so that holding one out leaves that patient unscored."""
    members = {name: np.flatnonzero(cohorts == name) for name in dict.fromkeys(cohorts)}
    values, groups = {name: study.values[rows] for name, rows in members.items()}, study.groups
    for number, (name, rows) in enumerate(members.items()):
        for other in list(members)[number + 1 :]:
            pairs = matching_samples(values[other], values[name])
            ends = {"row": members[other][pairs["row"]], "match": rows[pairs["match"]]}
            groups = merged_groups(groups, pd.DataFrame(ends))
            rest = ~np.isin(groups[members[other]], groups[rows])
            if share_unmatched(values[name], values[other], study.genes, rest):
                raise SignatureError(
                    f"The cohorts {name!r} and {other!r} share patients who cannot be told one by one, so each would "
                    "score far too well on the other. Leave out one of them, or the shared patients."
                )
    return replace(study, groups=groups)
