"""The flow of patients from the file to the analysis, as a diagram and as a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cohortbench.analysis.performance import Count
from cohortbench.analysis.results import Comparison
from cohortbench.arrays import Flags
from cohortbench.manuscript.flow_chart import FlowChart
from cohortbench.report.figures.figure import Figure
from cohortbench.report.privacy import MASKED, MASKING_NOTE, has_masked, masked
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.wording import in_words
from cohortbench.words import counted

TITLE = "Flow of patients"
NAMED = 6  # test sets


@dataclass(frozen=True)
class Stage:
    """Rows that were analysed, by their state at the horizon."""

    name: str
    rows: int
    events: int
    others: Count  # known to be without the event
    censored: Count


@dataclass(frozen=True)
class Flow:
    comparison: Comparison
    analysed: Stage
    sides: Sequence[Stage]  # the development rows and those set aside, or nothing

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        """Single test sets are left to the report's own table, so that two maskings cannot be combined."""
        cohort, spec = comparison.cohort, comparison.cohort_spec
        [analysed] = _stages(comparison, {"Analysed": np.ones(len(cohort.y), dtype=bool)})
        if cohort.partition is None or spec.site:
            return cls(comparison, analysed, ())
        aside = cohort.partition.codes > 0
        where = f" ({in_words(cohort.partition.names[1:], NAMED)})" * (spec.rows is None)
        tested = ("External validation" if spec.external else "Set aside for testing") + where
        return cls(comparison, analysed, _stages(comparison, {"Development": ~aside, tested: aside}))

    @property
    def excluded(self) -> int:
        return sum(count for count, _ in self.comparison.cohort.exclusions)

    @property
    def read(self) -> int:
        return self.analysed.rows + self.excluded

    @property
    def unit(self) -> str:
        return "patient" if self.comparison.cohort.groups is None else "row"

    def table(self) -> TextTable:
        dataset = self.comparison.dataset
        rows: list[list[Value]] = [["In the data", self.read, None, None, None]]
        rows += [[f"Excluded: rows {which}", count, None, None, None] for count, which in self._exclusions]
        for each in (self.analysed, *self.sides):
            rows.append([each.name, each.rows, each.events, each.others, each.censored])
        columns = ("Stage", "Rows", "Events", "No event", "Censored earlier")[: 4 + self._censors]
        rows = [row[: len(columns)] for row in rows]
        return TextTable(f"{dataset}-flow-counts", f"{TITLE}: {dataset}", columns, rows, self._notes())

    def figure(self) -> Figure:
        cohort, spec = self.comparison.cohort, self.comparison.cohort_spec
        below = [self._lines(each) for each in self.sides]
        if cohort.partition and spec.site:
            below = [["Validation by site", f"Each of {len(cohort.partition.names):,} left out in turn"]]
        excluded = [f"{counted(count, 'row')} {which}" for count, which in self._exclusions]
        chart = FlowChart(
            ["In the data", counted(self.read, "row" if excluded else self.unit)],
            ["Excluded", *excluded] if excluded else [],
            self._lines(self.analysed),
            below,
        )
        said = "No row was excluded." if not excluded else "Rows were excluded in the order given."
        return Figure(f"{self.comparison.dataset}-flow", TITLE, " ".join([said, *self._notes()]), chart)

    @property
    def _exclusions(self) -> Sequence[tuple[int, str]]:
        return self.comparison.cohort.exclusions

    @property
    def _censors(self) -> bool:
        return self.analysed.censored != 0

    def _lines(self, stage: Stage) -> list[str]:
        counts = {"With the event": stage.events, "Without it": stage.others}
        counts |= {"Censored earlier": stage.censored} if self._censors else {}
        said = (
            f"{what}: {count if isinstance(count, str) else f'{count:,}'}" for what, count in counts.items()
        )
        return [stage.name, counted(stage.rows, self.unit), *said]

    def _notes(self) -> list[str]:
        horizon, notes = self.comparison.cohort.horizon, []
        if horizon:
            notes.append(f"Events are counted within {horizon.shown}.")
        if self.comparison.cohort_spec.source.settings.competing:
            notes.append("Patients with a competing event count as without the event.")
        if self._censors:
            notes.append("Patients censored earlier stay in the analysis, and are allowed for by weights.")
        return notes + [MASKING_NOTE] * has_masked(each.others for each in self.sides)


def _stages(comparison: Comparison, members: dict[str, Flags]) -> list[Stage]:
    """The report gives their rows and events, and the censored of the whole cohort. The rest may be small."""
    strata = comparison.cohort.outcome.strata
    others, events, censored = np.transpose(
        [np.bincount(strata[each], minlength=3) for each in members.values()]
    )
    public = comparison.shows_counts or len(members) == 1 or not censored.any()
    shown = [masked(others, public), masked(censored, public)]
    if any(map(has_masked, shown)):  # either would give the other away
        shown = [[MASKED] * len(members)] * 2
    return [
        Stage(name, int(rows.sum()), int(count), *rest)
        for (name, rows), count, *rest in zip(members.items(), events, *shown, strict=True)
    ]
