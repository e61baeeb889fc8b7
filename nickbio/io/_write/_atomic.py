"""Replacing files all together or not at all."""

import errno
import os
import shutil
import signal
import stat
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import FrameType

from ..._errors import FileError
from .._text._bytes import StrPath

_ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGXCPU")]


def is_read_only(path: Path) -> bool:
    # The mode counts too, since the superuser has access to everything.
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def check_output(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any long work, an output that is a folder, is read-only or is one of the `inputs`.

    Examples
    --------
    >>> pd.DataFrame({"s1": [1.0]}).to_csv("data.csv")
    >>> nb.io.check_output("data.csv", inputs=["data.csv"])
    Traceback (most recent call last):
    nickbio._errors.FileError: Writing data.csv would overwrite the input data.csv. Choose another output.
    """
    path = Path(path)
    if not path.exists():
        return
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file to write.")
    if not path.is_file():
        raise FileError(f"{path} is a device or a pipe. Name a file to write.")
    for source in filter(None, inputs):
        if Path(source).exists() and path.samefile(source):
            raise FileError(f"Writing {path} would overwrite the input {source}. Choose another output.")
    if is_read_only(path):
        raise PermissionError(f"{path} is read-only. Choose another output, or make it writable.")


@contextmanager
def _finishing_with(clean_up: Callable[[], None]) -> Iterator[None]:
    """Like `finally`, but also when a signal ends the process, which runs no `finally`."""
    previous: dict[int, object] = {}

    def end(number: int, frame: FrameType | None) -> None:
        try:
            clean_up()
        finally:
            if callable(outer := previous[number]):
                outer(number, frame)
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
            os._exit(128 + number)  # a container's first process outlives the signal

    with ExitStack() as stack:
        for number in _ENDING_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            handler: object = signal.getsignal(number)
            # A program's own handler is left in charge.
            if handler is signal.SIG_DFL or getattr(handler, "__code__", None) is end.__code__:
                previous[int(number)] = handler
                stack.callback(signal.signal, number, signal.signal(number, end))
        stack.callback(clean_up)
        yield


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name[-60:]}")


def _duplicate(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # not every file system has links
        shutil.copy2(source, target)


def _sync(path: Path) -> None:
    """Put a file's bytes, or a folder's names, on the disk."""
    if path.is_dir() and os.name == "nt":
        return  # Windows cannot open a folder
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # some network drives cannot sync a folder
            raise
    finally:
        os.close(descriptor)


def _swap(drafts: dict[Path, Path | None]) -> None:
    """Put each draft in its file's place, or remove the file if it has none. A failure puts all back."""
    backups = {path: _hidden_beside(path) for path in drafts if path.exists() and len(drafts) > 1}
    begun: list[Path] = []

    def put_back() -> None:
        changed = [path for path in begun if not ((draft := drafts[path]) and draft.exists())]
        # All the new files go before an old one returns, so that not even a second failure mixes them.
        try:
            for path in changed:
                path.unlink(missing_ok=True)
            for path in filter(backups.__contains__, changed):
                _duplicate(backups[path], path)
        except OSError as error:
            kept = ", ".join(map(str, backups.values()))
            raise OSError(f"The earlier files could not be put back ({error}). They are kept as {kept}.") from error
        begun.clear()
        for backup in backups.values():
            backup.unlink(missing_ok=True)

    with _finishing_with(put_back):
        for written in filter(None, drafts.values()):
            _sync(written)
        for path, backup in backups.items():
            _duplicate(path, backup)
        for path, draft in drafts.items():
            if len(drafts) > 1:
                begun.append(path)
            if draft is None:
                path.unlink(missing_ok=True)
                continue
            if path.exists():
                with suppress(PermissionError):  # nor has every file system modes
                    draft.chmod(stat.S_IMODE(path.stat().st_mode))
            draft.replace(path)
        for folder in {path.parent for path in drafts}:
            _sync(folder)
        begun.clear()


@contextmanager
def atomic_paths(paths: Sequence[Path], *, remove: Iterable[Path] = ()) -> Iterator[list[Path]]:
    """Give a temporary path for each of `paths`. If the block succeeds, all take their places and `remove` goes."""
    for path in paths:
        check_output(path)
    drafts = {target: _hidden_beside(target) for target in map(Path.resolve, paths)}
    new_folders = {folder for path in drafts for folder in path.parents if not folder.exists()}

    def discard() -> None:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        # Several processes may be filling one new folder with single files.
        for folder in sorted(new_folders, reverse=True) if len(drafts) > 1 else ():
            with suppress(OSError):
                folder.rmdir()

    with _finishing_with(discard):
        for path in drafts:
            path.parent.mkdir(parents=True, exist_ok=True)
        yield list(drafts.values())
        _swap({**drafts, **dict.fromkeys(remove)})
        for folder in new_folders:
            _sync(folder.parent)


@contextmanager
def atomic_path(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` only if the block succeeds.

    A file that is replaced keeps its permissions, and a link keeps pointing to it.

    Parameters
    ----------
    path
        The file to write. Its folder is made if need be. The temporary name has the same ending.
    inputs
        Files that must not be overwritten.

    Examples
    --------
    >>> with nb.io.atomic_path("notes.txt") as temporary:
    ...     temporary.write_text("done")
    4
    """
    check_output(path, inputs=inputs)
    with atomic_paths([Path(path)]) as [temporary]:
        yield temporary
