"""Square grids of values side by side, each with a scale of colours of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.colors import Normalize
from matplotlib.transforms import Bbox

from cohortbench.arrays import Floats
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.lettering import wrapped
from cohortbench.report.figures.sheet import MARGIN, Sheet
from cohortbench.report.figures.style import GAP, GREY, LINE, TICK

SHADES = matplotlib.colormaps["cividis"].resampled(24)
ACROSS = 4
BAR = 6.0  # the width of a scale


@dataclass(frozen=True, eq=False)
class Planes:
    """Each has a title, and values whose first row is the lowest. NaN is left blank."""

    planes: Sequence[tuple[str, Floats]]
    side: float = 100.0
    axes: tuple[ChartAxis, ChartAxis] | None = None

    def draw(self, sheet: Sheet) -> None:
        scales = [_scale(values) for _, values in self.planes]
        before = self.axes[1].tick_width + GAP if self.axes else 0.0
        step = before + self.side + BAR + max(scale.tick_width for scale in scales) + 3 * GAP
        for first in range(0, len(self.planes), ACROSS):
            row = self.planes[first : first + ACROSS]
            titles = [wrapped(title, self.side) for title, _ in row]
            top = sheet.bottom + LINE * max(map(len, titles)) + 2 * GAP
            left = sheet.label_beside(self.axes[1].label, top, top + self.side) if self.axes else MARGIN
            for at, (title, (_, values)) in enumerate(zip(titles, row, strict=True)):
                box = Bbox.from_bounds(left + before + at * step, top, self.side, self.side)
                sheet.write(title, box.x0 + self.side / 2, top - GAP / 2 - LINE * len(title) / 2, "center")
                _plane(sheet, box, values, scales[first + at])
                if self.axes:
                    sheet.axes(box, *self.axes)
            if self.axes:
                sheet.label_below(self.axes[0].label, left + before, box.x1)


def _scale(values: Floats) -> ChartAxis:
    known = values[~np.isnan(values)]
    whole = bool((known % 1 == 0).all())
    if not len(known) or math.isclose(known.min(), known.max(), abs_tol=1e-9):
        return ChartAxis.around("", known, whole)
    return ChartAxis("", known.min(), known.max(), whole=whole)


def _plane(sheet: Sheet, box: Bbox, values: Floats, scale: ChartAxis) -> None:
    _shade(sheet, box, SHADES(Normalize(scale.low, scale.high)(values)))
    sheet.line(*box.corners()[[0, 1, 3, 2, 0]].T, color=GREY, linewidth=0.8)
    if np.isnan(values).all():
        sheet.write(["masked"], box.x0 + box.width / 2, box.y0 + box.height / 2, "center")
        return
    bar = Bbox.from_bounds(box.x1 + GAP, box.y0, BAR, box.height)
    _shade(sheet, bar, SHADES(np.arange(SHADES.N)[:, None]))
    for value, text in scale.ticks().items():
        sheet.write([text], bar.x1 + GAP / 2, bar.y1 - scale.share(value) * bar.height, "left", **TICK)


def _shade(sheet: Sheet, box: Bbox, colours: Floats) -> None:
    rows, columns, _ = colours.shape
    x_edges, y_edges = np.linspace(box.x0, box.x1, columns + 1), np.linspace(box.y1, box.y0, rows + 1)
    sheet.boxes(x_edges, y_edges, colours, edgecolors="face", linewidths=0.4)  # the edges hide the seams
