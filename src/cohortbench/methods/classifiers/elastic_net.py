"""Elastic-net logistic regression by coordinate descent (Friedman, Hastie and Tibshirani 2010).

As glmnet, it minimises mean log loss + penalty × (alpha |b|₁ + (1 - alpha) |b|₂² / 2)
on standardised columns.
"""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.linear import LinearRisk, largest_per_column
from cohortbench.methods.encoding import encode
from cohortbench.methods.kernels import vector_kernel
from cohortbench.methods.odds import expit, logit
from cohortbench.methods.sharing import note
from cohortbench.methods.table import Table

MAX_STEPS = 100
MAX_SWEEPS = 1000
TOLERANCE = 1e-15  # of the largest curvature × squared change of a coefficient; glmnet's default is 1e-7


@dataclass(frozen=True)
class ElasticNet(Classifier):
    alpha: float
    penalty: float

    def fit(self, train: Table) -> Model:
        encoder, z = encode(train)
        return Prepared(encoder, self._solved(z, train))

    def importance(self, train: Table) -> Floats:
        """The absolute coefficient of the standardised column."""
        encoder, z = encode(train)
        return largest_per_column(self._solved(z, train).coefficients, encoder.source)

    def _solved(self, z: Floats, train: Table) -> LinearRisk:
        """Newton steps, each a penalised weighted least-squares problem."""
        columns, shares = np.ascontiguousarray(z.T), train.row_weights / train.row_weights.sum()
        lasso, ridge = self.penalty * self.alpha, self.penalty * (1 - self.alpha)

        def evaluate(at: Floats) -> tuple[float, Floats]:
            log_odds = at[:-1] @ columns + at[-1]
            loss = shares @ np.logaddexp(0.0, (1 - 2 * train.y) * log_odds)
            return loss + lasso * np.abs(at[:-1]).sum() + ridge * (at[:-1] @ at[:-1]) / 2, expit(log_odds)

        beta = np.append(np.zeros(len(columns)), logit(shares @ train.y))
        value, risk = evaluate(beta)
        for _ in range(MAX_STEPS):
            proposed, curvature = beta.copy(), shares * np.maximum(risk * (1 - risk), 1e-10)
            violation = _descend(columns, curvature, shares * (train.y - risk), lasso, ridge, proposed)
            while (trial := evaluate(proposed))[0] > value + 1e-12:
                proposed = (proposed + beta) / 2
            beta, (value, risk) = proposed, trial
            if violation < TOLERANCE:
                break
        else:
            note("The elastic net did not converge. Raise `penalty`.")
        return LinearRisk(beta[:-1], float(beta[-1]))


@vector_kernel
def _descend(
    columns: Floats, curvature: Floats, residuals: Floats, lasso: float, ridge: float, beta: Floats
) -> float:
    """Improve `beta` in place. Returns the largest move of the first sweep, which is 0 at the optimum."""
    total = curvature.sum()
    shift = residuals.sum() / total
    beta[-1] += shift
    for row in range(len(residuals)):
        residuals[row] -= shift * curvature[row]
    # Columns are centred by curvature, so that the intercept moves with each of them and stays optimal.
    centres, spreads = np.empty(len(columns)), np.empty(len(columns))
    for column in range(len(columns)):
        first = second = 0.0
        for row in range(len(curvature)):
            first += curvature[row] * columns[column, row]
            second += curvature[row] * columns[column, row] ** 2
        centres[column], spreads[column] = first / total, second - first**2 / total
    chosen = np.arange(len(columns))
    violation = _sweep(chosen, columns, centres, spreads, curvature, residuals, lasso, ridge, beta)
    # Far from the optimum the quadratic is rough, and not worth solving closely.
    enough = max(1e-4 * violation, TOLERANCE / 100)
    for _ in range(MAX_SWEEPS):
        chosen = _nonzero(chosen, beta)
        if _sweep(chosen, columns, centres, spreads, curvature, residuals, lasso, ridge, beta) < enough:
            break
    return max(violation, total * shift**2)


@vector_kernel
def _sweep(
    chosen: Ints,
    columns: Floats,
    centres: Floats,
    spreads: Floats,
    curvature: Floats,
    residuals: Floats,
    lasso: float,
    ridge: float,
    beta: Floats,
) -> float:
    largest = 0.0
    for column in chosen:
        if spreads[column] < 1e-14:
            continue
        pull = spreads[column] * beta[column]
        for row in range(len(residuals)):
            pull += residuals[row] * columns[column, row]
        shrunk = max(pull - lasso, 0.0) + min(pull + lasso, 0.0)
        updated = shrunk / (spreads[column] + ridge)
        change, centre = updated - beta[column], centres[column]
        if change != 0:
            beta[column] = updated
            beta[-1] -= change * centre
            for row in range(len(residuals)):
                residuals[row] -= change * curvature[row] * (columns[column, row] - centre)
            largest = max(largest, spreads[column] * change**2)
    return largest


@vector_kernel
def _nonzero(chosen: Ints, beta: Floats) -> Ints:
    count = 0
    for column in chosen:
        if beta[column] != 0:
            chosen[count] = column
            count += 1
    return chosen[:count]
