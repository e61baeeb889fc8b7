"""A second process for the steps that threads cannot share: parsing text, importing and drawing."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

Start = Callable[..., Callable[[], Any]]
"""Takes a function and its arguments, and gives what waits for the result. `partial` does so in this process."""

may_fork: ContextVar[bool] = ContextVar("may_fork", default=False)
"""Set where nickbio is the program, and so knows that no other thread runs."""


def _follow_parent() -> None:
    from multiprocessing import parent_process

    def exit_with_parent() -> None:
        parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def helper_process(n_jobs: int) -> Iterator[Start]:
    """A fork has the imports already; a fresh process would spend on them all that it saves. It writes no file."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from .._parallel import n_workers

    if not (may_fork.get() and sys.platform == "linux" and n_workers(n_jobs) > 1):
        yield partial
        return
    with ProcessPoolExecutor(1, get_context("fork"), _follow_parent) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result
