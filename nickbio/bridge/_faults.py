"""The kind of a fault, which becomes the class of R's error. It follows from where the fault was found."""

import traceback

from ..r._session import RError

# The first that matches counts, in the innermost call that has a match.
_KIND_OF_PLACE = {
    "bridge._arguments.refuse_transposed": "data",
    "bridge._arguments": "argument",
    "bridge._training": "signature",
    "datasets._download": "download",
    "genes": "gene",
    "get._matrices.network": "network",
    "get._matrices": "data",
    "samples._target": "target",
    "io._samples": "sample",
    "io": "file",
    "models._signature": "signature",
    "network": "network",
    "pp._collapse": "gene",
    "pp._network": "network",
    "pp._prepared": "scale",
    "pp._translate": "gene",
    "r._limma._block_codes": "design",
    "stats._enrichment": "gene",
    "stats._outcome": "target",
    "stats._scale": "scale",
    "tl._contrast": "design",
    "tl._design": "design",
    "tl._linear_model._are_counts": "scale",
    "scoring._new_data": "signature",
}


def kind_of(error: Exception) -> str:
    """One of the kinds that `?nick_conditions` lists."""
    if isinstance(error, RError) and error.kind:
        return error.kind
    if isinstance(error, ImportError | MemoryError):
        return "setup" if isinstance(error, ImportError) else "memory"
    if not isinstance(error, ValueError | OSError):
        return "internal"
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = [f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}." for frame in reversed(frames)]
    kinds = [kind for at in places for place, kind in _KIND_OF_PLACE.items() if at.startswith(f"nickbio.{place}.")]
    if isinstance(error, OSError):
        return "download" if "download" in kinds else "file"
    return kinds[0] if kinds else "input"
