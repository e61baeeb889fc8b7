"""What registries add to a sample table: rows about the columns, and several rows for one patient."""

import re

import pandas as pd

from ..._barcodes import barcode
from ..._errors import SampleError
from ...notes import Note
from ...notes._reading import CELLS_DIFFER, ROWS_MERGED
from ...notes._samples import PRIMARY_DIAGNOSIS
from .._text._cells import some, words

GDC_IDS = (["case", "submitter", "id"], ["cases", "submitter", "id"])
# How far each of GDC's columns speaks for a diagnosis being the one that the case was enrolled for.
_PRIMARY = {
    "diagnosis is primary disease": {"true": 2, "yes": 2, "1": 2, "false": -2, "no": -2, "0": -2},
    "classification of tumor": {"primary": 1},
}
_EQUAL_ITEMS = re.compile(r"^(.+?)(?:, ?\1)+$")
_TYPES = {
    *("", "string", "str", "text", "character", "chr", "factor", "fct", "categorical", "discrete"),
    *("number", "numeric", "num", "integer", "int", "float", "double", "dbl", "continuous"),
    *("boolean", "bool", "logical", "lgl", "date"),
}


def below_comments(text: pd.DataFrame) -> pd.DataFrame:
    """cBioPortal's `#` lines are as wide as the table, so one of them can pass for its header."""
    if any(name.startswith("#") for name in text.columns):
        for position, cells in enumerate(text.head(5).to_numpy().tolist()):
            is_comment = any(cell.startswith("#") for cell in cells)
            if not is_comment and {"PATIENT_ID", "SAMPLE_ID"} & set(map(str.upper, cells)):
                return text.iloc[position + 1 :].set_axis(cells, axis="columns")
    return text


def count_header_rows(text: pd.DataFrame) -> int:
    """The rows just below the header that give types or, in TCGA's files, other names and `CDE_ID`s."""
    top = text.head(3).to_numpy().tolist()
    for position, cells in enumerate(top):
        if any(cell.startswith("CDE_ID:") for cell in cells):
            return position + 1
    kinds = [cell.lower().strip("<>") for cell in top[0]] if top else []
    # The first cell may name the row instead.
    return 1 if set(kinds[1:]) <= _TYPES and sum(kind in _TYPES for kind in kinds if kind) > 1 else 0


def _called(frame: pd.DataFrame, ending: str) -> list[str]:
    """The columns of this name, whatever table's name GDC has put before it."""
    return [name for name in frame.columns if " ".join(words(name)).endswith(ending)]


def without_lists(text: pd.DataFrame) -> pd.DataFrame:
    """For a file of pooled samples, GDC's sheet has a list in each cell. A list of equal items is that item."""
    if not (_called(text, "file id") and _called(text, "case id")):
        return text
    return text.map(lambda cell: _EQUAL_ITEMS.sub(r"\1", cell) if "," in cell else cell)


def _primary_diagnoses(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Leave out the rows of a case's recurrences and other cancers."""
    claim = pd.Series(0.0, index=frame.index)
    for ending, points in _PRIMARY.items():
        for name in _called(frame, ending):
            claim += frame[name].astype(str).str.lower().str.removesuffix(".0").map(points).fillna(0)
    is_primary = (claim == claim.groupby(level=0).transform("max")).to_numpy()
    if is_primary.all():
        return frame, []
    primary = frame[is_primary].copy()
    # The last visit is the patient's, though GDC files it under one diagnosis.
    for name in _called(frame.select_dtypes("number"), "days to last follow up"):
        latest = frame[name].groupby(level=0).transform("max")[is_primary]
        primary[name] = primary[name].where(primary[name].groupby(level=0).transform("count") > 0, latest)
    return primary, [PRIMARY_DIAGNOSIS(n=frame.index[~is_primary].nunique())]


def one_row_each(frame: pd.DataFrame, where: str, *, from_registry: bool) -> tuple[pd.DataFrame, list[Note]]:
    """Merge the rows that share an id, and say so.

    A registry lists a patient once for each treatment or visit, and a cell that differs among those rows
    becomes missing. In any other table, rows that disagree are a mistake.
    """
    notes: list[Note] = []
    if from_registry and not frame.index.is_unique:
        frame, notes = _primary_diagnoses(frame)
    if frame.index.is_unique:
        return frame, notes
    rows = frame.groupby(level=0, sort=False)
    differs = rows.nunique() > 1
    columns = differs.columns[differs.any()]
    if len(columns) and not from_registry:
        raise SampleError(
            f"Sample ids repeat in {where}: {some(differs.index[differs.any(axis='columns')])}, with different "
            f"values of {some(columns)}. Give each sample an id of its own, or remove the repeats."
        )
    merged = rows.first()
    for name in columns:
        merged[name] = merged[name].mask(differs[name])
    notes.append(ROWS_MERGED(n=len(frame) - len(merged)))
    if len(columns):
        notes.append(CELLS_DIFFER(columns=columns))
    return merged, notes


def barcode_columns(samples: pd.Index) -> dict[str, pd.Categorical]:
    """The patient and the kind of tissue that TCGA's or TARGET's sample barcodes spell out."""
    codes = {sample: code for sample in samples if (code := barcode(sample)) and code.tissue}
    if not codes:
        return {}
    patients = {sample: code.patient for sample, code in codes.items()}
    tissues = {sample: "normal" if code.is_normal else "tumour" for sample, code in codes.items()}
    return {
        "patient_barcode": pd.Categorical(list(map(patients.get, samples))),
        "barcode_tissue": pd.Categorical(list(map(tissues.get, samples))),
    }
