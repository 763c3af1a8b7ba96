"""Intervals and paired tests. Intervals are 95% and tests two-sided unless they say otherwise."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.metrics.ranking import auc_influence
from cohortbench.outcomes import rarer_count
from cohortbench.specs.metrics import UNIT, Bounds

TAIL = 0.025
UNBOUNDED: Bounds = (-math.inf, math.inf)


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float

    def over(self, divisor: float) -> "Interval":
        return Interval(self.estimate / divisor, self.low / divisor, self.high / divisor)

    def mapped(self, rising: Callable[[Any], Any]) -> "Interval":
        return Interval(*(float(rising(each)) for each in (self.estimate, self.low, self.high)))

    def minus(self, other: "Interval") -> "Interval":
        """For estimates from different patients. Lopsided intervals stay so (Zou and Donner 2008)."""
        gap = self.estimate - other.estimate
        return Interval(
            gap,
            gap - math.hypot(self.estimate - self.low, other.high - other.estimate),
            gap + math.hypot(self.high - self.estimate, other.estimate - other.low),
        )


@dataclass(frozen=True)
class Difference(Interval):
    """The first minus the second, with the p-value of no difference."""

    p: float


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error, on Student's t with `df` degrees of freedom (normal if infinite)."""

    value: float
    error: float
    df: float = math.inf

    def at_least(self, error: float) -> "Estimate":
        return Estimate(self.value, max(self.error, error), self.df)

    @property
    def reach(self) -> float:
        """Half the width of the interval."""
        return float(ndtri(1 - TAIL) if math.isinf(self.df) else stdtrit(self.df, 1 - TAIL)) * self.error

    def interval(self, bounds: Bounds = UNBOUNDED) -> Interval:
        reach = self.reach or math.inf
        return Interval(self.value, max(self.value - reach, bounds[0]), min(self.value + reach, bounds[1]))

    def p_above(self, null: float) -> float:
        """The one-sided p-value for the claim that the true value exceeds `null`."""
        z = (self.value - null) / self.error if self.error else 0.0
        return float(ndtr(-z) if math.isinf(self.df) else stdtr(self.df, -z))

    def difference(self, bounds: Bounds = UNBOUNDED) -> Difference:
        interval = self.interval(bounds)
        p = 2 * Estimate(abs(self.value), self.error, self.df).p_above(0)
        return Difference(interval.estimate, interval.low, interval.high, p)


def mean_influence(values: Floats) -> Floats:
    """Each value's signed part in the error of their mean."""
    return (values - values.mean()) / math.sqrt(max(len(values) * (len(values) - 1), 1))


def from_influence(value: float, influence: Floats, groups: Ints | None = None) -> Estimate:
    """Rows of one group are not independent, so their parts are added before squaring (Obuchowski 1997)."""
    if groups is not None:
        totals = np.bincount(np.unique(groups, return_inverse=True)[1], influence)
        if (count := len(totals)) == 1:
            return Estimate(value, math.inf)
        if count < len(influence):
            return Estimate(value, math.sqrt(totals @ totals * count / (count - 1)), count - 1)
    return Estimate(value, math.sqrt(influence @ influence))


def delong_interval(y: Ints, scores: Floats, groups: Ints | None = None) -> Interval:
    """pROC's interval, but never a point: see `auc_interval`. Both outcomes must occur."""
    return auc_interval(from_influence(*auc_influence(y, scores), groups), rarer_count(y, groups))


def least_error(patients: int) -> float:
    """Half of one patient's share in a mean over `patients`: no sample resolves anything finer."""
    return 0.5 / max(patients, 1)


def auc_interval(estimate: Estimate, rarer: int) -> Interval:
    """An interval for an AUC, or a like measure from 0 to 1, that stays honest as the variance vanishes.

    Perfect separation of `rarer` patients is still compatible with a share of them, given by the exact
    binomial limit, being ranked at random. No lower limit is above the AUC that this would give.
    """
    if rarer < 2:
        return Interval(estimate.value, *UNIT)
    interval, reach = estimate.at_least(least_error(rarer)).interval(UNIT), unseen_share(rarer) / 2
    return Interval(interval.estimate, min(interval.low, 1 - reach), max(interval.high, reach))


def unseen_share(patients: int) -> float:
    """The exact upper limit for the share of something that none of `patients` showed."""
    return float(1 - TAIL ** (1 / max(patients, 1)))


def corrected_t(values: Floats, test_to_train: float, sizes: Floats | None = None) -> Estimate:
    """The mean over splits, with the variance of Nadeau and Bengio (2003) for overlapping training sets.

    `test_to_train` is test rows over training rows: 1 / (k - 1) for k folds. NaN values are left out.
    Splits of unlike `sizes` count by them, and as so many equal ones as they amount to (Kish 1965).
    """
    sizes = (np.ones(len(values)) if sizes is None else sizes)[known := ~np.isnan(values)]
    values = values[known]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else math.nan, math.inf)
    mean, count = float(np.average(values, weights=sizes)), effective_count(sizes)
    parts = (values - mean) * sizes / sizes.sum() if np.ptp(values) > 1e-14 else 0 * values
    variance = parts @ parts * count / (count - 1) * (1 + len(values) * test_to_train)
    return Estimate(mean, math.sqrt(variance), count - 1)


def effective_count(weights: Floats) -> float:
    """How many equal weights would give a mean as precise (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjusted p-values, in the order given."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()


def wilson_interval(share: float, count: float) -> Interval:
    """Wilson's (1927) interval for a proportion."""
    pull = float(ndtri(1 - TAIL)) ** 2 / count
    centre, reach = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Interval(share, max((centre - reach) / (1 + pull), 0.0), min((centre + reach) / (1 + pull), 1.0))


def share_interval(flags: Ints | Flags, weights: Floats, worth: Floats) -> Interval:
    """Wilson's, for as many patients as the weights amount to (Kish 1965).

    `worth` adds up to 1 per patient.
    """
    count = worth.sum() * effective_count(weights) / len(weights)
    return wilson_interval(float(np.average(flags, weights=weights)), float(count))
