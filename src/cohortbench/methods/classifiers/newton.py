"""Logistic regression on plain arrays, by Newton's method with step halving."""

from dataclasses import dataclass

import numpy as np

from cohortbench.methods.table import Floats, Ints

MAX_STEPS = 60
# A step that promises less than this share of the objective is the last. Convergence is quadratic, so the
# error after it is about the square of that.
TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: Floats
    intercept: float
    deviance: float  # -2 log likelihood, without the penalty
    converged: bool


def fit_logistic(z: Floats, y: Ints, weights: Floats | None = None, penalty: float = 0.0) -> Solution:
    """Minimise the weighted sum of log losses plus `penalty` / 2 times the squared coefficients.

    The intercept is not penalised. Columns should be on similar scales; they may be collinear. Without a
    penalty, separated outcomes have no solution: the result is finite, and not `converged`.
    """
    weights = np.ones(len(y)) if weights is None else weights
    design = np.column_stack([z, np.ones(len(z))])
    ridge = np.append(np.full(z.shape[1], penalty), 0.0)
    beta = np.zeros(design.shape[1])
    beta[-1] = np.log((weights @ y) / (weights @ (1 - y)))
    sign = 1.0 - 2 * y

    def objective(at: Floats) -> float:
        return weights @ np.logaddexp(0.0, sign * (design @ at)) + 0.5 * ridge @ at**2

    value, converged = objective(beta), False
    for _ in range(MAX_STEPS):
        risk = np.exp(-np.logaddexp(0.0, -(design @ beta)))
        gradient = design.T @ (weights * (y - risk)) - ridge * beta
        hessian = (design.T * (weights * risk * (1 - risk))) @ design
        step = np.linalg.solve(hessian + np.diag(ridge + 1e-12 * hessian.diagonal().max()), gradient)
        if converged := bool(gradient @ step < TOLERANCE * value):
            beta += step
            break
        for _ in range(30):
            if (trial := objective(beta + step)) <= value:
                beta, value = beta + step, trial
                break
            step /= 2
    return Solution(beta[:-1], float(beta[-1]), float(2 * objective(beta) - ridge @ beta**2), converged)


def standard_errors(
    z: Floats, solution: Solution, weights: Floats | None = None, penalty: float = 0.0
) -> Floats:
    """Wald standard errors of the coefficients, from the inverse of the penalised information matrix."""
    weights = np.ones(len(z)) if weights is None else weights
    odds = np.exp(-np.abs(z @ solution.coefficients + solution.intercept))
    curvature = weights * odds / (1 + odds) ** 2
    # Centring by curvature takes the intercept out of the matrix.
    scaled = (z - curvature @ z / curvature.sum()) * np.sqrt(curvature)[:, None]
    rows, columns = z.shape
    if columns > rows and penalty > 0:
        explained = np.linalg.solve(scaled @ scaled.T + penalty * np.eye(rows), scaled)
        return np.sqrt(np.maximum(1 - np.einsum("ij,ij->j", scaled, explained), 1e-16) / penalty)
    information = scaled.T @ scaled
    ridge = penalty + 1e-13 * information.diagonal() + 1e-100
    return np.sqrt(np.abs(np.linalg.inv(information + np.diag(ridge)).diagonal()))
