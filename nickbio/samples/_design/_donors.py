"""Finding donors: by name, by how alike the samples of a level are, and as repeats of one profile."""

import numpy as np
import pandas as pd
from anndata import AnnData

from ..._typing import Matrix
from ...get._column import column
from ...get._steps import step_params
from ...notes import Note
from ...stats._outcomes._outcome import Outcome
from ...stats._patients._batches import crossed, shared_outcome
from ...stats._patients._duplicates import matching_samples, merged_groups
from ...stats._patients._resemblance import Resemblance
from .._levels import levels
from ._candidates import Candidate, candidate
from ._decision import Column, Evidence, decision
from ._names import donor_columns, donor_labels, read_as_ids, tcga_patients

CELL_RUN = "run (from the cell barcodes)"

# Strict, since a sample table may offer hundreds of columns.
_ALIKE_LEVEL = 0.001
# Numbers of levels. Codes such as M1 are likelier to be donors than words, and so need fewer.
_MANY, _MANY_IDS, _FEW_IDS = 10, 8, 5
_SMALL_LEVEL = 10
# Shares of the outcome's variation that lie between the levels.
_ONE_OUTCOME, _LIKE_OUTCOMES = 0.9, 0.2
# Correlations within a level, beyond the outcome. Those of a diagnosis or a hospital mostly stay below the first.
_CLOSE, _VERY_CLOSE = 0.15, 0.3
_LARGEST_SHARE, _UNEVEN = 0.2, 4
# Two classes that each start anew double both the levels and their likeness.
_RESTARTED = 1.5


def joined(groups: np.ndarray, labels: pd.Series) -> np.ndarray:
    """Join the groups that share a label. A sample without one joins nobody."""
    known = labels.reset_index(drop=True).dropna()
    first = known.index.to_series().groupby(known.to_numpy()).transform("first")
    return merged_groups(groups, pd.DataFrame({"row": known.index, "match": first.to_numpy()}))


def named_donors(adata: AnnData, obs: pd.DataFrame, rows: np.ndarray, named: Column) -> dict[str, pd.Series]:
    """The labels of the column that is given, or else of those whose names say that they are donors."""
    if named is not None:
        return {str(column(adata, named).name): levels(column(adata, named)).iloc[rows]} if named else {}
    summed_by = [params["by"][0] for params in step_params(adata, "pseudobulk")]
    repeating = [name for name in summed_by if name in obs and obs[name].duplicated().any()]
    columns = {name: donor_labels(obs[name]) for name in [*repeating, *donor_columns(obs)]}
    if not columns and (patients := tcga_patients(obs.index)).dropna().duplicated().any():
        return {"patient (from the TCGA barcodes)": patients}
    return columns


def _least_likeness(one: Candidate, sharing: float, resemblance: Resemblance) -> float | None:
    """How alike the samples of a level must be for a column of this shape to be donors; `None` if it cannot be."""
    sizes, are_ids = one.sizes, read_as_ids(one.found)
    many = len(sizes) >= (_MANY_IDS if are_ids else _MANY)
    # Diagnoses are many too, but a few of them hold most patients.
    least = _CLOSE if sizes.max() > _UNEVEN * np.median(sizes) else 0.0
    # Where most samples stand alone, as under a date, the few that share a level may do so by chance.
    if sizes.max() > _LARGEST_SHARE * sizes.sum() or 2 * sizes[sizes > 1].sum() < sizes.sum():
        least = _VERY_CLOSE
    # Ids often start with a hospital or a year.
    if one.are_stems:
        if not (many and np.median(sizes) > 1):
            return None
        return max(least, _CLOSE) if sharing >= _ONE_OUTCOME else _VERY_CLOSE
    # A name such as `tissue block` or `cell line` is outweighed only by every other sign of donors.
    if one.reads_as_biology:
        are_small_ids = many and are_ids and np.median(sizes) < _SMALL_LEVEL
        return max(least, _CLOSE) if are_small_ids and sharing >= _ONE_OUTCOME else None
    if sharing >= _ONE_OUTCOME:
        if (many or (are_ids and len(sizes) > 2)) and resemblance.are_cells:
            return 0.0
        if many:
            return least
        return _CLOSE if are_ids and len(sizes) >= _FEW_IDS else None
    if many and np.median(sizes) < _SMALL_LEVEL:
        return least if sharing >= _LIKE_OUTCOMES else max(least, _CLOSE)
    # Clusters of cells are numbered too, but bare.
    if many and are_ids and not one.found.str.isdecimal().all() and resemblance.are_cells:
        return 0.0
    return None


def _as_donors(one: Candidate, outcome: Outcome, resemblance: Resemblance) -> tuple[Candidate, Evidence] | None:
    if len(one.found) > _MANY and (cleaned := candidate(one.name, donor_labels(one.labels))):
        one = cleaned
    known = np.flatnonzero(one.codes >= 0)
    sharing = shared_outcome(outcome[known], one.codes[known])
    evidence = {"shared_outcome": sharing}
    if one.name == CELL_RUN and sharing >= _ONE_OUTCOME:
        return one, evidence
    if (one.sizes > 1).sum() < 3 or (least := _least_likeness(one, sharing, resemblance)) is None:
        return None
    likeness = one.likeness(resemblance)
    if likeness.p_value > _ALIKE_LEVEL or likeness.correlation < least:
        return None
    return one, evidence | {"correlation": likeness.correlation, "expression_p": likeness.p_value}


def _as_donors_within_classes(
    one: Candidate, outcome: Outcome, resemblance: Resemblance
) -> tuple[Candidate, Evidence] | None:
    """Numbering may start anew in each class: mouse 1 of the treated is not mouse 1 of the controls."""
    if not outcome.classes or one.are_stems or len(one.found) < _FEW_IDS or not read_as_ids(one.found):
        return None
    numbers = pd.to_numeric(one.found, errors="coerce")
    if numbers.max() > len(numbers):  # a measure, since a count would leave out no number
        return None
    classes = pd.Series(np.take(outcome.classes, outcome.values), dtype=object)
    restarted = candidate(one.name, classes + " " + one.labels)
    if restarted is None or len(restarted.found) < _RESTARTED * len(one.found):
        return None
    donors = _as_donors(restarted, outcome, resemblance)
    # A plate is as alike across the classes as within them.
    if donors and donors[1].get("correlation", 0) > _RESTARTED * one.likeness(resemblance).correlation:
        return donors
    return None


def found_donors(
    unknown: list[Candidate], groups: np.ndarray, outcome: Outcome, resemblance: Resemblance, cohorts: np.ndarray | None
) -> tuple[np.ndarray, list[Note]]:
    """Also join the samples of the columns that behave as donors. An id holds only within its cohort."""
    found = [
        donors
        for one in unknown
        if (donors := _as_donors(one, outcome, resemblance) or _as_donors_within_classes(one, outcome, resemblance))
    ]
    found.sort(key=lambda donors: (donors[1]["shared_outcome"] < _ONE_OUTCOME, -donors[1].get("correlation", 0)))
    decisions = []
    for one, evidence in found:
        labels = one.labels if cohorts is None else one.labels + "\0" + cohorts
        merged, alone = joined(groups, labels), joined(np.arange(len(groups)), labels)
        # A column that cuts across the donors, as a plate or a cell type does, would chain them all together.
        nested = merged.max() + 1 >= 0.8 * (min(groups.max(), alone.max()) + 1)
        # One that only gathers known donors into a few kinds is a trait of theirs.
        gathers = groups.max() + 1 < len(groups) / 2 and merged.max() + 1 < _MANY
        if nested and not gathers and merged.max() < groups.max():
            groups = merged
            decisions.append(decision(one.name, "donor", "data", evidence | {"n_groups": int(groups.max()) + 1}))
    return crossed(groups), decisions


def with_repeats(groups: np.ndarray, values: Matrix, names: pd.Index) -> tuple[np.ndarray, list[Note]]:
    """Also join the samples whose expression shows them to be one patient."""
    pairs = matching_samples(values)
    pairs = pairs[groups[pairs["row"]] != groups[pairs["match"]]]
    if pairs.empty:
        return groups, []
    evidence: Evidence = {"n_samples": len(np.union1d(pairs["row"], pairs["match"]))}
    examples = [names[pairs[end].iloc[0]] for end in ("row", "match")]
    return merged_groups(groups, pairs), [decision("", "repeats", "data", evidence, examples=examples)]
