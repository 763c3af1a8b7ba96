"""From a relative hazard for each cause to the risk of the event by the horizon."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.methods.base import Model
from cohortbench.methods.formula import Formula, Incidence
from cohortbench.methods.sums import Sums
from cohortbench.methods.table import Table
from cohortbench.outcomes import COMPETING, EVENT, FollowUp

STEPS = 24  # up to the horizon where events compete; the times of patients' own events are not kept
LARGEST = 50  # log relative hazard, up or down


@dataclass(frozen=True, eq=False)
class Hazards(Model):
    """Each cause's model scores the log of its relative hazard. The event is the first cause."""

    causes: tuple[Model, ...]
    baseline: Floats  # a line for each step of time, with the hazard that each cause adds in it

    def score(self, x: Floats) -> Floats:
        relative = np.exp(np.array([cause.score(x) for cause in self.causes]).clip(-LARGEST, LARGEST))
        risk, free = np.zeros(len(x)), np.ones(len(x))
        for step in self.baseline[self.baseline.any(axis=1)]:
            total = (step[:, None] * relative).sum(axis=0)
            ending = -free * np.expm1(-total)
            risk += ending * step[0] * relative[0] / total
            free -= ending
        return risk.clip(0, 1)

    def formula(self, given: Sums) -> Formula:
        sums = tuple(cause.formula(given).sums[0] for cause in self.causes)
        return Formula(sums, (Incidence(self.baseline[self.baseline.any(axis=1)], LARGEST),))


def fit_hazards(train: Table, fit: Callable[[Flags], tuple[Model, Floats]]) -> Hazards:
    """`fit` is told who ended by one cause, and gives its model and scores. Ties are Efron's."""
    outcome = train.outcome
    assert isinstance(outcome, FollowUp)
    causes = [EVENT, *[COMPETING] * bool(((outcome.status == COMPETING) & (outcome.time <= 1)).any())]
    times, place = np.unique(outcome.time, return_inverse=True)
    steps = STEPS if causes[1:] else 1
    step = np.ceil(times * steps).clip(1, steps + 1).astype(np.int64) - 1
    models, baseline = [], []
    for cause in causes:
        model, scores = fit(ended := outcome.status == cause)
        relative, at = np.exp(scores.clip(-LARGEST, LARGEST)), np.sort(place[ended])
        at_risk, tied = (
            np.bincount(place, relative)[::-1].cumsum()[::-1],
            np.bincount(place, relative * ended),
        )
        gone = (np.arange(len(at)) - at.searchsorted(at)) / np.bincount(at)[at]
        baseline.append(np.bincount(step[at], 1 / (at_risk[at] - gone * tied[at]), steps + 1)[:steps])
        models.append(model)
    return Hazards(tuple(models), np.column_stack(baseline))
