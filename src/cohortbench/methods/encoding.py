"""Turning original columns into the scaled numbers that most classifiers need."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Transform
from cohortbench.methods.sharing import shared
from cohortbench.methods.sums import Sums
from cohortbench.methods.table import Table

Scaling = Literal["standard", "range", "none"]


@dataclass(frozen=True, eq=False)
class Encoder(Transform):
    """Output column j is original column `source[j]`, or its indicator of `level[j]` where that is >= 0."""

    source: Ints
    level: Ints
    centre: Floats
    spread: Floats

    def apply(self, x: Floats) -> Floats:
        return (_expanded(x, self.source, self.level) - self.centre) / self.spread

    def makes(self, given: Sums) -> Sums:
        expanded = (
            given[source] if level < 0 else given[source].by_level(partial(np.equal, level))
            for source, level in zip(self.source, self.level, strict=True)
        )
        return [
            each.scaled(1 / spread, -centre / spread)
            for each, centre, spread in zip(expanded, self.centre, self.spread, strict=True)
        ]


@shared
def encode(train: Table, scale: Scaling = "standard") -> tuple[Encoder, Floats]:
    """One indicator per level (one in all for a binary column), then scaling of every column.

    `standard` uses the mean and population SD, `range` maps to [0, 1]. Both ignore the rows' weights, as
    a scaler in a scikit-learn pipeline does, unless they are counts. Blanks stay blank.
    """
    widths = np.where(train.levels > 2, train.levels, 1)
    source = np.repeat(np.arange(train.width), widths)
    position = np.arange(len(source)) - np.repeat(np.cumsum(widths) - widths, widths)
    level = np.where(train.levels[source] > 2, position, -1)
    z = _expanded(train.x, source, level)
    if scale == "none":
        return Encoder(source, level, np.zeros(len(source)), np.ones(len(source))), z
    if scale == "range":
        centre = z.min(axis=0)
        z = z - centre
        spread = z.max(axis=0)
    else:
        share = train.row_weights / train.row_weights.sum() if train.counted else np.full(len(z), 1 / len(z))
        centre = share @ z
        z = z - centre
        spread = np.sqrt(share @ (z * z))
    # A constant column has a spread of rounding error, which must not be blown up.
    spread = np.where(spread > 1e-12 * np.abs(centre), spread, 1.0)
    z /= spread
    return Encoder(source, level, centre, spread), z


def _expanded(x: Floats, source: Ints, level: Ints) -> Floats:
    if len(source) == x.shape[1]:
        return x
    z = x.take(source, axis=1)
    indicators = np.flatnonzero(level >= 0)
    codes = z[:, indicators]
    z[:, indicators] = np.where(np.isnan(codes), np.nan, codes == level[indicators])
    return z
