"""Soft-margin support vector machines (Cortes and Vapnik 1995). Their scores are margins."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.interior_point import solve_linear
from cohortbench.methods.classifiers.linear import LinearMargin, largest_per_column
from cohortbench.methods.classifiers.smo import solve_dual
from cohortbench.methods.classifiers.svm_kernels import Pearson, Polynomial, Radial, Similarity
from cohortbench.methods.encoding import Scaling, encode
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table

UNFINISHED = "The support vector machine stopped before it converged. Lower `c`."
FLAT = (
    "The linear support vector machine gives over 90% of patients the same margin, as it can when one "
    "outcome far outweighs the other. Its AUC is then near 0.5; balancing the outcomes may help."
)


@dataclass(frozen=True, eq=False)
class SupportVectors(Model):
    similarity: Similarity
    rows: Floats
    coefficients: Floats
    intercept: float

    def score(self, x: Floats) -> Floats:
        # BLAS rounds a row differently by its position, which would break ties between equal patients.
        return self.similarity.weighted_sum(x, self.rows, self.coefficients).round(10) + self.intercept


@dataclass(frozen=True)
class Svm(Classifier):
    c: float
    scale: Scaling

    def fit(self, train: Table) -> Model:
        if not self.can("missing"):
            return self._fit_complete(train)
        imputer, complete = impute(train, "mean")
        return Prepared(imputer, self._fit_complete(complete))

    def _fit_complete(self, train: Table) -> Model:
        encoder, z = encode(train, self.scale)
        return Prepared(encoder, self._machine(z, train))

    @abstractmethod
    def _machine(self, z: Floats, train: Table) -> Model: ...

    def _support_vectors(self, z: Floats, train: Table, similarity: Similarity) -> SupportVectors:
        coefficients, intercept, converged = solve_dual(z, train.y, self.c * train.row_weights, similarity)
        if not converged:
            note(UNFINISHED)
        support = np.flatnonzero(coefficients)
        return SupportVectors(similarity, z[support], coefficients[support], intercept)


@dataclass(frozen=True)
class LinearSvm(Svm):
    def _machine(self, z: Floats, train: Table) -> LinearMargin:
        solved = self._solved(z, train)
        # The optimum often has coefficients of exactly 0. Their remains must not rank patients.
        unit = 1e-5 * min(self.c, 1.0)
        model = LinearMargin(np.round(solved.coefficients / unit) * unit, solved.intercept)
        margins = model.score(z)
        if np.mean(np.abs(margins - np.median(margins)) < 10 * unit) > 0.9:
            note(FLAT)
        return model

    def _solved(self, z: Floats, train: Table) -> LinearMargin:
        if z.shape[1] > len(z):
            dual = self._support_vectors(z, train, Polynomial(1, 1.0, 0.0))
            return LinearMargin(dual.coefficients @ dual.rows, dual.intercept)
        coefficients, intercept, converged = solve_linear(z, train.y, self.c * train.row_weights)
        if not converged:
            note(UNFINISHED)
        return LinearMargin(coefficients, intercept)

    def importance(self, train: Table) -> Floats:
        """The absolute weight (Guyon et al. 2002) per SD, as [0, 1] scaling inflates that of a number."""
        complete = impute(train, "mean")[1]
        encoder, z = encode(complete, self.scale)
        return largest_per_column(self._solved(z, complete).coefficients * z.std(axis=0), encoder.source)


@dataclass(frozen=True)
class RadialSvm(Svm):
    gamma: float | str

    def _machine(self, z: Floats, train: Table) -> Model:
        gamma = _gamma(self.gamma, z, train)
        return self._support_vectors(z, train, Radial(gamma))


@dataclass(frozen=True)
class PolynomialSvm(Svm):
    degree: int
    gamma: float | str
    offset: float

    def _machine(self, z: Floats, train: Table) -> Model:
        gamma = _gamma(self.gamma, z, train)
        return self._support_vectors(z, train, Polynomial(self.degree, gamma, self.offset))


@dataclass(frozen=True)
class PearsonSvm(Svm):
    omega: float
    sigma: float

    def _machine(self, z: Floats, train: Table) -> Model:
        return self._support_vectors(z, train, Pearson(self.omega, self.sigma))


def _gamma(option: float | str, z: Floats, train: Table) -> float:
    """`scale` is scikit-learn's rule: 1 / (columns × variance of all values)."""
    if option != "scale":
        return float(option)
    copies = train.weights if train.counted else None
    mean = np.average(z.sum(axis=1), weights=copies)
    spread = np.average(np.einsum("ij,ij->i", z, z), weights=copies) - mean**2 / z.shape[1]
    return float(1 / spread) if spread > 1e-12 else 1.0
