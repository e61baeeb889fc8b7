"""What a section of the page is made of. All text is plain: the template escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_svg import FigureCanvasSVG

from ..evaluation import Result
from ..genes._recognise import recognise
from ..genes._table import column
from ..pl._style import Sheet

MAX_TABLE_ROWS = 100_000
_ROWS_WITHOUT_SCRIPTS = 100
# Elsewhere the function's name says what the figure shows.
_FILE_NAMES = {"null": "network_test", "forest": "cohorts", "weights": "gene_weights", "flow": "sample_flow"}
_SVG_STYLE: dict[Any, object] = {
    # `matplotlib.style` would first read every style sheet. The backend is no part of a style.
    **{name: value for name, value in mpl.rcParamsDefault.items() if name not in ("backend", "interactive")},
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
    of_genes: bool = False
    """The rows are genes, which a search also finds by their other names."""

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
    """A function of `pl` drawn as SVG, with no display and whatever the user's matplotlib settings."""
    with mpl.rc_context(_SVG_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        sheet = Sheet(dpi=300)
        canvas, ax, svg = FigureCanvasSVG(sheet), sheet.add_subplot(), io.BytesIO()
        draw(result, ax=ax)
        # `savefig` would draw everything twice.
        canvas.print_svg(svg, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    uri = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    name = getattr(draw, "func", draw).__name__
    return Figure(uri, ax.get_title("left").replace(r"\$", "$"), _FILE_NAMES.get(name, name), caption)


def listed(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def quoted(names: Iterable[str]) -> str:
    return listed([f"“{name}”" for name in names])


def numbers(values: Iterable[float], form: str = ".3f") -> list[str]:
    return [format(value, form) if value == value else "" for value in values]


def ranges(lows: Iterable[float], highs: Iterable[float], form: str = ".3f") -> list[str]:
    return [f"{low:{form}} to {high:{form}}" if low == low else "" for low, high in zip(lows, highs, strict=True)]
