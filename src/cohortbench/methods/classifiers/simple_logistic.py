"""Logistic regression by LogitBoost on one column at a time (Landwehr, Hall and Frank 2005).

The defaults and results are those of WEKA's `SimpleLogistic`. Stopping early leaves columns out of the model.
"""

import math
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.encoding import encode
from cohortbench.methods.folds import grouped_folds
from cohortbench.methods.formula import Formula, Logistic
from cohortbench.methods.imputation.typical import impute
from cohortbench.methods.kernels import kernel, vector_kernel
from cohortbench.methods.odds import expit
from cohortbench.methods.sums import Sum, Sums
from cohortbench.methods.table import Table

_FOLDS = 5
_LARGEST_RESPONSE = 3.0


@dataclass(frozen=True, eq=False)
class BoostedSlopes(Model):
    intercept: float
    slopes: Floats
    iterations: int

    def score(self, x: Floats) -> Floats:
        return expit(x @ self.slopes + self.intercept)

    def formula(self, given: Sums) -> Formula:
        return Formula((Sum.weighted(given, self.slopes, self.intercept),), (Logistic(),))


@dataclass(frozen=True)
class SimpleLogistic(Classifier):
    iterations: int | None
    max_iterations: int
    patience: int

    def fit(self, train: Table) -> Model:
        imputer, filled = impute(train, "mean")
        encoder, z = encode(filled)
        columns, weights = z.T.copy(), train.row_weights.astype(np.float64)
        iterations = self.iterations or self._best_iterations(train, columns, weights)
        slopes = np.zeros(len(columns))
        intercept = _boost(columns, train.y, weights, iterations, slopes)
        return Prepared(imputer, Prepared(encoder, BoostedSlopes(intercept, slopes, iterations)))

    def _best_iterations(self, train: Table, columns: Floats, weights: Floats) -> int:
        """The first count with the least error over inner folds. No fold runs longer than the last."""
        if train.groups is None:
            fold = _dealt_folds(train.y)
        else:
            fold = grouped_folds(
                train.y, train.groups, _FOLDS, np.random.RandomState(train.seed_for("simple logistic"))
            )
        errors, limit = np.zeros(self.max_iterations + 1), self.max_iterations
        for each in range(_FOLDS):
            held_out = np.flatnonzero((fold == each) & (weights > 0))
            if len(held_out):
                limit = _add_errors(columns, train.y, weights, held_out, limit, self.patience, errors)
        return int(errors[: limit + 1].argmin())


@kernel
def _dealt_folds(y: Ints) -> Ints:
    """WEKA's unshuffled folds: rows like the first are swapped to the front, then dealt out in turn."""
    order, front = np.arange(len(y)), 0
    for row in range(len(y)):
        if y[row] == y[0]:
            order[front], order[row] = row, order[front]
            front += 1
    fold = np.empty(len(y), np.int64)
    for position in range(len(y)):
        fold[order[position]] = position % _FOLDS
    return fold


@kernel
def _boost(columns: Floats, y: Ints, weights: Floats, iterations: int, slopes: Floats) -> float:
    """Fills in the slopes and returns the intercept."""
    log_odds, intercept = np.zeros(len(y)), 0.0
    for _ in range(iterations):
        column, level, slope = _step(columns, y, weights, log_odds)
        if column < 0:
            break
        intercept += level
        slopes[column] += slope
    return intercept


@kernel
def _add_errors(
    columns: Floats, y: Ints, weights: Floats, held_out: Ints, limit: int, patience: int, errors: Floats
) -> int:
    """Add one fold's error rate after each step, until the sum stops falling. Returns the steps taken."""
    inside, log_odds = weights.copy(), np.zeros(len(y))
    for row in held_out:
        inside[row] = 0.0
    errors[0] += _error_rate(y, weights, held_out, log_odds)
    lowest, since = np.inf, 0
    for done in range(1, limit + 1):
        if _step(columns, y, inside, log_odds)[0] < 0:
            return done - 1
        errors[done] += _error_rate(y, weights, held_out, log_odds)
        if since > patience:
            return done
        since = 0 if errors[done] < lowest else since + 1
        lowest = min(lowest, errors[done])
    return limit


@kernel
def _error_rate(y: Ints, weights: Floats, rows: Ints, log_odds: Floats) -> float:
    wrong = total = 0.0
    for row in rows:
        wrong += weights[row] * ((log_odds[row] > 0) != y[row])
        total += weights[row]
    return wrong / total


@kernel
def _step(columns: Floats, y: Ints, weights: Floats, log_odds: Floats) -> tuple[int, float, float]:
    """One Newton step along the best column: (column, intercept, slope), with column -1 if none varies."""
    curvature, residual = np.zeros(len(y)), np.zeros(len(y))
    for row in range(len(y)):
        if weights[row] > 0:
            sign = 2 * y[row] - 1
            miss = 1 / (1 + math.exp(sign * log_odds[row]))
            residual[row] = sign * miss * weights[row]
            # The working response is 1 / (1 - miss). Capping it raises the row's weight in proportion.
            curvature[row] = miss * max(1 - miss, 1 / _LARGEST_RESPONSE) * weights[row]
    column, level, slope = _best_line(columns, curvature, residual)
    for row in range(len(y)):
        log_odds[row] += level + slope * columns[column, row]
    return column, level, slope


@vector_kernel
def _best_line(columns: Floats, curvature: Floats, residual: Floats) -> tuple[int, float, float]:
    """The weighted least-squares line through the working responses, on the column that explains most."""
    weight = response = 0.0
    for row in range(len(residual)):
        weight += curvature[row]
        response += residual[row]
    chosen, level, slope, best = -1, 0.0, 0.0, -1.0
    for column in range(len(columns)):
        first = second = cross = 0.0
        for row in range(len(residual)):
            value = columns[column, row]
            first += curvature[row] * value
            second += curvature[row] * value * value
            cross += residual[row] * value
        mean = first / weight
        spread, covariance = second - mean * first, cross - mean * response
        # Rounding must neither make a constant column vary nor choose between equivalent columns.
        if spread > 1e-11 * second and covariance * covariance / spread > best * (1 + 1e-11):
            chosen, slope, best = column, covariance / spread, covariance * covariance / spread
            level = response / weight - slope * mean
    return chosen, level, slope
