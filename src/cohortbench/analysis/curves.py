"""Curves of predictions against outcomes, on fixed grids or in bins, so that they show no patient.

`units` gives each row's patient, where a patient can have several rows: repeats or `groups`. `weights` are
those for censoring.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cohortbench.analysis.inference import Interval, from_influence, share_interval
from cohortbench.arrays import Floats, Ints
from cohortbench.methods.classifiers.newton import Solution, covariance, fit_logistic
from cohortbench.methods.odds import expit, logit

Numbers = tuple[float, ...]
Fold = tuple[Ints, Floats, Floats]  # outcomes, scores and weights

RATES: Numbers = tuple(step / 50 for step in range(51))
THRESHOLDS: Numbers = (0.005, *(step / 100 for step in range(1, 10)), *(step / 40 for step in range(4, 37)))
RATIOS: Numbers = (1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200)
BINS = 10
SMALLEST_BIN = 10
# A risk of exactly 0 or 1 has no log-odds.
RISK_LIMIT = 1e-6
# Log-odds that spread less than this differ only by the prevalence of their folds, and have no slope.
LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class RocCurve:
    """Starts at (0, 0), then has the mean sensitivity of the folds at each of `RATES`."""

    false_positive_rate: Numbers
    sensitivity: Numbers


@dataclass(frozen=True)
class PrecisionRecallCurve:
    recall: Numbers
    precision: Numbers
    prevalence: float  # the precision of guessing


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
class DecisionCurve:
    """Net benefit per patient. That of treating no one is 0."""

    thresholds: Numbers
    model: Numbers
    treat_all: Numbers


@dataclass(frozen=True)
class CostCurve:
    """Cost per patient, where a false alarm costs 1 and the risks are cut at 1 / (1 + ratio)."""

    ratios: Numbers
    model: Numbers
    treat_all: Numbers
    treat_none: Numbers


def roc_curve(folds: Iterable[Fold]) -> RocCurve | None:
    """Averaged over the folds that have both outcomes, as their scores may be on different scales."""
    curves = [
        np.interp(RATES, np.append(0, alarms / alarms[-1]), np.append(0, found / found[-1]))
        for found, alarms in _steps(folds)
    ]
    return RocCurve((0.0, *RATES), (0.0, *np.mean(curves, axis=0).tolist())) if curves else None


def precision_recall_curve(folds: Iterable[Fold]) -> PrecisionRecallCurve | None:
    """The precision at the highest cut-off that reaches each recall, averaged over folds."""
    curves, prevalences = [], []
    for found, alarms in _steps(folds):
        precision = found / (found + alarms)
        curves.append(precision[(found / found[-1]).searchsorted(RATES[1:])])
        prevalences.append(precision[-1])
    if not curves:
        return None
    return PrecisionRecallCurve(RATES[1:], tuple(np.mean(curves, 0).tolist()), float(np.mean(prevalences)))


def _steps(folds: Iterable[Fold]) -> Iterable[tuple[Floats, Floats]]:
    """True and false positives at each distinct score, from the highest down."""
    for y, scores, weights in folds:
        if 0 < y.sum() < len(y):
            _, step = np.unique(-scores, return_inverse=True)
            yield (
                np.bincount(step, weights * y).cumsum(dtype=float),
                np.bincount(step, weights * (1 - y)).cumsum(dtype=float),
            )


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
    """A logistic regression of the outcomes on the one column of `z`, or on none."""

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
        """From the sandwich variance, which holds for repeated patients and for a line that fits badly."""
        design = np.column_stack([self.z, np.ones(len(self.y))])
        covariances = covariance(design * np.sqrt(self.weights)[:, None], self.log_odds)[0]
        influence = design @ covariances * (self.y - self.risks) * self.weights
        estimate = from_influence(self.estimate, influence, units)
        return estimate.at_least(float(np.sqrt(covariances[0]))).interval()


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


def net_benefit(
    y: Ints, risks: Floats, thresholds: Sequence[float] = THRESHOLDS, weights: Floats | None = None
) -> Floats:
    """Vickers and Elkin 2006. A risk at or above the threshold is treated."""
    at = np.asarray(thresholds, dtype=float)
    order, weights = np.argsort(risks), np.ones(len(y)) if weights is None else weights
    untreated = risks[order].searchsorted(at)
    found, alarms = (
        np.append((weights * each)[order][::-1].cumsum()[::-1], 0)[untreated] for each in (y, 1 - y)
    )
    return (found - alarms * at / (1 - at)) / weights.sum()


def decision_curve(
    y: Ints, risks: Floats, thresholds: Sequence[float] = THRESHOLDS, weights: Floats | None = None
) -> DecisionCurve:
    model, everyone = (
        net_benefit(y, each, thresholds, weights).tolist() for each in (risks, np.ones(len(y)))
    )
    return DecisionCurve(tuple(thresholds), tuple(model), tuple(everyone))


def costs(y: Ints, scores: Floats, cut: float | Floats, ratio: float | Floats) -> Floats:
    """What each row costs when the event is predicted above the cut. A column of ratios gives a table."""
    called = scores > cut
    return np.where(y == 1, ~called * ratio, called)


def cost_curve(
    y: Ints, risks: Floats, ratios: Sequence[float] = RATIOS, weights: Floats | None = None
) -> CostCurve:
    prevalence = float(np.average(y, weights=weights))
    return CostCurve(
        tuple(map(float, ratios)),
        tuple(
            float(np.average(costs(y, risks, 1 / (1 + ratio), ratio), weights=weights)) for ratio in ratios
        ),
        (1 - prevalence,) * len(ratios),
        tuple(prevalence * ratio for ratio in ratios),
    )
