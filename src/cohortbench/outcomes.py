"""What happened to each patient."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.specs.declare import OutcomeKind

CENSORED, EVENT, COMPETING = range(3)  # how follow-up ended


@dataclass(frozen=True, eq=False)
class Outcome:
    """Whether each patient had the event. Every field, of any kind of outcome, has one value per patient."""

    kind: ClassVar[OutcomeKind] = "binary"
    event: Ints

    def __post_init__(self) -> None:
        # One layout, writable too, so that each kernel is compiled once.
        object.__setattr__(self, "event", np.require(self.event, np.int64, ["C", "W"]))

    def __len__(self) -> int:
        return len(self.event)

    @property
    def known(self) -> Flags:
        return np.ones(len(self), dtype=bool)

    @property
    def strata(self) -> Ints:
        """What every fold should hold in the same shares: 0 and 1 for the known outcomes, 2 for the rest."""
        return np.where(self.known, self.event, 2)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def rows(self, index: Ints | Flags) -> Self:
        return replace(self, **{name: values[index] for name, values in self.arrays.items()})


@dataclass(frozen=True, eq=False)
class FollowUp(Outcome):
    """`event` says who was seen to have it by the horizon, which is at a `time` of 1."""

    kind: ClassVar[OutcomeKind] = "follow-up"
    time: Floats
    status: Ints

    @classmethod
    def of(cls, time: Floats, status: Ints) -> "FollowUp":
        return cls(((status == EVENT) & (time <= 1)).astype(np.int64), time, status)

    @property
    def known(self) -> Flags:
        """Whose state at the horizon is known. After a competing event it is: they cannot have the event."""
        return (self.status != CENSORED) | (self.time >= 1)

    @property
    def reached(self) -> Flags:
        """Who was still followed, and free of any event, at the horizon."""
        return (self.time > 1) | ((self.time == 1) & (self.status == CENSORED))


def joined(outcomes: Sequence[Outcome]) -> Outcome:
    """One after another. Beside follow-up, a binary outcome is the state at the horizon."""
    if not any(isinstance(each, FollowUp) for each in outcomes):
        return Outcome(np.concatenate([each.event for each in outcomes]))
    timed = [
        each if isinstance(each, FollowUp) else FollowUp.of(np.ones(len(each)), each.event)
        for each in outcomes
    ]
    return FollowUp.of(
        np.concatenate([each.time for each in timed]), np.concatenate([each.status for each in timed])
    )


def patients_by_outcome(y: Ints, groups: Ints | None = None) -> tuple[int, int]:
    """How many have the event, and how many lack it. The rows of a group count once on each side."""
    events, others = (
        int((y == side).sum()) if groups is None else len(np.unique(groups[y == side])) for side in (1, 0)
    )
    return events, others


def rarer_count(y: Ints, groups: Ints | None = None) -> int:
    """Patients with the rarer outcome, which is also the most folds that can each hold both."""
    return min(patients_by_outcome(y, groups))


def outlasted(outcome: Outcome) -> bool:
    """Where some were censored and nobody reaches the horizon, only events are known."""
    return not isinstance(outcome, FollowUp) or bool(outcome.reached.any() or outcome.known.all())
