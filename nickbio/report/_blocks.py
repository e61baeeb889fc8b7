"""What a section of the page is made of. All text is plain: the template escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG

from ..evaluation import Result
from ..genes._recognise import recognise
from ..genes._table import column
from ..pl._style import Sheet

MAX_TABLE_ROWS = 100_000
_ROWS_WITHOUT_SCRIPTS = 100
# Elsewhere the function's name says what the figure shows.
_FILE_NAMES = {"null": "network_test", "forest": "cohorts", "weights": "gene_weights", "flow": "sample_flow"}
MISSING_GLYPH = "Glyph .* missing from|Matplotlib currently does not support"
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
STYLE: dict[Any, object] = {
    # `matplotlib.style` would first read every style sheet. The backend is no part of a style.
    **{name: value for name, value in mpl.rcParamsDefault.items() if name not in ("backend", "interactive")},
    "svg.fonttype": "none",
    "svg.hashsalt": "nickbio",
    # The browser draws the text, in a font that is no wider than the one it was laid out with.
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
}


@dataclass(frozen=True)
class Figure:
    draw: partial[object]
    """Takes `ax`."""
    file_name: str
    caption: str

    def image(self) -> tuple[str, str]:
        """The SVG's address and its title, drawn with no display and whatever the user's matplotlib settings."""
        with mpl.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", MISSING_GLYPH)
            sheet = Sheet(dpi=300)
            canvas, ax, svg = FigureCanvasSVG(sheet), sheet.add_subplot(), io.BytesIO()
            self.draw(ax=ax)
            # `savefig` would draw everything twice.
            canvas.print_svg(svg, metadata=NO_METADATA)
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode(), title_of(ax)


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
    of_genes: bool = False
    """The rows are genes, which a search also finds by their other names."""
    in_full: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a file, the columns whose cells the page shortens."""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """Those that are written as HTML."""
        end = None if self.order is None else _ROWS_WITHOUT_SCRIPTS
        return list(zip(*(cells[:end] for cells in self.columns.values()), strict=True))

    @property
    def further_cells(self) -> list[Sequence[str]]:
        """The other rows, by column, which the page's script shows on demand. Numbers are joined, to save room."""
        further = {name: cells[_ROWS_WITHOUT_SCRIPTS:MAX_TABLE_ROWS] for name, cells in self.columns.items()}
        return [cells if name in self.text else "|".join(cells) for name, cells in further.items()]

    @property
    def other_names(self) -> str:
        """For each row its gene's symbol, earlier symbols and aliases, with a bar between rows."""
        ids = self.columns["Gene"][:MAX_TABLE_ROWS]
        known, lines = recognise(tuple(dict.fromkeys(ids))), []
        symbols, previous, aliases = map(column, ("symbol", "previous", "alias"))
        for name in ids:
            row, kind, _ = known.get(name, (name, "", 0))
            names = []
            if isinstance(row, int):
                names = [symbols[row], previous[row], aliases[row]]
                if kind == "mouse_ensembl":
                    names.append(column("mouse_symbol")[row])
            lines.append(" ".join([other for other in names if other and other != name]))
        return "|".join(lines)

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
    """A function of `pl`, to be drawn for the page or for print."""
    name = getattr(draw, "func", draw).__name__
    return Figure(partial(draw, result), _FILE_NAMES.get(name, name), caption)


def title_of(ax: Axes) -> str:
    return ax.get_title("left").replace(r"\$", "$")


def listed(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def quoted(names: Iterable[str]) -> str:
    return listed([f"“{name}”" for name in names])


def numbers(values: Iterable[float], form: str = ".3f") -> list[str]:
    return [format(value, form) if value == value else "" for value in values]


def ranges(lows: Iterable[float], highs: Iterable[float], form: str = ".3f") -> list[str]:
    return [f"{low:{form}} to {high:{form}}" if low == low else "" for low, high in zip(lows, highs, strict=True)]
