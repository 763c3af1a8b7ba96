"""A tree of one split (Iba and Langley 1992), as in WEKA: what `adaboost` boosts by default."""

import math
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Classifier, Constant, Model
from cohortbench.methods.kernels import kernel
from cohortbench.methods.table import Table
from cohortbench.specs.declare import Ability


@dataclass(frozen=True, eq=False)
class OneSplit(Model):
    """`risks` are for rows at the level or up to the cut `value`, for the others, and for blanks."""

    column: int
    nominal: bool
    value: float
    risks: Floats

    def score(self, x: Floats) -> Floats:
        return self.risks[_branches(x[:, self.column], self.nominal, self.value)]


@dataclass(frozen=True)
class Stump(Classifier):
    """The split that leaves the least entropy: one level against the rest, or a number at a midpoint."""

    def can(self, ability: Ability) -> bool:
        return ability in ("probabilities", "weights", "missing", "reads_blanks")

    def fit(self, train: Table) -> Model:
        columns, weights = train.x.T.copy(), train.row_weights.astype(np.float64)
        column, value = _best_split(columns, columns.argsort(axis=1), train.nominal, train.y, weights)
        if column < 0:
            return Constant(train.prevalence)
        nominal = bool(train.nominal[column])
        branch = _branches(columns[column], nominal, value)
        totals, events = np.bincount(branch, weights, 3), np.bincount(branch, weights * train.y, 3)
        risks = np.divide(events, totals, out=np.full(3, train.prevalence), where=totals > 0)
        return OneSplit(column, nominal, value, risks)


def _branches(values: Floats, nominal: bool, value: float) -> Ints:
    return np.where(np.isnan(values), 2, values != value if nominal else values > value)


@kernel
def _best_split(columns: Floats, orders: Ints, nominal: Flags, y: Ints, weights: Floats) -> tuple[int, float]:
    chosen, chosen_value, least = -1, 0.0, np.inf
    for column in range(len(columns)):
        values, order = columns[column], orders[column]
        known, blank, left = np.zeros(2), np.zeros(2), np.zeros(2)
        for row in range(len(y)):
            (blank if math.isnan(values[row]) else known)[y[row]] += weights[row]
        for at, row in enumerate(order):
            value, following = values[row], values[order[at + 1]] if at + 1 < len(y) else np.nan
            if math.isnan(value) or (math.isnan(following) and not nominal[column]):
                break
            left[y[row]] += weights[row]
            if following == value:
                continue
            entropy = _entropy(left[0], left[1]) + _entropy(known[0] - left[0], known[1] - left[1])
            entropy += _entropy(blank[0], blank[1])
            if entropy < least * (1 - 1e-12):
                middle = value / 2 + following / 2
                chosen, least = column, entropy
                chosen_value = middle if middle < following and not nominal[column] else value
            if nominal[column]:
                left[:] = 0.0
    return chosen, chosen_value


@kernel
def _entropy(others: float, events: float) -> float:
    if others <= 0 or events <= 0:
        return 0.0
    return others * math.log1p(events / others) + events * math.log1p(others / events)
