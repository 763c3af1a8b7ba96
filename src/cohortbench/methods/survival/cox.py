"""Cox regression (1972), cause-specific where events compete. Ties are Efron's, as in R's survival."""

from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.methods.base import Classifier, Model, Prepared
from cohortbench.methods.classifiers.linear import LinearMargin
from cohortbench.methods.classifiers.newton import ridge_gram
from cohortbench.methods.coded import Design
from cohortbench.methods.encoding import encode
from cohortbench.methods.smooth.basis import Basis, smooth_design
from cohortbench.methods.smooth.effects import Effects
from cohortbench.methods.smooth.shrinkage import Likelihood, plain_fit, shrunken_fit, worth_of_a_row
from cohortbench.methods.survival.hazards import Hazards, fit_hazards
from cohortbench.methods.table import Table
from cohortbench.outcomes import FollowUp

BLOCK_VALUES = 1 << 17


class PartialLikelihood(Likelihood):
    """Patients are in order of falling time, so that those at risk at an event come before it."""

    def __init__(self, time: Floats, ended: Flags) -> None:
        self.ended, self.events = ended, np.flatnonzero(ended)
        # For each distinct time of an event: its first event, and the end of its risk set.
        self.firsts = np.flatnonzero(np.diff(time[self.events], prepend=np.inf))
        self.ends = (-time).searchsorted(-time[self.events[self.firsts]], "right")
        sizes = np.diff(self.firsts, append=len(self.events))
        self.tie = np.repeat(np.arange(len(sizes)), sizes)
        self.gone = (np.arange(len(self.events)) - self.firsts[self.tie]) / sizes[self.tie]
        self.joins = self.ends.searchsorted(
            np.arange(len(time)), "right"
        )  # the first risk set of each patient

    def evaluate(self, predictor: Floats) -> tuple[float, Floats]:
        predictor = predictor - predictor.max()
        _, totals, expected = self._parts(predictor)
        return float(np.log(totals).sum() - predictor[self.events].sum()), self.ended - expected

    def information(self, predictor: Floats, design: Design) -> Floats:
        """The sum, over events, of the design's covariance among those at risk."""
        hazards, totals, expected = self._parts(predictor - predictor.max())
        # Within a tie, each event's mean is a mix of two sums: over the risk set, and over the tied events.
        whole, mixed, tied = (
            np.add.reduceat(self.gone**power / totals**2, self.firsts) for power in range(3)
        )
        at_risk, ending = np.empty((2, len(design), len(self.firsts)))
        for lines in np.array_split(
            np.arange(len(design)), 1 + min(design.size // BLOCK_VALUES, len(design) - 1)
        ):
            weighted = design[lines[0] : lines[-1] + 1] * hazards
            ending[lines] = np.add.reduceat(weighted.take(self.events, axis=1), self.firsts, axis=1)
            at_risk[lines] = weighted.cumsum(axis=1, out=weighted).take(self.ends - 1, axis=1)
        ties = np.flatnonzero(tied)
        at_risk[:, ties] -= ending[:, ties] * (mixed / whole)[ties]
        none = np.zeros(len(design))
        means = ridge_gram(at_risk, whole, none) + ridge_gram(
            ending[:, ties], (tied - mixed**2 / whole)[ties].clip(min=0), none
        )
        return ridge_gram(design, expected * (1 + 1e-10), none) - means

    def _parts(self, predictor: Floats) -> tuple[Floats, Floats, Floats]:
        """Each patient's hazard, each event's total hazard at risk, and each patient's expected events."""
        hazards = np.exp(predictor.clip(min=-200))
        ending = np.add.reduceat(hazards[self.events], self.firsts)
        totals = hazards.cumsum()[self.ends - 1][self.tie] - self.gone * ending[self.tie]
        met = np.append(np.add.reduceat(1 / totals, self.firsts)[::-1].cumsum()[::-1], 0.0)[self.joins]
        met[self.events] -= np.add.reduceat(self.gone / totals, self.firsts)[self.tie]
        return hazards, totals, hazards * met


@dataclass(frozen=True)
class Cox(Classifier):
    bends: int
    shrink: bool

    def fit(self, train: Table) -> Hazards:
        train = by_falling_time(train)
        if self.shrink:
            basis, design = smooth_design(train, self.bends)
            return fit_hazards(train, lambda ended: _shrunken(train, ended, basis, design))
        encoder, z = encode(train)
        lines = np.ascontiguousarray(z.T)

        def plain(ended: Flags) -> tuple[Model, Floats]:
            coefficients = plain_fit(likelihood_of(train, ended), lines)
            return Prepared(encoder, LinearMargin(coefficients, 0.0)), coefficients @ lines

        return fit_hazards(train, plain)


def by_falling_time(train: Table) -> Table:
    """And without the weights, which whole follow-up makes needless."""
    assert isinstance(train.outcome, FollowUp)
    return replace(train, weights=None).rows(np.argsort(-train.outcome.time, kind="stable"))


def likelihood_of(train: Table, ended: Flags) -> PartialLikelihood:
    assert isinstance(train.outcome, FollowUp)
    return PartialLikelihood(train.outcome.time, ended)


def _shrunken(train: Table, ended: Flags, basis: Basis, design: Design) -> tuple[Model, Floats]:
    likelihood = likelihood_of(train, ended)
    worth = worth_of_a_row(train, basis, design, likelihood.evaluate(np.zeros(len(train)))[1])
    coefficients = shrunken_fit(likelihood, basis, design, worth)[0][:-1]
    return Effects.of(basis, coefficients, 0.0), np.append(coefficients, 0.0) @ design
