"""Figures for R: as pixels, or saved to a file."""

import inspect
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from .. import get
from .._errors import ArgumentError
from ..io import atomic_path
from ._arguments import as_python_types, attach_columns

_DPI = 200


def draw(name: str, arguments: dict[str, Any]) -> dict[str, object] | None:
    """Call a `pl` function on `arguments["result"]`, and give its pixels unless there is a `file` to save."""
    # Only figures should pay for these imports.
    import matplotlib.pyplot as plt

    from .. import pl

    if name not in dir(pl):
        raise ArgumentError(f"There is no figure {name!r}. Choose from: {', '.join(dir(pl))}.")
    function = getattr(pl, name)
    file = arguments.pop("file", None)
    if "result" not in arguments:
        raise ArgumentError("The argument 'result' is missing.")
    arguments["source"] = result = arguments.pop("result")
    if ".columns" in arguments:
        samples = AnnData(obs=pd.DataFrame(index=result.scores["sample"].to_numpy()))
        attach_columns(samples, arguments)
        get.store(samples, "result", result)
        arguments |= {"source": samples, "key": "result"}

    figure = function(**as_python_types(arguments, inspect.signature(function).parameters)).figure
    plt.close(figure)
    if file is not None:
        with atomic_path(file) as draft:
            figure.savefig(draft, dpi=_DPI, bbox_inches="tight")
        return None
    png = BytesIO()
    figure.savefig(png, format="png", dpi=_DPI, bbox_inches="tight", facecolor="white")
    png.seek(0)
    rgba = np.round(plt.imread(png) * 255).astype(np.uint8)
    return {"pixels": rgba.view(np.int32).ravel(), "height": rgba.shape[0], "width": rgba.shape[1]}
