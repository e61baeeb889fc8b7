"""Sample tables, and joining them to expression by sample id."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from ... import get
from ..._barcodes import barcode, match_barcodes
from ..._errors import SampleError
from ...notes import Note
from ...notes._reading import JOINED, JOINED_BY_BARCODE, NOT_JOINED, RESPELT, ROWS_UNUSED
from .._text._bytes import StrPath
from .._text._cells import as_levels, column_names, some, typed_frame, words
from .._text._table import Table, is_row_numbering
from ._clinical import GDC_IDS, barcode_columns, below_comments, count_header_rows, one_row_each, without_lists

_ID_WORDS = {"sample", "samples", "id", "sampleid", "accession", "gsm", "array", "barcode"}


def loose_id(sample: str) -> str:
    """Undo what R (`X01.A` for `01-A`) and spreadsheets (`1005` for `01005`) do to ids."""
    sample = re.sub(r"^x(?=\d)", "", unicodedata.normalize("NFC", sample).strip().lower())
    return re.sub(r"\W", ".", sample).lstrip("0")


def require_unique(samples: Sequence[str] | pd.Index, where: object) -> None:
    index = pd.Index(samples)
    if index.has_duplicates:
        raise SampleError(
            f"Sample ids repeat in {where}: {some(index[index.duplicated()].unique())}. "
            "Give each sample an id of its own, or remove the repeats."
        )


class SampleTable:
    """A sample table whose id column is not known until the expression is."""

    def __init__(self, source: StrPath | pd.DataFrame) -> None:
        self._frame = source if isinstance(source, pd.DataFrame) else None
        if isinstance(source, pd.DataFrame):
            self.name, self._separator = "the sample table", "\t"
            self.text = source.astype(str).where(source.notna(), "")
            self.text.columns = self.text.columns.map(str)
            name = "" if isinstance(source.index, pd.RangeIndex) else "sample id"
            self.text.insert(0, name, source.index.astype(str), allow_duplicates=True)
        else:
            table = Table(source)
            self.name, self._separator, self.text = str(source), table.separator, below_comments(table.frame())
        skipped = count_header_rows(self.text if self._frame is None else self.text.iloc[:, 1:])
        self.text = without_lists(self.text.iloc[skipped:])
        self._frame = None if self._frame is None else self._frame.iloc[skipped:]
        if self.text.empty:
            raise SampleError(f"{self.name} has a header but no samples. Check the file.")
        is_numbered = self.text.shape[1] > 1 and is_row_numbering(self.text.columns[0], self.ids(0))
        # In order of preference. Row numbers come last: they match numbered samples by accident.
        self._first = first = 1 if is_numbered else 0
        named = [i for i, name in enumerate(self.text.columns) if _ID_WORDS & set(words(name))]
        distinct = self.text.iloc[:, first:].set_axis(range(first, self.text.shape[1]), axis=1).drop_duplicates()
        self._unique = [i for i in distinct if distinct[i].is_unique]
        self._cases = [i for i, name in enumerate(self.text.columns) if words(name) in GDC_IDS]
        preferred = [*self._cases, *(i for i in named if i in self._unique)]
        barcodes = [i for i in distinct if barcode(distinct[i].iloc[0])]
        self._id_columns = list(dict.fromkeys([*preferred, first, *named, *self._unique, *barcodes, 0]))

    def ids(self, column: int) -> list[str]:
        return self.text.iloc[:, column].tolist()

    def _has_sample_barcodes(self, column: int) -> bool:
        return any(code and code.tissue for code in map(barcode, self.ids(column)))

    def _count_barcodes(self, samples: Sequence[str], column: int) -> int:
        ids = self.ids(column)
        return sum(row >= 0 for row in match_barcodes(samples, ids)) if any(map(barcode, ids)) else 0

    def best_column(self, samples: Sequence[str]) -> tuple[int, int]:
        """Find the column that names most of `samples`, and how many it names."""
        wanted = set(map(loose_id, filter(None, samples)))
        counts = {i: len(wanted & set(map(loose_id, filter(None, self.ids(i))))) for i in self._id_columns}
        by_barcode = {i: self._count_barcodes(samples, i) for i in self._id_columns}
        if max(by_barcode.values()) > max(counts.values()):
            # A row describes its own sample rather than all samples of its patient.
            of_samples = [i for i, count in by_barcode.items() if count and self._has_sample_barcodes(i)]
            best = max(of_samples or by_barcode, key=by_barcode.__getitem__)
            return best, by_barcode[best]
        named = {i: count for i, count in counts.items() if i >= self._first}
        counts = named if 2 * max(named.values()) > counts[0] else counts
        best = max(counts, key=counts.__getitem__)
        return best, counts[best]

    def indexed(self, column: int | None = None) -> tuple[pd.DataFrame, list[Note]]:
        """The typed table with one row for each id, and notes on the rows that were merged."""
        if column is None:
            column = self._first if self._first in self._unique else self._id_columns[0]
        kept = [i for i in range(self._first, self.text.shape[1]) if i != column]
        has_id = np.array([bool(sample) for sample in self.ids(column)])
        if not has_id.all():
            raise SampleError(
                f"{self.name}, line {self.text.index[~has_id][0]}: the row has no sample id. "
                "Add the id, or delete the row."
            )
        if self._frame is None:
            frame = typed_frame(self.text.iloc[:, kept], self._separator)
        else:
            frame = self._frame.iloc[:, [i - 1 for i in kept if i]].copy()
            frame.columns = column_names(map(str, frame.columns))
            frame = pd.DataFrame({name: _storable(values).array for name, values in frame.items()}, frame.index)
        from_registry = bool(self._cases) or all(map(barcode, self.ids(column)))
        return one_row_each(frame.set_axis(self.ids(column)), self.name, from_registry=from_registry)

    def mismatch(self, expression_ids: str) -> SampleError:
        return SampleError(
            f"No sample id of {self.name} ({some(self.ids(self._id_columns[0]))}) is in the expression data "
            f"({expression_ids}). The two must use the same ids."
        )

    def join(self, adata: AnnData) -> None:
        samples = adata.obs_names.tolist()
        column, count = self.best_column(samples)
        if not count:
            raise self.mismatch(some(samples))
        frame, merged = self.indexed(column)
        rows = frame.index.get_indexer(samples)
        exact = rows >= 0
        theirs, ours = frame.index.map(loose_id), adata.obs_names.map(loose_id)
        if theirs.is_unique and ours.is_unique:
            rows = theirs.get_indexer(ours)
        respelt = (rows >= 0) & ~exact
        rows = np.where(rows >= 0, rows, match_barcodes(samples, frame.index.tolist()))
        found = rows >= 0
        if not found.any():
            raise self.mismatch(some(samples))
        joined = frame.reset_index(drop=True).reindex(rows).set_axis(adata.obs_names)
        add_columns(adata, joined)
        for name, labels in barcode_columns(adata.obs_names).items():
            if name not in adata.obs:
                adata.obs[name] = labels

        notes = [JOINED(n=found.sum(), n_samples=len(samples))]
        if not found.all():
            notes.append(NOT_JOINED(n=(~found).sum(), samples=adata.obs_names[~found]))
        if n_barcodes := (found & ~exact & ~respelt).sum():
            notes.append(JOINED_BY_BARCODE(n=n_barcodes))
        if respelt.any():
            notes.append(RESPELT(n=respelt.sum(), example=frame.index[rows[respelt][0]]))
        if len(unused := frame.index.delete(rows[found])):
            notes.append(ROWS_UNUSED(n=len(unused), samples=unused))
        get.record_step(adata, "join_samples", notes + merged)


def add_columns(adata: AnnData, rows: pd.DataFrame) -> None:
    """Put columns into `.obs` by position. One at a time, pandas would warn of each after the hundredth."""
    kept = {name: values.array for name, values in adata.obs.items()}
    added = {name: _storable(values).array for name, values in rows.items()}
    adata.obs = pd.DataFrame(kept | added, index=adata.obs_names)


def _storable(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_unused_categories()
    if pd.api.types.is_numeric_dtype(values):
        return values
    return pd.Series(as_levels(values.astype(str).where(values.notna(), "").str.strip().tolist()), index=values.index)


def read_samples(path: StrPath) -> pd.DataFrame:
    """Read a table of samples and what is known about them.

    The first column holds the sample ids, which stay text. Every other column becomes numbers or
    categories. Levels that differ only in case or spacing (`"Yes"`, `"yes "`) are one level. A `/` in a
    column name becomes `_`, because an .h5ad file cannot hold it.

    Parameters
    ----------
    path
        CSV, TSV or .xlsx, compressed or not.

    Examples
    --------
    >>> pd.Series({"01": "Yes", "02": "yes "}, name="relapse").to_csv("samples.csv")
    >>> nb.io.read_samples("samples.csv")["relapse"].to_dict()
    {'01': 'Yes', '02': 'Yes'}
    """
    return SampleTable(path).indexed()[0]


def join_samples(adata: AnnData, samples: StrPath | pd.DataFrame) -> None:
    """Add the columns of a sample table to `.obs`, matching rows by sample id.

    The ids may be in any column. Samples that the table lacks get missing values, and the history
    (:func:`nickbio.get.steps`) names them. TCGA's and TARGET's sample barcodes find their patient's row,
    unless they are of normal tissue. A column replaces one of the same name in `.obs`.

    Parameters
    ----------
    adata
        Changed in place.
    samples
        A file that :func:`read_samples` reads, or a data frame.

    Examples
    --------
    >>> adata = nb.datasets.example()
    >>> nb.io.join_samples(adata, pd.DataFrame({"site": ["A", "B"]}, index=adata.obs_names[:2]))
    >>> int(adata.obs["site"].notna().sum())
    2
    """
    SampleTable(samples).join(adata)
