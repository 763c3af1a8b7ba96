"""How good a model's risks are in one set of patients: a site, an external cohort or a subgroup."""

import math
from dataclasses import dataclass

import numpy as np

from cohortbench.analysis.assessment import AUC, Assessment
from cohortbench.analysis.calibration import SmoothCurve, calibration, smooth_calibration
from cohortbench.analysis.inference import Interval, least_error, share_interval
from cohortbench.arrays import Flags, Floats
from cohortbench.limits import FEWEST_SHOWN

Count = int | str  # a word, once it is masked
# Patients with the event and without, which decide what is masked. None if each has one row, and once masked.
ByOutcome = tuple[int, int] | None


@dataclass(frozen=True)
class AtCutOff:
    """A rate is None where no patient could count towards it."""

    sensitivity: Interval | None
    specificity: Interval | None
    ppv: Interval | None
    npv: Interval | None
    flagged: float  # the share of patients above the cut-off
    net_benefit: Interval  # per patient, at that cut-off


@dataclass(frozen=True)
class Performance:
    """Only the counts, where too few patients have one of the outcomes."""

    label: str
    rows: Count
    events: Count
    by_outcome: ByOutcome
    auc: Interval | None = None
    observed: Interval | None = None  # the risk, the censored allowed for
    expected: float | None = None  # the mean predicted risk
    ratio: Interval | None = None  # observed over expected
    slope: Interval | None = None
    curve: SmoothCurve | None = None
    at_cut_off: AtCutOff | None = None


def performance(label: str, risks: Floats, cuts: Floats, assessment: Assessment) -> Performance:
    rows, events = len(assessment.outcomes), int(assessment.outcomes.sum())
    if assessment.rarer < FEWEST_SHOWN:
        return Performance(label, rows, events, assessment.by_outcome)
    at = assessment.counted
    given = assessment.y[at], risks[at], assessment.units[at], assessment.weights[at]
    return Performance(
        label,
        rows,
        events,
        assessment.by_outcome,
        auc=assessment.interval(AUC, assessment.auc(risks)),
        observed=assessment.observed,
        expected=(expected := mean_risk(risks, assessment)),
        ratio=assessment.observed.over(max(expected, 1e-12)),
        slope=calibration(*given).slope,
        curve=smooth_calibration(*given),
        at_cut_off=at_cut_off(risks, cuts, assessment),
    )


def mean_risk(risks: Floats, assessment: Assessment) -> float:
    """It is read against the observed risk, so it too counts each row once."""
    scored = assessment.rows[assessment.counted]
    return float(np.average(risks[assessment.counted], weights=1 / np.bincount(scored)[scored]))


def benefits(risks: Floats, cuts: Floats, assessment: Assessment) -> Floats:
    """Each row's part in the net benefit (Vickers and Elkin 2006)."""
    return np.where(assessment.y == 1, 1.0, -cuts / (1 - cuts)) * (risks > cuts)


def at_cut_off(risks: Floats, cuts: Floats, assessment: Assessment) -> AtCutOff:
    """A patient counts once in each interval, however many rows or repeats they have."""
    at = np.concatenate(assessment.known)
    flagged, event, weights = (risks > cuts)[at], assessment.y[at] == 1, assessment.weights[at]
    worth = 1 / np.bincount(assessment.units[at])[assessment.units[at]]

    def rate(right: Flags, among: Flags) -> Interval | None:
        return share_interval(right[among], weights[among], worth[among]) if among.any() else None

    rates = rate(flagged, event), rate(~flagged, ~event), rate(event, flagged), rate(~event, ~flagged)
    benefit = assessment.estimate(assessment.mean(benefits(risks, cuts, assessment)))
    return AtCutOff(
        *rates,
        float(np.average(flagged, weights=weights)),
        benefit.at_least(least_error(assessment.patients)).interval((-math.inf, 1.0)),
    )
