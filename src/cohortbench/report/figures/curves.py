"""Charts of lines and points: one plot with its key, or small panels that share their axes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.lettering import wrapped
from cohortbench.report.figures.sheet import MARGIN, Sheet, overhang
from cohortbench.report.figures.style import COLOURS, GAP, LINE, WIDTH

PLOT_HEIGHT = 180.0
PANEL_WIDTH, PANEL_HEIGHT, SMALL_HEIGHT = 135.0, 120.0, 90.0
SAMPLE = 18.0  # the length of a line in the key
STROKES: dict[str, dict[str, Any]] = {
    "solid": {"linewidth": 1.6},
    "thin": {"linewidth": 1.0, "markersize": 3.0},
    "dashed": {"linewidth": 1.3, "dashes": (3.5, 1.8)},
    "dotted": {"linewidth": 1.1, "dashes": (1.4, 2.0)},
    "none": {"linestyle": "none"},
}


@dataclass(frozen=True, eq=False)
class Series:
    """`marker` is one of matplotlib's. `spread` holds the low and high ends of a bar through each point."""

    label: str
    x: ArrayLike
    y: ArrayLike
    colour: str = COLOURS[0]
    stroke: Literal["solid", "thin", "dashed", "dotted", "none"] = "solid"
    marker: str = ""
    spread: tuple[ArrayLike, ArrayLike] | None = None
    size: float | None = None  # of the marker
    opacity: float = 1.0
    banded: bool = False  # the spread is drawn as a band

    @property
    def style(self) -> dict[str, Any]:
        look = {"color": self.colour, "marker": self.marker, "alpha": self.opacity}
        return look | STROKES[self.stroke] | ({"markersize": self.size} if self.size else {})


@dataclass(frozen=True)
class Curves:
    """The first series lies on top. Those with a label are in the key."""

    x: ChartAxis
    y: ChartAxis
    series: Sequence[Series]

    def draw(self, sheet: Sheet) -> None:
        top, bottom = GAP, GAP + PLOT_HEIGHT
        left = sheet.label_beside(self.y.label, top, bottom) + self.y.tick_width + GAP
        right = WIDTH - MARGIN - overhang(self.x)
        _plot(sheet.axes(Bbox.from_extents(left, top, right, bottom), self.x, self.y), self.series)
        sheet.label_below(self.x.label, left, right)
        draw_key(sheet, self.series, left, sheet.bottom + GAP, right - left)


@dataclass(frozen=True)
class Panels:
    """`panels` holds the series under each title. Their one key takes the place after the last."""

    x: ChartAxis
    y: ChartAxis
    panels: Mapping[str, Sequence[Series]]
    across: int
    key_title: str

    def draw(self, sheet: Sheet) -> None:
        titles = [wrapped(title, PANEL_WIDTH) for title in self.panels]
        above = LINE * max(map(len, titles)) + GAP
        step_x = self.y.tick_width + GAP + PANEL_WIDTH + overhang(self.x) + GAP
        step_y = above + PANEL_HEIGHT + LINE + 2 * GAP
        height = step_y * (len(titles) // self.across + 1)
        left = sheet.label_beside(self.y.label, 0, height) + self.y.tick_width + GAP

        def box(at: int) -> Bbox:
            row, column = divmod(at, self.across)
            return Bbox.from_bounds(left + column * step_x, above + row * step_y, PANEL_WIDTH, PANEL_HEIGHT)

        for at, (title, series) in enumerate(zip(titles, self.panels.values(), strict=True)):
            place = box(at)
            sheet.write(title, place.x0 + PANEL_WIDTH / 2, place.y0 - above / 2, "center")
            _plot(sheet.axes(place, self.x, self.y), series)
        spare = box(len(titles))
        title = wrapped(self.key_title, PANEL_WIDTH)
        sheet.write(title, spare.x0, spare.y0 + LINE * len(title) / 2, "left")
        every = [each for series in self.panels.values() for each in series]
        draw_key(sheet, every, spare.x0, spare.y0 + LINE * len(title) + GAP, PANEL_WIDTH)
        sheet.label_below(self.x.label, left, box(self.across - 1).x1)


@dataclass(frozen=True)
class Multiples:
    """Panels that share their upright axis, each over an axis of its own."""

    y: ChartAxis
    panels: Sequence[tuple[ChartAxis, Sequence[Series]]]
    across: int

    def draw(self, sheet: Sheet) -> None:
        titles = [wrapped(x.label, PANEL_WIDTH) for x, _ in self.panels]
        step_x = self.y.tick_width + PANEL_WIDTH + 4 * GAP
        step_y = SMALL_HEIGHT + LINE * (1 + max(map(len, titles))) + 3 * GAP
        height = step_y * math.ceil(len(titles) / self.across)
        left = sheet.label_beside(self.y.label, 0, height) + self.y.tick_width + GAP
        for at, (title, (x, series)) in enumerate(zip(titles, self.panels, strict=True)):
            row, column = divmod(at, self.across)
            box = Bbox.from_bounds(left + column * step_x, GAP + row * step_y, PANEL_WIDTH, SMALL_HEIGHT)
            _plot(sheet.axes(box, x, self.y), series)
            sheet.write(title, box.x0 + PANEL_WIDTH / 2, box.y1 + LINE * (1 + len(title) / 2) + GAP, "center")


def draw_key(sheet: Sheet, series: Sequence[Series], left: float, top: float, width: float) -> None:
    """Series of the same label and colour have one entry."""
    for each in {(each.label, each.colour): each for each in series if each.label}.values():
        lines = wrapped(each.label, width - SAMPLE - GAP)
        sheet.line(left + np.linspace(0, SAMPLE, 3), [top + LINE / 2] * 3, markevery=[1], **each.style)
        sheet.write(lines, left + SAMPLE + GAP, top + LINE * len(lines) / 2, "left")
        top += LINE * len(lines) + MARGIN


def _plot(axes: Axes, series: Sequence[Series]) -> None:
    for each in reversed(series):
        x, y = np.asarray(each.x, dtype=float), np.asarray(each.y, dtype=float)
        known = np.isfinite(x) & np.isfinite(y)
        if each.spread:
            low, high = np.clip(np.asarray(each.spread, dtype=float), *axes.get_ylim())[:, known]
            if each.banded:
                axes.fill_between(x[known], low, high, color=each.colour, linewidth=0, alpha=0.15)
            else:
                axes.vlines(x[known], low, high, color=each.colour, linewidth=1, alpha=0.6, clip_on=False)
        # Only a series that leaves the axes is clipped, so that a line or a point on their edge is whole.
        points = np.column_stack([x, y])[known]
        inside = np.allclose(points, points.clip(axes.viewLim.min, axes.viewLim.max))
        axes.plot(*points.T, clip_on=not inside, **each.style)
