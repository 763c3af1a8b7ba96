"""A fitted model written out: sums of the patient's values, and the steps that lead from them to a risk.

This one description feeds the table of coefficients, the equation in Python and in R, and the calculator.
"""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Floats
from cohortbench.methods.odds import expit, logit
from cohortbench.methods.sums import NoFormula, Sum


@dataclass(frozen=True)
class Logistic:
    """From log odds to a risk."""


@dataclass(frozen=True, eq=False)
class Incidence:
    """From each cause's log relative hazard to the risk of the first cause, as `Hazards` has it."""

    baseline: Floats
    largest: float  # log relative hazard, up or down


@dataclass(frozen=True)
class Mean:
    """Over the versions of a patient with blanks."""


@dataclass(frozen=True)
class Bounds:
    low: float
    high: float


@dataclass(frozen=True)
class Recalibration:
    """A line on the log odds of a risk."""

    slope: float
    intercept: float


@dataclass(frozen=True, eq=False)
class Lookup:
    """Straight lines through `risks` at `scores`."""

    scores: Floats
    risks: Floats


Step = Logistic | Incidence | Mean | Bounds | Recalibration | Lookup


@dataclass(frozen=True, eq=False)
class Formula:
    sums: tuple[Sum, ...]  # one or, where events compete, one for each cause
    steps: tuple[Step, ...] = ()

    def then(self, *steps: Step) -> "Formula":
        return replace(self, steps=(*self.steps, *steps))

    def scaled(self, factor: float, shift: float) -> "Formula":
        """Of a margin, which no step but a mean has changed."""
        return replace(self, sums=(self.sums[0].scaled(factor, shift),))

    def equation(self) -> "Formula":
        """For a patient without blanks, as a plain sum of terms with any recalibration folded into it."""
        if any(each.interactions for each in self.sums):
            raise NoFormula
        folded = Formula(self.sums)
        for step in self.steps:
            match folded.steps, step:
                case _, Mean():
                    continue
                case (*earlier, Bounds(low, high)), Bounds():
                    both = Bounds(*np.clip([low, high], step.low, step.high).tolist())
                    folded = Formula(folded.sums, (*earlier, both))
                case (Logistic(), Bounds(low, high)), Recalibration(slope, intercept):
                    moved = Bounds(*expit(slope * logit(np.array([low, high])) + intercept).tolist())
                    folded = Formula(folded.scaled(slope, intercept).sums, (Logistic(), moved))
                case _:
                    folded = folded.then(step)
        return folded
