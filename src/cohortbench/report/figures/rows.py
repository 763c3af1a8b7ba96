"""Charts with a labelled row for each item: intervals, or bars."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from cohortbench.arrays import Floats
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.curves import STROKES, Series, draw_key
from cohortbench.report.figures.lettering import widest, wrapped
from cohortbench.report.figures.sheet import MARGIN, Sheet, overhang
from cohortbench.report.figures.style import COLOURS, GAP, LINE, MUTED, WIDTH

LABEL_WIDTH = 103.0


@dataclass(frozen=True)
class ChartRow:
    """`text` is printed at the row's end."""

    label: str
    value: float
    text: str = ""
    interval: tuple[float, float] | None = None
    colour: str = COLOURS[0]
    hollow: bool = False


@dataclass(frozen=True)
class Intervals:
    """A point and its interval for each row, and a dotted line at `reference`."""

    x: ChartAxis
    rows: Sequence[ChartRow]
    reference: float | None = None
    wider: float = 0.0  # room for long labels

    def draw(self, sheet: Sheet) -> None:
        axes, middles, values = _frame(sheet, self, 10, self.wider)
        colours = [row.colour for row in self.rows]
        ends = [row.interval or (row.value, row.value) for row in self.rows]
        low, high = np.clip(ends, self.x.low, self.x.high).T
        axes.hlines(middles, low, high, colors=colours, linewidth=1.8, capstyle="round", clip_on=False)
        fills = ["white" if row.hollow else row.colour for row in self.rows]
        axes.scatter(values, middles, 40, fills, edgecolors=colours, linewidths=1.2, clip_on=False, zorder=3)


@dataclass(frozen=True)
class Bars:
    """A bar from zero for each row, and a dotted line at `reference`. `key` explains them."""

    x: ChartAxis
    rows: Sequence[ChartRow]
    reference: float | None = None
    key: Sequence[Series] = ()

    def draw(self, sheet: Sheet) -> None:
        axes, middles, values = _frame(sheet, self, padding=4)
        axes.hlines(middles, 0, values, colors=[row.colour for row in self.rows], linewidth=9, zorder=1)
        draw_key(sheet, self.key, LABEL_WIDTH, sheet.bottom + GAP, WIDTH - MARGIN - LABEL_WIDTH)


def row_axes(
    sheet: Sheet,
    x: ChartAxis,
    labels: Sequence[str],
    padding: float,
    texts: Sequence[str] = (),
    bold: Collection[str] = (),
    wider: float = 0.0,
) -> tuple[Axes, Floats]:
    """Axes with `labels` to their left and `texts` to their right, and the middle of each row."""
    lines = [wrapped(label, LABEL_WIDTH + 0.8 * wider, bold=bool(bold)) for label in labels]
    heights = np.array([LINE * len(each) + padding for each in lines])
    middles = MARGIN + heights.cumsum() - heights / 2
    left = MARGIN + max(widest(chain(*lines), bold=bool(bold)) + GAP, overhang(x))
    right = WIDTH + wider - MARGIN - max(widest(texts) + 1.5 * GAP, overhang(x))
    for label, each, middle in zip(labels, lines, middles, strict=True):
        sheet.write(each, left - GAP, middle, "right", weight="bold" if label in bold else "normal")
    for text, middle in zip(texts, middles, strict=False):
        sheet.write([text], WIDTH + wider - MARGIN, middle, "right")
    axes = sheet.axes(Bbox.from_extents(left, MARGIN, right, MARGIN + heights.sum()), x)
    sheet.label_below(x.label, left, right)
    return axes, middles


def _frame(
    sheet: Sheet, chart: Intervals | Bars, padding: float, wider: float = 0.0
) -> tuple[Axes, Floats, Floats]:
    """The axes, the middle of each row, and each row's value, held within the axis."""
    x, rows = chart.x, chart.rows
    axes, middles = row_axes(
        sheet, x, [row.label for row in rows], padding, [row.text for row in rows], wider=wider
    )
    if chart.reference is not None:
        axes.axvline(chart.reference, color=MUTED, clip_on=False, zorder=1.5, **STROKES["dotted"])
    return axes, middles, np.clip([row.value for row in rows], x.low, x.high)
