"""Choosing a classifier's options in inner folds."""

import numpy as np

from cohortbench.methods.base import Classifier
from cohortbench.methods.folds import inner_folds
from cohortbench.methods.learner import Learner, held_out_scores
from cohortbench.methods.table import Table
from cohortbench.metrics.ranking import auc


def best_candidate(train: Table, learner: Learner) -> Classifier:
    """The one with the best mean AUC over inner folds; the first of equals."""
    folds = inner_folds(train, learner.folds)

    def merit(candidate: Classifier) -> float:
        scores = held_out_scores(train, candidate, learner.resampling, learner.folds)
        known = (rows[train.outcome.known[rows]] for _, rows in folds)
        weights = train.weights if train.outcome.kind == "follow-up" else None
        return float(
            np.nanmean(
                [auc(train.y[at], scores[at], None if weights is None else weights[at]) for at in known]
            )
        )

    return max(learner.candidates, key=merit)
