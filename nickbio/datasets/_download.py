"""Cached, atomic downloads."""

import datetime
import hashlib
import json
import logging
import math
import os
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

import platformdirs
import requests
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from .. import io
from .._errors import DownloadError
from ..io._text._bytes import WebPageError

_ADDRESSES = {
    "GEO": "https://ftp.ncbi.nlm.nih.gov/geo",
    "GEO_WEB": "https://www.ncbi.nlm.nih.gov/geo",
    "STRING": "https://stringdb-downloads.org/download",
    "BIOGRID": "https://downloads.thebiogrid.org/Download/BioGRID",
    "INTACT": "https://ftp.ebi.ac.uk/pub/databases/intact",
    "TCGA": "https://raw.githubusercontent.com/OmnesRes/onco_lnc",
}
ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 60

logger = logging.getLogger("nickbio")


class NotServedError(DownloadError):
    """The server answers, but not with the file."""


def cache_dir() -> Path:
    """Give the folder of downloads: `NICKBIO_CACHE` if that is set, or else the user's cache folder.

    Examples
    --------
    >>> nb.datasets.cache_dir().is_absolute()
    True
    """
    return Path(os.environ.get("NICKBIO_CACHE") or platformdirs.user_cache_dir("nickbio")).expanduser().absolute()


def address(service: str, path: str) -> str:
    base = os.environ.get(f"NICKBIO_{service}_URL") or _ADDRESSES[service]
    return f"{base.rstrip('/')}/{path}"


class _StatusError(Exception):
    def __init__(self, response: requests.Response) -> None:
        self.status, self.wait = response.status_code, response.headers.get("Retry-After", "")


def _seconds_asked(retry_after: str) -> float | None:
    """The pause that a server asks for, as a number of seconds or as a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return None if date is None else math.ceil(mktime_tz(date) - time.time())


def _transfer(url: str, target: Path, label: str) -> None:
    timeout = float(os.environ.get("NICKBIO_TIMEOUT") or 60)
    with requests.get(url, stream=True, timeout=timeout, headers={"User-Agent": "nickbio"}) as response:
        if response.status_code != requests.codes.ok:
            raise _StatusError(response)
        # With an encoding, the length is that of other bytes than we receive.
        length = "" if "Content-Encoding" in response.headers else response.headers.get("Content-Length", "")
        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), DownloadColumn())
        progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        with progress, target.open("wb") as file:
            task = progress.add_task(label, total=int(length) if length.isdecimal() else None)
            for chunk in response.iter_content(2**16):
                progress.advance(task, file.write(chunk))


def transfer(url: str, target: Path, label: str) -> None:
    """Copy an address to a file, trying again after faults that may pass."""
    for attempt in range(1, ATTEMPTS + 1):
        pause = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
        try:
            return _transfer(url, target, label)
        except _StatusError as error:
            status = error.status
            fault = f"HTTP {status}"
            # NCBI throttles with 403, and sometimes answers 404 for a file that is there.
            if status == 403 and attempt == ATTEMPTS:
                raise NotServedError(
                    f"The server refused {url} {ATTEMPTS} times ({fault}). It may be limiting requests: try later."
                ) from error
            if status < 500 and status not in {403, 408, 429} and attempt > 1:
                answer = "was not found on" if status in {404, 410} else "was refused by"
                raise NotServedError(f"{url} {answer} the server ({fault}).") from error
            pause = min(max(_seconds_asked(error.wait) or 0, pause), _LONGEST_PAUSE_SECONDS)
        except requests.exceptions.ChunkedEncodingError:
            fault = "the transfer was cut short"
        except (requests.ConnectionError, requests.Timeout) as error:
            # A transfer that stalls midway is reported as a lost connection.
            first_cause = getattr(error.__context__, "__context__", None)
            is_slow = isinstance(error, requests.Timeout) or isinstance(first_cause, TimeoutError)
            fault = "it timed out" if is_slow else "there is no connection"
        except requests.RequestException as error:
            fault = str(error)
        if attempt < ATTEMPTS:
            logger.info("Could not download %s (%s); trying again in %g s.", label, fault, pause)
            time.sleep(pause)
    raise DownloadError(
        f"Could not download {url} in {ATTEMPTS} tries: {fault}. Check the connection, or download the file "
        "another way and give its path."
    )


def fetch(url: str, name: str, *, check: Callable[[Path], object] = io.verify) -> Path:
    """Give the cached file `name`, downloading it first if need be. Only what passes `check` is kept."""
    path = cache_dir() / name
    if path.exists():
        return path
    logger.info("Downloading %s", url)
    with io.atomic_path(path) as temporary:
        transfer(url, temporary, path.name)
        try:
            check(temporary)
        except ValueError as error:
            fault = str(error).replace(str(temporary), url)
            raise (NotServedError if isinstance(error, WebPageError) else DownloadError)(fault) from error
        with temporary.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
    record = {"url": url, "sha256": checksum, "downloaded": datetime.date.today().isoformat()}
    with io.atomic_path(f"{path}.json") as temporary:
        temporary.write_text(json.dumps(record, indent=2), encoding="utf-8")
    return path


def provenance(path: Path) -> dict[str, str]:
    """Give the address, checksum and date of a download; nothing for a file put in the cache by hand."""
    record = Path(f"{path}.json")
    return json.loads(record.read_text(encoding="utf-8")) if record.exists() else {}
