"""What a section of the page is made of. All text is plain: the template escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import matplotlib.style
from matplotlib.backends.backend_svg import FigureCanvasSVG

from ..evaluation import Result
from ..pl._style import Sheet

MAX_TABLE_ROWS = 100_000
_ROWS_WITHOUT_SCRIPTS = 100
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
    file_name: str
    caption: str


@dataclass(frozen=True)
class Table:
    """The first column names the rows, and stays in view."""

    caption: str
    columns: Mapping[str, Sequence[str]]
    text: Sequence[str] = ()
    """The columns that hold words, and are searched; the others align and sort as numbers."""
    order: str | None = "as listed"
    """How the rows come until they are sorted, which no caption may say. With `None` they cannot be."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """What the columns mean."""
    absent: str = ""
    """Why a search may find nothing."""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """Those that are written as HTML."""
        end = None if self.order is None else _ROWS_WITHOUT_SCRIPTS
        return list(zip(*(cells[:end] for cells in self.columns.values()), strict=True))

    @property
    def further_cells(self) -> list[Sequence[str]]:
        """The other rows, by column, which the page's script shows on demand."""
        start = len(self.rows)
        return [cells[start:MAX_TABLE_ROWS] for cells in self.columns.values()]

    @property
    def wordy(self) -> bool:
        return any(len(cell) > 30 for name in self.text for cell in self.columns.get(name, [])[:_ROWS_WITHOUT_SCRIPTS])

    @property
    def n_rows(self) -> int:
        return len(next(iter(self.columns.values())))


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
        sheet = Sheet(dpi=300)
        canvas, ax, svg = FigureCanvasSVG(sheet), sheet.add_subplot(), io.BytesIO()
        draw(result, ax=ax)
        # `savefig` would draw everything twice.
        canvas.print_svg(svg, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    uri = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return Figure(uri, ax.get_title("left").replace(r"\$", "$"), getattr(draw, "func", draw).__name__, caption)


def listed(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def quoted(names: Iterable[str]) -> str:
    return listed([f"“{name}”" for name in names])


def numbers(values: Iterable[float], form: str = ".3f") -> list[str]:
    return [format(value, form) if value == value else "" for value in values]


def ranges(lows: Iterable[float], highs: Iterable[float], form: str = ".3f") -> list[str]:
    return [f"{low:{form}} to {high:{form}}" if low == low else "" for low, high in zip(lows, highs, strict=True)]
