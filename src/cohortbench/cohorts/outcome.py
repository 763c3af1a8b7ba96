"""Which rows have the event."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cohortbench.cohorts.cohort import Categories
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import NO, YES, Values, folded, spelt, synonyms
from cohortbench.config.datasets import Dataset
from cohortbench.errors import UserError, unknown
from cohortbench.words import counted, listing

MAX_VALUES = 30
_GUESSED = frozenset({"0", "1", "true", "false", "yes", "no"})
_NOT_KNOWN = re.compile(
    r"unknown|unk|missing|not (known|recorded|available)|lost.*|pending|n\.a\.|-+|-9+|99+"
)


@dataclass(frozen=True, eq=False)
class OutcomeColumn:
    name: str
    y: NDArray[np.int64]
    labels: Categories


def read_outcome(
    records: Records, settings: Dataset, findings: Findings, *, every_positive: bool
) -> tuple[Records, OutcomeColumn | None]:
    """The rows whose outcome is known, and that outcome; None after a problem.

    With `every_positive`, a value under `positive` that no row has is taken for a slip.
    """
    with findings.collecting():
        column = records.column(settings.outcome or "", "outcome")
        if column.blank.all():
            raise UserError(f"The outcome '{column.name}' is blank in every row. Name another `outcome`.")
        if blank := int(column.blank.sum()):
            findings.notes.append(f"Left out: {counted(blank, 'row')} with no outcome.")
        records = records.take(~column.blank)
        column = records.columns[column.name]
        event = _events(column, settings, findings, every_positive)
        labels = column.labels
        if settings.time and settings.horizon:
            known, event = _at_horizon(
                records, event, settings.time, settings.horizon, settings.censored, findings
            )
            records, event = records.take(known), event[known]
            limit = spelt(settings.horizon)
            labels = Categories((f"no event by {limit}", f"event by {limit}"), event.astype(np.int64))
        if event.all() or not event.any():
            raise UserError(
                f"{'Every' if event.any() else 'No'} row has the event: the outcome '{column.name}' has the "
                f"values {listing(column.labels.names)}. Both events and non-events are needed; check "
                "`positive`."
            )
        return records, OutcomeColumn(column.name, event.astype(np.int64), labels)
    return records, None


def _events(column: Values, settings: Dataset, findings: Findings, every_positive: bool) -> NDArray[np.bool_]:
    if column.distinct > MAX_VALUES:
        raise UserError(
            f"The outcome '{column.name}' has {column.distinct:,} different values. It must say whether an "
            "event happened: name another `outcome`, or add a yes/no column to the file."
        )
    names = column.labels.names
    if not settings.positive and not {folded(name) for name in names} <= _GUESSED:
        counts = np.bincount(column.labels.codes)
        values = ", ".join(
            f"'{name}' ({counted(count, 'row')})" for name, count in zip(names, counts, strict=True)
        )
        raise UserError(
            f"The outcome '{column.name}' has the values {values}. Say which of them is the event with "
            "`positive` (--positive on the command line); it may list several."
        )
    for value in settings.positive if every_positive else ():
        if not column.among([synonyms(value)]).any():
            raise UserError(
                f"In `positive`: {unknown(f'value of the outcome {column.name!r}:', value, names)}"
            )
    wanted = frozenset().union(*map(synonyms, settings.positive)) or YES
    events = [name for name in names if folded(name) in wanted]
    others = [name for name in names if name not in events]
    if len(others) > 1 and (vague := [name for name in others if _NOT_KNOWN.fullmatch(folded(name))]):
        raise UserError(
            f"The outcome '{column.name}' has {listing(vague)}, which would count as no event. If the "
            "outcome is not known there, leave those rows out with `missing: "
            f"{{{column.name}: [{listing(vague)}]}}`; otherwise recode them in the file."
        )
    if events and others and not (wanted == YES and {folded(name) for name in others} <= NO):
        findings.notes.append(
            f"The event is '{column.name}' = {listing(events, MAX_VALUES)}; no event is "
            f"{listing(others, MAX_VALUES)}."
        )
    return column.among([wanted])


def _at_horizon(
    records: Records, event: NDArray[np.bool_], name: str, horizon: float, censored: str, findings: Findings
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whose state at the horizon is known, and who had the event by then."""
    time = records.column(name, "time")
    if (wrong := time.is_word | (time.numbers < 0)).any():
        raise UserError(
            f"`time` must be the length of follow-up, in the unit of `horizon`, but '{time.name}' has "
            f"{records.examples(time, wrong)}. Correct them, or list them under `missing`."
        )
    early = ~event & (time.numbers < horizon)
    if early.any() and censored == "stop":
        findings.problem(
            f"Follow-up of {counted(int(early.sum()), 'patient')} was censored before the horizon of "
            f"{spelt(horizon)}, so they cannot count as survivors. Set `censored: drop` to leave them out, "
            "or choose a shorter `horizon`."
        )
    elif early.any():
        findings.notes.append(
            f"Left out: {counted(int(early.sum()), 'patient')} censored before the horizon. The event rate "
            "of those who remain overstates the true risk."
        )
    if time.blank.any():
        findings.notes.append(f"Left out: {counted(int(time.blank.sum()), 'row')} with no follow-up time.")
    findings.notes.append(f"An event counts if '{time.name}' is at most {spelt(horizon)}.")
    return ~early & ~time.blank, event & (time.numbers <= horizon)
