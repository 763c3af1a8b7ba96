"""A matplotlib figure on which things are placed in points from the top left corner."""

from collections.abc import Sequence
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, QuadMesh
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import ArrayLike

from cohortbench.arrays import Floats
from cohortbench.report.figures.axis import ChartAxis
from cohortbench.report.figures.lettering import widest, wrapped
from cohortbench.report.figures.style import FAINT, FONT_SIZE, GAP, GREY, LINE, TICK, TICK_SIZE

INCH = 72
MARGIN = 2.0
_SHARE_TO_THE_RIGHT = {"left": 1.0, "center": 0.5, "right": 0.0}
_UPWARDS: dict[str, Any] = {"ha": "center", "rotation": 90, "rotation_mode": "anchor"}


class Sheet:
    """It grows to the right and downwards to hold what is put on it, so `bottom` is where more can go."""

    def __init__(self) -> None:
        self.right = self.bottom = 0.0
        self._canvas = matplotlib.figure.Figure()
        self._boxes: dict[Axes, Bbox] = {}
        self._to_shares = Affine2D()  # of the sheet's size, which is known only at the end
        self._points = self._to_shares + self._canvas.transFigure

    def axes(self, box: Bbox, x: ChartAxis, y: ChartAxis | None = None) -> Axes:
        """With ticks and a grid, but no labels. Without `y`, heights are the sheet's own points."""
        axes = self._canvas.add_axes((0, 0, 1, 1))
        self._boxes[axes] = box
        axes.set_axis_off()  # matplotlib's own ticks would take longer than all the rest
        if x.log:
            axes.set_xscale("log")
        if y and y.log:
            axes.set_yscale("log")
        axes.set_xlim(x.low, x.high)
        axes.set_ylim((y.low, y.high) if y else (box.y1, box.y0))
        self._ticks_and_grid(box, x, y)
        return axes

    def label_below(self, text: str, left: float, right: float) -> None:
        """Under all else, and in the middle of `left` and `right`."""
        middle = (left + right) / 2
        lines = wrapped(text, 2 * min(middle - MARGIN, self.right - middle))
        self.write(lines, middle, self.bottom + GAP / 2 + LINE * len(lines) / 2, "center")

    def label_beside(self, text: str, top: float, bottom: float) -> float:
        """Reading upwards along the left edge. Returns the width that it takes."""
        lines = wrapped(text, bottom - top)
        for at, line in enumerate(lines, 1):
            self._canvas.text(LINE * at, (top + bottom) / 2, line, transform=self._points, **_UPWARDS)
        return LINE * len(lines) + GAP

    def write(self, lines: Sequence[str], x: float, middle: float, align: str, **style: Any) -> None:
        """Each line is a text of its own, so that it stays aligned in whatever font a browser has."""
        top = middle - LINE * len(lines) / 2
        for at, line in enumerate(lines):
            if line:
                baseline = top + LINE * (at + 0.8)
                self._canvas.text(x, baseline, line, ha=align, transform=self._points, **style)
        width = widest(lines, style.get("size", FONT_SIZE))
        self._reach(x + _SHARE_TO_THE_RIGHT[align] * width, top + LINE * len(lines))

    def line(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        self._canvas.add_artist(Line2D(x, y, transform=self._points, **style))

    def boxes(self, x_edges: Floats, y_edges: Floats, colours: Floats, **style: Any) -> None:
        """`colours` has a row for each step of `y_edges`, and an RGBA colour for each box."""
        corners = np.dstack(np.meshgrid(x_edges, y_edges))
        mesh = QuadMesh(corners, facecolors=colours.reshape(-1, 4), transform=self._points, **style)
        self._canvas.add_artist(mesh)
        self._reach(x_edges.max(), y_edges.max())

    def finished(self) -> matplotlib.figure.Figure:
        width, height = round(self.right + MARGIN), round(self.bottom + MARGIN)
        self._canvas.set_size_inches(width / INCH, height / INCH)
        self._to_shares.scale(1 / width, -1 / height).translate(0, 1)
        for axes, box in self._boxes.items():
            axes.set_position((box.x0 / width, 1 - box.y1 / height, box.width / width, box.height / height))
        return self._canvas

    def _ticks_and_grid(self, box: Bbox, x: ChartAxis, y: ChartAxis | None) -> None:
        grid = []
        for value, text in x.ticks(box.width).items():
            at = box.x0 + x.share(value) * box.width
            lines = wrapped(text, box.width / len(x.names) - GAP, TICK_SIZE) if x.names else [text]
            self.write(lines, at, box.y1 + GAP / 2 + LINE * len(lines) / 2, "center", **TICK)
            grid.append([(at, box.y0), (at, box.y1)])
        if y:
            for value, text in y.ticks().items():
                at = box.y1 - y.share(value) * box.height
                self.write([text], box.x0 - GAP, at, "right", **TICK)
                grid.append([(box.x0, at), (box.x1, at)])
        foot = [(box.x0, box.y1), (box.x1, box.y1)]
        colours = [FAINT] * len(grid) + [GREY]
        self._canvas.add_artist(
            LineCollection([*grid, foot], colors=colours, linewidths=0.8, transform=self._points, zorder=-1)
        )
        self._reach(box.x1 + overhang(x), box.y1)

    def _reach(self, right: float, bottom: float) -> None:
        self.right, self.bottom = max(self.right, right), max(self.bottom, bottom)


def overhang(x: ChartAxis) -> float:
    """How far the text of a tick can stand out beyond either end of its axis."""
    return 0.0 if x.names else x.tick_width / 2
