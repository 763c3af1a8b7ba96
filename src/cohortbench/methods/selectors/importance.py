"""Ranking columns by what they are worth to a fitted classifier."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Selector
from cohortbench.methods.selectors.limits import refuse_wider
from cohortbench.methods.selectors.ranker import Ranker
from cohortbench.methods.selectors.trials import named_classifier, scorable_folds
from cohortbench.methods.sharing import sharing
from cohortbench.methods.table import Table
from cohortbench.metrics.ranking import auc

FOLDS = 5
# A small table is shuffled several times, until about this many rows have been scored for each column.
SHUFFLED_ROWS, MOST_SHUFFLES = 1500, 5


@dataclass(frozen=True)
class Importance(Ranker):
    classifier: Classifier | str

    def rank(self, train: Table) -> Floats:
        return importance(train, named_classifier(self.classifier), self)


def importance(train: Table, classifier: Classifier, selector: Selector) -> Floats:
    """The classifier's own measure or, where it has none, permutation importance."""
    own = classifier.importance(stages.readable(train, classifier))
    if own is not None:
        return own
    refuse_wider(train.width, selector, "Permutation importance")
    return permutation_importance(train, classifier)


def permutation_importance(train: Table, classifier: Classifier) -> Floats:
    """The mean fall in held-out AUC when a column is shuffled (Breiman 2001)."""
    random, folds = train.random("shuffled columns"), scorable_folds(train, FOLDS)
    shuffles = min(max(SHUFFLED_ROWS // len(train), 1), MOST_SHUFFLES)
    falls = np.zeros(train.width)
    for inside, outside in folds:
        with sharing(None):
            model = stages.fit(inside, classifier)
        intact = auc(outside.y, model.score(outside.x))
        x = np.tile(outside.x, (shuffles, 1))
        donors = np.concatenate([random.permutation(len(outside)) for _ in range(shuffles)])
        for column in np.flatnonzero(np.ptp(outside.x, axis=0)):
            values = x[:, column].copy()
            x[:, column] = values[donors]
            falls[column] += sum(intact - auc(outside.y, s) for s in model.score(x).reshape(shuffles, -1))
            x[:, column] = values
    return falls / (len(folds) * shuffles)
