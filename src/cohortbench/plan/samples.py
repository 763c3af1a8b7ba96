"""A dataset as one study uses it: its source, and the rows that validation sets aside."""

from dataclasses import dataclass
from functools import cached_property

from cohortbench.plan.files import digest
from cohortbench.plan.protocol import ByColumn, ByTime
from cohortbench.plan.sources import Source


@dataclass(frozen=True, eq=False)
class Sample:
    source: Source
    time: ByTime | None = None
    site: str | None = None
    rows: ByColumn | None = None
    external: tuple[Source, ...] = ()

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source, *self.external)

    @cached_property
    def fit_key(self) -> str:
        """Changes with anything that can change a cell."""
        partition = [each and each.model_dump() for each in (self.time, self.rows)]
        external = [source.name for source in self.external]
        return digest([source.fit_key for source in self.sources], external, partition, self.site)

    @cached_property
    def key(self) -> str:
        """Changes with anything in the `Cohort`, clinical scores and subgroups included."""
        return digest(self.name, self.fit_key, [source.key for source in self.sources])
