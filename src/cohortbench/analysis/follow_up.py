"""The recommended model over time: incidence by risk group, and concordance."""

from collections.abc import Iterable

import numpy as np

from cohortbench.analysis.answers import Incidence, OverTime
from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.candidates import Candidate
from cohortbench.analysis.curves import Numbers
from cohortbench.analysis.groups import risk_groups, weights_within
from cohortbench.arrays import Floats, Ints
from cohortbench.cohorts.cohort import Horizon
from cohortbench.limits import FEWEST_SHOWN, count_to_mask_by
from cohortbench.metrics.concordance import concordance
from cohortbench.metrics.measures import mean_of_defined
from cohortbench.outcomes import FollowUp

MOST_STEPS, MARKS = 20, 4
MOST_LEARNERS = 10


def judge_follow_up(
    horizon: Horizon | None,
    predicted: Floats,
    assessment: Assessment,
    cuts: Numbers,
    others: Iterable[Candidate] = (),
) -> OverTime | None:
    """Those of `others` that learn from follow-up get a concordance too."""
    outcome = assessment.outcome
    if not isinstance(outcome, FollowUp) or horizon is None:
        return None
    # Few steps for few events, so that no step is one patient's.
    steps = MARKS * int(
        np.clip(assessment.outcomes.sum() // (3 * MARKS * FEWEST_SHOWN), 1, MOST_STEPS // MARKS)
    )
    times, marks = np.linspace(0, 1, steps + 1), np.linspace(0, 1, MARKS + 1)
    groups = []
    for label, at in risk_groups(predicted, assessment, cuts).items():
        own = outcome.rows(at)
        weights = weights_within(at, assessment)
        risks = np.bincount(
            times.searchsorted(own.time[own.event == 1]).clip(min=1), weights[own.event == 1], steps + 1
        )
        at_risk = tuple(_at_risk(assessment.units[at][own.time >= mark]) for mark in marks)
        groups.append(Incidence(label, tuple((risks.cumsum() / (weights.sum() or 1)).tolist()), at_risk))

    def uno(scores: Floats) -> float:
        each = [
            concordance(outcome.rows(at), scores[at], assessment.weights[at]) for at in assessment.positions
        ]
        return float(mean_of_defined(np.array(each)))

    cells = dict.fromkeys(others)
    learners = [each for each in cells if each.ok and each.uses_follow_up and not each.moves_cut][
        :MOST_LEARNERS
    ]
    scores = [
        ("This model", uno(predicted)),
        *((each.name, uno(each.predictions().scores)) for each in learners),
    ]
    return OverTime(
        horizon.unit or horizon.column,
        tuple((times * horizon.value).tolist()),
        tuple((marks * horizon.value).tolist()),
        tuple(groups),
        tuple(scores),
    )


def _at_risk(units: Ints) -> int:
    return count_to_mask_by(len(units), len(np.unique(units)))
