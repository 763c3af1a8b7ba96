"""Mapping a model's scores to risks: Platt (1999) or isotonic (Zadrozny and Elkan 2002)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Fitted, Model
from cohortbench.methods.formula import Bounds, Formula, Logistic, Lookup, Recalibration
from cohortbench.methods.odds import expit, logit
from cohortbench.methods.sums import Sums
from cohortbench.methods.table import Table

LIMIT = 1e-6
LEAST_SPREAD = 1e-9  # scores that spread less differ by rounding alone


class RiskMap(Fitted, ABC):
    @abstractmethod
    def apply(self, scores: Floats) -> Floats:
        """The risk that each score stands for."""

    @abstractmethod
    def after(self, scores: Formula) -> Formula:
        """`apply` written out."""


@dataclass(frozen=True, eq=False)
class Platt(RiskMap):
    from_risks: bool
    slope: float
    intercept: float
    limit: float = LIMIT  # how far from 0 and 1 a score is taken to be

    def apply(self, scores: Floats) -> Floats:
        return expit(self.slope * _evidence(scores, self.from_risks, self.limit) + self.intercept)

    def after(self, scores: Formula) -> Formula:
        if self.from_risks:
            return scores.then(Bounds(self.limit, 1 - self.limit), Recalibration(self.slope, self.intercept))
        return scores.scaled(self.slope, self.intercept).then(Logistic())


@dataclass(frozen=True, eq=False)
class Isotonic(RiskMap):
    scores: Floats
    risks: Floats

    def apply(self, scores: Floats) -> Floats:
        return np.interp(scores, self.scores, self.risks)

    def after(self, scores: Formula) -> Formula:
        return scores.then(Lookup(self.scores, self.risks))


@dataclass(frozen=True, eq=False)
class Calibrated(Model):
    model: Model
    calibration: RiskMap

    def score(self, x: Floats) -> Floats:
        return self.calibration.apply(self.model.score(x))

    def formula(self, given: Sums) -> Formula:
        return self.calibration.after(self.model.formula(given))


def calibrated(model: Model, held_out: Floats, train: Table, how: str, from_risks: bool) -> Model:
    return Calibrated(model, calibration(held_out, train, how, from_risks))


def calibration(held_out: Floats, train: Table, how: str, from_risks: bool) -> RiskMap:
    """A map from scores to risks, learned from the training rows' held-out scores."""
    if how == "platt":
        return Platt(
            from_risks, *_sigmoid(_evidence(held_out, from_risks, LIMIT), train.y, train.row_weights)
        )
    from scipy.optimize import isotonic_regression

    held_out, train = held_out[known := train.outcome.known], train.rows(np.flatnonzero(known))
    distinct, position = np.unique(held_out, return_inverse=True)
    weights = np.bincount(position, train.row_weights)
    steps = isotonic_regression(np.bincount(position, train.row_weights * train.y) / weights, weights=weights)
    ends = np.unique(np.concatenate([steps.blocks[:-1], steps.blocks[1:] - 1]))
    return Isotonic(distinct[ends], steps.x[ends])


def recalibration(held_out: Floats, y: Ints, weights: Floats, from_risks: bool) -> Platt:
    """For a model that is to be saved. A unanimous vote counts as half the step from the nearest other."""
    gaps = np.minimum(held_out, 1 - held_out)
    limit = max(float(gaps[gaps > 0].min(initial=0.2)) / 2, LIMIT) if from_risks and not gaps.all() else LIMIT
    return Platt(from_risks, *_sigmoid(_evidence(held_out, from_risks, limit), y, weights), limit)


def _evidence(scores: Floats, from_risks: bool, limit: float) -> Floats:
    # On the log-odds scale, a sigmoid can leave a model that is already calibrated as it is.
    return logit(scores, limit) if from_risks else scores


def _sigmoid(evidence: Floats, y: Ints, weights: Floats) -> tuple[float, float]:
    """Slope and intercept, fitted to Platt's softened targets. The slope never reverses the model."""
    # Imported here, as predicting from a saved model needs no solver.
    from cohortbench.methods.classifiers.newton import fit_logistic

    events, others = weights @ y, weights @ (1 - y)
    target = np.where(y == 1, (events + 1) / (events + 2), 1 / (others + 2))
    centre, spread = evidence.mean(), evidence.std()
    if spread > LEAST_SPREAD:
        line = fit_logistic(((evidence - centre) / spread)[:, None], target, weights)
        if (slope := float(line.coefficients[0] / spread)) > 0:
            return slope, float(line.intercept - slope * centre)
    return 0.0, float(logit(np.average(target, weights=weights)))
