"""The linear support vector machine by an interior-point method (Ferris and Munson 2002; Mehrotra 1992).

Each of its few dozen steps is one weighted ridge regression, so the time grows linearly with the rows and
hardly with the costs, where SMO's grows steeply with both.

Every row has margin + slack - surplus = 1. Its dual coefficient and the room that this leaves below the row's
cost pair with them: at the optimum, dual × surplus and room × slack are 0.
"""

import numpy as np

from cohortbench.arrays import Floats, Ints
from cohortbench.methods.classifiers.newton import dense_problem, ridge_gram

MAX_STEPS = 200
TOLERANCE = 1e-9  # of the duality gap, as a share of the objective


def solve_linear(z: Floats, y: Ints, costs: Floats) -> tuple[Floats, float, bool]:
    """(coefficient per column, intercept, whether it converged)."""
    if not costs.all():
        z, y, costs = z[costs > 0], y[costs > 0], costs[costs > 0]
    design, ridge = dense_problem(z, 1.0)
    sign = 2.0 * y - 1
    beta = np.zeros(z.shape[1] + 1)
    # Rows of `point`: dual, room, surplus, slack. The start has equal dual sums in the two outcomes.
    totals = np.bincount(y, costs)
    dual = costs * (totals.min() / totals / 2)[y]
    point = np.stack([dual, costs - dual, np.ones(len(y)), np.full(len(y), 2.0)])
    for _ in range(MAX_STEPS):
        if np.vdot(point[:2], point[2:]) < TOLERANCE * (beta[:-1] @ beta[:-1] / 2 + costs @ point[3]):
            return beta[:-1], float(beta[-1]), True
        beta, point = _advanced(z, sign, design, ridge, beta, point)
    return beta[:-1], float(beta[-1]), False


def _advanced(
    z: Floats, sign: Floats, design: Floats, ridge: Floats, beta: Floats, point: Floats
) -> tuple[Floats, Floats]:
    """One predictor-corrector step."""
    duals, gaps = point[:2], point[2:]
    ratios = gaps / duals
    curvature = 1 / (ratios[0] + ratios[1])
    hessian = ridge_gram(design, curvature, ridge)
    shortfall = 1 - sign * (z @ beta[:-1] + beta[-1])

    def direction(aims: Floats) -> tuple[Floats, Floats]:
        """Newton's step towards dual × surplus and room × slack equal to `aims`."""
        aims = aims / duals
        wanted = shortfall + aims[0] - aims[1]
        pull = sign * (duals[0] + curvature * wanted)
        step = np.linalg.solve(hessian, np.append(pull @ z - beta[:-1], pull.sum()))
        move = np.empty_like(point)
        move[0] = curvature * (wanted - sign * (z @ step[:-1] + step[-1]))
        move[1] = -move[0]
        move[2:] = aims - gaps - ratios * move[:2]
        return step, move

    def reach(move: Floats) -> float:
        return 1 / max(1.0, -(move / point).min() / 0.995)

    _, move = direction(np.zeros_like(duals))
    trial = point + reach(move) * move
    gap = np.vdot(duals, gaps)
    centre = (np.vdot(trial[:2], trial[2:]) / gap) ** 3 * gap / duals.size
    step, move = direction(centre - move[:2] * move[2:])
    length = reach(move)
    return beta + length * step, point + length * move
