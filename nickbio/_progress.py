"""Reporting progress: to the `nickbio` logger, and to progress bars where a caller shows them."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Display = Callable[[Iterable[Any], str, int], Iterator[Any]]

display: ContextVar[Display | None] = ContextVar("display", default=None)
_logger = logging.getLogger("nickbio")


def track(items: Iterable[Item], description: str | None, total: int) -> Iterable[Item]:
    """Pass `items` through. Without a description the step is too small to show."""
    if description is None:
        return items
    _logger.info("%s (%d steps)", description, total)
    show = display.get()
    return items if show is None else show(items, description, total)
