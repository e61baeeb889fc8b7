"""Which files in a folder nickbio wrote: a hidden record with a line of checksums for each run."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

RECORD = ".nickbio-checksums"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def add_to_record(folder: Path, command: str, checksums: dict[str, str]) -> None:
    # Appending lets several commands write to one folder at once. Without its line a file is only better protected.
    with suppress(OSError), (folder / RECORD).open("a", encoding="utf-8") as record:
        record.write("\n" + json.dumps([command, checksums]))
        record.flush()
        os.fsync(record.fileno())


def recorded(path: Path) -> dict[str, str]:
    """The checksums that nickbio has written under this name, each with its command."""
    versions = {}
    # A command's files lie in its folder, or one level down.
    for folder in path.parents[:2]:
        with suppress(OSError):
            for line in (folder / RECORD).read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):
                    command, checksums = json.loads(line)
                    versions[checksums[path.relative_to(folder).as_posix()]] = command
    return versions
