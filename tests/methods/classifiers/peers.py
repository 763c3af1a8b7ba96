"""The independent values that the classifiers without trees are checked against."""

from dataclasses import replace

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder

from cohortbench.methods import stages
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.table import Table
from cohortbench.outcomes import Outcome
from tests.support import reference_table, weka_out_of_fold

COHORTS = ("cleveland", "hepatitis", "thoracic")


def numeric_table(x, y):
    x = np.asarray(x, dtype=float)
    return Table(x, Outcome(y), np.zeros(x.shape[1], dtype=int), np.zeros(x.shape[1], dtype=bool))


def wide_table(rows=40, columns=150, seed=0):
    x = np.random.default_rng(seed).normal(size=(rows, columns))
    return numeric_table(x, x[:, :3].sum(axis=1) > 0)


def weighted(table, ratio):
    return replace(table, weights=np.where(table.y == 1, float(ratio), 1.0))


def one_hot(table):
    return make_column_transformer(
        (OneHotEncoder(sparse_output=False), np.flatnonzero(table.levels > 2)), remainder="passthrough"
    )


def beside_weka(classifier, cohort, column):
    """(outcomes, our out-of-fold scores, WEKA's) on WEKA's folds, with its filling of blanks."""
    _, table = reference_table(cohort)
    weka = weka_out_of_fold(cohort)
    fold = weka["fold"]
    scores = np.empty(len(table))
    for each in range(10):
        train, x = table.rows(np.flatnonzero(fold != each)), table.x[fold == each]
        if not classifier.can("missing"):
            imputer, train = impute(train, "mean")
            x = imputer.apply(x)
        scores[fold == each] = stages.fit_and_score(train, classifier, x)
    return table.y, scores, weka[column]
