"""A figure at a journal's column width, as PDF, SVG and PNG.

It is laid out as on the page and then reduced as a whole, so that what stays apart there stays apart in print.
"""

import io
import re
import warnings
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_pdf import Op, PdfFile, RendererPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text

from ..pl._style import SMALL, Sheet, in_print
from ._blocks import MISSING_GLYPH, NO_METADATA, STYLE, Figure, title_of

_MM_PER_INCH = 25.4
_ONE_COLUMN, _TWO_COLUMNS = 85 / _MM_PER_INCH, 175 / _MM_PER_INCH
_DPI = 300
_LEAST_POINTS, _POINTS_IN_TWO_COLUMNS = 6, 8
_LEAST_PLOT_SHARE = 0.3


@dataclass(frozen=True)
class Printed:
    title: str
    millimetres: tuple[int, int]
    files: dict[str, bytes]
    """By their ending."""


def _texts(sheet: Sheet) -> list[Text]:
    return [text for text in sheet.findobj(Text) if text.get_visible() and text.get_text()]


def _lay_out(sheet: Sheet) -> None:
    """Twice, since the ticks change with the room that the plot gets."""
    if (engine := sheet.get_layout_engine()) is not None:
        engine.execute(sheet)
        engine.execute(sheet)


def _is_cramped(sheet: Sheet) -> bool:
    """Whether something runs over a side, or the names leave the plot too little room."""
    drawn = sheet.get_tightbbox()
    share = sum(ax.get_position().width for ax in sheet.axes)
    return drawn.x0 < 0 or drawn.x1 > sheet.get_figwidth() or share < _LEAST_PLOT_SHARE


def _fit(sheet: Sheet) -> float:
    """Lay the sheet out for one column if it is legible there, or else for two. Gives the scale to print it at."""
    _lay_out(sheet)
    least = _LEAST_POINTS / min(float(text.get_fontsize()) for text in _texts(sheet))
    scale = _ONE_COLUMN / sheet.get_figwidth()
    if scale < least or _is_cramped(sheet):
        scale = max(least, min(_TWO_COLUMNS / sheet.get_figwidth(), _POINTS_IN_TWO_COLUMNS / SMALL))
        sheet.set_figwidth(_TWO_COLUMNS / scale)
        _lay_out(sheet)
    # The layout makes no room for the length of an upright label.
    drawn = sheet.get_tightbbox()
    if (overhang := max(-drawn.y0, drawn.y1 - sheet.get_figheight())) > 0:
        sheet.set_figheight(sheet.get_figheight() + 2 * overhang + 0.1)
        _lay_out(sheet)
    sheet.set_layout_engine("none")
    return scale


def _png(sheet: Sheet, scale: float) -> bytes:
    file = io.BytesIO()
    sheet.set_dpi(_DPI * scale)
    FigureCanvasAgg(sheet).print_png(file, pil_kwargs={"dpi": (_DPI, _DPI)})
    return file.getvalue()


def _svg(sheet: Sheet, scale: float) -> bytes:
    file = io.BytesIO()
    FigureCanvasSVG(sheet).print_svg(file, metadata=NO_METADATA)
    size = 'width="{:.2f}mm" height="{:.2f}mm"'.format(*sheet.get_size_inches() * scale * _MM_PER_INCH)
    return re.sub(rb'width="[^"]+" height="[^"]+"', size.encode(), file.getvalue(), count=1)


def _pdf(sheet: Sheet, scale: float) -> bytes:
    """As `savefig`, which cannot reduce a page."""
    file, (width, height) = io.BytesIO(), sheet.get_size_inches()
    document = PdfFile(file, metadata={"CreationDate": None})
    document.newPage(width * scale, height * scale)
    document.output(scale, 0, 0, scale, 0, 0, Op.concat_matrix)
    document.width, document.height = width, height  # lines are cut at these, before the reduction
    sheet.set_dpi(72)
    renderer = MixedModeRenderer(sheet, width, height, _DPI, RendererPdf(document, _DPI, height, width))
    sheet.draw(renderer)  # type: ignore[arg-type]
    renderer.finalize()
    document.finalize()
    return file.getvalue()


def _warn_of_missing_letters(sheet: Sheet, families: list[str]) -> None:
    letters = {letter for text in _texts(sheet) for letter in text.get_text() if letter != "\n"}
    for family in families:
        font = get_font(findfont(FontProperties(family=[family])))
        letters = {letter for letter in letters if not font.get_char_index(ord(letter))}
    if letters:
        warnings.warn(
            f"The figures' font lacks {''.join(sorted(letters))!r}, which the PDF and PNG show as boxes. Give those "
            "names labels, or add a font that has them to matplotlib's setting font.family.",
            stacklevel=2,
        )


def printed(figure: Figure) -> Printed:
    # The user's fonts stand in for letters that ours lacks.
    families = list(dict.fromkeys(["sans-serif", *mpl.rcParams["font.family"]]))
    with mpl.rc_context(STYLE), mpl.rc_context({"pdf.fonttype": 42, "font.family": families}):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", MISSING_GLYPH)
            sheet = Sheet(dpi=_DPI)
            FigureCanvasAgg(sheet)
            ax, token = sheet.add_subplot(), in_print.set(True)
            try:
                figure.draw(ax=ax)
            finally:
                in_print.reset(token)
            scale = _fit(sheet)
            files = {"png": _png(sheet, scale), "svg": _svg(sheet, scale), "pdf": _pdf(sheet, scale)}
        _warn_of_missing_letters(sheet, families)
    width, height = sheet.get_size_inches() * scale * _MM_PER_INCH
    return Printed(title_of(ax), (round(width), round(height)), files)
