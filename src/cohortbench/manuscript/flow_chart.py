"""Boxes joined by arrows, as journals expect the flow of patients."""

from collections.abc import Sequence
from dataclasses import dataclass

from cohortbench.report.figures.lettering import wrapped
from cohortbench.report.figures.sheet import MARGIN, Sheet
from cohortbench.report.figures.style import GAP, LINE, MUTED

Box = Sequence[str]  # a heading, and the lines below it
BOX_WIDTH, STEP, ARROW_HEAD = 160.0, 24.0, 5.0


@dataclass(frozen=True)
class FlowChart:
    first: Box
    excluded: Box  # beside the first arrow; empty if nobody was
    analysed: Box
    sides: Sequence[Box]  # next to each other, at the bottom

    def draw(self, sheet: Sheet) -> None:
        apart = BOX_WIDTH + STEP
        middles = [MARGIN + BOX_WIDTH / 2 + at * apart for at in range(max(len(self.sides), 1))]
        middle = (middles[0] + middles[-1]) / 2
        start = bottom = _box(sheet, self.first, middle, MARGIN)
        if self.excluded:
            bottom = _box(sheet, self.excluded, middle + STEP + BOX_WIDTH / 2, start + STEP / 2)
            level = (start + STEP / 2 + bottom) / 2
            _arrow(sheet, [middle, middle + STEP], [level, level])
        _arrow(sheet, [middle, middle], [start, bottom + STEP])
        bottom = _box(sheet, self.analysed, middle, bottom + STEP)
        for box, x in zip(self.sides, middles, strict=False):
            fork = bottom + STEP / 2
            _arrow(sheet, [middle, middle, x, x], [bottom, fork, fork, bottom + STEP])
            _box(sheet, box, x, bottom + STEP)


def _box(sheet: Sheet, box: Box, middle: float, top: float) -> float:
    """Returns its lower edge."""
    y = top + GAP
    for at, text in enumerate(box):
        lines = wrapped(text, BOX_WIDTH - 2 * GAP, bold=not at)
        sheet.write(lines, middle, y + LINE * len(lines) / 2, "center", weight="normal" if at else "bold")
        y += LINE * len(lines) + GAP / 4
    left, right, bottom = middle - BOX_WIDTH / 2, middle + BOX_WIDTH / 2, y + GAP
    sheet.line([left, right, right, left, left], [top, top, bottom, bottom, top], color=MUTED, linewidth=0.8)
    # A sheet grows for text, but not for lines.
    sheet.right, sheet.bottom = max(sheet.right, right), max(sheet.bottom, bottom)
    return bottom


def _arrow(sheet: Sheet, x: list[float], y: list[float]) -> None:
    """Its last stretch runs down, or to the right."""
    down = x[-1] == x[-2]
    sheet.line(x, y, color=MUTED, linewidth=0.8)
    head = [x[-1] - ARROW_HEAD / 2 * (not down)], [y[-1] - ARROW_HEAD / 2 * down]
    sheet.line(*head, color=MUTED, marker="v" if down else ">", markersize=ARROW_HEAD, markeredgewidth=0)
