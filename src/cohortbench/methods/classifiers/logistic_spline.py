"""Logistic regression with restricted cubic splines (Harrell 2015, section 2.4)."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model, Prepared, Transform
from cohortbench.methods.classifiers.logistic import Logistic
from cohortbench.methods.sums import Sums
from cohortbench.methods.table import Table

# Harrell's knots are evenly spaced quantiles, starting this far from each end.
OUTER_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
LEAST_DISTINCT = 10


@dataclass(frozen=True, eq=False)
class Splines(Transform):
    """Appends two terms fewer than it has knots for each of `columns`; `knots` has a row per column."""

    columns: Ints
    knots: Floats

    def apply(self, x: Floats) -> Floats:
        values, span = x.take(self.columns, axis=1), self.knots[:, -1] - self.knots[:, 0]
        *inner, penultimate, last = self.knots.T

        def cube(knot: Floats) -> Floats:
            beyond = np.maximum(values - knot, 0.0) / span
            return beyond * beyond * beyond

        # The last two cubes cancel the curvature of each other one, which leaves the tails straight.
        near, far = cube(penultimate) / (last - penultimate), cube(last) / (last - penultimate)
        return np.hstack(
            [x, *(cube(knot) - near * (last - knot) + far * (penultimate - knot) for knot in inner)]
        )

    def makes(self, given: Sums) -> Sums:
        made = list(given)
        for inner, own in enumerate(np.eye(self.knots.shape[1] - 2)):
            for at, knots in zip(self.columns, self.knots, strict=True):
                tail = np.array([knots[inner] - knots[-1], knots[-2] - knots[inner]]) / np.ptp(knots[-2:])
                made.append(given[at].cubes(knots, np.append(own, tail)))
        return made


@dataclass(frozen=True)
class SplineLogistic(Classifier):
    knots: int
    c: float

    def fit(self, train: Table) -> Model:
        splines = _placed(train, self.knots)
        x = splines.apply(train.x)
        made = (0, x.shape[1] - train.width)
        widened = replace(train, x=x, levels=np.pad(train.levels, made), ordinal=np.pad(train.ordinal, made))
        return Prepared(splines, Logistic(self.c).fit(widened))


def _placed(train: Table, count: int) -> Splines:
    """Knots for the numeric columns. One with few distinct values, or with tied knots, stays linear."""
    numeric = np.flatnonzero(~train.nominal)
    values = train.x.take(numeric, axis=1)
    if train.counted:
        values = np.repeat(values, train.row_weights.astype(np.int64), axis=0)
    ordered = np.sort(np.ascontiguousarray(values.T), axis=1)
    outer = OUTER_QUANTILE[count]
    knots = np.quantile(ordered, np.linspace(outer, 1 - outer, count), axis=1).T
    distinct = 1 + np.count_nonzero(np.diff(ordered, axis=1), axis=1)
    curved = (distinct >= LEAST_DISTINCT) & (np.diff(knots, axis=1) > 0).all(axis=1)
    return Splines(numeric[curved], knots[curved])
