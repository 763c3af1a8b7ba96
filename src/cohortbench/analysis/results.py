"""A finished study, read back from the results folder."""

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
    baseline: Candidate | None  # plain logistic regression; a design has none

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
    comparisons = []
    for cohort_spec in study.cohort_specs:
        cohort, baseline = read_snapshot(cohort_spec), study.baselines.get(cohort_spec.name)
        for part in study.parts:
            splits = make_splits(cohort, part.protocol)
            cells = tuple(
                _paired(Candidate.of(c), splits) for c in part.cells if c.cohort_spec is cohort_spec
            )
            plain = _paired(Candidate.of(baseline), splits) if baseline else None
            comparisons.append(Comparison(part, cohort_spec, cohort, splits, cells, plain))
    return StudyResults(study, tuple(comparisons))


def _paired(candidate: Candidate, splits: Splits) -> Candidate:
    if candidate.ok and candidate.record.splits_checksum != splits.checksum:
        raise UserError(
            f"{candidate.label} was scored on other splits than the rest of {candidate.cell.dataset}, so it "
            "cannot be compared with them. Run the workflow with --forceall."
        )
    return candidate
