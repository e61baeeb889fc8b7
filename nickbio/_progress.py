"""Reporting progress: to progress bars where a caller shows them, and otherwise to the `nickbio` logger."""

import logging
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Display(Protocol):
    def __call__(self, items: Iterable[Item], description: str, total: int, /) -> Iterator[Item]: ...


display: ContextVar[Display | None] = ContextVar("display", default=None)
logger = logging.getLogger("nickbio")


def track(items: Iterable[Item], description: str | None, total: int) -> Iterable[Item]:
    """Pass `items` through. Without a description the step is too small to show."""
    if description is None:
        return items
    if show := display.get():
        return show(items, description, total)
    logger.info("%s ...", description)
    return items
