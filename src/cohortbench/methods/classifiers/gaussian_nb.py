"""Naive Bayes with a normal distribution per outcome and encoded column, as scikit-learn's `GaussianNB`."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.encoding import encode
from cohortbench.methods.odds import expit
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class Gaussians(Model):
    """`means` and `variances` have one row per outcome."""

    means: Floats
    variances: Floats
    prior_log_odds: float

    def score(self, x: Floats) -> Floats:
        # Outcomes are compared column by column, so that the huge terms of a constant column cancel exactly.
        evidence = (x - self.means[0]) ** 2 / self.variances[0]
        evidence -= (x - self.means[1]) ** 2 / self.variances[1]
        widths = np.log(self.variances[0] / self.variances[1]).sum()
        return expit(self.prior_log_odds + (evidence.sum(axis=1) + widths) / 2)


@dataclass(frozen=True)
class GaussianNB(Classifier):
    smoothing: float

    def fit(self, train: Table) -> Model:
        encoder, z = encode(train)
        shares = np.stack([1 - train.y, train.y]) * train.row_weights
        totals = shares.sum(axis=1)
        shares /= totals[:, None]
        means = shares @ z
        deviations = means[train.y]
        deviations -= z
        # Standardised columns have variance 1, of which scikit-learn adds this share.
        variances = shares @ np.square(deviations, out=deviations) + self.smoothing
        return Prepared(encoder, Gaussians(means, variances, float(np.log(totals[1] / totals[0]))))
