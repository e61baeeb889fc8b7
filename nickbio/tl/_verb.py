"""The arguments that all verbs on an outcome share, declared once."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

from anndata import AnnData

from ..evaluation import Result
from ._store import stored
from ._study import Request


def verb(work: Callable[..., Result]) -> Callable[..., AnnData | None]:
    """Make `f(adata, target, ..., key_added, copy)` of `work(request, ...)`, with `Request`'s fields as keywords."""
    shared = list(inspect.signature(Request).parameters.values())
    own = list(inspect.signature(work).parameters.values())[1:]
    storing = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=type(default))
        for name, default in [("key_added", work.__name__), ("copy", False)]
    ]
    signature = inspect.Signature([*shared[:2], *own, *shared[2:], *storing], return_annotation=AnnData | None)

    @wraps(work)
    def public(*args: Any, **kwargs: Any) -> AnnData | None:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given = bound.arguments
        request = Request(**{item.name: given.pop(item.name) for item in fields(Request)})
        key, copy = given.pop("key_added"), given.pop("copy")
        return stored(request.adata, key, work(request, **given), copy=copy)

    public.__signature__ = signature  # type: ignore[attr-defined]
    public.__annotations__ = {name: one.annotation for name, one in signature.parameters.items()}
    del public.__wrapped__
    return public
