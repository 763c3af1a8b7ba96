"""The look of every figure, in colours that colour-blind readers can tell apart. Lengths are in points."""

from typing import Any

# Okabe and Ito's palette, darkest first.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
INK, MUTED, GREY, FAINT = "#1d2730", "#55616c", "#8a939c", "#e6eaee"

WIDTH = 270.0  # a third of the page, and about a journal's column
FONT = "DejaVu Sans"  # comes with matplotlib, so a figure has the same layout on every machine
FONT_SIZE, TICK_SIZE = 9.0, 8.0
LINE = 10.5  # the height of a line of text
GAP = 6.0
TICK: dict[str, Any] = {"size": TICK_SIZE, "color": MUTED}

SETTINGS: dict[str, Any] = {
    "axes.titley": 1.0,  # or matplotlib measures the axes to place a title
    "font.sans-serif": [FONT],
    "font.size": FONT_SIZE,
    "lines.markersize": 4.0,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.fonttype": "none",
    "text.color": INK,
    "text.hinting": "no_hinting",
    "text.parse_math": False,  # a $ in a column's name is text
}
