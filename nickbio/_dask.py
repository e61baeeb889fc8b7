"""Sending a task and its data to each Dask worker once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import Client, WorkerPlugin, get_worker


class _Holder(WorkerPlugin):
    """Unlike scattered data, a plugin is never evicted, and reaches a worker that restarts or joins later."""

    def __init__(self, task: Callable[..., object]) -> None:
        self.task = task


def _run_held(name: str, item: object) -> object:
    return get_worker().plugins[name].task(item)  # type: ignore[attr-defined]


@contextmanager
def held_by_workers(client: Client, task: Callable[[Any], Any]) -> Iterator[Callable[[Any], Any]]:
    """A small stand-in for `task` that runs the worker's own copy."""
    name = f"nickbio-{uuid4().hex}"
    client.register_plugin(_Holder(task), name=name)
    try:
        yield partial(_run_held, name)
    finally:
        client.unregister_worker_plugin(name)
