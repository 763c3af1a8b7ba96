"""Turning original columns into the scaled numbers that most classifiers need."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.limits import MANY_LEVELS
from cohortbench.methods.base import Transform
from cohortbench.methods.coded import Coded, kept_as_codes
from cohortbench.methods.sharing import shared
from cohortbench.methods.sums import Sums
from cohortbench.methods.table import Table

Scaling = Literal["standard", "range", "none"]
BLOCK_VALUES = 1 << 19
COMMONEST = 16


@dataclass(frozen=True, eq=False)
class Encoder(Transform):
    """Output column j is original column `source[j]`, or its indicator of `level[j]` where that is >= 0."""

    source: Ints
    level: Ints
    centre: Floats
    spread: Floats

    def apply(self, x: Floats) -> Floats:
        if not self.rows_at_once(x.shape[1]) or np.isnan(x).any():
            return (_expanded(x, self.source, self.level) - self.centre) / self.spread
        # The same, but each of very many indicators is written once.
        z, plain = np.tile((0 - self.centre) / self.spread, (len(x), 1)), self.level < 0
        z[:, plain] = (x[:, self.source[plain]] - self.centre[plain]) / self.spread[plain]
        for column, places in self._places.items():
            place = places[x[:, column].astype(np.int64).clip(max=len(places) - 1)]
            rows = np.flatnonzero(place >= 0)
            z[rows, place[rows]] = ((1 - self.centre) / self.spread)[place[rows]]
        return z

    def rows_at_once(self, width: int) -> int | None:
        return 1 + BLOCK_VALUES // len(self.source) if len(self.source) > width + MANY_LEVELS else None

    @cached_property
    def _places(self) -> dict[int, Ints]:
        """For each column with indicators, where that of each level stands; -1 for none, and at the end."""
        places = {}
        for column in np.unique(self.source[self.level >= 0]).tolist():
            own = np.flatnonzero(self.source == column)
            places[column] = np.full(self.level[own].max() + 2, -1)
            places[column][self.level[own]] = own
        return places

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
    source, level = _layout(train)
    z = _expanded(train.x, source, level)
    if scale == "none":
        return Encoder(source, level, np.zeros(len(source)), np.ones(len(source))), z
    if scale == "range":
        centre = z.min(axis=0)
        z = z - centre
        spread = z.max(axis=0)
    else:
        share = _shares(train)
        centre = share @ z
        z = z - centre
        spread = np.sqrt(share @ (z * z))
    # A constant column has a spread of rounding error, which must not be blown up.
    spread = np.where(spread > 1e-12 * np.abs(centre), spread, 1.0)
    z /= spread
    return Encoder(source, level, centre, spread), z


def encode_as_design(train: Table) -> tuple[Encoder, Floats | Coded]:
    """`encode`, with any column of many levels kept as codes.

    That makes it a design: a line for each term.
    """
    if not (coded := kept_as_codes(train)).any():
        return encode(train)
    source, level = _layout(train)
    narrow, z = encode(train.columns(np.flatnonzero(~coded)))
    is_indicator, centre, spread = coded[source], np.empty(len(source)), np.empty(len(source))
    centre[~is_indicator], spread[~is_indicator] = narrow.centre, narrow.spread
    centre[is_indicator] = shares = _level_shares(train, coded)
    spread[is_indicator] = sds = np.where(
        shares * (1 - shares) > 1e-12, np.sqrt(np.abs(shares * (1 - shares))), 1.0
    )
    design = Coded.of(np.ascontiguousarray(z.T), train, coded, is_indicator, 1 / sds, shares / sds)
    return Encoder(source, level, centre, spread), design


def encode_commonest(train: Table) -> tuple[Encoder, Floats]:
    """Unscaled. A column of many levels gets indicators for its commonest alone."""
    if not (coded := kept_as_codes(train)).any():
        return encode(train, "none")
    source, level = _layout(train)
    kept = ~coded[source]
    for column in np.flatnonzero(coded):
        shares = _level_shares(train, np.arange(train.width) == column)
        kept[np.flatnonzero(source == column)[np.argsort(-shares, kind="stable")[:COMMONEST]]] = True
    encoder = Encoder(source[kept], level[kept], np.zeros(kept.sum()), np.ones(kept.sum()))
    return encoder, encoder.apply(train.x)


def _layout(train: Table) -> tuple[Ints, Ints]:
    widths = np.where(train.levels > 2, train.levels, 1)
    source = np.repeat(np.arange(train.width), widths)
    position = np.arange(len(source)) - np.repeat(np.cumsum(widths) - widths, widths)
    return source, np.where(train.levels[source] > 2, position, -1)


def _shares(train: Table) -> Floats:
    return (
        train.row_weights / train.row_weights.sum() if train.counted else np.full(len(train), 1 / len(train))
    )


def _level_shares(train: Table, columns: Flags) -> Floats:
    """Of one column after another."""
    return np.concatenate(
        [
            np.bincount(train.x[:, at].astype(np.int64), _shares(train), train.levels[at])
            for at in np.flatnonzero(columns)
        ]
    )


def _expanded(x: Floats, source: Ints, level: Ints) -> Floats:
    if len(source) == x.shape[1]:
        return x
    z = x.take(source, axis=1)
    indicators = np.flatnonzero(level >= 0)
    codes = z[:, indicators]
    z[:, indicators] = np.where(np.isnan(codes), np.nan, codes == level[indicators])
    return z
