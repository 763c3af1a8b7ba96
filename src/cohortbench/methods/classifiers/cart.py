"""One Gini tree (Breiman et al. 1984), with the defaults of scikit-learn's `DecisionTreeClassifier`."""

import math
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.tree_growing import MOST_WEIGHT, grow
from cohortbench.methods.classifiers.tree_ranking import ranked
from cohortbench.methods.classifiers.tree_scoring import Trees
from cohortbench.methods.encoding import encode
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Cart(Classifier):
    min_leaf: int
    depth: int | None

    def fit(self, train: Table) -> Model:
        return Prepared(encode(train, "none")[0], self._tree(train))

    def importance(self, train: Table) -> Floats:
        """Each column's share of the tree's whole fall in Gini impurity."""
        (encoder, z), tree = encode(train, "none"), self._tree(train)
        weights, falls = train.row_weights, np.zeros(train.width)

        def impurity(rows: np.ndarray) -> float:
            weight, events = weights[rows].sum(), weights[rows] @ train.y[rows]
            return events * (weight - events) / weight

        pending = [(0, np.flatnonzero(weights))]
        while pending:
            node, rows = pending.pop()
            if left := int(tree.left[node]):
                right = z[rows, tree.column[node]] > tree.value[node]
                fall = impurity(rows) - impurity(rows[right]) - impurity(rows[~right])
                falls[encoder.source[tree.column[node]]] += max(fall, 0.0)
                pending += [(left, rows[~right]), (left + 1, rows[right])]
        return falls / (falls.sum() or 1.0)

    def _tree(self, train: Table) -> Trees:
        weights = train.row_weights
        if not train.counted:
            weights = weights / weights.mean()
        # The kernel counts in whole numbers. A power of two keeps whole weights exactly in proportion.
        unit = 2 ** int(math.log2(MOST_WEIGHT / weights.sum()))
        whole = np.maximum(np.rint(weights * unit), weights > 0).astype(np.int32)
        leaf = 1 if self.min_leaf == 1 else self.min_leaf * unit
        table = ranked(train)
        return grow(table, whole[None], len(table.spans), self.depth, leaf, train.seed_for("cart"))
