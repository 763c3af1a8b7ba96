"""ReliefF (Kononenko 1994): a good column separates neighbours with different outcomes, and only those."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.kernels import kernel
from cohortbench.methods.selectors.ranker import Ranker
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table

# Distances are found for this many patients, to this many others, at a time: both then stay in the cache.
PATIENTS, OTHERS = 16, 256


@dataclass(frozen=True)
class ReliefF(Ranker):
    """As WEKA's `ReliefFAttributeEval`, except that it samples patients past `samples`."""

    neighbours: int
    samples: int

    def rank(self, train: Table) -> Floats:
        patients = np.arange(len(train))
        if len(train) > self.samples:
            note(f"ReliefF looked for the neighbours of a random {self.samples:,} of the training rows.")
            patients = np.sort(train.random("relieff").choice(len(train), self.samples, replace=False))
        x = _scaled(train)
        # The chance that a blank differs from another value of a nominal column; negative for numbers.
        chance = np.where(train.nominal, 1 - 1 / np.maximum(train.levels, 1), -1.0)
        columns, blanks = np.ascontiguousarray(x.T), np.isnan(x).sum(axis=0) > 0
        outcomes = [np.flatnonzero(train.y == outcome) for outcome in (0, 1)]
        weights = np.zeros(train.width)
        for start in range(0, len(patients), PATIENTS):
            some = patients[start : start + PATIENTS]
            distances = _distances(columns, some, chance, blanks)
            for outcome, rows in enumerate(outcomes):
                signs = np.where(train.y[some] == outcome, -1.0, 1.0)
                _update(weights, x, some, signs, distances, rows, min(self.neighbours, len(train)), chance)
        return weights / len(patients)


def _scaled(train: Table) -> Floats:
    """Numbers on [0, 1]; nominal codes as they are."""
    low, high = np.fmin.reduce(train.x, axis=0), np.fmax.reduce(train.x, axis=0)
    return (train.x - low) / np.where(train.nominal | ~(high > low), 1.0, high - low)


@kernel
def _difference(a: float, b: float, chance: float) -> float:
    if not (np.isnan(a) or np.isnan(b)):
        return min(abs(a - b), 1.0)
    if chance >= 0:
        return chance
    known = b if np.isnan(a) else a
    return 1.0 if np.isnan(known) else max(known, 1 - known)


@kernel
def _distances(columns: Floats, patients: Ints, chance: Floats, blanks: Flags) -> Floats:
    """From each patient to every row. Columns are added in order, so that ties do not depend on the CPU."""
    distances = np.zeros((len(patients), columns.shape[1]))
    for start in range(0, columns.shape[1], OTHERS):
        for column in range(len(columns)):
            values, unknown = columns[column, start : start + OTHERS], chance[column]
            for at in range(len(patients)):
                own, total = columns[column, patients[at]], distances[at, start : start + OTHERS]
                if blanks[column]:
                    for row in range(len(values)):
                        total[row] += _difference(own, values[row], unknown)
                else:
                    for row in range(len(values)):
                        total[row] += min(abs(own - values[row]), 1.0)
    return distances


@kernel
def _nearest(distance: Floats, rows: Ints, patient: int, nearest: Ints) -> int:
    """Fill `nearest` from `rows`; a later row must be strictly nearer to get in. Returns how many."""
    found = farthest = 0
    limit = np.inf
    for row in rows:
        if distance[row] >= limit or row == patient:
            continue
        if found < len(nearest):
            nearest[found] = row
            found += 1
        else:
            nearest[farthest] = row
        if found == len(nearest):
            limit = -1.0
            for place in range(found):
                if distance[nearest[place]] > limit:
                    farthest, limit = place, distance[nearest[place]]
    return found


@kernel
def _update(
    weights: Floats,
    x: Floats,
    patients: Ints,
    signs: Floats,
    distances: Floats,
    rows: Ints,
    neighbours: int,
    chance: Floats,
) -> None:
    """Add each patient's mean difference from their neighbours among `rows`, times their sign."""
    nearest = np.empty(neighbours, dtype=np.int64)
    for at in range(len(patients)):
        found = _nearest(distances[at], rows, patients[at], nearest)
        for place in range(found):
            own, other, share = x[patients[at]], x[nearest[place]], signs[at] / found
            for column in range(len(weights)):
                weights[column] += share * _difference(own[column], other[column], chance[column])
