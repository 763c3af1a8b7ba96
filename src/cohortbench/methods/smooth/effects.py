"""A fitted sum of one effect for each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Model
from cohortbench.methods.formula import Formula, Logistic
from cohortbench.methods.odds import expit
from cohortbench.methods.smooth.basis import Basis
from cohortbench.methods.sums import Sum, Sums


@dataclass(frozen=True, eq=False)
class Effects(Model):
    """Each column's effect runs straight between its knots, and flat beyond them. It averages 0."""

    knots: Floats  # of one column after another
    values: Floats
    ends: Ints  # of each column's knots
    intercept: float

    @classmethod
    def of(cls, basis: Basis, coefficients: Floats, intercept: float) -> Self:
        values = [
            own @ shapes for own, shapes in zip(basis.per_column(coefficients), basis.shapes, strict=True)
        ]
        return cls.joined(basis.knots, values, intercept)

    @classmethod
    def joined(cls, knots: list[Floats], values: list[Floats], intercept: float) -> Self:
        return cls(np.concatenate(knots), np.concatenate(values), np.cumsum(list(map(len, knots))), intercept)

    @cached_property
    def lines(self) -> list[tuple[Floats, Floats]]:
        """The knots and values of each column."""
        return [(self.knots[start:end], self.values[start:end]) for start, end in pairwise([0, *self.ends])]

    def each(self, x: Floats) -> Iterator[Floats]:
        return (np.interp(column, *line) for column, line in zip(x.T, self.lines, strict=True))

    def total(self, x: Floats) -> Floats:
        return sum(self.each(x), np.full(len(x), self.intercept))

    def score(self, x: Floats) -> Floats:
        return self.total(x)

    def curves(self, given: Sums) -> Sums:
        """`each` written out."""
        return [column.curve(*line) for column, line in zip(given, self.lines, strict=True)]

    def formula(self, given: Sums) -> Formula:
        return Formula((Sum.weighted(self.curves(given), [1.0] * len(given), self.intercept),))


@dataclass(frozen=True, eq=False)
class EffectsOnLogOdds(Effects):
    def score(self, x: Floats) -> Floats:
        return expit(self.total(x))

    def formula(self, given: Sums) -> Formula:
        return super().formula(given).then(Logistic())
