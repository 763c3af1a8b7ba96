"""Who the patients are: the predictors by outcome and by set, and how the outcome was read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.cohort import OTHER, Categories, Cohort, Column
from cohortbench.limits import FEWEST_SHOWN, count_to_mask_by
from cohortbench.report.privacy import MASKED, MASKING_NOTE, masked, masked_table, with_share
from cohortbench.report.tables.table import TextTable, Value
from cohortbench.report.text.wording import roughly

MOST_LEVELS, MOST_SETS = 12, 10


def cohort_table(cohort: Cohort, public: bool, name: str = "cohort", most: int | None = None) -> TextTable:
    """The first `most` predictors, for patients with and without the event and for all."""
    sides = Categories(("Event", "No event" if cohort.outcome.known.all() else "No event seen"), 1 - cohort.y)
    whose = cohort.name + " and its external cohorts" * bool(cohort.external_rows)
    return _described(cohort, sides, public, name, f"Patients of {whose}, by outcome", most)


def sets_table(cohort: Cohort, public: bool, name: str, most: int | None = None) -> TextTable | None:
    """With a column for each site, or for the development rows and each test set."""
    if (sides := cohort.partition) is None or len(sides.names) > MOST_SETS:
        return None
    return _described(cohort, sides, public, name, f"Patients of {cohort.name}, by site or test set", most)


def _described(
    cohort: Cohort, sides: Categories, public: bool, name: str, title: str, most: int | None
) -> TextTable:
    columns = _Sides([sides.codes == code for code in range(len(sides.names))], cohort.groups, public)
    rows: list[list[Value]] = []
    for at, column in enumerate(cohort.columns[:most]):
        describe = _numeric if column.kind == "numeric" else _categorical
        for place, row in enumerate(describe(column, cohort.x[:, at], columns)):
            rows.append([column.shown if place == 0 else "", *row])
    notes = ["Numbers are given as median (quartiles), categories as patients (share of the column)."]
    if most is not None and len(cohort.columns) > most:
        notes.append(f"The first {most:,} of {len(cohort.columns):,} predictors are shown.")
    headings = (
        f"{side} (n = {size:,})" for side, size in zip((*sides.names, "All"), columns.sizes, strict=True)
    )
    return TextTable(name, title, ("Predictor", "Value", *headings), rows, notes + _masking(public))


def outcome_table(cohort: Cohort, public: bool, name: str = "outcome") -> TextTable:
    """Each value of the outcome column, and what it counts as."""
    rows: list[list[Value]] = []
    for side, meaning in ((1, "event"), (0, "no event"), (2, "unknown, and allowed for by weights")):
        codes, counts = np.unique(
            cohort.outcome_values.codes[cohort.outcome.strata == side], return_counts=True
        )
        # A side's only value repeats the cohort's number of events, which is always given.
        for code, count in zip(codes, masked(counts, public or len(codes) <= 1), strict=True):
            rows.append([cohort.outcome_values.names[code] if code >= 0 else "(blank)", meaning, count])
    notes = _masking(all(isinstance(row[2], int) for row in rows))
    return TextTable(
        name, f"The outcome of {cohort.name}", (cohort.outcome_name, "Counts as", "Patients"), rows, notes
    )


def _masking(public: bool) -> list[str]:
    return [] if public else [MASKING_NOTE]


@dataclass(frozen=True, eq=False)
class _Sides:
    """The columns of a table."""

    members: list[Flags]
    groups: Ints | None
    public: bool

    @cached_property
    def sizes(self) -> list[int]:
        return [*(int(each.sum()) for each in self.members), len(self.members[0])]

    def count(self, rows: Flags) -> int:
        if self.groups is None or self.public:
            return int(rows.sum())
        return count_to_mask_by(int(rows.sum()), len(set(self.groups[rows].tolist())))

    def counts(self, kinds: Iterable[Flags]) -> list[list[str]]:
        table = masked_table(
            [[self.count(side & rows) for side in self.members] for rows in kinds], self.public
        )
        return [[*map(with_share, row, self.sizes)] for row in table]


def _numeric(column: Column, values: Floats, sides: _Sides) -> Iterator[list[str]]:
    known = ~np.isnan(values)
    groups = [*(known & side for side in sides.members), known]
    yield ["median", *(_quartiles(values[rows], sides.count(rows), sides.public) for rows in groups)]
    if not known.all():
        yield ["(missing)", *sides.counts([~known, known])[0]]


def _categorical(column: Column, values: Floats, sides: _Sides) -> Iterator[list[str]]:
    members = [(level, values == code) for code, level in enumerate(column.levels)]
    if column.kind == "ordinal" and not sides.public:  # a nominal column's rare levels are pooled already
        rare = [rows for _, rows in members if sides.count(rows) < FEWEST_SHOWN]
        members = [each for each in members if sides.count(each[1]) >= FEWEST_SHOWN] + [
            (OTHER, np.any(rare, axis=0))
        ] * bool(rare)
    if len(members) > MOST_LEVELS:
        members.sort(key=lambda member: -member[1].sum())
        members, rare = members[: MOST_LEVELS - 1], members[MOST_LEVELS - 1 :]
        members.append((f"({len(rare)} others)", np.any([rows for _, rows in rare], axis=0)))
    if np.isnan(values).any():
        members.append(("(missing)", np.isnan(values)))
    for (level, _), row in zip(members, sides.counts(rows for _, rows in members), strict=True):
        yield [level, *row]


def _quartiles(values: Floats, patients: int, public: bool) -> str:
    """From five values on, no quartile is the smallest or the largest of them."""
    if patients < (1 if public else FEWEST_SHOWN):
        return "" if public else MASKED
    ordered = np.sort(values)
    places = (len(values) - 1) * np.array([0.25, 0.5, 0.75])
    low, median, high = (roughly(each, 3) for each in np.interp(places, np.arange(len(values)), ordered))
    return f"{median} ({low} to {high})"
