"""A design in which a column of many levels stays one line of codes, and acts as its indicators.

A design has a line of values for each term. 900 indicators of 200,000 rows would take 1.4 GB, nearly all
zeros.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.limits import MANY_LEVELS, ROWS_FOR_CODES
from cohortbench.methods.table import Table


def kept_as_codes(train: Table) -> Flags:
    """The columns for which it pays. Such a table has far more rows than terms."""
    tall = len(train) >= max(ROWS_FOR_CODES, 2 * train.levels.clip(min=1).sum())
    coded = (train.levels > MANY_LEVELS) & tall
    return coded & ~np.isnan(train.x).any(axis=0) if coded.any() and train.has_blanks else coded


@dataclass(frozen=True, eq=False)
class Coded:
    """Term j is `scale[j]` times source line `line[j]`, minus `centre[j]`.

    The source lines are those of `dense`, and then the indicators of each line of `codes`.
    """

    dense: Floats
    codes: Ints
    levels: Ints  # for each line of codes
    line: Ints
    scale: Floats
    centre: Floats

    __array_ufunc__ = None  # so that NumPy leaves `coefficients @ design` to this class

    @classmethod
    def of(
        cls, dense: Floats, train: Table, coded: Flags, is_indicator: Flags, scale: Floats, centre: Floats
    ) -> Self:
        """`scale` and `centre` are those of the indicators, which stand where `is_indicator`."""
        line = np.empty(len(is_indicator), dtype=np.int64)
        line[np.argsort(is_indicator, kind="stable")] = np.arange(len(line))
        scales, centres = np.ones(len(line)), np.zeros(len(line))
        scales[is_indicator], centres[is_indicator] = scale, centre
        return cls(
            dense, train.x[:, coded].T.astype(np.int64, order="C"), train.levels[coded], line, scales, centres
        )

    def __len__(self) -> int:
        return len(self.line)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.line), self.codes.shape[1]

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def __matmul__(self, by_row: Floats) -> Floats:
        return self.scale * self._totals(by_row)[self.line] - self.centre * by_row.sum()

    def __rmatmul__(self, by_term: Floats) -> Floats:
        by_line = np.bincount(self.line, by_term * self.scale, self._starts[-1])
        total = by_line[: len(self.dense)] @ self.dense - by_term @ self.centre
        for start, codes in zip(self._starts, self.codes, strict=False):
            total += by_line[start:][codes]
        return total

    def __getitem__(self, key: Any) -> Floats:
        """Some terms, or some rows of them, written out."""
        terms, rows = key if isinstance(key, tuple) else (key, slice(None))
        wanted = np.arange(len(self))[terms]
        found = np.empty((wanted.size, len(self.codes[0, rows])))
        for at, line in enumerate(self.line[wanted.ravel()].tolist()):
            block = int(self._starts.searchsorted(line, "right")) - 1
            found[at] = (
                self.dense[line, rows] if block < 0 else self.codes[block, rows] == line - self._starts[block]
            )
        found *= self.scale[wanted.ravel(), None]
        found -= self.centre[wanted.ravel(), None]
        return found if wanted.ndim else found[0]

    def gram(self, weights: Floats, of_dense: Floats) -> Floats:
        """The weighted products of all pairs of terms, given those of the dense lines."""
        count, starts = len(self.dense), self._starts
        raw = np.zeros((starts[-1], starts[-1]))
        raw[:count, :count] = of_dense
        for at, values in enumerate(self.dense):
            raw[at, count:] = raw[count:, at] = self._by_level(weights * values)
        for first, second in zip(*np.tril_indices(len(self.codes)), strict=True):
            shape = self.levels[first], self.levels[second]
            pairs = np.bincount(
                self.codes[first] * shape[1] + self.codes[second], weights, shape[0] * shape[1]
            )
            place = slice(*starts[first : first + 2]), slice(*starts[second : second + 2])
            raw[place] = raw.T[place] = pairs.reshape(shape)
        scaled = raw[np.ix_(self.line, self.line)] * np.outer(self.scale, self.scale)
        shift = np.outer(
            self.scale * self._totals(weights)[self.line] - self.centre * weights.sum() / 2, self.centre
        )
        return scaled - shift - shift.T

    def inserted(self, at: int, lines: Floats) -> Self:
        count = len(self.dense)
        moved = np.where(self.line < count, self.line, self.line + len(lines))
        return replace(
            self,
            dense=np.vstack([self.dense, lines]),
            line=np.insert(moved, at, count + np.arange(len(lines))),
            scale=np.insert(self.scale, at, np.ones(len(lines))),
            centre=np.insert(self.centre, at, np.zeros(len(lines))),
        )

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([len(self.dense), *self.levels])

    def _by_level(self, by_row: Floats) -> Floats:
        return np.concatenate(
            [np.bincount(codes, by_row, count) for codes, count in zip(self.codes, self.levels, strict=True)]
        )

    def _totals(self, by_row: Floats) -> Floats:
        return np.append(self.dense @ by_row, self._by_level(by_row))


Design = Floats | Coded


def inserted(design: Design, at: int, lines: Floats) -> Design:
    """With more terms, before the one at this place."""
    return design.inserted(at, lines) if isinstance(design, Coded) else np.insert(design, at, lines, axis=0)
