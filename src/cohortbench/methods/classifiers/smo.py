"""The dual problem of a support vector machine, by sequential minimal optimisation (Platt 1998).

Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005), and the stopping rule and tolerance are
LIBSVM's. Each row has a signed coefficient between `low` and `high`, and the coefficients sum to 0. A row's
`residual` is its label (-1 or 1) minus its margin without the intercept. At the optimum, no row whose
coefficient can rise has a larger residual than one whose coefficient can fall.
"""

import numpy as np

from cohortbench.methods.classifiers.svm_kernels import Similarity
from cohortbench.methods.kernels import vector_kernel
from cohortbench.methods.table import Floats, Ints

TOLERANCE = 1e-3


def solve_dual(z: Floats, y: Ints, costs: Floats, similarity: Similarity) -> tuple[Floats, float, bool]:
    """(coefficient per row, intercept, whether it converged)."""
    low, high = costs * (y - 1), costs * y
    coefficients, residuals = np.zeros(len(y)), 2.0 * y - 1
    single = z.astype(np.float32)
    gram = similarity.between(single, single)
    converged = _optimise(gram, coefficients, residuals, low, high, TOLERANCE, 10_000_000)
    free = (coefficients > low) & (coefficients < high)
    bounds = residuals[coefficients < high].max(), residuals[coefficients > low].min()
    return coefficients, float(np.mean(residuals[free] if free.any() else bounds)), converged


@vector_kernel
def _optimise(
    gram: Floats,
    coefficients: Floats,
    residuals: Floats,
    low: Floats,
    high: Floats,
    tolerance: float,
    steps: int,
) -> bool:
    rows = len(residuals)
    for _ in range(steps):
        i, top, bottom = 0, -np.inf, np.inf
        for row in range(rows):
            if residuals[row] > top and coefficients[row] < high[row]:
                i, top = row, residuals[row]
            if residuals[row] < bottom and coefficients[row] > low[row]:
                bottom = residuals[row]
        if top - bottom < tolerance:
            return True
        j, best = 0, -1.0
        for row in range(rows):
            if residuals[row] < top and coefficients[row] > low[row]:
                gain = (top - residuals[row]) ** 2 / max(
                    gram[i, i] + gram[row, row] - 2.0 * gram[i, row], 1e-12
                )
                if gain > best:
                    j, best = row, gain
        rise, fall = high[i] - coefficients[i], coefficients[j] - low[j]
        step = min((top - residuals[j]) / max(gram[i, i] + gram[j, j] - 2.0 * gram[i, j], 1e-12), rise, fall)
        coefficients[i] = high[i] if step == rise else coefficients[i] + step
        coefficients[j] = low[j] if step == fall else coefficients[j] - step
        for row in range(rows):
            residuals[row] -= step * (gram[i, row] - gram[j, row])
    return False
