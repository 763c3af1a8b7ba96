"""The check that comes before any fitting: every cohort, its splits, and the user's own classes."""

import sys

from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.load import load
from cohortbench.cohorts.summary import describe
from cohortbench.engine.splits import Splits, make_splits
from cohortbench.plan.batches import usable_cores
from cohortbench.plan.errors import UserError
from cohortbench.plan.plan import Plan
from cohortbench.plan.samples import Sample
from cohortbench.plan.words import counted

START_SECONDS = 10  # Snakemake, imports and the report
UNITS = ((3600, "hour"), (60, "minute"), (1, "second"))


def check(plan: Plan) -> tuple[list[tuple[Sample, Cohort]], list[str]]:
    """The cohorts and the lines that describe them. Raises one `UserError` with every problem found."""
    cohorts, lines, problems = [], [], _own_class_problems(plan)
    for sample in plan.samples:
        try:
            cohort = load(sample)
        except UserError as error:
            problems.append(str(error))
            continue
        cohorts.append((sample, cohort))
        lines += describe(cohort)
        for study in plan.studies.values():
            if any(each.key == sample.key for each in study.samples):
                try:
                    splits = [make_splits(cohort, part.protocol) for part in study.parts]
                except UserError as error:
                    problems.append(f"Study '{study.name}', dataset '{sample.name}': {error}")
                    continue
                if not study.design:
                    lines.append(f"  {study.name}: {_events_per_fold(cohort, splits[0])}")
    if problems:
        raise UserError("\n\n".join(dict.fromkeys(problems)))
    return cohorts, lines


def workload(plan: Plan) -> str:
    cells, cores = {cell.file for study in plan.studies.values() for cell in study.cells}, usable_cores()
    seconds = START_SECONDS + sum(batch.seconds for batch in plan.batches.values()) / cores
    length, unit = next((length, unit) for length, unit in UNITS if seconds >= 2 * length)
    time = counted(round(float(f"{seconds / length:.1g}")), unit)
    return f"No problems found. {counted(len(cells), 'cell')}: roughly {time} on {counted(cores, 'core')}."


def _events_per_fold(cohort: Cohort, splits: Splits) -> str:
    events = [int(cohort.y[split.test].sum()) for split in splits.outer]
    span = str(min(events)) if min(events) == max(events) else f"{min(events)} to {max(events)}"
    return f"{counted(len(events), 'test set')} with {span} events"


def _own_class_problems(plan: Plan) -> list[str]:
    choices = {choice for cell in plan.cells for choice in cell.choices}
    own = [each for choice in choices for each in choice.family() if each.is_own]
    if not own:
        return []
    from cohortbench.methods.own import verify

    sys.path.insert(0, str(plan.base))
    problems = []
    for choice in own:
        try:
            verify(choice)
        except UserError as error:
            problems.append(str(error))
    return sorted(problems)
