"""Refusing work that cannot fit in memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_ALWAYS_FITS = 2**27
_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For each controller: the limit, the use, and the prefix of the statistics. Version 2 names no controller.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


class TooLargeError(MemoryError):
    """Work that was refused before the memory ran out."""


def _left_in_cgroups() -> Iterator[int]:
    """Containers and most batch systems set their limit on our control group or one above it."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit, use, prefix = _CGROUP_FILES[controller]
        group = Path(name.lstrip("/"))
        for folder in (_CGROUPS / controller / part for part in (group, *group.parents)):
            with suppress(OSError, ValueError):  # not visible from here, or "max"
                left = int((folder / limit).read_text())
                with suppress(OSError):
                    left -= int((folder / use).read_text())
                    statistics = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    left += sum(int(statistics.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
                yield left


def _left_to_process() -> Iterator[int]:
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    if hasattr(process, "rlimit"):
        for kind, n_bytes in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - n_bytes
    # Slurm may enforce its limit, given in MiB, by watching the job.
    if (granted := os.environ.get("SLURM_MEM_PER_NODE", "")).isdecimal() and int(granted):
        yield int(granted) * 2**20 - used.rss


def free_memory() -> int:
    """The bytes that this process can still take, within the limits of its machine, container and job."""
    import psutil

    return max(0, min(psutil.virtual_memory().available, *_left_in_cgroups(), *_left_to_process(), 2**63))


def is_memory_short() -> bool:
    return free_memory() < _ALWAYS_FITS


def require_memory(n_bytes: float, work: str, remedy: str) -> None:
    """Raise `MemoryError`, before anything is allocated, if `work` needs more than is free."""
    if n_bytes >= _ALWAYS_FITS and n_bytes > (free := free_memory()):
        raise TooLargeError(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
