"""What registries add to a sample table: rows about the columns, and several rows for one patient."""

import pandas as pd

from ..._barcodes import barcode
from ..._errors import FileError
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
    return int(set(kinds[1:]) <= _TYPES and sum(kind in _TYPES for kind in kinds if kind) > 1)


def one_row_each(frame: pd.DataFrame, where: str, *, from_registry: bool) -> tuple[pd.DataFrame, str]:
    """Merge the rows that share an id, and say so.

    A registry lists a patient once for each treatment or visit, and a cell that differs among those rows
    becomes missing. In any other table, rows that disagree are a mistake.
    """
    if frame.index.is_unique:
        return frame, ""
    rows = frame.groupby(level=0, sort=False)
    differs = rows.nunique() > 1
    columns = differs.columns[differs.any()]
    if len(columns) and not from_registry:
        raise FileError(
            f"Sample ids repeat in {where}: {some(differs.index[differs.any(axis='columns')])}, with different "
            f"values of {some(columns)}. Give each sample an id of its own, or remove the repeats."
        )
    merged = rows.first()
    for name in columns:
        merged[name] = merged[name].mask(differs[name])
    note = f" {len(frame) - len(merged)} rows repeat an id and were merged."
    return merged, note + (f" Cells that differ among them are left empty, in {some(columns)}." if len(columns) else "")


def barcode_columns(samples: pd.Index) -> dict[str, pd.Categorical]:
    """The patient and the kind of tissue that TCGA's or TARGET's sample barcodes spell out."""
    codes = [code if code and code.tissue else None for code in map(barcode, samples)]
    if not any(codes):
        return {}
    return {
        "patient_barcode": pd.Categorical([code and code.patient for code in codes]),
        "barcode_tissue": pd.Categorical([code and ("normal" if code.is_normal else "tumour") for code in codes]),
    }
