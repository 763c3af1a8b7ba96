"""Weighting rows by their outcome."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.methods.base import Sampler
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class ClassWeight(Sampler):
    """Events weigh `ratio` and others 1.

    Without a ratio each outcome gets half of the total weight, as with scikit-learn's "balanced".
    """

    ratio: float | None

    def resample(self, train: Table) -> Table:
        if self.ratio is None:
            totals = np.bincount(train.y, train.weights)
            by_outcome = totals.sum() / (2 * totals)
        else:
            by_outcome = np.array([1.0, self.ratio])
        return replace(train, weights=train.row_weights * by_outcome[train.y], counted=False)
