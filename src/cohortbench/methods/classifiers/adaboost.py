"""AdaBoost.M1 (Freund and Schapire 1996) over any classifier, as WEKA's `AdaBoostM1` runs it."""

import math
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.methods import stages
from cohortbench.methods.base import Classifier, Model
from cohortbench.methods.classifiers.stump import Stump
from cohortbench.methods.odds import expit
from cohortbench.methods.sharing import sharing
from cohortbench.methods.table import Table
from cohortbench.specs.declare import Ability

_SLACK = 1e-6
_REDRAWS = 10


@dataclass(frozen=True, eq=False)
class Vote(Model):
    """Each member adds its `say` for the event or takes it away. The sum estimates the log odds."""

    members: tuple[Model, ...]
    say: Floats
    cut: float
    as_risk: bool

    def score(self, x: Floats) -> Floats:
        margin = np.zeros(len(x))
        for member, say in zip(self.members, self.say, strict=True):
            margin += np.where(member.score(x) > self.cut, say, -say)
        return expit(margin) if self.as_risk else margin


@dataclass(frozen=True)
class AdaBoost(Classifier):
    """Stops at a round that is perfect or no better than chance.

    If only one round counts, its model stands alone. So scores are always of the boosted classifier's
    kind: margins over a classifier that gives margins.
    """

    classifier: Classifier | str
    rounds: int

    @property
    def base(self) -> Classifier:
        return Stump() if isinstance(self.classifier, str) else self.classifier

    def can(self, ability: Ability) -> bool:
        return ability == "weights" or (ability not in ("counts", "sums") and self.base.can(ability))

    def fit(self, train: Table) -> Model:
        members: list[Model] = []
        say, weighted = [], replace(train, counted=False)
        for round_ in range(1, self.rounds + 1):
            # Only the first round is a fit that another cell may want.
            with sharing(None) if members else nullcontext():
                model, wrong, error = self._round(weighted)
            if not _SLACK <= error <= 0.5 - _SLACK:
                break
            members.append(model)
            say.append(math.log((1 - error) / error))
            # The wrong rows get half of the weight. Its sum stays, as leaf sizes and penalties rely on it.
            weights = weighted.row_weights / np.where(wrong, 2 * error, 2 * (1 - error))
            weighted = replace(weighted, weights=weights, seed=train.seed_for(f"boosting round {round_}"))
        if len(members) < 2:
            return members[0] if members else model
        return Vote(tuple(members), np.array(say), self.base.cut, self.can("probabilities"))

    def _round(self, train: Table) -> tuple[Model, Flags, float]:
        """A model, the rows that it gets wrong, and their share of the weight."""
        base, share = self.base, train.row_weights / train.row_weights.sum()
        for attempt in range(1 if base.can("weights") else _REDRAWS):
            rows = train if base.can("weights") else _drawn(train, share, f"boosting sample {attempt}")
            model = stages.fit(rows, base)
            wrong = (model.score(train.x) > base.cut) != train.y
            if (error := float(share @ wrong)) >= _SLACK:
                break
        return model, wrong, error


def _drawn(train: Table, chances: Floats, purpose: str) -> Table:
    rows = train.random(purpose).choice(len(train), len(train), p=chances)
    return replace(train, weights=None).copies(rows, purpose)
