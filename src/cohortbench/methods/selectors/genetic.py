"""A genetic search for a subset of columns (Siedlecki and Sklansky 1989)."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags
from cohortbench.methods.base import Selection
from cohortbench.methods.selectors.trials import Wrapper
from cohortbench.methods.table import Table

# Half of a wide table is too many columns for any one of them to show in the fitness.
MOST_AT_FIRST = 50


@dataclass(frozen=True)
class Genetic(Wrapper):
    """Tournament selection, one-point crossover and bit flips. The fittest subset always survives."""

    population: int
    generations: int
    tournament: int
    crossover: float
    mutation: float | None

    def select(self, train: Table) -> Selection:
        scorer, random = self.scorer(train), train.random("genetic")
        subsets = random.random((self.population, train.width)) < min(0.5, MOST_AT_FIRST / train.width)
        history: list[float] = []
        for generation in range(self.generations):
            if generation:
                subsets = np.vstack([subsets[:1], self._children(subsets, random)])
            empty = np.flatnonzero(~subsets.any(axis=1))
            subsets[empty, random.integers(train.width, size=len(empty))] = True
            fitness = scorer(subsets)
            subsets = subsets[np.lexsort((subsets.sum(axis=1), -fitness))]
            history.append(float(fitness.max()))
        return Selection(np.flatnonzero(subsets[0]), details={"history": history})

    def _children(self, ranked: Flags, random: np.random.Generator) -> Flags:
        """One fewer than their parents, who come fittest first: the lowest position wins a tournament."""
        size, width = ranked.shape
        couples = size // 2
        first, second = ranked[random.integers(size, size=(2, couples, self.tournament)).min(axis=2)]
        point = random.integers(1, max(width, 2), size=(couples, 1))
        swapped = (np.arange(width) >= point) & (random.random((couples, 1)) < self.crossover)
        children = np.vstack([np.where(swapped, second, first), np.where(swapped, first, second)])[: size - 1]
        return children ^ (
            random.random(children.shape) < (1 / width if self.mutation is None else self.mutation)
        )
