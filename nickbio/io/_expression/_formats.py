"""The one place that tells, by content, in which format a file or folder holds expression."""

import os
import re
from pathlib import Path

from ..._errors import FileError
from .._geo._soft import geo_format
from .._text._bytes import read_start
from .._text._table import Table, table_text
from ._gct import is_gct, read_gct
from ._gdc import name_by_sheet
from ._h5ad import read_h5ad
from ._long import find_long_columns, read_long_table
from ._maxquant import is_maxquant, read_maxquant
from ._quantifiers import SampleFile, recognise
from ._reading import Hints, Reading
from ._sample_files import find_sample_files, read_sample_files
from ._tenx import find_matrices, is_matrix, is_tenx_h5, read_tenx
from ._wide import read_wide_table

_DEEPEST = 4
_MOST_FILES = 200_000


def _files_in(folder: Path, hints: Hints) -> list[Path]:
    """List the files in natural order (S2 before S10), through links, without hidden ones or the sample table."""
    paths: list[Path] = []
    seen = set() if hints.samples is None else {os.path.realpath(hints.samples.name)}
    for parent, folders, names in os.walk(folder, followlinks=True):
        is_deepest = len(Path(parent).relative_to(folder).parts) >= _DEEPEST
        folders[:] = [] if is_deepest else sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if (real := os.path.realpath(path)) not in seen and (path.is_file() or not path.exists()):
                seen.add(real)
                paths.append(path)
        if len(paths) > _MOST_FILES:
            raise FileError(f"{folder} holds over {_MOST_FILES:,} files. Name the folder that holds the samples.")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()))


def _read_samples(files: list[SampleFile], source: Path, hints: Hints, table: Table | None = None) -> Reading:
    reading = read_sample_files(files, hints, table)
    name_by_sheet(reading, [file.path for file in files], source, hints.samples)
    return reading


def read_any(path: Path, hints: Hints) -> Reading:
    if path.is_dir():
        paths = _files_in(path, hints)
        if matrices := find_matrices(paths):
            return read_tenx(matrices, hints)
        files, notes = find_sample_files(path, paths, hints.samples)
        reading = _read_samples(files, path, hints)
        reading.notes += notes
        return reading
    if geo_format(path):
        raise FileError(f"{path} is a GEO file. Read it with nickbio.io.read_geo.")
    if (start := read_start(path))[257:262] == b"ustar" and b"\0" in start:
        raise FileError(f"{path} is a tar archive. Unpack it, and name the folder.")
    if start.startswith(b"\x89HDF"):
        return read_tenx([path], hints) if is_tenx_h5(path) else read_h5ad(path)
    if is_matrix(path):
        return read_tenx([path], hints)
    text = table_text(path)
    if is_gct(text):
        return read_gct(path, text, hints)
    table = Table(path, text)
    del text
    if (file := recognise(table)) is not None:
        return _read_samples([file], path, hints, table)
    if is_maxquant(table):
        return read_maxquant(table, hints)
    if (columns := find_long_columns(table, hints)) is not None:
        return read_long_table(table, columns)
    return read_wide_table(table, hints)
