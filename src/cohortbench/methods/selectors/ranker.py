"""What every selector that scores columns one by one has in common."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Selection, Selector
from cohortbench.methods.sharing import shared
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Ranker(Selector):
    """Keeps the `k` best columns, or a `fraction` of them, or with neither the better half."""

    k: int | None
    fraction: float | None

    @abstractmethod
    def rank(self, train: Table) -> Floats:
        """One score per column, higher for better."""

    def select(self, train: Table) -> Selection:
        scores = _ranking(train, replace(self, k=None, fraction=None))
        kept = best_first(scores)[: kept_count(train.width, self.k, self.fraction)]
        return Selection(np.sort(kept), scores=scores)


@shared
def _ranking(train: Table, ranker: Ranker) -> Floats:
    return ranker.rank(train)


def kept_count(width: int, k: int | None, fraction: float | None) -> int:
    if k is not None:
        return min(k, width)
    # 0.7 x 45 falls just short of 31.5 in binary, and should still round up.
    nearest = math.floor((0.5 if fraction is None else fraction) * width + 0.5 + 1e-9)
    return min(max(nearest, 1), width)


def best_first(scores: Floats) -> Ints:
    """Column positions by falling score; the earlier column wins a tie."""
    return np.argsort(-scores, kind="stable")
