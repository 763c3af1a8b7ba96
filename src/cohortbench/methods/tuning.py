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
        return float(np.nanmean([auc(train.y[rows], scores[rows]) for _, rows in folds]))

    return max(learner.candidates, key=merit)
