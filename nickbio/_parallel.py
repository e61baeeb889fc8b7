"""Running independent tasks through joblib, with results that do not depend on the number of workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TypeVar

import scipy.linalg  # noqa: F401  (loads scipy's BLAS, so that the controller finds it)
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from ._errors import ArgumentError

Item = TypeVar("Item")
Output = TypeVar("Output")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[object]:
    """Keep BLAS to one thread: its threads would compete with ours, and change the last digits."""
    return _thread_pools().limit(limits=1, user_api="blas")


def n_workers(n_jobs: int | None) -> int:
    """The number of tasks that run at once."""
    if n_jobs == 0:
        raise ArgumentError("The number of jobs is 0. Use a positive number, or -1 for all cores.")
    return int(effective_n_jobs(n_jobs))


def _run(task: Callable[[Item], Output], item: Item) -> Output:
    with single_threaded_blas():
        return task(item)


def _shared(task: Callable[[Item], Output]) -> AbstractContextManager[Callable[[Item], Output]]:
    client = getattr(get_active_backend()[0], "client", None)
    if client is None:
        return nullcontext(task)
    from ._dask import held_by_workers

    return held_by_workers(client, task)


def parallel_map(
    task: Callable[[Item], Output], items: Iterable[Item], *, n_jobs: int | None, threads: bool = True
) -> Iterator[Output]:
    """Yield `task(item)` in the order of `items`.

    `task` should be one object that holds the data: a Dask cluster then receives it once.
    `threads` says that it releases the GIL; it is a hint, which `joblib.parallel_config` overrides.
    """
    with single_threaded_blas():
        if n_workers(n_jobs) == 1:
            yield from map(task, items)
            return
        prefer = "threads" if threads else "processes"
        with _shared(task) as shared:
            parallel = Parallel(n_jobs=n_jobs, prefer=prefer, return_as="generator")
            yield from parallel(delayed(_run)(shared, item) for item in items)
