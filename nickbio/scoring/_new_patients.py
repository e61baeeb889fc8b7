"""The overlap policy, applied to a validation and to a sample that is explained."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from ..io._annotation._outside import read_outside
from ..models._signature._signature import Signature
from ..notes import Note
from ..notes import _scoring as kinds
from ..preparation._probes import ProbeMapping
from ..stats._outcomes._outcome import Outcome
from ..stats._patients._fingerprint import fingerprints, panel_fingerprint
from ._applied import Applied
from ._new_data import gene_expression, signature_columns
from ._overlap import Cohort, measured, recognised, refuse_if_own, seen_by
from ._sources import Source
from ._training_patients import is_among_training, with_data_beside


@dataclass(frozen=True, kw_only=True, eq=False)
class Overlap:
    new: np.ndarray
    """Which of the labelled samples are to be scored."""
    pairs: pd.DataFrame
    checked: bool
    notes: list[Note]


def overlap(
    labelled: np.ndarray, models: list[Applied], *, obs: pd.DataFrame, outcome: Outcome, donors: np.ndarray, keep: bool
) -> Overlap:
    found, notes = [], []
    for one in models:
        expression = one.expression.iloc[labelled]
        values, genes = measured(expression)
        cohort = Cohort(values=values, samples=expression.index, genes=genes, outcome=outcome, donors=donors, obs=obs)
        found.append(seen := seen_by(one.source, cohort))
        if not keep:
            refuse_if_own(seen, one.source, "Give other patients, or score them all the same with `keep_overlap`.")
        elif seen.refusal:
            notes.append(seen.refusal)
        if not seen.checked:
            notes.append(kinds.OVERLAP_UNCHECKED(signature=one.source.name))
    pairs = pd.concat([seen.pairs for seen in found]).drop_duplicates(["sample", "training_sample"], ignore_index=True)
    new = keep | ~np.any([seen.rows for seen in found], axis=0)
    if n_matched := pairs["sample"].nunique():
        kind = kinds.OVERLAP_KEPT if keep else kinds.OVERLAP_LEFT_OUT
        notes.append(kind(n=n_matched))
        if (n_others := (~new).sum() - n_matched) > 0:
            notes.append(kinds.DONORS_LEFT_OUT(n=n_others))
    elif any(seen.checked for seen in found):
        notes.append(kinds.NO_OVERLAP())
    checked = all(seen.checked for seen in found)
    return Overlap(new=new, pairs=pairs, checked=checked, notes=notes)


def also_fitted_on(signature: Signature | None, expression: pd.DataFrame) -> Signature | None:
    """A recalibrated signature that knows the cohort of its new risks, beside those of its weights."""
    if signature is None:
        return None
    cohort = measured(expression)
    (added,) = fingerprints(*cohort) or [panel_fingerprint(*cohort)]
    return replace(signature, fingerprints=[*signature.fingerprints, added | {"recalibrated": True}])


def is_training_patient(
    adata: AnnData, given: Source, sample: str, *, probes: ProbeMapping | None, scale: str | None, layer: str | None
) -> bool | None:
    """Whether a signature has seen one of the samples; `None` if nothing tells."""
    source = with_data_beside(read_outside(given), given)
    signature = source.signature
    expression = gene_expression(
        adata, signature, probes=probes, scale=scale, layer=layer, exact=not signature.cohort_wide
    ).expression
    if source.training is not None and is_among_training(expression.loc[[sample]], source):
        return True
    row, cohort = expression.index.get_loc(sample), measured(expression)
    alone = (signature_columns(expression.loc[[sample]], signature) - signature.center) / signature.spread
    scores, answers = np.nan_to_num(alone.to_numpy(), posinf=0, neginf=0), []
    for one in signature.fingerprints:
        if (among := recognised(one, *cohort)) is not None:
            answers.append(bool(among[row]))
        elif np.any(recognised(one, scores, alone.columns, standardised=True)):
            answers.append(True)
    return any(answers) if answers or source.training is not None else None
