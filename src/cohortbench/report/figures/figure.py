"""Figures as SVG, in one style and in colours that colour-blind readers can tell apart."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cycler import cycler

if TYPE_CHECKING:
    import matplotlib.figure

# Okabe and Ito's palette, darkest first.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cohortbench",
    "text.parse_math": False,  # a $ in a column's name is text
}


@dataclass(frozen=True)
class Figure:
    """`name` is a file name without its ending."""

    name: str
    title: str
    caption: str
    svg: str


def drawn(
    name: str,
    title: str,
    caption: str,
    draw: Callable[["matplotlib.figure.Figure"], None],
    inches: tuple[float, float] = (4.6, 3.6),
) -> Figure:
    import matplotlib.figure  # slow to import, and most reports draw nothing with it

    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        canvas = matplotlib.figure.Figure(figsize=inches, layout="constrained")
        draw(canvas)
        stream = io.StringIO()
        canvas.savefig(stream, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Figure(name, title, caption, stream.getvalue())
