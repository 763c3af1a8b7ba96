"""The recommended model over time: incidence by risk group, and concordance."""

import numpy as np

from cohortbench.analysis.answers import Incidence, OverTime
from cohortbench.analysis.assessment import Assessment
from cohortbench.analysis.curves import Numbers
from cohortbench.analysis.groups import risk_groups
from cohortbench.analysis.predicted import Predicted
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Floats
from cohortbench.limits import FEWEST_SHOWN
from cohortbench.metrics.censoring import Weights
from cohortbench.metrics.concordance import concordance
from cohortbench.metrics.measures import mean_of_defined
from cohortbench.outcomes import FollowUp

MOST_STEPS, MARKS = 20, 4
MOST_LEARNERS = 10


def judge_follow_up(
    comparison: Comparison, nested: Predicted, assessment: Assessment, cuts: Numbers = ()
) -> OverTime | None:
    outcome, horizon = assessment.outcome, comparison.cohort.horizon
    if not isinstance(outcome, FollowUp) or horizon is None:
        return None
    # Few steps for few events, so that no step is one patient's.
    steps = MARKS * int(
        np.clip(assessment.outcomes.sum() // (3 * MARKS * FEWEST_SHOWN), 1, MOST_STEPS // MARKS)
    )
    times, marks = np.linspace(0, 1, steps + 1), np.linspace(0, 1, MARKS + 1)
    groups = []
    for label, at in risk_groups(nested.risks, assessment, cuts).items():
        own = outcome.rows(at)
        weights = Weights.of(own, assessment.strata[at]).values * own.event
        risks = np.bincount(
            times.searchsorted(own.time[own.event == 1]).clip(min=1), weights[own.event == 1], steps + 1
        )
        at_risk = tuple(int((own.time >= mark).sum()) for mark in marks)
        groups.append(Incidence(label, tuple((risks.cumsum() / len(at)).tolist()), at_risk))

    def uno(scores: Floats) -> float:
        each = [
            concordance(outcome.rows(at), scores[at], assessment.weights[at]) for at in assessment.positions
        ]
        return float(mean_of_defined(np.array(each)))

    cells = dict.fromkeys([*comparison.companions.values(), *comparison.cells])
    learners = [each for each in cells if each.ok and each.uses_follow_up and not each.moves_cut][
        :MOST_LEARNERS
    ]
    scores = [
        ("Recommended model", uno(nested.risks)),
        *((each.name, uno(each.predictions().scores)) for each in learners),
    ]
    return OverTime(
        horizon.unit or horizon.column,
        tuple((times * horizon.value).tolist()),
        tuple((marks * horizon.value).tolist()),
        tuple(groups),
        tuple(scores),
    )
