"""Logistic regression on plain arrays, by Newton's method with step halving.

The classifiers, Platt's calibration and the report all fit with it. It has no kernel, because loading Numba
would cost each of their jobs more than the kernel could save.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dposv

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.coded import Coded, Design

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
    z: Floats | Coded,
    y: Ints | Floats,
    weights: Floats | None = None,
    penalty: float = 0.0,
    *,
    offset: Floats | None = None,
    start: Floats | None = None,
) -> Solution:
    """Minimise the weighted sum of log losses plus `penalty` / 2 times the squared coefficients.

    `y` has outcomes, or targets between 0 and 1. An `offset` is added to each row's log odds. A `start` has
    the coefficients and then the intercept of a similar model, from which fewer steps are needed.

    The intercept is not penalised. Columns should be on similar scales; they may be collinear, and there may
    be none. Without a penalty, separated outcomes have no solution: the result is finite, and not
    `converged`.
    """
    weights = np.ones(len(y)) if weights is None else weights
    if not isinstance(z, Coded) and z.shape[1] > len(z):
        return _in_row_space(z, y, weights, penalty, offset)
    design, ridge = ridge_problem(z, penalty)
    targets_less_one = y - 1.0

    def evaluate(at: Floats) -> tuple[float, Floats, Floats]:
        """The objective, its downhill gradient and each row's curvature."""
        log_odds = at @ design if offset is None else at @ design + offset
        # All is in terms of the less likely outcome, whose small risk keeps its digits where 1 - risk cannot.
        odds = np.exp(-np.abs(log_odds))
        total = odds + 1.0
        risk = odds / total
        miss = targets_less_one + np.signbit(log_odds)  # the target minus the likelier outcome
        shrinkage = ridge * at
        return (
            weights.dot(np.log1p(odds) - miss * log_odds) + shrinkage.dot(at) / 2,
            design @ (weights * (miss + np.copysign(risk, log_odds))) - shrinkage,
            weights * risk / total,
        )

    beta, events = np.zeros(len(design)), weights.dot(y)
    beta[-1] = np.log(events / (weights.sum() - events)) - (0.0 if offset is None else offset.mean())
    value, gradient, curvature = evaluate(beta)
    if start is not None and (trial := evaluate(start))[0] < value:
        beta, (value, gradient, curvature) = start, trial
    converged = False
    for _ in range(MAX_STEPS):
        _, step, singular = dposv(ridge_gram(design, curvature, ridge), gradient)
        if singular:
            break
        gain = gradient.dot(step) / 2
        if converged := bool(gain < TOLERANCE * value):
            beta, value = beta + step, value - gain
            break
        while (trial := evaluate(beta + step))[0] > value:
            step /= 2
        beta, (value, gradient, curvature) = beta + step, trial
    return Solution(beta[:-1], float(beta[-1]), float(2 * value - ridge.dot(beta * beta)), converged)


def covariance(design: Floats, log_odds: Floats) -> Floats:
    """Of unpenalised coefficients, given a row per patient with a 1 for the intercept, and the fit."""
    information = (design.T * _curvature(log_odds)) @ design
    return np.linalg.inv(information + np.eye(len(information)) * (1e-13 * information.max() + 1e-100))


def standard_errors(
    z: Floats, solution: Solution, weights: Floats | None = None, penalty: float = 0.0
) -> Floats:
    """Wald standard errors of the coefficients, from the inverse of the penalised information matrix."""
    weights = np.ones(len(z)) if weights is None else weights
    curvature = weights * _curvature(z @ solution.coefficients + solution.intercept)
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


def _curvature(log_odds: Floats) -> Floats:
    """risk × (1 - risk)."""
    odds = np.exp(-np.abs(log_odds))
    return odds / (1 + odds) ** 2


def _in_row_space(
    z: Floats, y: Ints | Floats, weights: Floats, penalty: float, offset: Floats | None
) -> Solution:
    """The solution lies in the span of the rows, so any square matrix with their inner products will do."""
    products = z @ z.T
    square = np.linalg.cholesky(products + (1e-11 * products.diagonal().max() + 1e-100) * np.eye(len(z)))
    small = fit_logistic(square, y, weights, penalty, offset=offset)
    return replace(small, coefficients=np.linalg.solve(square.T, small.coefficients) @ z)


def ridge_problem(z: Floats | Coded, penalty: float) -> tuple[Design, Floats]:
    """A line of values for each column and then the intercept, and the penalty on each."""
    if isinstance(z, Coded):
        return z.inserted(len(z), np.ones((1, z.shape[1]))), np.append(np.full(len(z), float(penalty)), 0.0)
    return dense_problem(z, penalty)


def dense_problem(z: Floats, penalty: float) -> tuple[Floats, Floats]:
    design, ridge = np.empty((z.shape[1] + 1, len(z))), np.full(z.shape[1] + 1, float(penalty))
    design[:-1], design[-1], ridge[-1] = z.T, 1.0, 0.0
    return design, ridge


def ridge_gram(design: Design, curvature: Floats, ridge: Floats) -> Floats:
    """The Hessian of a `ridge_problem` whose rows have this curvature."""
    dense = design.dense if isinstance(design, Coded) else design
    roots, hessian = np.sqrt(curvature), np.zeros((len(dense), len(dense)))
    for start in range(0, len(roots), BLOCK):
        scaled = dense[:, start : start + BLOCK] * roots[start : start + BLOCK]
        hessian += scaled.dot(scaled.T)
    if isinstance(design, Coded):
        hessian = design.gram(curvature, hessian)
    # A trace of damping keeps the matrix invertible under collinearity. It does not move the optimum.
    diagonal = hessian.ravel()[:: len(hessian) + 1]
    diagonal[:] = diagonal + ridge + 1e-12 * (diagonal + diagonal[-1])
    return hessian
