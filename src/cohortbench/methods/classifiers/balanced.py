"""imbalanced-learn's ensembles. Their trees are copied into plain arrays, so that a model needs no pickle."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Classifier, Constant, Model, Prepared
from cohortbench.methods.classifiers.tree_scoring import Trees
from cohortbench.methods.encoding import encode
from cohortbench.methods.odds import expit
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class BalancedForest(Classifier):
    """Balanced random forest (Chen, Liaw and Breiman 2004)."""

    trees: int
    min_leaf: int
    depth: int | None

    def fit(self, train: Table) -> Model:
        from imblearn.ensemble import BalancedRandomForestClassifier  # scoring has no need of it

        encoder, z = encode(train)  # scaled, as scikit-learn's trees work in single precision
        forest = BalancedRandomForestClassifier(
            self.trees,
            min_samples_leaf=self.min_leaf,
            max_depth=self.depth,
            random_state=train.seed_for("balanced forest"),
        ).fit(z, train.y)
        trees = [_copied(each.tree_, each.tree_.value[:, 0, 1]) for each in forest.estimators_]
        return Prepared(encoder, Trees.joined(trees))


@dataclass(frozen=True, eq=False)
class BoostedBags(Model):
    """The mean risk over bags. The mean over a bag's trees is its log odds."""

    bags: tuple[Trees, ...]

    def score(self, x: Floats) -> Floats:
        return np.mean([expit(bag.score(x)) for bag in self.bags], axis=0)


@dataclass(frozen=True)
class EasyEnsemble(Classifier):
    """EasyEnsemble (Liu, Wu and Zhou 2009)."""

    bags: int
    rounds: int

    def fit(self, train: Table) -> Model:
        from imblearn.ensemble import EasyEnsembleClassifier
        from sklearn.ensemble import AdaBoostClassifier

        encoder, z = encode(train)
        ensemble = EasyEnsembleClassifier(
            self.bags,
            AdaBoostClassifier(n_estimators=self.rounds),
            random_state=train.seed_for("easy ensemble"),
        )
        try:
            ensemble.fit(z, train.y)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
            note(
                "No split of a balanced sample beat chance, so the model gives every patient the same score."
            )
            return Constant(0.5)
        return Prepared(encoder, BoostedBags(tuple(_boosted(bag[-1]) for bag in ensemble.estimators_)))


def _boosted(boost: Any) -> Trees:
    """scikit-learn's log odds are twice the weighted mean of votes of -1 and 1."""
    weights = boost.estimator_weights_[: len(boost.estimators_)]
    return Trees.joined(
        [
            _copied(stump.tree_, np.where(stump.tree_.value[:, 0].argmax(axis=1), 2 * say, -2 * say))
            for stump, say in zip(boost.estimators_, weights / weights.mean(), strict=True)
        ]
    )


def _copied(tree: Any, leaf_values: Floats) -> Trees:
    """A tree of scikit-learn, with each pair of children side by side."""
    splits = tree.children_left >= 0
    order = np.append(0, np.column_stack([tree.children_left, tree.children_right])[splits])
    left = np.where(splits, 2 * np.cumsum(splits) - 1, 0)
    value = np.where(splits, _in_double_precision(tree.threshold), leaf_values)
    column = np.where(splits, tree.feature, 0)
    return Trees(
        np.zeros(1, np.int64), column[order].astype(np.uint32), value[order], left[order].astype(np.uint32)
    )


def _in_double_precision(thresholds: Floats) -> Floats:
    """Where a value starts to go right, given that scikit-learn first rounds it to single precision."""
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
    return (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
