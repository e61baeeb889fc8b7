"""Running a command on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config

from ._options import Run

_CONNECT_SECONDS = 10


@contextmanager
def running(run: Run) -> Iterator[dict[str, Any]]:
    """Connect to the cluster, if there is one, and give the verbs' keywords."""
    scheduler, keywords = run.scheduler, run.keywords("scheduler")
    if scheduler is None:
        yield keywords
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("--scheduler needs Dask. Install nickbio with its `dask` extra.") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except OSError as error:
        raise OSError(f"No Dask scheduler answers at {scheduler}. Check the address and that it runs.") from error
    with client, parallel_config(backend="dask"):
        client.wait_for_workers(1)
        yield keywords
