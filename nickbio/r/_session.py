"""The one way into R: rpy2 behind a lock or, when Python runs inside R, a callback into that session."""

import functools
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .._errors import InputError
from ._diagnosis import missing_requirement, rpy2_remedy
from ._wire import Node, decode, encode

# A wheel carries the R package's code inside this one; a checkout keeps it at its top.
_SCRIPT_FOLDERS = (Path(__file__).parent / "scripts", Path(__file__).parents[2] / "r_wrappers/R")
# R is single-threaded: a second thread inside it ends the process.
_LOCK = threading.RLock()
_hosts: list[Callable[[str, Node], Node]] = []


class RError(InputError):
    """An error in R, with its kind if the R package raised it."""

    def __init__(self, message: str, kind: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind or "input"


def ask(service: str, argument: object) -> Any:
    """Run one of the services in `shared-serve.R` on plain values."""
    return _ask(service, encode(argument))


def ask_about(service: str, r_object: object) -> Any:
    """Run one of the services in `shared-serve.R` on an rpy2 object."""
    return _ask(service, {"object": r_object})


@contextmanager
def hosted_by(serve: Callable[[str, Node], Node]) -> Iterator[None]:
    """Send requests to the R session that started this Python."""
    _hosts.append(serve)
    try:
        yield
    finally:
        _hosts.pop()


def _ask(service: str, argument: Node) -> Any:
    with _LOCK:
        reply = _hosts[-1](service, argument) if _hosts else _serve_by_rpy2(service, argument)
    if "error" in reply:
        message, kind = decode(reply["error"]), decode(reply["kind"])
        raise ImportError(message) if kind == "setup" else RError(message, kind)
    for message in decode(reply["warnings"]):
        warnings.warn(f"R: {message}", stacklevel=4)
    return reply["object"] if "object" in reply else decode(reply["value"])


def _serve_by_rpy2(service: str, argument: Node) -> Node:
    robjects, serve = _start_r()
    with robjects.default_converter.context():
        return _from_r(robjects, serve(service, _to_r(robjects.rinterface, argument)))


@functools.cache
def _start_r() -> tuple[ModuleType, Callable[[str, object], object]]:
    if "rpycall" in sys.builtin_module_names:
        raise ImportError(
            "This Python runs inside R, where loading rpy2 would end the session. "
            "Use the R package instead, for example nickbio::nick_limma()."
        )
    if problem := missing_requirement():
        raise ImportError(f"{problem} Then run `nickbio doctor` to check the set-up.")
    library_path = os.environ.get("LD_LIBRARY_PATH")
    try:
        with warnings.catch_warnings():
            # rpy2 warns of variables that R redefines, and of starting in a thread, which the lock allows.
            warnings.filterwarnings("ignore", module="rpy2")
            import rpy2.robjects as robjects
    except Exception as error:
        raise ImportError(f"rpy2 cannot start R ({error}). {rpy2_remedy(str(error))}") from error
    finally:
        # rpy2 adds the system's library folder, from which worker processes would load another libpython.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if library_path is not None:
            os.environ["LD_LIBRARY_PATH"] = library_path

    base = robjects.rinterface.baseenv
    scope = base["new.env"](parent=base)
    folder = next(folder for folder in _SCRIPT_FOLDERS if (folder / "shared-serve.R").is_file())
    for script in folder.glob("shared-*.R"):
        base["sys.source"](str(script), envir=scope)
    return robjects, scope["serve"]


def _to_r(rinterface: ModuleType, value: object) -> Any:
    if isinstance(value, dict):
        items = _to_r(rinterface, list(value.values()))
        items.names = rinterface.StrSexpVector(list(value))
        return items
    if isinstance(value, list):
        return rinterface.baseenv["list"](*(_to_r(rinterface, item) for item in value))
    if isinstance(value, bytearray):
        return rinterface.ByteSexpVector.from_memoryview(memoryview(value))
    return value


def _from_r(robjects: ModuleType, value: Any) -> Any:
    types = robjects.rinterface.RTYPES
    if value.typeof == types.RAWSXP:
        return bytearray(np.asarray(value)) if len(value) else bytearray()
    if value.typeof != types.VECSXP:
        return value[0]
    if value.names is robjects.NULL:
        return [_from_r(robjects, item) for item in value]
    return {
        name: robjects.default_converter.rpy2py(item) if name == "object" else _from_r(robjects, item)
        for name, item in zip(value.names, value, strict=True)
    }
