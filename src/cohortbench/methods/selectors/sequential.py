"""Sequential forward (Whitney 1971) and backward (Marill and Green 1963) selection."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags
from cohortbench.methods import stages
from cohortbench.methods.base import Selection, Selector, Skip
from cohortbench.methods.selectors.limits import refuse_wider
from cohortbench.methods.selectors.paths import best_on_path, geometric_sizes
from cohortbench.methods.selectors.ranker import best_first
from cohortbench.methods.selectors.trials import Scorer, Wrapper
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Forward(Wrapper):
    k: int | None
    patience: int

    def select(self, train: Table) -> Selection:
        refuse_wider(train.width, self, "Forward selection")
        scorer, subset = self.scorer(train), np.zeros(train.width, dtype=bool)
        path: list[Flags] = []
        while len(path) < min(self.k or train.width, train.width):
            subset = _best_change(scorer, subset, ~subset)
            path.append(subset)
            if self.k is None and len(path) - 1 - scorer(np.array(path)).argmax() >= self.patience:
                break
        return best_on_path(np.array(path), scorer(np.array(path)), self.k)


@dataclass(frozen=True)
class Backward(Wrapper):
    k: int | None
    ranking: Selector | None
    sizes: int

    def select(self, train: Table) -> Selection:
        if self.ranking is not None:
            return self._along(train, self.ranking)
        refuse_wider(train.width, self, "Backward selection without a `ranking`")
        scorer, path = self.scorer(train), [np.ones(train.width, dtype=bool)]
        while path[-1].sum() > (self.k or 1):
            path.append(_best_change(scorer, path[-1], path[-1]))
        return best_on_path(np.array(path), scorer(np.array(path)), self.k)

    def _along(self, train: Table, ranking: Selector) -> Selection:
        scores = stages.select(train, ranking).scores
        if scores is None:
            raise Skip(
                "`ranking` must be a selector that scores every column, such as importance or relieff."
            )
        place = np.argsort(best_first(scores))
        path = place < geometric_sizes(self.k or 1, train.width, self.sizes)[:, None]
        return best_on_path(path, self.scorer(train)(path), self.k, scores)


def _best_change(scorer: Scorer, subset: Flags, changeable: Flags) -> Flags:
    """The best of the subsets that differ from this one in a single changeable column."""
    neighbours = subset ^ (np.flatnonzero(changeable)[:, None] == np.arange(len(subset)))
    return neighbours[scorer(neighbours).argmax()]
