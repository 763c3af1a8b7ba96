"""Mapping a model's scores to risks: Platt (1999) or isotonic (Zadrozny and Elkan 2002)."""

from dataclasses import dataclass

import numpy as np

from cohortbench.methods.base import Model, Transform
from cohortbench.methods.table import Floats, Table


def logit(risk: Floats, limit: float = 1e-12) -> Floats:
    risk = np.clip(risk, limit, 1 - limit)
    return np.log(risk) - np.log1p(-risk)


def expit(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0.0, -log_odds))


@dataclass(frozen=True, eq=False)
class Platt(Transform):
    from_risks: bool
    slope: float
    intercept: float

    def apply(self, x: Floats) -> Floats:
        return expit(self.slope * _evidence(x, self.from_risks) + self.intercept)


@dataclass(frozen=True, eq=False)
class Isotonic(Transform):
    scores: Floats
    risks: Floats

    def apply(self, x: Floats) -> Floats:
        return np.interp(x, self.scores, self.risks)


@dataclass(frozen=True, eq=False)
class Calibrated(Model):
    model: Model
    calibration: Transform

    def score(self, x: Floats) -> Floats:
        return self.calibration.apply(self.model.score(x))


def calibration(held_out: Floats, train: Table, how: str, from_risks: bool) -> Transform:
    """A map from scores to risks, learned from the training rows' held-out scores."""
    if how == "platt":
        return Platt(from_risks, *_sigmoid(_evidence(held_out, from_risks), train))
    from scipy.optimize import isotonic_regression

    distinct, position = np.unique(held_out, return_inverse=True)
    weights = np.bincount(position, train.row_weights)
    steps = isotonic_regression(np.bincount(position, train.row_weights * train.y) / weights, weights=weights)
    ends = np.unique(np.concatenate([steps.blocks[:-1], steps.blocks[1:] - 1]))
    return Isotonic(distinct[ends], steps.x[ends])


def _evidence(scores: Floats, from_risks: bool) -> Floats:
    # On the log-odds scale, a sigmoid can leave a model that is already calibrated as it is.
    return logit(scores, 1e-6) if from_risks else scores


def _sigmoid(evidence: Floats, train: Table) -> tuple[float, float]:
    """Slope and intercept, fitted to Platt's softened targets. The slope never reverses the model."""
    from scipy.optimize import minimize

    weights = train.row_weights
    events, others = weights @ train.y, weights @ (1 - train.y)
    target = np.where(train.y == 1, (events + 1) / (events + 2), 1 / (others + 2))
    centre, spread = evidence.mean(), max(evidence.std(), 1e-9)
    design = np.column_stack([(evidence - centre) / spread, np.ones(len(evidence))])

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        log_odds = design @ coefficients
        gradient = design.T @ (weights * (expit(log_odds) - target))
        return float(weights @ (np.logaddexp(0.0, log_odds) - target * log_odds)), gradient

    start = np.array([0.0, np.log((events + 1) / (others + 1))])
    slope, level = minimize(loss, start, jac=True, bounds=[(0, None), (None, None)], tol=1e-12).x
    return float(slope / spread), float(level - slope * centre / spread)
