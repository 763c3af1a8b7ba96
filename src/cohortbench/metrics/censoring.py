"""Weights for patients whose state at the horizon is known: 1 over their chance of not having been censored.

Blanche et al. 2013; Vock et al. 2016. The chance is Kaplan and Meier's, within strata of patients who were
censored alike. The weights of a stratum add up to its size, and their mean of events is Aalen and Johansen's
estimate of the risk.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.outcomes import FollowUp


@dataclass(frozen=True, eq=False)
class Weights:
    values: Floats  # 0 for a patient censored before the horizon
    strata: Ints

    @classmethod
    def of(cls, outcome: FollowUp, strata: Ints) -> "Weights":
        values = np.empty(len(outcome))
        for rows in _members(strata):
            own = outcome.rows(rows)
            values[rows] = own.known / Hazard.of(own).uncensored_before.clip(min=1e-300)
        return cls(values, strata)

    def rows(self, index: Ints | Flags) -> "Weights":
        return Weights(self.values[index], self.strata[index])


@dataclass(frozen=True, eq=False)
class Hazard:
    """Of censoring before the horizon, at each distinct time. At one time, events come first."""

    step: Ints  # each patient's place among the times
    censored: Flags
    at_risk: Ints
    rate: Floats

    @classmethod
    def of(cls, outcome: FollowUp) -> "Hazard":
        step, censored = np.unique(outcome.time.clip(max=1), return_inverse=True)[1], ~outcome.known
        lost = np.bincount(step, censored)
        at_risk = len(step) - np.cumsum(np.bincount(step)) + lost
        return cls(step, censored, at_risk, lost / at_risk.clip(min=1))

    @property
    def uncensored_before(self) -> Floats:
        """Each patient's chance of not having been censored before their own time."""
        return np.append(1.0, np.cumprod(1 - self.rate))[self.step]

    def exposure(self, per_step: Floats | float = 1.0) -> Floats:
        """The hazard that each patient met, each step of it times `per_step`."""
        return np.append(0.0, np.cumsum(self.rate * per_step))[self.step + self.censored]


def with_censoring(influence: Floats, outcome: FollowUp, strata: Ints) -> Floats:
    """Each row's part in a weighted estimate's error, given that the weights were estimated too.

    A censored patient stands for the mean part of those who were followed for longer (Robins and Rotnitzky
    1992).
    """
    whole = influence.copy()
    for rows in _members(strata):
        hazard = Hazard.of(outcome.rows(rows))
        parts = np.bincount(hazard.step, influence[rows])
        later = (parts.sum() - np.cumsum(parts)) / hazard.at_risk.clip(min=1)
        whole[rows] += hazard.censored * later[hazard.step] - hazard.exposure(later)
    return whole


def _members(strata: Ints) -> Iterator[Ints]:
    order = np.argsort(strata, kind="stable")
    return iter(np.split(order, np.flatnonzero(np.diff(strata[order])) + 1) if len(order) else ())
