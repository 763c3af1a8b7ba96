"""What happened to each patient."""

from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np

from cohortbench.arrays import Flags, Ints
from cohortbench.specs.declare import OutcomeKind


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
    def strata(self) -> Ints:
        """What every fold should hold in the same shares."""
        return self.event

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def rows(self, index: Ints | Flags) -> Self:
        return replace(self, **{name: values[index] for name, values in self.arrays.items()})
