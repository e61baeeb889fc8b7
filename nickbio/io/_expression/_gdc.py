"""GDC's sample sheet, which alone says whose file is which."""

from pathlib import Path

import pandas as pd

from ...notes._reading import JOINED_BY_SHEET
from .._annotation._samples import SampleTable
from .._text._cells import typed_frame
from ._reading import Reading

_COLUMNS = ("file name", "sample id")


def _columns(table: SampleTable) -> dict[str, int]:
    return {name.lower().replace(".", " ").replace("_", " "): j for j, name in enumerate(table.text.columns)}


def is_sheet(table: SampleTable | None) -> bool:
    return table is not None and {"file id", *_COLUMNS} <= set(_columns(table))


def name_by_sheet(reading: Reading, paths: list[Path], source: Path, given: SampleTable | None) -> None:
    """Name and describe the samples by the given sheet, or else by those in or beside `source`."""
    # A download keeps each file in a folder of its own.
    folders = [source, *source.absolute().parents[: 1 if source.is_dir() else 3]]
    nearby = (path for folder in folders for path in sorted(folder.glob("gdc_sample_sheet*")))
    sheets = [given] if given is not None and is_sheet(given) else list(filter(is_sheet, map(SampleTable, nearby)))
    rows: dict[str, pd.Series] = {}
    for sheet in sheets:
        file, sample = (_columns(sheet)[name] for name in _COLUMNS)
        text = sheet.text.set_axis(sheet.ids(sample))
        text = text.iloc[:, [j for j, name in enumerate(text.columns) if name and j != sample]]
        rows |= {name.removesuffix(".gz"): row for name, (_, row) in zip(sheet.ids(file), text.iterrows(), strict=True)}
    found = [rows.get(path.name.removesuffix(".gz")) for path in paths]
    if all(row is None for row in found):
        return
    adata = reading.adata
    own = adata.obs_names
    described = pd.DataFrame(
        [pd.Series(name=name) if row is None else row for name, row in zip(own, found, strict=True)]
    )
    # A sample that was sequenced twice has two files.
    names = described.index.where(~described.index.duplicated(keep=False), described.index + "-" + own.str[:8])
    adata.obs = typed_frame(described.astype(object).where(described.notna(), "").set_axis(names))
    reading.notes.append(JOINED_BY_SHEET(n=sum(row is not None for row in found), n_files=len(paths)))
    reading.has_sample_table = is_sheet(given)
