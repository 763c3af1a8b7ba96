"""The rows that validation by time, by site or by a column's values sets aside."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import Categories
from cohortbench.cohorts.dates import days, is_date
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, spelt
from cohortbench.config.protocol import ByColumn, ByTime
from cohortbench.errors import UserError, unknown
from cohortbench.plan.cohort_specs import CohortSpec

DEVELOPMENT = "development"
MAX_SITES = 200


def partition_column(cohort_spec: CohortSpec) -> str | None:
    return (
        cohort_spec.time.column
        if cohort_spec.time
        else cohort_spec.rows.column
        if cohort_spec.rows
        else cohort_spec.site
    )


def read_partition(records: Records, cohort_spec: CohortSpec, findings: Findings) -> Categories | None:
    """Each row's side; -1 for a row that is on none."""
    if (name := partition_column(cohort_spec)) is None:
        return None
    column = records.column(name, "validation")
    if cohort_spec.time:
        sides = _by_time(column, records, cohort_spec.time, cohort_spec.source.settings.date_format)
    else:
        sides = _by_values(column, cohort_spec.rows) if cohort_spec.rows else _by_site(column)
    findings.exclude((sides.codes < 0).sum(), f"that '{column.name}' puts in no validation set")
    return sides


def deciding_rows(sides: Categories | None, cohort_spec: CohortSpec, rows: int) -> NDArray[np.bool_]:
    """The rows that have a say in what is fitted: beside a fixed test set, the development rows alone."""
    # With no development rows, `check_sides` has the better message.
    if sides is None or cohort_spec.site or not (sides.codes == 0).any():
        return np.ones(rows, dtype=bool)
    return sides.codes == 0


def _by_time(column: Values, records: Records, split: ByTime, date_format: str | None) -> Categories:
    if isinstance(split.start, date):
        if not date_format and not is_date(column):
            raise UserError(f"'{column.name}' holds no dates. Give `from` as a number, or set `date_format`.")
        times, start, shown = (
            days(column, records, date_format),
            float(split.start.toordinal()),
            str(split.start),
        )
    elif column.words:
        raise UserError(
            f"`from` is a number, but '{column.name}' has {records.examples(column, column.is_word)}. "
            "For dates, write `from` as 2024-01-31."
        )
    else:
        times, start, shown = column.numbers, split.start, spelt(split.start)
    return Categories((DEVELOPMENT, f"from {shown}"), np.where(np.isnan(times), -1, times >= start))


def _by_values(column: Values, split: ByColumn) -> Categories:
    for value in (*split.develop, *split.test):
        if not column.among([value]).any():
            raise UserError(f"In `rows`: {unknown(f'value of {column.name!r}:', value, column.labels.names)}")
    develop, test = (column.among(listed) for listed in (split.develop, split.test))
    if (develop & test).any():
        raise UserError(f"A value of '{column.name}' is under both `develop` and `test`. Choose one.")
    develop = develop if split.develop else ~test & ~column.blank
    test = test if split.test else ~develop & ~column.blank
    return Categories((DEVELOPMENT, "test"), np.where(test, 1, np.where(develop, 0, -1)))


def _by_site(column: Values) -> Categories:
    if not 2 <= column.distinct <= MAX_SITES:
        raise UserError(
            f"Validation by `site` needs 2 to {MAX_SITES} sites, and '{column.name}' has {column.distinct:,}."
        )
    return column.labels


def on_one_side(
    sides: Categories, groups: NDArray[np.int64], by_site: bool, findings: Findings
) -> Categories:
    """Without the test rows of development patients; across sites, a patient stays at the first one."""
    placed = np.flatnonzero(sides.codes >= 0)
    order = placed if by_site else placed[np.argsort(sides.codes[placed], kind="stable")]
    seen, first = np.unique(groups[order], return_index=True)
    home = np.full(groups.max() + 1, -1)
    home[seen] = sides.codes[order[first]]
    strays = (sides.codes >= 0) & (sides.codes != home[groups])
    where = "at an earlier site in the file" if by_site else "among the development rows"
    findings.exclude(strays.sum(), f"of patients who are also {where}")
    return Categories(sides.names, np.where(strays, -1, sides.codes))


def check_sides(sides: Categories, y: NDArray[np.int64], by_site: bool, findings: Findings) -> None:
    """A set with one outcome can neither train a model nor give an AUC."""
    usable = 0
    for at, name in enumerate(sides.names):
        outcomes = y[sides.codes == at]
        lacking = "rows" if not len(outcomes) else "events" if not outcomes.any() else "non-events"
        if outcomes.any() and not outcomes.all():
            usable += 1
        elif not by_site:
            findings.problem(
                f"The validation set '{name}' has no {lacking}. Choose other rows under `validation`."
            )
    if by_site and usable < 2:
        findings.problem(
            "Validation by `site` needs two sites with both events and non-events. Merge small sites."
        )
