"""Logistic regression on plain arrays, by Newton's method with step halving."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.kernels import vector_kernel

MAX_STEPS = 60
# A step that promises less than this share of the objective is the last. Convergence is quadratic, so what is
# left after it is about the square of that.
TOLERANCE = 1e-8
BLOCK = 512  # rows whose part of the Hessian is formed while they are in the processor's cache


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: Floats
    intercept: float
    deviance: float  # -2 log likelihood, without the penalty
    converged: bool


def fit_logistic(
    z: Floats, y: Ints, weights: Floats | None = None, penalty: float = 0.0, start: Floats | None = None
) -> Solution:
    """Minimise the weighted sum of log losses plus `penalty` / 2 times the squared coefficients.

    The intercept is not penalised. Columns should be on similar scales; they may be collinear. Without a
    penalty, separated outcomes have no solution: the result is finite, and not `converged`. A `start` has
    the coefficients and then the intercept of a similar model, from which fewer steps are needed.
    """
    z = np.ascontiguousarray(z, dtype=np.float64)
    weights = np.ones(len(y)) if weights is None else np.ascontiguousarray(weights, dtype=np.float64)
    if z.shape[1] > len(z):
        return _in_row_space(z, y, weights, penalty)
    beta = np.zeros(z.shape[1] + 1)
    events = weights @ y
    beta[-1] = np.log(events / (weights.sum() - events))
    gradient, roots = np.empty_like(beta), np.empty(len(z))

    def evaluate(at: Floats) -> float:
        return _evaluate(z, y, weights, float(penalty), at, gradient, roots)

    if start is not None and evaluate(start) < evaluate(beta):
        beta = start
    value, converged = evaluate(beta), False
    for _ in range(MAX_STEPS):
        step = np.linalg.solve(ridge_gram(z, roots, float(penalty)), gradient)
        gain = gradient @ step / 2
        if converged := bool(gain < TOLERANCE * value):
            beta, value = beta + step, value - gain
            break
        while (trial := evaluate(beta + step)) > value:
            step /= 2
        beta, value = beta + step, trial
    coefficients = beta[:-1]
    deviance = 2 * value - penalty * (coefficients @ coefficients)
    return Solution(coefficients, float(beta[-1]), float(deviance), converged)


def standard_errors(
    z: Floats, solution: Solution, weights: Floats | None = None, penalty: float = 0.0
) -> Floats:
    """Wald standard errors of the coefficients, from the inverse of the penalised information matrix."""
    weights = np.ones(len(z)) if weights is None else weights
    odds = np.exp(-np.abs(z @ solution.coefficients + solution.intercept))
    curvature = weights * odds / (1 + odds) ** 2
    # Centring by curvature takes the intercept out of the matrix.
    scaled = z - curvature @ z / curvature.sum()
    scaled *= np.sqrt(curvature)[:, None]
    rows, columns = z.shape
    if columns > rows and penalty > 0:
        products = scaled @ scaled.T
        products += (penalty + 1e-15 * products.trace()) * np.eye(rows)
        # For thousands of columns, multiplying by an inverse is several times quicker than solving.
        whitened = np.linalg.inv(np.linalg.cholesky(products)) @ scaled
        return np.sqrt(np.maximum(1 - np.einsum("ij,ij->j", whitened, whitened), 1e-16) / penalty)
    information = scaled.T @ scaled
    ridge = penalty + 1e-13 * information.diagonal() + 1e-100
    return np.sqrt(np.abs(np.linalg.inv(information + np.diag(ridge)).diagonal()))


def _in_row_space(z: Floats, y: Ints, weights: Floats, penalty: float) -> Solution:
    """The solution lies in the span of the rows, so any square matrix with their inner products will do."""
    products = z @ z.T
    square = np.linalg.cholesky(products + (1e-11 * products.diagonal().max() + 1e-100) * np.eye(len(z)))
    small = fit_logistic(square, y, weights, penalty)
    return replace(small, coefficients=np.linalg.solve(square.T, small.coefficients) @ z)


def ridge_gram(z: Floats, roots: Floats, penalty: float) -> Floats:
    """The Hessian of a ridge regression with an intercept, last, whose rows have curvature `roots`²."""
    hessian = np.zeros((z.shape[1] + 1, z.shape[1] + 1))
    for start in range(0, len(z), BLOCK):
        scaled = _scaled_design(z[start : start + BLOCK], roots[start : start + BLOCK])
        hessian += scaled.T @ scaled
    _add_ridge(hessian, penalty)
    return hessian


@vector_kernel
def _evaluate(
    z: Floats, y: Ints, weights: Floats, penalty: float, beta: Floats, gradient: Floats, roots: Floats
) -> float:
    """The objective. Fills in its downhill gradient and the square root of each row's curvature."""
    rows, columns = z.shape
    value = level = 0.0
    for column in range(columns):
        gradient[column] = -penalty * beta[column]
        value += penalty * beta[column] ** 2 / 2
    for row in range(rows):
        log_odds = beta[columns]
        for column in range(columns):
            log_odds += z[row, column] * beta[column]
        sign = 2.0 * y[row] - 1
        odds = np.exp(-abs(log_odds))
        value += weights[row] * (np.log1p(odds) + max(-sign * log_odds, 0.0))
        roots[row] = np.sqrt(weights[row] * odds) / (1 + odds)
        residual = sign * weights[row] * (odds if sign * log_odds > 0 else 1.0) / (1 + odds)
        level += residual
        for column in range(columns):
            gradient[column] += residual * z[row, column]
    gradient[columns] = level
    return value


@vector_kernel
def _scaled_design(z: Floats, roots: Floats) -> Floats:
    rows, columns = z.shape
    scaled = np.empty((rows, columns + 1))
    for row in range(rows):
        root = scaled[row, columns] = roots[row]
        for column in range(columns):
            scaled[row, column] = root * z[row, column]
    return scaled


@vector_kernel
def _add_ridge(hessian: Floats, penalty: float) -> None:
    """A trace of damping keeps the matrix invertible under collinearity. It does not move the optimum."""
    last = len(hessian) - 1
    for each in range(last + 1):
        damping = 1e-12 * (hessian[each, each] + hessian[last, last]) + 1e-300
        hessian[each, each] += damping + (penalty if each < last else 0.0)
