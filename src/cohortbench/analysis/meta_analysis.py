"""Pooling one estimate from each of several sites."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr

from cohortbench.analysis.inference import TAIL, Estimate, Interval
from cohortbench.arrays import Floats

GRID, NARROWINGS = 41, 8


@dataclass(frozen=True)
class Pooled:
    mean: Interval
    at_new_site: Interval  # where the true value of another such site is to be expected


def random_effects(estimates: Floats, variances: Floats) -> Pooled:
    """By REML, with Hartung and Knapp's interval, but never one narrower than the usual."""
    weights, count = 1 / (variances + between_variance(estimates, variances)), len(estimates)
    mean = float(np.average(estimates, weights=weights))
    variance = max(weights @ (estimates - mean) ** 2 / (count - 1), 1.0) / weights.sum()
    pooled = Estimate(mean, math.sqrt(variance), count - 1).interval()
    low, high = _predicted(estimates, variances)
    return Pooled(pooled, Interval(mean, min(low, pooled.low), max(high, pooled.high)))


def between_variance(estimates: Floats, variances: Floats) -> float:
    """The restricted likelihood can have several peaks, so it is searched on ever finer grids of the SD."""
    low, high = 0.0, float(np.ptp(estimates))
    for _ in range(NARROWINGS):
        sds = np.linspace(low, high, GRID)
        best = int(_given(sds, estimates, variances)[0].argmin())
        low, high = sds[max(best - 1, 0)], sds[min(best + 1, GRID - 1)]
    return float(sds[best] ** 2)


def _predicted(estimates: Floats, variances: Floats) -> Floats:
    """The ends of the range for a new site, over every SD between sites that the data allow.

    It is the Bayesian range of Higgins et al. (2009), with a flat prior on that SD. Their usual formula takes
    the estimated SD for the true one, and so covers too few sites whenever that is low by chance.
    """
    spread = math.sqrt(estimates.var() + variances.min())
    sds = spread * np.geomspace(1e-3, 1e2, 10 * GRID)
    deviance, means, errors = _given(sds, estimates, variances)
    chances, values = (
        sds * np.exp((deviance.min() - deviance) / 2),
        means[0] + spread * np.sinh(np.linspace(-4, 4, 801)),
    )
    below = ndtr((values[:, None] - means) / np.hypot(sds, errors)) @ chances / chances.sum()
    return np.interp([TAIL, 1 - TAIL], below, values)


def _given(sds: Floats, estimates: Floats, variances: Floats) -> tuple[Floats, Floats, Floats]:
    """For each SD between sites: the restricted deviance, the mean, and the mean's standard error."""
    weights = 1 / (variances + sds[:, None] ** 2)
    totals = weights.sum(axis=1)
    means = weights @ estimates / totals
    deviance = (weights * (estimates - means[:, None]) ** 2 - np.log(weights)).sum(axis=1) + np.log(totals)
    return deviance, means, totals**-0.5


def p_alike(estimates: Floats, variances: Floats) -> float:
    """Cochran's test that all the sites have one true value."""
    gaps = estimates - np.average(estimates, weights=1 / variances)
    return float(chdtrc(len(estimates) - 1, (gaps**2 / variances).sum()))
