"""Ridge logistic regression (le Cessie and van Houwelingen 1992) on standardised columns."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.linear import LinearRisk, largest_per_column
from cohortbench.methods.classifiers.newton import Solution, fit_logistic, standard_errors
from cohortbench.methods.coded import Coded
from cohortbench.methods.encoding import encode, encode_as_design
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table


@dataclass(frozen=True)
class Logistic(Classifier):
    c: float

    def fit(self, train: Table) -> Model:
        encoder, z = encode_as_design(train)
        solution = self._solved(z, train)
        return Prepared(encoder, LinearRisk(solution.coefficients, solution.intercept))

    def importance(self, train: Table) -> Floats:
        """The absolute Wald statistic, as in caret; for a nominal column, that of its strongest level.

        Levels are compared with the commonest one. A full set of indicators is collinear with the intercept,
        which would inflate their standard errors.
        """
        encoder, z = encode(train)
        commonest = np.full(train.width, np.nan)
        for column in np.flatnonzero(train.levels > 2):
            commonest[column] = np.bincount(train.x[:, column].astype(np.int64), train.weights).argmax()
        kept = encoder.level != commonest[encoder.source]
        z = z if kept.all() else z.compress(kept, axis=1)
        solution = self._solved(z, train)
        errors = standard_errors(z, solution, train.weights, 1 / self.c)
        return largest_per_column(solution.coefficients / errors, encoder.source[kept])

    def _solved(self, z: Floats | Coded, train: Table) -> Solution:
        solution = fit_logistic(z, train.y, train.weights, 1 / self.c)
        if not solution.converged:
            note("Logistic regression did not converge: the columns may separate the outcomes. Lower `c`.")
        return solution
