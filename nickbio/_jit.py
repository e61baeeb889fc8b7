"""Compiling with numba, which is loaded at the first call, also where nothing can be written."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial, update_wrapper
from typing import Any

from ._progress import logger


@cache
def _mention_no_cache() -> None:
    logger.info("Compiled code cannot be saved, so each run starts slowly. Set NUMBA_CACHE_DIR to a writable folder.")


class _Compiled:
    """Stands in for numba's dispatcher, in Python and in other compiled functions."""

    def __init__(self, function: Callable[..., Any], *, cache: bool, options: dict[str, Any]) -> None:
        self.py_func, self._wants_cache, self._options = function, cache, options
        update_wrapper(self, function)

    @cached_property
    def _dispatcher(self) -> Any:
        import numba
        from numba.core.caching import FunctionCache

        class Cache(FunctionCache):
            def save_overload(self, sig: object, data: object) -> None:
                with suppress(OSError):  # a full disk only costs compiling again
                    super().save_overload(sig, data)

        dispatcher: Any = numba.njit(**self._options)(self.py_func)
        if self._wants_cache:
            try:
                dispatcher._cache = Cache(self.py_func)
            except RuntimeError:
                _mention_no_cache()
        return dispatcher

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return self._dispatcher(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._dispatcher, name)

    def __reduce__(self) -> str:
        return self.py_func.__qualname__


def njit(*, cache: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's decorator, but with `cache` a wish: numba itself fails if it finds no folder to write to."""
    return partial(_Compiled, cache=cache, options=options)
