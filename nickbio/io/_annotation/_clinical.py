"""What registries add to a sample table: rows about the columns, and several rows for one patient."""

import pandas as pd

from ..._barcodes import barcode
from ..._errors import SampleError
from ...notes import Note
from ...notes._reading import CELLS_DIFFER, ROWS_MERGED
from .._text._cells import some

GDC_IDS = (["case", "submitter", "id"], ["cases", "submitter", "id"])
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


def one_row_each(frame: pd.DataFrame, where: str, *, from_registry: bool) -> tuple[pd.DataFrame, list[Note]]:
    """Merge the rows that share an id, and say so.

    A registry lists a patient once for each treatment or visit, and a cell that differs among those rows
    becomes missing. In any other table, rows that disagree are a mistake.
    """
    if frame.index.is_unique:
        return frame, []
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
    notes = [ROWS_MERGED(n=len(frame) - len(merged))]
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
