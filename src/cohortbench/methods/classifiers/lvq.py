"""Learning vector quantisation (Kohonen 1990): OLVQ1, then LVQ1, on standardised columns."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.knn import nearest
from cohortbench.methods.encoding import encode
from cohortbench.methods.kernels import vector_kernel
from cohortbench.methods.table import Table

# Kohonen's advice, and the defaults of R's class package: steps per prototype and first learning rate.
ROUGH_STEPS, ROUGH_RATE = 40, 0.3
FINE_STEPS, FINE_RATE = 100, 0.03
MOST_BY_DEFAULT = 50


@dataclass(frozen=True, eq=False)
class Codebook(Model):
    """The margin is (a - b) / (a + b), for the distances to the nearest non-event and event prototypes."""

    prototypes: Floats
    outcomes: Ints

    def score(self, x: Floats) -> Floats:
        other, event = (_distance_to_nearest(x, self.prototypes[self.outcomes == each]) for each in (0, 1))
        return (other - event) / np.maximum(other + event, 1e-300)


@dataclass(frozen=True)
class Lvq(Classifier):
    size: int | None
    k: int

    def fit(self, train: Table) -> Model:
        encoder, z = encode(train)
        random = train.random("lvq")
        size = self.size or min(round(0.8 + 0.4 * z.shape[1]), MOST_BY_DEFAULT, len(z) // 4)
        size = max(2, min(size, len(z)))
        events = min(max(1, round(size * train.prevalence)), size - 1)
        starts = np.concatenate(
            [
                self._starts(z, train.y, outcome, count, random)
                for outcome, count in enumerate((size - events, events))
            ]
        )
        prototypes, outcomes = z[starts], train.y[starts]
        shares = train.row_weights / train.row_weights.sum()
        for learn, steps in ((_olvq1, ROUGH_STEPS), (_lvq1, FINE_STEPS)):
            learn(prototypes, outcomes, z, train.y, random.choice(len(z), steps * len(starts), p=shares))
        return Prepared(encoder, Codebook(prototypes, outcomes))

    def _starts(self, z: Floats, y: Ints, outcome: int, count: int, random: np.random.Generator) -> Ints:
        """Random rows of one outcome, preferring those that their `k` neighbours classify correctly."""
        candidates = random.permutation(np.flatnonzero(y == outcome))[: 10 * count]
        neighbours = nearest(z[candidates], z, min(self.k + 1, len(z)))[:, 1:]
        outvoted = (y[neighbours] == outcome).mean(axis=1) <= 0.5
        return candidates[np.argsort(outvoted, kind="stable")[:count]]


def _distance_to_nearest(x: Floats, prototypes: Floats) -> Floats:
    return np.linalg.norm(x - prototypes[nearest(x, prototypes, 1)[:, 0]], axis=1)


@vector_kernel
def _olvq1(prototypes: Floats, outcomes: Ints, z: Floats, y: Ints, drawn: Ints) -> None:
    """Each prototype has its own rate, which falls when it is right and rises when it is wrong."""
    rates = np.full(len(prototypes), ROUGH_RATE)
    for row in drawn:
        winner = _winner(prototypes, z[row])
        rate = rates[winner] if outcomes[winner] == y[row] else -rates[winner]
        _move(prototypes[winner], z[row], rate)
        rates[winner] = min(ROUGH_RATE, rates[winner] / (1 + rate))


@vector_kernel
def _lvq1(prototypes: Floats, outcomes: Ints, z: Floats, y: Ints, drawn: Ints) -> None:
    for step, row in enumerate(drawn):
        winner = _winner(prototypes, z[row])
        rate = FINE_RATE * (1 - step / len(drawn))
        _move(prototypes[winner], z[row], rate if outcomes[winner] == y[row] else -rate)


@vector_kernel
def _winner(prototypes: Floats, row: Floats) -> int:
    winner, least = 0, np.inf
    for each in range(len(prototypes)):
        distance = 0.0
        for column in range(len(row)):
            distance += (prototypes[each, column] - row[column]) ** 2
        if distance < least:
            winner, least = each, distance
    return winner


@vector_kernel
def _move(prototype: Floats, row: Floats, rate: float) -> None:
    for column in range(len(row)):
        prototype[column] += rate * (row[column] - prototype[column])
