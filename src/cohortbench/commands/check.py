"""The check that comes before any fitting: every cohort, its splits, and the user's own classes."""

import sys
from collections.abc import Callable

from cohortbench.analysis.sample_size import SampleSize
from cohortbench.cohorts.cohort import Cohort
from cohortbench.cohorts.load import load
from cohortbench.cohorts.snapshot import checked, size_of
from cohortbench.cohorts.summary import describe, mostly_left_out
from cohortbench.cores import usable_cores
from cohortbench.engine.splits import Splits, make_splits
from cohortbench.errors import UserError
from cohortbench.plan import costs
from cohortbench.plan.cohort_specs import CohortSpec
from cohortbench.plan.plan import Plan
from cohortbench.words import counted

START_SECONDS = 10  # Snakemake, imports and the report
UNITS = ((3600, "hour"), (60, "minute"), (1, "second"))


def check_plan(plan: Plan, keep: Callable[[CohortSpec, Cohort], None]) -> list[str]:
    """Hands each sound cohort to `keep`, and describes it.

    Raises one `UserError` with every problem found.
    """
    lines, problems = [], _own_class_problems(plan)
    for cohort_spec in plan.cohort_specs:
        try:
            cohort = load(cohort_spec)
        except UserError as error:
            problems.append(str(error))
            continue
        keep(cohort_spec, cohort)
        lines += describe(cohort)
        for study in plan.studies.values():
            if any(each.key == cohort_spec.key for each in study.cohort_specs):
                try:
                    for part in study.parts:
                        costs.refuse_too_many_rows(part.protocol, size_of(cohort_spec, cohort))
                    cohort.places_of(study.settings.added_value, "added_value")
                    splits = [make_splits(cohort, part.protocol) for part in study.parts]
                except UserError as error:
                    problems.append(f"Study '{study.name}', dataset '{cohort_spec.name}': {error}")
                    continue
                if not study.design:
                    lines.append(f"  {study.name}: {_events_per_fold(cohort, splits[0])}")
                    lines.append(
                        f"  {study.name}: {_enough(SampleSize.of(cohort, splits[0].development.rows))}"
                    )
    if problems:
        raise UserError("\n\n".join(dict.fromkeys(problems)))
    return lines


def check_only(plan: Plan) -> list[str]:
    """The check without a run, which writes nothing."""
    gutted = []

    def keep(cohort_spec: CohortSpec, cohort: Cohort) -> None:
        remember(plan, cohort_spec, cohort)
        gutted.append(mostly_left_out(cohort))

    lines = check_plan(plan, keep)
    ending = " ".join(filter(None, dict.fromkeys(gutted))) or "No problems found."
    cells, cores = {cell.identity for study in plan.studies.values() for cell in study.cells}, usable_cores()
    seconds = START_SECONDS + sum(costs.seconds(batch.cells) for batch in plan.batches.values()) / cores
    length, unit = next((length, unit) for length, unit in UNITS if seconds >= 2 * length)
    time = counted(round(float(f"{seconds / length:.1g}")), unit)
    return [
        *lines,
        f"{ending} {counted(len(cells), 'cell')}: roughly {time} on {counted(cores, 'core')}.",
    ]


def remember(plan: Plan, cohort_spec: CohortSpec, cohort: Cohort) -> None:
    """Let the plan's cells have their keys, as if a run had checked the cohort."""
    found = checked(cohort_spec, cohort)
    for each in (each for study in plan.studies.values() for each in study.cohort_specs):
        if each.key == cohort_spec.key:
            vars(each)["checked"] = found


def _events_per_fold(cohort: Cohort, splits: Splits) -> str:
    events = [int(cohort.y[split.test].sum()) for split in splits.outer]
    span = str(min(events)) if min(events) == max(events) else f"{min(events)} to {max(events)}"
    return f"{counted(len(events), 'test set')} with {span} events"


def _enough(size: SampleSize) -> str:
    return (
        f"{'too few' if size.too_small else 'enough'} patients for a stable model: {size.patients:,}, where "
        f"Riley's criteria ask for {size.needed:,} ({counted(size.parameters, 'parameter')}, assuming an R² "
        f"of {size.r2})"
    )


def _own_class_problems(plan: Plan) -> list[str]:
    if not any(each.is_own for each in plan.methods):
        return []
    from cohortbench.methods.own import verify

    sys.path.insert(0, str(plan.base))
    problems = []
    for choice in {choice for cell in plan.cells for choice in cell.choices}:
        try:
            verify(choice)
        except UserError as error:
            problems.append(str(error))
    return sorted(problems)
