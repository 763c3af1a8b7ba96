"""Ranking by a chi-squared statistic."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.encoding import encode
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.selectors.discretisation import crosstabs
from cohortbench.methods.selectors.ranker import Ranker
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class ChiSquared(Ranker):
    """`discretised` is WEKA's `ChiSquaredAttributeEval` (Liu and Setiono 1995); `counts`, scikit-learn's."""

    variant: str
    first_code: int

    def rank(self, train: Table) -> Floats:
        if self.variant == "counts":
            return _of_counts(impute(train)[1] if train.has_blanks else train, self.first_code)
        tables = crosstabs(train)
        return tables.by_column(_pearson(tables.counts, tables.outcomes))


def _of_counts(train: Table, first_code: int) -> Floats:
    """Reads each value as a number of occurrences. A nominal column adds up its indicators' statistics."""
    encoder, z = encode(train, "none")
    if first_code:
        z = z + first_code * (train.levels[encoder.source] == 2)
    if z.min(initial=0.0) < 0:
        note("chi2's counts variant needs values from 0 up, so columns with negative ones were shifted.")
        z = z - np.minimum(z.min(axis=0), 0.0)
    outcome = np.stack([1.0 - train.y, train.y])
    statistics = _pearson((outcome @ z).T, outcome.sum(axis=1))
    return np.asarray(np.bincount(encoder.source, statistics, train.width), dtype=np.float64)


def _pearson(observed: Floats, outcomes: Floats) -> Floats:
    """Each row's share of the statistic, against a split in proportion to the outcomes."""
    expected = observed.sum(axis=1)[:, None] * (outcomes / outcomes.sum())
    return ((observed - expected) ** 2 / np.where(expected > 0, expected, 1.0)).sum(axis=1)
