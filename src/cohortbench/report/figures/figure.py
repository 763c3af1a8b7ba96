"""A figure keeps its chart, so the same drawing can be saved as SVG, PDF, TIFF or PNG."""

import io
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any, Literal, Protocol

import matplotlib.style

from cohortbench.report.figures.lettering import one_line
from cohortbench.report.figures.sheet import Sheet
from cohortbench.report.figures.style import SETTINGS

Format = Literal["svg", "pdf", "tiff", "png"]
# No file carries a date, so the same figure is always the same bytes.
_OPTIONS: dict[Format, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(("Date", "Creator", "Format", "Type"))},
    "pdf": {"metadata": {"CreationDate": None}},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
    "png": {},
}
_FOREIGN_LETTERS = r"Glyph \d+ .*missing from|Matplotlib currently does not support"


class Chart(Protocol):
    def draw(self, sheet: Sheet) -> None: ...


@dataclass(frozen=True)
class Figure:
    """`name` is a file name without its ending. The title and caption are no part of the drawing."""

    name: str
    title: str
    caption: str
    chart: Chart

    def saved(self, format: Format, dpi: int = 300) -> bytes:
        """The content of a file. `dpi` matters only to TIFF and PNG."""
        stream = io.BytesIO()
        # The salt gives each figure ids of its own, and "default" sets aside the user's matplotlibrc.
        settings = SETTINGS | {"svg.hashsalt": ascii(self.name)}
        with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", _FOREIGN_LETTERS, UserWarning)
            self.chart.draw(sheet := Sheet())
            sheet.finished().savefig(stream, format=format, dpi=dpi, **_OPTIONS[format])
        if format == "svg":
            return _fit_for_a_page(stream.getvalue().decode(), self.title).encode()
        return stream.getvalue()

    @cached_property
    def svg(self) -> str:
        return self.saved("svg").decode()


def _fit_for_a_page(svg: str, title: str) -> str:
    """Without the groups' ids, which every figure repeats, or the style rule, which would apply to all."""
    rest = re.sub(
        r'(?<=<g) id="[^"]*"|<style[^>]*>[^<]*</style>|(?<=>)\s*\n\s*', "", svg.partition("<svg")[2]
    )
    return f'<svg role="img" aria-label="{escape(one_line(title))}" stroke-linejoin="round"{rest}\n'
