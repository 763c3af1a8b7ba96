"""The columns on which censoring may well depend: sites, and times of entry."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.cohorts.cohort import CensoringColumn
from cohortbench.cohorts.columns import Predictors
from cohortbench.cohorts.dates import days, is_date
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError
from cohortbench.metrics.censoring import Hazard
from cohortbench.outcomes import CENSORED, FollowUp

UNREACHED = "the follow-up of some of its values never reaches the horizon; it serves to weigh for censoring"
MOST_SITES = 1000
_SITE = re.compile(r"(?i)(?<![a-z])(site|cent(re|er)|hospital|clinic|inst(itution)?|country|region)(?![a-z])")


def without_unreached(
    predictors: Predictors, outcome: FollowUp, deciding: Flags, kept: set[str], findings: Findings
) -> Predictors:
    """Where nobody reaches the horizon only events are known, and a model would learn that all have one."""
    if (outcome := outcome.rows(deciding)).known.all():
        return predictors
    lost, expected, usable = ~outcome.known, Hazard.of(outcome).exposure(), []
    for at, column in enumerate(predictors.columns):
        values = predictors.x[deciding, at]
        seen = values[outcome.reached & ~np.isnan(values)]
        if column.kind == "nominal":
            blocks = [~np.isin(values, seen) & ~np.isnan(values)]
        else:
            blocks = (
                [values < seen.min(), values > seen.max()] if len(seen) and _is_entry(values, outcome) else []
            )
        if column.name not in kept and any(_mostly_censored(lost[rows], expected[rows]) for rows in blocks):
            findings.left_out[column.name] = UNREACHED
        else:
            usable.append(at)
    if len(usable) == len(predictors.columns):
        return predictors
    return replace(
        predictors, columns=tuple(predictors.columns[at] for at in usable), x=predictors.x[:, usable]
    )


def _mostly_censored(lost: Flags, expected: Floats) -> bool:
    """Far more than elsewhere.

    Patients at very high risk do not reach the horizon either, but by their events.
    """
    return bool(lost.sum() >= 10 and lost.sum() - expected.sum() > 4 * np.sqrt(expected.sum()))


def censoring_columns(
    records: Records,
    outcome: FollowUp,
    deciding: Flags,
    settings: Dataset,
    partition: str | None,
    findings: Findings,
) -> tuple[CensoringColumn, ...]:
    """Those that the user names, sites, and times of entry. No other: it might not be known at entry."""
    named, found = records.spelt([*settings.censoring_by, partition]), []
    ends = records.spelt([settings.time, settings.outcome])
    if outcome.known[deciding].all():  # no fit is weighed, so these columns serve only to score the test rows
        deciding = np.ones(len(records), dtype=bool)
    outcome, every_row = outcome.rows(deciding), deciding.all()
    for name, values in records.columns.items():
        reason = findings.left_out.get(name)
        # A site that is constant among the development rows may yet tell test rows apart.
        if name in ends or values.unfit or (every_row and values.distinct < 2):
            continue
        own = values if every_row else values.take(deciding)
        numbers = _as_numbers(values, records, settings)
        # Record numbers rise with time too, but a user would not expect them to change an estimate.
        timely = reason is None or reason == UNREACHED or is_date(own) or _are_years(own)
        entry = numbers is not None and timely and _is_entry(numbers[deciding], outcome)
        if not (entry or name in named or reason == UNREACHED or _SITE.search(name)):
            continue
        if numbers is not None and (entry or is_date(own) or own.distinct > MOST_SITES // 5):
            found.append(CensoringColumn(name, numbers, False, reason is None))
        elif own.distinct <= MOST_SITES:
            codes = np.where(values.blank, np.nan, values.labels.codes)
            found.append(CensoringColumn(name, codes, True, reason is None))
    return tuple(found)


def _as_numbers(values: Values, records: Records, settings: Dataset) -> Floats | None:
    if not values.words:
        return values.numbers
    with suppress(UserError):  # a date that nothing else needs must not stop a run
        return days(values, records, settings.date_format) if is_date(values) else None
    return None


def _are_years(values: Values) -> bool:
    return not values.words and bool(((values.tally[0] >= 1900) & (values.tally[0] <= 2100)).all())


def _is_entry(numbers: Floats, outcome: FollowUp) -> bool:
    """With a closing date, those who entered later were censored sooner."""
    rows = (outcome.status == CENSORED) & ~np.isnan(numbers)
    if rows.sum() < 20 or not np.ptp(numbers[rows]) or not np.ptp(outcome.time[rows]):
        return False
    return bool(np.corrcoef(numbers[rows], outcome.time[rows])[0, 1] < -0.5)
