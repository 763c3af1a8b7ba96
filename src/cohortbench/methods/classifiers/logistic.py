"""Ridge logistic regression (le Cessie and van Houwelingen 1992) on standardised columns."""

from dataclasses import dataclass

from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.linear import LinearRisk, largest_per_column
from cohortbench.methods.classifiers.newton import Solution, fit_logistic, standard_errors
from cohortbench.methods.encoding import encode
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Floats, Table


@dataclass(frozen=True)
class Logistic(Classifier):
    c: float

    def fit(self, train: Table) -> Model:
        encoder, z = encode(train)
        solution = self._solved(z, train)
        return Prepared(encoder, LinearRisk(solution.coefficients, solution.intercept))

    def importance(self, train: Table) -> Floats:
        """The absolute Wald statistic, as in caret; for a nominal column, that of its strongest level."""
        encoder, z = encode(train)
        solution = self._solved(z, train)
        errors = standard_errors(z, solution, train.weights, 1 / self.c)
        return largest_per_column(solution.coefficients / errors, encoder.source)

    def _solved(self, z: Floats, train: Table) -> Solution:
        solution = fit_logistic(z, train.y, train.weights, 1 / self.c)
        if not solution.converged:
            note("Logistic regression did not converge: the columns may separate the outcomes. Lower `c`.")
        return solution
