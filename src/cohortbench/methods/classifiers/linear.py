"""Fitted models that are a weighted sum of encoded columns."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Model
from cohortbench.methods.formula import Formula, Logistic
from cohortbench.methods.odds import expit
from cohortbench.methods.sums import Sum, Sums


@dataclass(frozen=True, eq=False)
class LinearMargin(Model):
    coefficients: Floats
    intercept: float

    def score(self, x: Floats) -> Floats:
        # BLAS rounds a row differently by its position, which would break ties between equal patients.
        return np.einsum("ij,j->i", x, self.coefficients) + self.intercept

    def formula(self, given: Sums) -> Formula:
        return Formula((Sum.weighted(given, self.coefficients, self.intercept),))


@dataclass(frozen=True, eq=False)
class LinearRisk(LinearMargin):
    def score(self, x: Floats) -> Floats:
        return expit(super().score(x))

    def formula(self, given: Sums) -> Formula:
        return super().formula(given).then(Logistic())


def largest_per_column(values: Floats, source: Ints) -> Floats:
    """For each original column, the largest absolute value among the encoded columns made from it."""
    largest = np.zeros(source.max() + 1)
    np.maximum.at(largest, source, np.abs(values))
    return largest
