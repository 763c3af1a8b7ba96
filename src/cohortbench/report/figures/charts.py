"""Curves, intervals, bars and heat maps, as SVG from templates.

A report has about ten of these for each cohort, and matplotlib would take most of its time to draw them.
"""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cohortbench.arrays import Floats
from cohortbench.report.figures.figure import COLOURS, Figure
from cohortbench.report.page.templating import filled
from cohortbench.report.text.wording import decimal

WIDTH = 360
LETTER = 6.4  # the width in pixels to allow for a character
LINE = 14
GREY, INK = "#8a939c", "#1d2730"
# Lightness alone carries the value, so it survives colour blindness and a grey print.
SHADES = ((247, 250, 252), (218, 233, 244), (170, 207, 231), (104, 170, 212), (8, 70, 125))


@dataclass(frozen=True)
class ChartAxis:
    label: str
    low: float = 0.0
    high: float = 1.0
    percent: bool = False
    log: bool = False
    whole: bool = False

    @classmethod
    def around(cls, label: str, values: ArrayLike, whole: bool = False) -> "ChartAxis":
        """From the round number below the finite values to the one above them."""
        given = np.asarray(values, dtype=float)
        given = given[np.isfinite(given)]
        low, high = (given.min(), given.max()) if len(given) else (0.0, 1.0)
        step = _step(high - low, whole)
        first = math.floor(low / step + 1e-9)
        return cls(label, first * step, max(math.ceil(high / step - 1e-9), first + 1) * step, whole=whole)

    def place(self, values: ArrayLike, start: float, end: float) -> Floats:
        scaled = np.log if self.log else np.asarray
        low, high = scaled(self.low), scaled(self.high)
        share = (scaled(np.asarray(values, dtype=float)) - low) / (high - low)
        return np.asarray(start + share * (end - start))

    def ticks(self, start: float, end: float) -> list[tuple[float, str]]:
        if self.log:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            firsts = (1, 2, 5) if self.high <= 1000 * self.low else (1,)
            values = [first * 10.0**power for power in powers for first in firsts]
            values = [value for value in values if self.low <= value <= self.high]
            texts = [f"{value:g}" for value in values]
        else:
            step = _step(self.high - self.low, self.whole)
            counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
            values = [count * step for count in counts]
            factor, unit = (100, "%") if self.percent else (1, "")
            places = max(-math.floor(math.log10(factor * step) + 1e-9), 0)
            texts = [decimal(factor * value, places) + unit if value else "0" for value in values]
        return list(zip(self.place(values, start, end).tolist(), texts, strict=True))


@dataclass(frozen=True, eq=False)
class Series:
    """`spread` holds the lower and upper ends of a bar through each point."""

    label: str
    x: ArrayLike
    y: ArrayLike
    colour: str = COLOURS[0]
    stroke: Literal["solid", "dashed", "dotted", "none"] = "solid"
    points: bool = False
    spread: tuple[ArrayLike, ArrayLike] | None = None


@dataclass(frozen=True)
class ChartRow:
    """A row of a chart of intervals or bars. `text` is printed at its end."""

    label: str
    value: float
    text: str
    interval: tuple[float, float] | None = None
    colour: str = COLOURS[0]
    hollow: bool = False


def curves(
    name: str, title: str, caption: str, x: ChartAxis, y: ChartAxis, series: Sequence[Series]
) -> Figure:
    left, right, top, bottom = 56, WIDTH - 18, 10, 250
    drawn, key, height = [], [], bottom + 56
    for each in series:
        across, up = x.place(each.x, left, right), y.place(each.y, bottom, top)
        known = np.isfinite(across) & np.isfinite(up)
        ends = [y.place(end, bottom, top)[known].tolist() for end in each.spread or ()]
        dots = list(zip(across[known].round(1).tolist(), up[known].round(1).tolist(), strict=True))
        path = " ".join(f"{a:g},{b:g}" for a, b in dots)
        drawn.append(
            (each, path, dots, list(zip(across[known].tolist(), *ends, strict=True)) if ends else [])
        )
        if each.label:
            key.append((each, height, lines := _wrapped(each.label, 40)))
            height += LINE * len(lines) + 3
    frame = {"left": left, "right": right, "top": top, "bottom": bottom, "width": WIDTH, "height": height}
    svg = filled("curves.svg", title=title, x=x, y=y, drawn=drawn, key=key, **frame)
    return Figure(name, title, caption, svg)


def marks(
    name: str,
    title: str,
    caption: str,
    x: ChartAxis,
    rows: Sequence[ChartRow],
    reference: float | None = None,
    bars: bool = False,
) -> Figure:
    """A point with its interval, or a bar, for each row."""
    labels = [_wrapped(row.label, 19) for row in rows]
    left = _width(line for label in labels for line in label) + 14
    right = WIDTH - _width(row.text for row in rows) - 18
    drawn, bottom = [], 4
    for row, label in zip(rows, labels, strict=True):
        room = LINE * len(label) + (6 if bars else 14)
        value, *ends = np.clip(x.place([row.value, *(row.interval or ())], left, right), left, right).tolist()
        drawn.append((row, label, bottom + room / 2, value, ends))
        bottom += room
    line = None if reference is None else float(x.place(reference, left, right))
    frame = {"left": left, "right": right, "top": 4, "bottom": bottom, "width": WIDTH, "height": bottom + 42}
    return Figure(
        name,
        title,
        caption,
        filled("marks.svg", title=title, x=x, drawn=drawn, line=line, bars=bars, **frame),
    )


def heat_map(
    name: str,
    title: str,
    caption: str,
    rows: Sequence[str],
    columns: Sequence[str],
    texts: Sequence[Sequence[str]],
    darkness: Floats,
) -> Figure:
    """`darkness` runs from 0 to 1, and is NaN where a box has no value."""
    heads = [_wrapped(column, 16, 6) for column in columns]
    labels = [_wrapped(row, 30) for row in rows]
    left = _width(line for label in labels for line in label) + 12
    step = max(_width(line for head in heads for line in head) + 4, 62)
    top = bottom = LINE * max(map(len, heads)) + 8
    drawn = []
    for label, row, shades in zip(labels, texts, darkness.tolist(), strict=True):
        room = LINE * len(label) + 12
        boxes = [(text, *_colours(shade)) for text, shade in zip(row, shades, strict=True)]
        drawn.append((label, bottom, room, boxes))
        bottom += room
    frame = {"left": left, "top": top, "step": step, "width": left + step * len(heads), "height": bottom}
    return Figure(
        name, title, caption, filled("heat_map.svg", title=title, heads=heads, drawn=drawn, **frame)
    )


def _colours(darkness: float) -> tuple[str, str]:
    """A box's colour, and that of its text."""
    if math.isnan(darkness):
        return "#ffffff", "#66717b"
    stops = np.linspace(0, 1, len(SHADES))
    fill = "".join(
        f"{round(np.interp(darkness, stops, channel)):02x}" for channel in zip(*SHADES, strict=True)
    )
    return f"#{fill}", "#ffffff" if darkness > 0.86 else "#000000"


def _step(span: float, whole: bool) -> float:
    """The round step that cuts a span into at most five parts."""
    least = max(span / 5.001, 1 if whole else 0) or 0.01
    power = 10.0 ** math.floor(math.log10(least))
    return next(first * power for first in (1, 2, 5, 10) if first * power >= least)


def _wrapped(text: str, letters: int, lines: int = 4) -> list[str]:
    if len(text) <= letters:
        return [text]
    # Without a space to break at, a method's options go below its name.
    pieces = text.replace("(", "\n(", 1).split("\n") if " (" not in text else [text]
    wrapped = [line for piece in pieces for line in textwrap.wrap(piece, letters)] or [""]
    return wrapped if len(wrapped) <= lines else [*wrapped[: lines - 1], wrapped[lines - 1][:-1] + "…"]


def _width(texts: Iterable[str]) -> int:
    return math.ceil(LETTER * max(map(len, texts), default=0))
