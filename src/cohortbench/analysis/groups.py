"""Patients in groups of predicted risk."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.curves import Numbers
from cohortbench.analysis.inference import Interval, share_interval
from cohortbench.analysis.performance import ByOutcome, Count
from cohortbench.arrays import Floats, Ints
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.metrics.censoring import Weights
from cohortbench.outcomes import FollowUp, patients_by_outcome, rarer_count

FEWEST = 20  # patients in a group


@dataclass(frozen=True)
class RiskGroup:
    label: str
    rows: Count
    events: Count
    by_outcome: ByOutcome
    expected: float
    observed: Interval | None  # None once it is masked


def risk_groups(risks: Floats, assessment: Assessment, cuts: Numbers) -> dict[str, Ints]:
    """The positions of each group's rows, each row once. Without `cuts`, about thirds, at round risks.

    A group that would be too small is joined to its neighbour.
    """
    at = assessment.counted[np.unique(assessment.rows[assessment.counted], return_index=True)[1]]
    risks, y, units, edges = risks[at], assessment.y[at], assessment.units[at], [0.0]

    def can_cut(cut: float) -> bool:
        sides = (risks >= edges[-1]) & (risks < cut), (risks >= cut) & (cut < 1)
        # Left to choose, make no group so pure that it would have to be masked.
        return all(
            each.sum() >= FEWEST and (cuts or rarer_count(y[each], units[each]) >= FEWEST_SHOWN)
            for each in sides
        )

    for cut in cuts:
        edges += [cut] * can_cut(cut)
    for first in () if cuts else (1 / 3, 1 / 2):
        quantiles = np.quantile(risks[risks >= edges[-1]], np.arange(first, 0.95, 1 / 12))
        edges += [*filter(can_cut, (float(f"{each:.{1 + (each > 0.1)}g}") for each in quantiles))][:1]
    return {
        _named(low, high): at[(risks >= low) & (risks < high)] for low, high in pairwise([*edges, math.inf])
    }


def weights_within(at: Ints, assessment: Assessment) -> Floats:
    """For censoring, from these patients alone unless none of them reached the horizon."""
    own = assessment.outcome.rows(at)
    if isinstance(own, FollowUp) and own.reached.any():
        return Weights.of(own, assessment.strata[at]).values
    return assessment.weights[at]


def judge_groups(risks: Floats, assessment: Assessment, cuts: Numbers) -> tuple[RiskGroup, ...]:
    found = []
    for label, at in risk_groups(risks, assessment, cuts).items():
        y, units, weights = assessment.y[at], assessment.units[at], weights_within(at, assessment)
        observed = share_interval(y, weights, 1 / np.bincount(units)[units]) if weights.any() else None
        by_outcome = patients_by_outcome(y, units) if assessment.grouped else None
        found.append(RiskGroup(label, len(at), int(y.sum()), by_outcome, float(risks[at].mean()), observed))
    return tuple(found)


def _named(low: float, high: float) -> str:
    start, end = f"{100 * low:.4g}%", f"{100 * high:.4g}%"
    if high > 1:
        return f"{start} or more" if low else "All"
    return f"{start} to {end}" if low else f"Under {end}"
