"""k nearest neighbours (Cover and Hart 1967), by Euclidean distance between standardised columns."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.encoding import encode
from cohortbench.methods.kernels import kernel
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table

BLOCK = 512  # rows a side: a block of products stays in the processor's cache
TIE = 1e-9  # squared distances this close differ by rounding alone


@dataclass(frozen=True, eq=False)
class Neighbours(Model):
    rows: Floats
    outcomes: Ints
    k: int

    def score(self, x: Floats) -> Floats:
        return self.outcomes[nearest(x, self.rows, self.k)].mean(axis=1)


@dataclass(frozen=True)
class Knn(Classifier):
    k: int

    def fit(self, train: Table) -> Model:
        if self.k > len(train):
            note(f"There are fewer than k = {self.k} training rows, so all of them vote.")
        encoder, z = encode(train)
        return Prepared(encoder, Neighbours(z, train.y, min(self.k, len(train))))


def nearest(x: Floats, rows: Floats, k: int) -> Ints:
    """For each row of `x`, the positions of its `k` nearest `rows`, nearest first. The earlier wins a tie."""
    half_norms = np.einsum("ij,ij->i", rows, rows) / 2
    found, distances = np.zeros((len(x), k), dtype=np.int64), np.full((len(x), k), np.inf)
    for start in range(0, len(x), BLOCK):
        asked = slice(start, start + BLOCK)
        for first in range(0, len(rows), BLOCK):
            offered = slice(first, first + BLOCK)
            _keep_nearest(
                x[asked] @ rows[offered].T, half_norms[offered], first, found[asked], distances[asked]
            )
    return found


@kernel
def _keep_nearest(products: Floats, half_norms: Floats, first: int, found: Ints, distances: Floats) -> None:
    """|r|² / 2 - x·r orders the rows r as their distance from x does."""
    last = found.shape[1] - 1
    for query in range(len(products)):
        limit = distances[query, last] - TIE
        for row in range(len(half_norms)):
            distance = half_norms[row] - products[query, row]
            if distance < limit:
                place = last
                while place > 0 and distance < distances[query, place - 1] - TIE:
                    distances[query, place] = distances[query, place - 1]
                    found[query, place] = found[query, place - 1]
                    place -= 1
                distances[query, place], found[query, place] = distance, first + row
                limit = distances[query, last] - TIE
