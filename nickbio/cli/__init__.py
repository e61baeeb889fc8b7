"""The command line: one module a command, each importing the library only when it runs."""

from ._app import app, main

__all__ = ["app", "main"]
