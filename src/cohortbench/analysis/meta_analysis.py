"""Pooling one estimate from each of several sites."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from cohortbench.analysis.inference import Estimate, Interval
from cohortbench.arrays import Floats

GRID, NARROWINGS = 41, 8


@dataclass(frozen=True)
class Pooled:
    mean: Interval
    at_new_site: Interval  # where the true value of another such site is to be expected


def random_effects(estimates: Floats, variances: Floats) -> Pooled:
    """By REML, with Hartung and Knapp's interval, but never one narrower than the usual.

    The range for a new site is that of Higgins et al. (2009), on t with two degrees of freedom fewer than
    there are sites.
    """
    between, count = between_variance(estimates, variances), len(estimates)
    weights = 1 / (variances + between)
    mean = float(np.average(estimates, weights=weights))
    variance = max(weights @ (estimates - mean) ** 2 / (count - 1), 1.0) / weights.sum()
    return Pooled(
        Estimate(mean, math.sqrt(variance), count - 1).interval(),
        Estimate(mean, math.sqrt(variance + between), count - 2).interval(),
    )


def between_variance(estimates: Floats, variances: Floats) -> float:
    """The restricted likelihood can have several peaks, so it is searched on ever finer grids of the SD."""
    low, high = 0.0, float(np.ptp(estimates))
    for _ in range(NARROWINGS):
        sds = np.linspace(low, high, GRID)
        weights = 1 / (variances + sds[:, None] ** 2)
        gaps = estimates - (weights @ estimates / weights.sum(axis=1))[:, None]
        best = int(((weights * gaps**2 - np.log(weights)).sum(axis=1) + np.log(weights.sum(axis=1))).argmin())
        low, high = sds[max(best - 1, 0)], sds[min(best + 1, GRID - 1)]
    return float(sds[best] ** 2)


def p_alike(estimates: Floats, variances: Floats) -> float:
    """Cochran's test that all the sites have one true value."""
    gaps = estimates - np.average(estimates, weights=1 / variances)
    return float(chdtrc(len(estimates) - 1, (gaps**2 / variances).sum()))
