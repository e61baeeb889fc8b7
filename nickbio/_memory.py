"""Refusing work that cannot fit in memory."""

import psutil

_ALWAYS_FITS = 2**27


def require_memory(n_bytes: float, work: str, remedy: str) -> None:
    """Raise `MemoryError`, before anything is allocated, if `work` needs more than is free."""
    if n_bytes < _ALWAYS_FITS:
        return
    free = psutil.virtual_memory().available
    if n_bytes > free:
        raise MemoryError(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
