"""Logistic regression with a smooth effect for each column, shrunk by the evidence of the training rows."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier
from cohortbench.methods.classifiers.newton import ridge_gram
from cohortbench.methods.coded import Design
from cohortbench.methods.odds import expit, logit
from cohortbench.methods.smooth.basis import smooth_design
from cohortbench.methods.smooth.effects import Effects, EffectsOnLogOdds
from cohortbench.methods.smooth.shrinkage import Likelihood, shrunken_fit, worth_of_a_row
from cohortbench.methods.table import Table


@dataclass(frozen=True, eq=False)
class Bernoulli(Likelihood):
    y: Ints
    weights: Floats
    offset: float

    def evaluate(self, predictor: Floats) -> tuple[float, Floats]:
        log_odds = predictor + self.offset
        total = np.logaddexp(0.0, log_odds)
        return float(self.weights @ (total - self.y * log_odds)), self.weights * (
            self.y - np.exp(log_odds - total)
        )

    def information(self, predictor: Floats, design: Design) -> Floats:
        risk = expit(predictor + self.offset)
        return ridge_gram(design, self.weights * risk * (1 - risk), np.zeros(len(design)))


@dataclass(frozen=True)
class Additive(Classifier):
    bends: int

    def fit(self, train: Table) -> Effects:
        return AdditiveFit(train, self.bends).effects

    def importance(self, train: Table) -> Floats:
        """The SD of each column's effect in the training rows."""
        return np.array([effect.std() for effect in self.fit(train).each(train.x)])


class AdditiveFit:
    def __init__(self, train: Table, bends: int) -> None:
        self.basis, self.design = smooth_design(train, bends)
        self.likelihood = Bernoulli(train.y, train.row_weights, float(logit(np.array(train.prevalence))))
        self.worth = worth_of_a_row(train, self.basis, self.design, np.subtract(train.y, train.prevalence))
        self.coefficients, self.variances = shrunken_fit(self.likelihood, self.basis, self.design, self.worth)

    @property
    def effects(self) -> Effects:
        return self.effects_of(self.coefficients)

    def effects_of(self, coefficients: Floats) -> Effects:
        own = coefficients[: len(self.basis.kinds)]
        return EffectsOnLogOdds.of(self.basis, own, float(coefficients[-1] + self.likelihood.offset))
