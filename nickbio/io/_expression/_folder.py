"""A folder with a file, or a 10x matrix, for each sample."""

import os
import re
from pathlib import Path

from ..._errors import FileError
from ._nanostring import RCC_NAME, read_rcc_files
from ._reading import Reading, Source
from ._sample_files import find_sample_files, read_sample_files
from ._tenx import find_matrices, read_matrices

_DEEPEST = 4
_MOST_FILES = 200_000
_CELL_RANGER_LEVELS = {"outs", "per_sample_outs", "count"}
_WORKING_FOLDER = re.compile(r"^(\.|__MACOSX|SC_\w+_CS$)|_STAR(tmp|genome|pass1)$")
_BESIDE_STAR_COUNTS = re.compile(r"(SJ\.out\.tab|Chimeric\.out\.\w+|Unmapped\.out\.mate\d|\.out\.(bg|wig))(\.gz)?$")


def _files_in(source: Source) -> list[Path]:
    """List the files in natural order (S2 before S10), through links, without hidden ones or the sample table."""
    folder = source.path
    paths: list[Path] = []
    seen = set() if source.samples is None else {os.path.realpath(source.samples.name)}
    for parent, folders, names in os.walk(folder, followlinks=True):
        is_deepest = sum(part not in _CELL_RANGER_LEVELS for part in Path(parent).relative_to(folder).parts) >= _DEEPEST
        folders[:] = [] if is_deepest else sorted(name for name in folders if not _WORKING_FOLDER.search(name))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if (real := os.path.realpath(path)) not in seen and (path.is_file() or not path.exists()):
                seen.add(real)
                paths.append(path)
        if len(paths) > _MOST_FILES:
            raise FileError(f"{folder} holds over {_MOST_FILES:,} files. Name the folder that holds the samples.")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()))


def read_folder(source: Source) -> Reading | None:
    if not source.path.is_dir():
        return None
    paths = _files_in(source)
    if matrices := find_matrices(paths):
        return read_matrices(matrices, source)
    if lanes := [path for path in paths if RCC_NAME.search(path.name)]:
        return read_rcc_files(lanes, source)
    paths = [path for path in paths if not _BESIDE_STAR_COUNTS.search(path.name)] or paths
    files, notes = find_sample_files(source.path, paths, source.samples)
    reading = read_sample_files(files, source)
    reading.notes += notes
    return reading
