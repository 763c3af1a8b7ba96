"""Random forests (Breiman 2001), with the defaults of scikit-learn's `RandomForestClassifier`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.tree_growing import Weights, grow
from cohortbench.methods.classifiers.tree_ranking import ranked
from cohortbench.methods.classifiers.tree_scoring import Trees
from cohortbench.methods.encoding import encode
from cohortbench.methods.kernels import kernel
from cohortbench.methods.table import Table

_DRAWS_PER_BATCH = 1 << 16


@dataclass(frozen=True)
class RandomForest(Classifier):
    """Weights set each row's chance of being drawn into a tree's bootstrap sample, as in scikit-learn."""

    trees: int
    features: int | str
    min_leaf: int
    depth: int | None

    def fit(self, train: Table) -> Model:
        batches = [trees for trees, _ in self._batches(train, by_group=False)]
        return Prepared(encode(train, "none")[0], Trees.joined(batches))

    def out_of_bag(self, train: Table) -> Floats | None:
        """Each row's score from the trees that saw no row of its group. None if a row has no such tree."""
        z = encode(train, "none")[1]
        sums, votes = np.zeros(len(train)), np.zeros(len(train))
        for trees, unseen in self._batches(train, by_group=True):
            sums += trees.summed(z, unseen)
            votes += unseen.sum(axis=0)
        return sums / votes if votes.all() else None

    def importance(self, train: Table) -> Floats:
        """The trees' mean loss of out-of-bag accuracy when a column is shuffled, over its standard error."""
        encoder, z = encode(train, "none")
        random = train.random("permutation importance")
        mean, mean_square = np.zeros(train.width), np.zeros(train.width)
        for trees, unseen in self._batches(train, by_group=True):
            losses = trees.permutation_losses(z, train.y, train.row_weights, unseen, encoder.source, random)
            mean += losses.sum(axis=0) / self.trees
            mean_square += (losses * losses).sum(axis=0) / self.trees
        # Where all trees agree there is no spread to divide by, and the bare mean stands, as in ranger.
        variance = mean_square - mean * mean
        return mean / np.sqrt(np.where(variance > 1e-12 * mean_square, variance / self.trees, 1.0))

    def _batches(self, train: Table, by_group: bool) -> Iterator[tuple[Trees, Flags]]:
        """A few trees at a time, which bounds memory, and for each tree the rows that it did not see."""
        table, random = ranked(train), train.random("random forest")
        tries = self._tries(len(table.spans))
        for bags in _bags(train, self.trees, by_group, random):
            seed = int(random.integers(1 << 62))
            yield grow(table, bags, tries, self.depth, self.min_leaf, seed), bags == 0

    def _tries(self, width: int) -> int:
        if isinstance(self.features, int):
            return min(self.features, width)
        named = {"sqrt": math.isqrt(width), "log2": int(math.log2(width)), "third": width // 3, "all": width}
        return max(1, named[self.features])


def _bags(train: Table, trees: int, by_group: bool, random: np.random.Generator) -> Iterator[Weights]:
    """Batches of trees by rows: how often the tree's bootstrap sample holds the row."""
    chances, member = train.row_weights, None
    draws = round(chances.sum()) if train.counted else len(train)
    if by_group and train.groups is not None:
        member = np.unique(train.groups, return_inverse=True)[1]
        chances = np.bincount(member, chances) / np.bincount(member)
        draws = len(chances)
    ends = np.cumsum(chances) * (draws / chances.sum())
    ends[np.flatnonzero(chances)[-1] :] = np.inf
    guide = np.searchsorted(ends, np.arange(draws), side="right")
    batch = max(8, _DRAWS_PER_BATCH // draws)
    for first in range(0, trees, batch):
        bags = np.zeros((min(batch, trees - first), len(chances)), np.int32)
        _count_draws(random.random((len(bags), draws)), ends, guide, bags)
        yield bags if member is None else bags.take(member, axis=1)


@kernel
def _count_draws(uniform: Floats, ends: Floats, guide: Ints, bags: Weights) -> None:
    """Rows lie end to end, each as long as its chance. `guide` names the row at every whole number."""
    for tree in range(len(bags)):
        for draw in range(len(guide)):
            point = uniform[tree, draw] * len(guide)
            row = guide[np.uint64(int(point))]
            while ends[np.uint64(row)] <= point:
                row += 1
            bags[tree, np.uint64(row)] += 1
