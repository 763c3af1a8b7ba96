"""Predicted risks against observed ones: in bins, as a line and as a smooth curve.

`units` and `weights` are as in `curves.py`.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from cohortbench.analysis.curves import Numbers
from cohortbench.analysis.inference import Interval, from_influence, share_interval
from cohortbench.arrays import Floats, Ints
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.methods.classifiers.logistic_spline import Splines
from cohortbench.methods.classifiers.newton import Solution, covariance, fit_logistic
from cohortbench.methods.odds import expit, logit
from cohortbench.outcomes import rarer_count

BINS = 10
SMALLEST_BIN = 10
CURVE_POINTS, EVENTS_FOR_A_BEND = 25, 30
# A risk of exactly 0 or 1 has no log-odds.
RISK_LIMIT = 1e-6
# Log-odds that spread less than this differ only by the prevalence of their folds, and have no slope.
LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class CalibrationBin:
    predicted: float
    observed: Interval
    patients: int


@dataclass(frozen=True)
class Calibration:
    """Ideally the intercept is 0 and the slope 1. Each is None where its fit has no finite solution."""

    bins: tuple[CalibrationBin, ...]
    intercept: Interval | None  # with the slope held at 1; below 0, risks are too high
    slope: Interval | None  # below 1, risks are too extreme
    brier: float
    mean_risk: float
    observed: float
    error: float  # the risks' mean distance from the calibration line, over the rarer outcome's rate


@dataclass(frozen=True)
class SmoothCurve:
    """The observed risk at round predicted ones, with its interval."""

    predicted: Numbers
    observed: tuple[Interval, ...]


def calibration(
    y: Ints, risks: Floats, units: Ints | None = None, weights: Floats | None = None
) -> Calibration:
    mean_risk, bins = float(risks.mean()), calibration_curve(y, risks, units, weights)
    y, risks, units, weights = _known(y, risks, units, weights)
    (level, line), observed = _fits(y, risks, weights), float(np.average(y, weights=weights))
    gaps = np.abs((best.risks if (best := line or level) else observed) - risks)
    return Calibration(
        bins,
        level.interval(units) if level else None,
        line.interval(units) if line else None,
        float(np.average(np.square(risks - y), weights=weights)),
        mean_risk,
        observed,
        float(np.average(gaps, weights=weights)) / max(min(observed, 1 - observed), RISK_LIMIT),
    )


def calibration_line(y: Ints, risks: Floats, weights: Floats | None = None) -> tuple[float, float]:
    """The intercept and slope of `calibration` alone; NaN for None."""
    y, risks, _, weights = _known(y, risks, None, weights)
    level, line = _fits(y, risks, weights)
    return level.estimate if level else np.nan, line.estimate if line else np.nan


def smooth_calibration(y: Ints, risks: Floats, units: Ints, weights: Floats) -> SmoothCurve | None:
    """A restricted cubic spline of the log odds with Harrell's three knots; with few events, a line."""
    y, risks, units, weights = _known(y, risks, units, weights)
    log_odds, outer = logit(risks, RISK_LIMIT), max(0.02, 2 * FEWEST_SHOWN / len(np.unique(units)))
    if outer > 0.25 or (fit := _line(y, log_odds, weights)) is None:
        return None
    low, high = logit(np.quantile(risks, [outer, 1 - outer]), RISK_LIMIT).round(1)
    grid = np.linspace(low, high, CURVE_POINTS)[:, None]
    knots = np.quantile(log_odds, [0.1, 0.5, 0.9])
    if rarer_count(y, units) >= EVENTS_FOR_A_BEND and (np.diff(knots) > 0).all():
        spline = Splines(np.zeros(1, dtype=np.int64), knots[None])
        if bent := _fit(y, spline.apply(fit.z), fit.offset, weights):
            fit, grid = bent, spline.apply(grid)
    observed = (fit.interval_of(np.append(each, 1.0), units).mapped(expit) for each in grid)
    return SmoothCurve(tuple(expit(grid[:, 0]).tolist()), tuple(observed))


def _known(
    y: Ints, risks: Floats, units: Ints | None, weights: Floats | None
) -> tuple[Ints, Floats, Ints, Floats]:
    at = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
    return (
        y[at],
        risks[at],
        at if units is None else units[at],
        np.ones(len(y)) if weights is None else weights[at],
    )


def calibration_curve(
    y: Ints, risks: Floats, units: Ints | None = None, weights: Floats | None = None
) -> tuple[CalibrationBin, ...]:
    """Up to ten bins of like size, with at least ten patients each. Equal risks stay together."""
    y, risks, units, weights = _known(y, risks, units, weights)
    order = np.argsort(risks, kind="stable")
    y, risks, patient, weights = y[order], risks[order], units[order], weights[order]

    def patients(start: int, stop: int) -> int:
        return len(np.unique(patient[start:stop]))

    count = min(BINS, patients(0, len(y)) // SMALLEST_BIN)
    edges = [0]
    for step in range(1, count):
        edge = int(risks.searchsorted(risks[step * len(y) // count - 1], "right"))
        if min(patients(edges[-1], edge), patients(edge, len(y))) >= SMALLEST_BIN:
            edges.append(edge)
    # A patient's repeats can fall in different bins, where they must not count as new evidence.
    worth = 1 / np.bincount(patient)[patient]
    return tuple(
        CalibrationBin(
            float(np.average(risks[start:stop], weights=weights[start:stop])),
            share_interval(y[start:stop], weights[start:stop], worth[start:stop]),
            patients(start, stop),
        )
        for start, stop in pairwise([*edges, len(y)] if count else [])
    )


@dataclass(frozen=True, eq=False)
class _Fit:
    """A logistic regression of the outcomes on the columns of `z`, if it has any."""

    y: Ints
    z: Floats
    offset: Floats
    weights: Floats
    solution: Solution

    @property
    def estimate(self) -> float:
        """The slope or, without a column, the intercept."""
        return float(self.solution.coefficients[0]) if self.z.size else self.solution.intercept

    @property
    def log_odds(self) -> Floats:
        return self.offset + self.z @ self.solution.coefficients + self.solution.intercept

    @property
    def risks(self) -> Floats:
        return expit(self.log_odds)

    def interval(self, units: Ints | None) -> Interval:
        return self.interval_of(np.eye(self.z.shape[1] + 1)[0], units)

    def interval_of(self, mix: Floats, units: Ints | None) -> Interval:
        """Of a weighted sum of the coefficients, the intercept last."""
        value = float(mix @ np.append(self.solution.coefficients, self.solution.intercept))
        covariances, influence = self._sandwich
        estimate = from_influence(value, influence @ mix, units)
        return estimate.at_least(float(np.sqrt(mix @ covariances @ mix))).interval()

    @cached_property
    def _sandwich(self) -> tuple[Floats, Floats]:
        """The covariance in theory, and each row's influence, which holds for repeated patients too."""
        design = np.column_stack([self.z, np.ones(len(self.y))])
        covariances = covariance(design * np.sqrt(self.weights)[:, None], self.log_odds)
        return covariances, design @ covariances * ((self.y - self.risks) * self.weights)[:, None]


def _fits(y: Ints, risks: Floats, weights: Floats) -> tuple[_Fit | None, _Fit | None]:
    """With the slope held at 1, and with it free."""
    log_odds = logit(risks, RISK_LIMIT)
    # No intercept moves a risk of 0 or 1. If the others cannot make up the events, it would only measure
    # `RISK_LIMIT`.
    reachable = (risks >= 1).sum() < y.sum() < (risks > 0).sum()
    return _fit(y, np.empty((len(y), 0)), log_odds, weights) if reachable else None, _line(
        y, log_odds, weights
    )


def _line(y: Ints, log_odds: Floats, weights: Floats) -> _Fit | None:
    events, others = log_odds[y == 1], log_odds[y == 0]
    if not len(events) or not len(others) or log_odds.std() < LEAST_SPREAD:
        return None
    if events.min() >= others.max() or events.max() <= others.min():
        return None
    return _fit(y, log_odds[:, None], np.zeros(len(y)), weights)


def _fit(y: Ints, z: Floats, offset: Floats, weights: Floats) -> _Fit | None:
    solution = fit_logistic(z, y, weights, offset=offset)
    return _Fit(y, z, offset, weights, solution) if solution.converged else None
