"""Curves of predictions against outcomes, on fixed grids or in bins, so that they show no patient.

`units` gives each row's patient, where a patient can have several rows: repeats or `groups`. `weights` are
those for censoring.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Floats, Ints

Numbers = tuple[float, ...]
Fold = tuple[Ints, Floats, Floats]  # outcomes, scores and weights

RATES: Numbers = tuple(step / 50 for step in range(51))
THRESHOLDS: Numbers = (0.005, *(step / 100 for step in range(1, 10)), *(step / 40 for step in range(4, 37)))
RATIOS: Numbers = (1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200)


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
