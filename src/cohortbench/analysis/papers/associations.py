"""Plain descriptive statistics: correlations, and a predictor against the outcome."""

from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Crosstab:
    """Counts of the codes that occur, with Pearson's test of independence (no continuity correction)."""

    rows: Ints
    columns: Ints
    observed: Ints
    expected: Floats
    chi_squared: float
    df: int
    p: float


def crosstab(first: Ints, second: Ints) -> Crosstab:
    from scipy.stats import contingency  # slow to import, and only one paper's report needs it

    (rows, columns), observed = contingency.crosstab(first, second)
    test = contingency.chi2_contingency(observed, correction=False)
    return Crosstab(rows, columns, observed, test.expected_freq, test.statistic, test.dof, test.pvalue)


def correlation(first: Floats, second: Floats, fewest: int) -> float | None:
    """Pearson's, over the rows that have both. None with fewer than `fewest`, or for a constant."""
    both = ~np.isnan(first) & ~np.isnan(second)
    if both.sum() < fewest or not np.ptp(first[both]) or not np.ptp(second[both]):
        return None
    return float(np.corrcoef(first[both], second[both])[0, 1])
