"""A REDCap record that is spread over a row for each of its events, as one row."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cohortbench.cohorts.checks.identifiers import numbered
from cohortbench.cohorts.dates import is_date
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.readers.raw import NAMELESS
from cohortbench.cohorts.readers.redcap import EVENT_COLUMNS, is_bookkeeping
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values
from cohortbench.words import counted

VISITS = 0.9  # share of rows with an outcome, from which each row is a visit to be predicted


def joined(
    records: Records, outcome: str | None, is_used: Callable[[str], bool], findings: Findings
) -> Records:
    """A column that is used must have one value in each record."""
    if not records.spelt(EVENT_COLUMNS):
        return records
    record, result = _record_column(records), records.find(outcome or "")
    if record is None or record.distinct == len(records):
        return records
    if result is not None and (~result.blank).mean() >= VISITS:
        return records
    owner = numbered(record)
    first = np.unique(owner, return_index=True)[1]
    # What was first recorded at the outcome's event or later was not known at the start.
    late = None if result is None else _first_filled(result, owner, first)
    columns = {}
    for name, values in records.columns.items():
        chosen = _first_filled(values, owner, first)
        differs = ~values.blank & (values.labels.codes != values.labels.codes[chosen][owner])
        used = is_used(name) and not name.startswith(NAMELESS)
        if differs.any() and used and not is_bookkeeping(values) and not is_date(values):
            findings.problem(
                f"A record's rows cannot be joined, as '{name}' has several values in "
                f"{counted(len(np.unique(owner[differs])), 'record')}: {records.examples(values, differs)}. "
                "Export only the events that you need, or list it under `drop`."
            )
        columns[name] = one = values.take(chosen)
        if late is not None and values is not result and not one.unfit and not is_bookkeeping(one):
            known = ~one.blank & (late > first)
            if known.any() and (chosen >= late)[known].all():
                columns[name] = replace(one, unfit="recorded with the outcome or after it")
    if result is not None and late is not None and (late == first)[~result.blank[late]].all():
        findings.notes.append(
            "The outcome is in the first row of each record, so the file does not show which columns were "
            "recorded after it. List those under `drop`."
        )
    findings.notes.append(
        f"The {len(records):,} rows were joined into {counted(len(first), 'record')} by '{record.name}'."
    )
    return replace(records, columns=columns, row_numbers=records.row_numbers[first])


def _record_column(records: Records) -> Values | None:
    """REDCap puts it first, but R and pandas put row numbers before it."""
    for name, values in records.columns.items():
        if not name.startswith(NAMELESS) and not is_bookkeeping(values) and values.blank.mean() < 0.1:
            return values
    return None


def _first_filled(values: Values, owner: np.ndarray, first: np.ndarray) -> np.ndarray:
    """For each record, its first row with a value; its first row, if it has none."""
    chosen, filled = first.copy(), np.flatnonzero(~values.blank)
    records, at = np.unique(owner[filled], return_index=True)
    chosen[records] = filled[at]
    return chosen
