"""A finished study, read back from the results folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.snapshot import from_bytes
from cohortbench.engine.predictions import Predictions, read_predictions
from cohortbench.engine.splits import Splits, make_splits
from cohortbench.engine.store import Record, read_record
from cohortbench.plan.cells import Cell
from cohortbench.plan.plan import Plan
from cohortbench.plan.samples import Sample
from cohortbench.plan.studies import Part, Study


@dataclass(frozen=True, eq=False)
class Scored:
    """A cell with its score file."""

    cell: Cell
    record: Record
    results: Path

    @property
    def ok(self) -> bool:
        return self.record.status == "ok"

    def predictions(self) -> Predictions:
        """Read anew on each call: the predictions of all cells together may not fit in memory."""
        return read_predictions(self.results, self.cell, self.record)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The cells of one part on one dataset. They share their splits, so their scores are paired."""

    part: Part
    sample: Sample
    cohort: Cohort
    cells: tuple[Scored, ...]
    baseline: Scored | None  # plain logistic regression; a design has none

    @property
    def dataset(self) -> str:
        return self.sample.name

    @property
    def scored(self) -> list[Scored]:
        return [each for each in self.cells if each.ok]

    @cached_property
    def splits(self) -> Splits:
        return make_splits(self.cohort, self.part.protocol)


@dataclass(frozen=True, eq=False)
class StudyResults:
    study: Study
    comparisons: tuple[Comparison, ...]  # by dataset, then part


def read_study(plan: Plan, study: Study) -> StudyResults:
    def scored(cell: Cell) -> Scored:
        return Scored(cell, read_record(plan.results, cell), plan.results)

    comparisons = []
    for sample in study.samples:
        cohort = from_bytes(plan.snapshot(sample).read_bytes())
        baseline = study.baselines.get(sample.name)
        for part in study.parts:
            cells = tuple(scored(cell) for cell in part.cells if cell.sample is sample)
            comparisons.append(
                Comparison(part, sample, cohort, cells, scored(baseline) if baseline else None)
            )
    return StudyResults(study, tuple(comparisons))
