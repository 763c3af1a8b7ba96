"""Plain descriptive statistics: correlations, and a predictor against the outcome."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from cohortbench.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Crosstab:
    """Counts of the codes that occur, with Pearson's test of independence (no continuity correction)."""

    rows: Ints
    columns: Ints
    observed: Ints

    @property
    def expected(self) -> Floats:
        return np.outer(self.observed.sum(axis=1), self.observed.sum(axis=0)) / self.observed.sum()

    @property
    def chi_squared(self) -> float:
        return float((np.square(self.observed - self.expected) / self.expected).sum())

    @property
    def df(self) -> int:
        return (len(self.rows) - 1) * (len(self.columns) - 1)

    @property
    def p(self) -> float:
        return float(chdtrc(self.df, self.chi_squared))


def crosstab(first: Ints, second: Ints) -> Crosstab:
    (rows, row), (columns, column) = (np.unique(each, return_inverse=True) for each in (first, second))
    observed = np.zeros((len(rows), len(columns)), dtype=np.int64)
    np.add.at(observed, (row, column), 1)
    return Crosstab(rows, columns, observed)


def correlation(first: Floats, second: Floats, fewest: int) -> float | None:
    """Pearson's, over the rows that have both. None with fewer than `fewest`, or for a constant."""
    both = ~np.isnan(first) & ~np.isnan(second)
    if both.sum() < fewest or not np.ptp(first[both]) or not np.ptp(second[both]):
        return None
    return float(np.corrcoef(first[both], second[both])[0, 1])
