"""Do blanks give the outcome away?"""

import numpy as np
from scipy.special import chdtrc, xlogy

from cohortbench.arrays import Ints
from cohortbench.cohorts.cohort import Cohort
from cohortbench.engine.weighing import weights_of
from cohortbench.limits import FEWEST_SHOWN

LEVEL = 0.01  # for all columns together
LEAST_GAP = 0.05  # between the shares of blanks with and without the event


def telling_blanks(cohort: Cohort, rows: Ints) -> tuple[str, ...]:
    """The columns in which blanks go with the outcome, the clearest first, by a likelihood-ratio test."""
    blank, y = np.isnan(cohort.x)[rows], cohort.y[rows]
    weights = found.values if (found := weights_of(cohort, rows)) else np.ones(len(y))
    tested = np.flatnonzero(
        (blank.sum(axis=0) >= FEWEST_SHOWN) & ~blank[weights > 0].all(axis=0) & blank[weights > 0].any(axis=0)
    )
    sizes = np.bincount(y, weights, 2)[:, None]
    blanks = np.array([weights * (y == outcome) for outcome in (0, 1)]) @ blank[:, tested]
    seen = np.array([blanks, (sizes - blanks).clip(min=0)])
    expected = seen.sum(axis=1, keepdims=True) * sizes / len(y)
    patients = len(y) if cohort.groups is None else len(np.unique(cohort.groups[rows]))
    statistic = 2 * xlogy(seen, seen / expected).sum(axis=(0, 1)) * patients / (weights @ weights)
    telling = (chdtrc(1, statistic) * len(tested) < LEVEL) & (np.ptp(seen[0] / sizes, axis=0) >= LEAST_GAP)
    return tuple(
        cohort.columns[tested[at]].shown for at in np.argsort(-statistic, kind="stable") if telling[at]
    )
