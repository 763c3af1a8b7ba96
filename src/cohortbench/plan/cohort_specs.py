"""A dataset as one study uses it: its source, the rows set aside, and what the check found."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cohortbench.config.protocol import ByColumn, ByTime
from cohortbench.digests import digest
from cohortbench.errors import UserError
from cohortbench.plan.sources import Source
from cohortbench.store.layout import COHORTS
from cohortbench.store.sealed import read_sealed


@dataclass(frozen=True)
class CohortSize:
    rows: int
    development_rows: int  # those that are not set aside for good
    columns: int
    encoded_columns: int  # with an indicator for each level
    most_levels: int  # of one column
    test_sets: int  # sites, or fixed test sets
    rarer_share: float  # of the development rows, those with the rarer outcome


@dataclass(frozen=True)
class Checked:
    digest: str  # of everything in the cohort that can change a prediction
    size: CohortSize


@dataclass(frozen=True, eq=False)
class CohortSpec:
    source: Source
    time: ByTime | None = None
    site: str | None = None
    rows: ByColumn | None = None
    external: tuple[Source, ...] = ()
    results: Path = Path()

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source, *self.external)

    @property
    def public(self) -> bool:
        """A cohort holds its external patients too, so one user's file among its sources makes it private."""
        return all(source.public for source in self.sources)

    @cached_property
    def fit_key(self) -> str:
        """Changes with any file, setting or code that might change a cell."""
        partition = [each and each.model_dump() for each in (self.time, self.rows)]
        external = [source.name for source in self.external]
        return digest([source.fit_key for source in self.sources], external, partition, self.site)

    @cached_property
    def key(self) -> str:
        """Changes with anything in the `Cohort`, clinical scores and subgroups included."""
        return digest(self.name, self.fit_key, [source.key for source in self.sources])

    @property
    def snapshot(self) -> Path:
        """The checked cohort. Later jobs read this, so a file edited in mid-run mixes nothing."""
        return self.results / COHORTS / f"{self.key}.npz"

    @property
    def findings_file(self) -> Path:
        return self.snapshot.with_suffix(".json")

    @cached_property
    def checked(self) -> Checked:
        """Cells are keyed by this, and not by the settings: many settings and files give one cohort."""
        if (found := read_sealed(self.findings_file)) is None:
            raise UserError(f"'{self.name}' has no results as it is now. Run the workflow first.")
        return Checked(found["digest"], CohortSize(**found["size"]))

    @property
    def size(self) -> CohortSize:
        """As checked. A dry run has checked nothing."""
        return (
            self.checked.size if "checked" in vars(self) or self.findings_file.exists() else self.rough_size
        )

    @property
    def rough_size(self) -> CohortSize:
        """What can be told without reading the cohort, which is all that may decide a batch's members."""
        source, rows = self.source, sum(each.rows for each in self.sources)
        share = 1.0
        if self.rows:
            values = source.entry.distinct.get(self.rows.column, 4) if source.entry else 4
            share = len(self.rows.develop) / values if self.rows.develop else 1 - len(self.rows.test) / values
        development = round(source.rows * min(max(share, 0.05), 1.0))
        sets = 5 if self.site else max(len(self.external), 1)
        return CohortSize(rows, development, source.columns, source.columns, 1, sets, 0.2)
