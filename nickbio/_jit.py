"""Compiling with numba, also where nothing can be written."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
from numba.core.caching import FunctionCache

from ._progress import logger


class _Cache(FunctionCache):
    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):  # a full disk only costs compiling again
            super().save_overload(sig, data)


@cache
def _mention_no_cache() -> None:
    logger.info("Compiled code cannot be saved, so each run starts slowly. Set NUMBA_CACHE_DIR to a writable folder.")


def njit(*, cache: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's decorator, but with `cache` a wish: numba itself fails if it finds no folder to write to."""

    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher: Any = numba.njit(**options)(function)
        if cache:
            try:
                dispatcher._cache = _Cache(function)
            except RuntimeError:
                _mention_no_cache()
        return dispatcher

    return compiled
