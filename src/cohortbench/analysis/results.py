"""A finished study, read back from the results folder."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cohortbench.analysis.candidates import Candidate
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.snapshot import read_snapshot
from cohortbench.engine.splits import Splits, make_splits
from cohortbench.errors import UserError
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.studies import Part, Study


@dataclass(frozen=True, eq=False)
class Comparison:
    """The cells of one part on one dataset. They share their splits, so their scores are paired."""

    part: Part
    cohort_spec: CohortSpec
    cohort: Cohort
    splits: Splits
    cells: tuple[Candidate, ...]
    companions: Mapping[str, Candidate]  # by classifier; a design has none
    unmasked: bool = False  # the user has asked for small counts

    @property
    def shows_counts(self) -> bool:
        return self.unmasked or self.cohort_spec.public

    @property
    def baseline(self) -> Candidate | None:
        """Ridge logistic regression."""
        return self.companions.get("logistic")

    @property
    def dataset(self) -> str:
        return self.cohort_spec.name

    @property
    def scored(self) -> list[Candidate]:
        return [each for each in self.cells if each.ok]


@dataclass(frozen=True, eq=False)
class StudyResults:
    study: Study
    comparisons: tuple[Comparison, ...]  # by dataset, then part


def read_study(study: Study) -> StudyResults:
    return StudyResults(
        study, tuple(each for spec in study.cohort_specs for each in read_comparisons(study, spec))
    )


def read_comparisons(study: Study, cohort_spec: CohortSpec) -> Iterator[Comparison]:
    cohort = read_snapshot(cohort_spec)
    for part in study.parts:
        splits = make_splits(cohort, part.protocol)
        cells = {c: _paired(Candidate.of(c), splits) for c in part.cells if c.cohort_spec is cohort_spec}
        companions = {
            name: cells.get(cell) or _paired(Candidate.of(cell), splits)
            for name, cell in study.companions.get(cohort_spec.name, {}).items()
        }
        yield Comparison(part, cohort_spec, cohort, splits, tuple(cells.values()), companions)


def _paired(candidate: Candidate, splits: Splits) -> Candidate:
    if candidate.ok and candidate.record.splits_checksum != splits.checksum:
        raise UserError(
            f"{candidate.label} was scored on other splits than the rest of {candidate.cell.dataset}, so it "
            "cannot be compared with them. Run the workflow with --forceall."
        )
    return candidate
