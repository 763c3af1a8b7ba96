"""A table of shaded boxes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from cohortbench.arrays import Floats
from cohortbench.report.figures.lettering import widest, wrapped
from cohortbench.report.figures.sheet import MARGIN, Sheet
from cohortbench.report.figures.style import GAP, LINE, MUTED

# Lightness alone carries the value, so it survives colour blindness and a grey print.
SHADES = LinearSegmentedColormap.from_list("blues", ("#f7fafc", "#dae9f4", "#aacfe7", "#68aad4", "#08467d"))
TOO_DARK_FOR_BLACK = 0.86
LABEL_WIDTH, HEAD_WIDTH = 190.0, 84.0


def _longest_word(text: str) -> float:
    """The width that spares it a break, unless it is absurdly long."""
    return min(widest(re.split(r"[ (]", text)) + GAP, LABEL_WIDTH)


@dataclass(frozen=True, eq=False)
class HeatMap:
    """`darkness` runs from 0 to 1, and is NaN where a box has no value."""

    rows: Sequence[str]
    columns: Sequence[str]
    texts: Sequence[Sequence[str]]
    darkness: Floats

    def draw(self, sheet: Sheet) -> None:
        labels = [wrapped(row, LABEL_WIDTH) for row in self.rows]
        heads = [wrapped(column, max(HEAD_WIDTH, _longest_word(column))) for column in self.columns]
        left, top = MARGIN + widest(chain(*labels)) + GAP, LINE * max(map(len, heads)) + GAP
        step = max(widest(chain(*heads, *self.texts)) + 1.5 * GAP, 46)
        x_edges = left + step * np.arange(len(heads) + 1)
        y_edges = top + np.cumsum([0, *(LINE * len(label) + 9 for label in labels)])
        sheet.boxes(x_edges, y_edges, SHADES(self.darkness), edgecolors="white", linewidths=1.5)

        across, down = (((edges[:-1] + edges[1:]) / 2).tolist() for edges in (x_edges, y_edges))
        for head, x in zip(heads, across, strict=True):
            sheet.write(head, x, top - GAP / 2 - LINE * len(head) / 2, "center")
        for label, y in zip(labels, down, strict=True):
            sheet.write(label, left - GAP, y, "right")
        for (row, column), darkness in np.ndenumerate(self.darkness):
            ink = MUTED if np.isnan(darkness) else "white" if darkness > TOO_DARK_FOR_BLACK else "black"
            sheet.write([self.texts[row][column]], across[column], down[row], "center", color=ink)
