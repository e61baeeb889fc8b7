"""What a section of the page is made of. All text is plain: the template escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import matplotlib.style
import numpy as np

from ..evaluation import Result
from ..pl._style import Sheet

MAX_TABLE_ROWS = 1000
_SVG_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "nickbio",
    # The browser draws the text, in a font that is no wider than the one it was laid out with.
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
}


@dataclass(frozen=True)
class Figure:
    uri: str
    name: str
    caption: str


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Mapping[str, Sequence[str]]
    text: Sequence[str] = ()
    """The columns that hold words; the others align and sort as numbers."""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns.values(), strict=True))


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    items: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()


def figure(draw: Callable[..., object], result: Result, caption: str) -> Figure:
    """A function of `pl` drawn as SVG, with no display and whatever the user's matplotlib settings."""
    with matplotlib.style.context(["default", _SVG_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        sheet = Sheet(layout="constrained")
        ax = sheet.add_subplot()
        draw(result, ax=ax)
        svg = io.BytesIO()
        sheet.savefig(svg, format="svg", dpi=160, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    uri = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return Figure(uri, ax.get_title("left").replace(r"\$", "$"), caption)


def numbers(values: Iterable[float], form: str = ".3f") -> list[str]:
    return ["" if np.isnan(value) else format(value, form) for value in values]


def ranges(lows: Iterable[float], highs: Iterable[float], form: str = ".3f") -> list[str]:
    return [f"{low:{form}} to {high:{form}}" for low, high in zip(lows, highs, strict=True)]
