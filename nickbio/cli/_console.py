"""What the commands show: sentences, warnings and progress bars."""

import ast
import logging
import os
import re
import shlex
import shutil
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

import typer

from .._progress import display, logger

if TYPE_CHECKING:
    from ..notes import Note

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Quoted text is the user's own. An apostrophe, as in "the model's", opens no quotation.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")(?!\w)"""
_OPTION = rf"(?<![^\s(])`(?P<option>\w+(?:=(?:{_QUOTED}|[^`]+))?)`(?![\w/]|\.\w)"
_LEAD = re.compile(r"  - |(?=.{11} \S)[A-Z]\w+: +")
"""A bullet, or a label of the summary, beside which a long line is wrapped."""
_Item = TypeVar("_Item")

flags_shown: ContextVar[dict[str, str]] = ContextVar("flags_shown")
verbose: ContextVar[bool] = ContextVar("verbose", default=True)
"""Whether the steps are shown. It is off only in a command that has `--verbose`, and was not given it."""


def as_flag(option: str) -> str:
    """Spell the library's `keyword` or `keyword=value` as the running command's flag, or as nothing if it has none."""
    keyword, _, value = option.partition("=")
    if option == "network_key=False":
        keyword, value = "network", "none"
    if (flag := flags_shown.get({}).get(keyword)) is None:
        return ""
    if value in ("", "True"):
        return flag
    if value == "False":
        return f"{flag} none" if keyword in ("groups", "batch") else f"--no-{flag[2:]}"
    if re.fullmatch(_QUOTED, value):
        value = ast.literal_eval(value)
    return f"{flag} {shlex.quote(value)}"


def with_flags(message: str) -> str:
    """Spell as flags the options in an error or a log line, which unlike a note have no record."""
    return re.sub(f"{_QUOTED}|{_OPTION}", lambda one: as_flag(one["option"] or "") or one[0], message)


def say(text: str = "", *, err: bool = False) -> None:
    """Print text as text. It is wrapped only for a terminal, so that logs stay easy to search."""
    for line in _CONTROL_CHARACTERS.sub("?", text).split("\n"):
        # A command to copy stays on one line.
        if (sys.stderr if err else sys.stdout).isatty() and not line.startswith("  nickbio "):
            width = min(shutil.get_terminal_size().columns, 110)
            indent = " " * len(lead[0]) if (lead := _LEAD.match(line)) else ""
            line = textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
        try:
            typer.echo(line, err=err)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. The work goes on.
            os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


def conclude(notes: Iterable["Note"], answer: str, written: str) -> None:
    """The `answer` holds the warnings."""
    if verbose.get():
        steps = [f"  - {note.words(as_flag)}" for note in notes if note.weight != "warning"]
        say("\n".join(["The data", *steps, ""]))
    say(f"{answer}\n{written}")


def _progress_bar(items: Iterable[_Item], description: str, total: int) -> Iterator[_Item]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield from bar.track(items, total, description=description)


def _progress_line(items: Iterable[_Item], description: str, _total: int) -> Iterator[_Item]:
    if verbose.get():
        say(f"{description} ...", err=True)
    return iter(items)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(with_flags(record.getMessage()), err=True)


@contextmanager
def plain_messages() -> Iterator[None]:
    """Show progress, as bars on a terminal, and show warnings without their source lines."""
    with ExitStack() as stack, warnings.catch_warnings():
        stack.callback(display.reset, display.set(_progress_bar if sys.stderr.isatty() else _progress_line))
        handler = _Handler()
        stack.callback(logger.removeHandler, handler)
        stack.callback(logger.setLevel, logger.level)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        warnings.showwarning = lambda message, *_, **__: say(with_flags(f"Warning: {message}"), err=True)
        # Repeated ids are averaged, and the steps say so.
        warnings.filterwarnings("ignore", "Variable names are not unique")
        yield
