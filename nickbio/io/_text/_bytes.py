"""Opening a file, whatever its compression, and turning its bytes into text."""

import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer
from isal.igzip_lib import IsalError
from xopen import xopen

from ..._errors import FileError

StrPath = str | os.PathLike[str]

CHUNK_BYTES = 2**20
MAX_BYTES = 2**31
_LONGEST_LINE = 2**28
_DAMAGE = (EOFError, OSError, zlib.error, IsalError, lzma.LZMAError, zipfile.BadZipFile)
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*(?><\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype html|html|head|body)\b", re.I)
_NOT_DATA = re.compile(r"__MACOSX|README|_negative\.|\.DS_Store|/$", re.I)


def _encoding(data: bytes) -> str:
    # The settings make validity alone decide: identifiers and numbers do not read like any language.
    return charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"],
        preemptive_behaviour=False,
    )[0].encoding


def _as_text(data: bytes, encoding: str = "") -> str:
    return data.decode(encoding or _encoding(data), "backslashreplace").removeprefix("\ufeff")


def is_workbook(path: StrPath) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _choose_member(archive: zipfile.ZipFile, wanted: str | None) -> str:
    members = [name for name in archive.namelist() if not _NOT_DATA.search(name)]
    chosen = [name for name in members if wanted.lower() in name.lower()] if wanted else []
    if wanted in members:
        return str(wanted)
    if len(members) == 1 or len(chosen) == 1:
        return (chosen or members)[0]
    raise FileError(
        f"{archive.filename} holds {len(members)} files ({', '.join(members[:5])}). Unpack it and name the one to read."
    )


@contextmanager
def _open(path: StrPath, member: str | None) -> Iterator[IO[bytes]]:
    if not Path(path).exists():
        raise FileNotFoundError(f"There is no file {path}. Check the path.")
    if Path(path).is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file in it.")
    try:
        with ExitStack() as stack:
            file = stack.enter_context(Path(path).open("rb"))
            # Without its name, so that xopen tells the compression by content.
            raw = stack.enter_context(open(file.fileno(), "rb", closefd=False))
            if raw.peek(4).startswith(b"PK\x03\x04") and not is_workbook(path):
                archive = stack.enter_context(zipfile.ZipFile(raw))
                archive.filename = str(path)
                yield stack.enter_context(archive.open(_choose_member(archive, member)))
            else:
                yield stack.enter_context(xopen(raw, "rb", threads=0))
    except _DAMAGE as error:  # type: ignore[misc]  # isal's stub calls its error an instance
        # gzip and bzip2 report damage as an OSError; the system's own errors have a number.
        if isinstance(error, OSError) and error.errno is not None:
            raise
        fault = "is truncated: its gzip or other compressed stream stops early"
        if not isinstance(error, EOFError):
            fault = f"is truncated or corrupt ({error})"
        raise FileError(f"{path} {fault}. Download or copy it again.") from error


class WebPageError(FileError):
    """A page where data should be."""


def read_start(path: StrPath, *, member: str | None = None) -> bytes:
    """Read enough of a file to tell its format, and refuse what is no data at all."""
    with _open(path, member) as stream:
        start = stream.read(2**16)
    if not start.strip():
        raise FileError(f"{path} is an empty file. Download or export it again.")
    if _HTML.match(start[:4096]):
        raise WebPageError(
            f"{path} is an HTML page instead of data: a server's error or sign-in page was saved in its "
            "place. Download the file again, with a browser if need be."
        )
    return start


def text_start(path: StrPath, *, member: str | None = None) -> str:
    return _as_text(read_start(path, member=member))


def _pieces(path: StrPath, member: str | None, megabytes: int = 1) -> Iterator[bytes]:
    read_start(path, member=member)
    with _open(path, member) as stream:
        while chunk := stream.read(megabytes * CHUNK_BYTES):
            rest = stream.readline(_LONGEST_LINE)
            if len(rest) == _LONGEST_LINE:
                raise FileError(f"{path} has a line of over 256 MB, so it is not a table. Check the file.")
            yield chunk + rest


def read_chunks(path: StrPath, *, member: str | None = None, megabytes: int = 1) -> Iterator[bytes]:
    """Stream a file as UTF-8, in pieces that end where a line does. The whole file has one encoding."""
    encoding = ""
    for chunk in _pieces(path, member, megabytes):
        if not chunk.isascii():
            encoding = encoding or _encoding(chunk)
            chunk = _as_text(chunk, encoding).encode()
        yield chunk


def read_lines(path: StrPath, *, member: str | None = None) -> Iterator[tuple[int, str]]:
    """Stream the lines that hold anything, with their numbers."""
    number = 0
    for chunk in read_chunks(path, member=member):
        for line in chunk.decode().removesuffix("\n").split("\n"):
            number += 1
            if line and not line.isspace():
                yield number, line.removesuffix("\r")


def read_text(path: StrPath) -> str:
    data = bytearray()
    for chunk in _pieces(path, None):
        data += chunk
        if len(data) > MAX_BYTES:
            raise FileError(
                f"{path} holds over {MAX_BYTES // 2**30} GB of text, the limit for a table. "
                "Store expression of that size as .h5ad."
            )
    text = _as_text(bytes(data))
    if "\0" in text:
        raise FileError(f"{path} is not a text table or an .xlsx workbook. Save it as CSV, TSV or .xlsx.")
    return text


def verify(path: StrPath) -> None:
    """Raise a `ValueError` if a file is empty, an HTML page, or a damaged gzip or zip archive.

    Examples
    --------
    >>> pd.DataFrame({"s1": [1.0]}).to_csv("table.csv.gz")
    >>> nb.io.verify("table.csv.gz")
    """
    members: list[str | None] = [None]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if not _NOT_DATA.search(name)]
    for member in members:
        for _ in _pieces(path, member):
            pass
