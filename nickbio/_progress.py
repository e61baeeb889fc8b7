"""Reporting progress: to progress bars where a caller shows them, and otherwise to the `nickbio` logger."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Display = Callable[[Iterable[Any], str, int], Iterator[Any]]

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
