"""The C4.5 decision tree (Quinlan 1993), with the defaults and results of WEKA's J48."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model
from cohortbench.methods.classifiers.c45_growing import SLACK, Nodes, grow, prune
from cohortbench.methods.kernels import kernel
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class MultiwayTree(Model):
    """Nodes in breadth-first order. A node's children start at `first`, which is 0 in a leaf.

    A nominal column has a child per level; a number has one for values up to `cut` and one for the rest.
    `counts` holds the training weight of each outcome.
    """

    levels: Ints
    column: Ints
    cut: Floats
    first: Ints
    counts: Floats

    def score(self, x: Floats) -> Floats:
        risks = np.zeros(len(x))
        nodes = self.column, self.cut, self.first, self.counts
        _descend(self.levels, nodes, np.ascontiguousarray(x, dtype=np.float64), risks)
        return np.minimum(risks, 1.0)


@dataclass(frozen=True)
class C45(Classifier):
    pruned: bool
    confidence: float
    min_leaf: int
    raising: bool

    def fit(self, train: Table) -> MultiwayTree:
        levels, weights = train.levels.astype(np.int64), train.row_weights.astype(np.float64)
        columns = train.x.T.copy()
        data, orders = (columns, train.y, levels), columns[levels == 0].argsort(axis=1)
        room, made = len(train), 0
        while not made:
            room *= 2
            nodes = np.empty(room, np.int64), np.empty(room), np.empty(room, np.int64), np.empty((room, 2))
            made = grow(data, weights, orders, min(self.min_leaf, 1 << 40), nodes)
        if self.pruned:
            prune(
                data, weights, (self.confidence, -NormalDist().inv_cdf(self.confidence)), self.raising, nodes
            )
        kept = _relink(levels, nodes, made)
        column, cut, first, counts = nodes
        return MultiwayTree(levels, column[kept], cut[kept], first[kept], counts[kept])


@kernel
def _relink(levels: Ints, nodes: Nodes, made: int) -> Ints:
    """The nodes that pruning left in the tree, breadth first, with `first` pointing into that order."""
    column, _, first, _ = nodes
    kept, listed, at = np.zeros(made, np.int64), 1, 0
    while at < listed:
        node, at = kept[at], at + 1
        if first[node]:
            child, first[node] = first[node], listed
            for branch in range(levels[column[node]] or 2):
                kept[listed] = child + branch
                listed += 1
    return kept[:listed]


@kernel
def _descend(levels: Ints, nodes: Nodes, x: Floats, risks: Floats) -> None:
    """A blank follows every branch by its share of the weight. An empty branch gives its parent's risk."""
    column, cut, first, counts = nodes
    pending, shares, weight = (
        np.empty(len(first), np.int64),
        np.empty(len(first)),
        counts[:, 0] + counts[:, 1],
    )
    for row in range(len(x)):
        pending[0], shares[0], waiting = 0, 1.0, 1
        while waiting:
            waiting -= 1
            node, share = pending[waiting], shares[waiting]
            value, width = x[row, column[node]], levels[column[node]]
            if first[node] and (math.isnan(value) or (width and not 0 <= value < width)):
                for child in range(first[node], first[node] + (width or 2)):
                    pending[waiting], shares[waiting] = child, share * weight[child] / weight[node]
                    waiting += weight[child] >= SLACK
                continue
            child = first[node] + (int(value) if width else int(value > cut[node])) if first[node] else 0
            if child and weight[child] >= SLACK:
                pending[waiting] = child
                waiting += 1
            else:
                risks[row] += share * counts[node, 1] / weight[node]
