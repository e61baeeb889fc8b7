"""The `nickbio` program."""

import atexit
import gc
import os
import sys
from concurrent.futures import BrokenExecutor
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .._memory import TooLargeError, is_memory_short
from ._command import Command, spread
from ._commands._analyze import analyze
from ._commands._cohorts import cohorts
from ._commands._compare import compare
from ._commands._convert import convert
from ._commands._demo import demo
from ._commands._differential import differential
from ._commands._doctor import doctor
from ._commands._export import export
from ._commands._inspect import inspect
from ._commands._predict import predict
from ._commands._reproduce import reproduce
from ._commands._validate import validate
from ._console import plain_messages, say, with_flags


def _explained(error: Exception) -> str | None:
    """What to tell the user; nothing for a fault of the program's own."""
    if isinstance(error, ValueError | TooLargeError):
        return str(error)
    remedy = "Use fewer genes, samples or --jobs, or give the run more memory."
    if isinstance(error, BrokenExecutor):
        return f"A worker was killed, most likely because the memory ran out. {remedy}"
    # At the limit, whatever comes next fails in its own way: starting a thread, or loading a library.
    if isinstance(error, MemoryError) or (not isinstance(error, OSError) and is_memory_short()):
        detail = f" ({error})" if str(error) else ""
        return f"The memory ran out{detail}. {remedy}"
    return str(error) if isinstance(error, OSError | ImportError) else None


class _Commands(TyperGroup):
    """Turns the library's errors into one message and an exit status."""

    def invoke(self, ctx: Any) -> object:
        try:
            with plain_messages():
                return super().invoke(ctx)
        except (BrokenPipeError, typer.Exit):
            raise  # from --help; typer ends quietly
        except Exception as error:
            if (message := _explained(error)) is None:
                raise
            say(with_flags(f"Error: {message}"), err=True)
            raise typer.Exit(1) from error
        except KeyboardInterrupt:
            say("Stopped. Nothing was written.", err=True)
            raise typer.Exit(130) from None


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_ANALYSES = (analyze, predict, validate, compare, cohorts, differential)
for _command in (demo, inspect, *_ANALYSES, export, convert, reproduce, doctor):
    app.command(cls=Command)(spread(_command, brief=_command in (demo, analyze, validate, compare, cohorts)))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"nickbio {version('nickbio')}")
        raise typer.Exit


@app.callback()
def _program(
    _version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """From expression and an outcome to a validated model, and a test of whether a gene network helps."""


def main() -> None:
    """Run the program."""
    os.environ["MPLBACKEND"] = "agg"
    # A pipe in a narrow encoding must not fail on "β" after the work is done.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Imports and tables make a million lasting objects, and searching them for cycles takes a tenth of a short run.
    gc.set_threshold(2_000_000)
    atexit.register(gc.freeze)
    app(prog_name="nickbio")
