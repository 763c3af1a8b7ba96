"""Other patients, read into the columns that a model was developed on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.cohorts.checks.stray_words import stray_words
from cohortbench.cohorts.cleaning.events import joined
from cohortbench.cohorts.cleaning.settings import cleaned, out_of_range
from cohortbench.cohorts.cohort import Column
from cohortbench.cohorts.findings import Findings
from cohortbench.cohorts.matching import matched
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.spans import extreme, impossible, other_units
from cohortbench.config.datasets import Reading
from cohortbench.errors import UserError
from cohortbench.words import counted, listing


@dataclass(frozen=True, eq=False)
class Doubt:
    """Something about the cells of one column in some rows."""

    column: str
    what: str  # completes "its value is ..."
    rows: Flags
    fatal: bool = False  # no risk can be given


@dataclass(frozen=True, eq=False)
class Patients:
    records: Records
    x: Floats
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def scorable(self) -> Flags:
        fatal = [doubt.rows for doubt in self.doubts if doubt.fatal]
        nothing_known = np.isnan(self.x).all(axis=1) & bool(self.x.shape[1])
        return ~np.any([nothing_known, *fatal], axis=0)

    def warnings(self) -> list[str]:
        """For each row. They quote patients' values."""
        said: dict[int, list[str]] = {}
        for doubt in sorted(self.doubts, key=lambda each: not each.fatal):
            values = self.records.column(doubt.column, "columns")
            for row in np.flatnonzero(doubt.rows).tolist():
                said.setdefault(row, []).append(f"{doubt.column} = {values.text(row)} is {doubt.what}")
        for row in np.flatnonzero(~self.scorable).tolist():
            first, *rest = said.get(row, ["every predictor is blank"])
            said[row] = [f"No risk: {first}", *rest]
        return ["; ".join(said.get(row, ())) for row in range(len(self.x))]

    def notes(self) -> list[str]:
        """Counts, which quote no value."""
        return [
            f"In {counted(int(each.rows.sum()), 'row')}, '{each.column}' is {each.what}."
            for each in self.doubts
        ]


def prepared(
    records: Records, columns: Sequence[Column], reading: Reading, outcome: str | None, findings: Findings
) -> Records:
    """Cleaned as the development rows were, but for their `range`."""
    names = [column.name for column in columns]
    if absent := [name for name in names if records.find(name) is None]:
        raise UserError(
            f"It lacks the predictors {listing(absent, 50)}. Give the columns the names that they had in "
            "development, and leave a cell blank where its value is not known."
        )
    numeric, coded = (
        [each.name for each in columns if (each.kind == "numeric") == side] for side in (True, False)
    )
    used = records.spelt([*names, outcome])
    return joined(cleaned(records, reading, findings, numeric, coded), outcome, used.__contains__, findings)


def patients_of(
    records: Records,
    columns: Sequence[Column],
    reading: Reading,
    findings: Findings,
    same_units: Collection[str],
    how: str,
) -> Patients:
    """`same_units` names columns whose values the user has vouched for; `how` says how to do that."""
    x, doubts = np.empty((len(records), len(columns))), []
    outside, vouched, ranged = (
        out_of_range(records, reading),
        records.spelt(same_units),
        records.spelt(reading.range),
    )
    for at, column in enumerate(columns):
        values = records.column(column.name, "columns")
        if column.kind == "numeric" and values.words:
            findings.problem(str(stray_words(values, records)))
        span, trusted = column.span, values.name in vouched
        if span and not trusted and (mismatch := other_units(column.name, values.numbers, span)):
            findings.problem(f"{mismatch} Convert it. If the units are the same, {how.format(column.name)}.")
        if values.name in outside:
            doubts.append(Doubt(column.name, "outside its `range`, and read as blank", outside[values.name]))
            values = values.blanked(outside[values.name])
        found = matched(values, column)
        x[:, at], wrong = (
            found.x,
            np.zeros(len(x), dtype=bool) if found.impossible is None else found.impossible,
        )
        if found.recoded:
            findings.problem(f"{found.recoded} Recode it, or empty the column to have it imputed.")
        if span and not trusted and values.name not in ranged:
            wrong = impossible(found.x, span)
        usual = (
            f"{span.usual[0]:g} to {span.usual[1]:g}"
            if span
            else " to ".join(column.levels[:: len(column.levels) - 1 or 1])
        )
        doubts.append(Doubt(column.name, f"far outside the development range of {usual}", wrong, fatal=True))
        doubts.append(
            Doubt(
                column.name,
                f"not a level that the model knows, and read as {found.read_as}",
                found.unseen & ~wrong,
            )
        )
        if span:
            doubts.append(
                Doubt(
                    column.name, f"outside the development range of {usual}", extreme(found.x, span) & ~wrong
                )
            )
    if empty := [column.name for column, cells in zip(columns, x.T, strict=True) if np.isnan(cells).all()]:
        findings.notes.append(
            f"Blank in every row, and so imputed from the development rows: {listing(empty)}."
        )
    return Patients(records, x, [doubt for doubt in doubts if doubt.rows.any()])
