"""Putting a file's values into given columns and levels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cohortbench.arrays import Flags, Floats
from cohortbench.cohorts.cleaning.spellings import meanings
from cohortbench.cohorts.cohort import OTHER, Column
from cohortbench.cohorts.records import Records
from cohortbench.cohorts.values import Values, folded, is_numeral
from cohortbench.words import listing

RECODED_FROM = 5  # cells; fewer may be patients with a rare level


@dataclass(frozen=True, eq=False)
class Matched:
    """One column of other patients. A cell that is `unseen` fits no level of the development rows."""

    x: Floats
    unseen: Flags
    read_as: str = "blank"  # what became of those
    impossible: Flags | None = None  # numbers far beyond every level
    recoded: str = ""  # a sentence, if the whole column seems to be coded in another way


def encoded(records: Records, columns: Sequence[Column], deciding: Flags) -> Floats:
    """A cohort's own file. The levels were taken from the `deciding` rows, and the others are matched."""
    x = np.empty((len(columns), len(records)))
    for at, column in enumerate(columns):
        values = records.columns[column.name]
        if column.kind == "numeric":
            x[at] = values.numbers
            continue
        place = {folded(level): code for code, level in enumerate(column.levels)}
        places = [place.get(folded(name), np.nan) for name in values.labels.names]
        x[at] = np.array([*places, np.nan])[values.labels.codes]
        if not deciding.all():
            x[at, ~deciding] = matched(values.take(~deciding), column).x
    return x.T


def matched(values: Values, column: Column) -> Matched:
    if column.kind == "numeric":
        return Matched(values.numbers, np.zeros(len(values), dtype=bool))
    names, codes = values.labels.names, values.labels.codes
    places = np.array([*_places(values, column), np.nan])
    x = places[codes]
    unseen = np.isnan(x) & ~values.blank
    if not unseen.any():
        return Matched(x, unseen)
    recoded = ""
    if _is_recoded(values, column, x, unseen):
        known = [f"{code} ({level})" for code, level in column.codes] or column.levels
        recoded = (
            f"'{column.name}' is coded {listing(names)}, but {listing(known)} in the development cohort."
        )
    if column.levels[-1] == OTHER:
        return Matched(
            np.where(unseen, len(column.levels) - 1, x), unseen, "one of the rare values", None, recoded
        )
    if not column.ordered_numbers:
        return Matched(x, unseen, recoded=recoded)
    levels, last = np.array(column.levels, dtype=float), len(column.levels) - 1
    beyond = np.maximum(values.numbers - levels[-1], 0) / (levels[-1] - levels[-2])
    beyond += np.minimum(values.numbers - levels[0], 0) / (levels[1] - levels[0])
    place = np.interp(values.numbers, levels, np.arange(last + 1))
    # A model takes an ordinal column for a number, but knows a nominal one only by its two levels.
    place, how = (
        (place + beyond, "a number in its order")
        if column.kind == "ordinal"
        else (place.round(), "the nearest level")
    )
    if words := (unseen & values.is_word).sum():
        how = "blank" if words == unseen.sum() else f"{how}, or as blank if it is a word"
    return Matched(np.where(unseen, place, x), unseen, how, np.abs(beyond) > max(2, last), recoded)


def _places(values: Values, column: Column) -> list[float]:
    """The level of each of the column's labels. A file's own codes come before any way to say yes or no."""
    names, exact = values.labels.names, {folded(level): at for at, level in enumerate(column.levels)}
    coded = {code: exact[folded(level)] for code, level in column.codes if folded(level) in exact}
    # Labels may be numbers too, as grades 0 to 3 under the codes 1 to 4.
    as_codes = coded.keys() >= set(names) and not exact.keys() >= set(names)
    known = exact | coded if as_codes else coded | exact
    # A file with 1 and 2 has another coding than a model of 0 and 1, though both have a 1.
    alike = exact.keys() - {OTHER} <= {*values.file_codes, *names}
    own_codes = {folded(label): code for code, label in values.file_codes.items() if alike}
    zero_one = not column.codes and set(values.tally[0].tolist()) <= {0, 1}
    comparable = [name for name in names if zero_one or not is_numeral(name)]

    def place(name: str) -> float:
        if folded(name) in known:
            return known[folded(name)]
        if name in comparable:
            *levels, meaning = meanings([*column.levels, name])
            if levels.count(meaning) == 1:
                return levels.index(meaning)
        return exact.get(own_codes.get(folded(name), ""), np.nan)

    return list(map(place, names))


def _next_in_order(values: Values, column: Column, unseen: Flags) -> bool:
    """Whether all are one grade past the levels, in a column that is not just those levels moved by one."""
    if not column.ordered_numbers:
        return False
    beside = float(column.levels[0]) - 1, float(column.levels[-1]) + 1
    return bool(np.isin(values.numbers[unseen], beside).all()) and (values.distinct != len(column.levels))


def _is_recoded(values: Values, column: Column, x: Floats, unseen: Flags) -> bool:
    fitting = int((~np.isnan(x)).sum())
    numbers = unseen & ~np.isnan(values.numbers)
    # 0 and 1 for 1 and 2: the ones fit, and mean the opposite.
    shifted = (
        len(column.levels) == 2 and fitting and (values.distinct == 2) and numbers.any() and not values.words
    )
    flags = {*column.levels, *values.labels.names} == {"0", "1", "2"} and len(column.levels) == 2
    if shifted and (flags or not column.ordered_numbers):
        return True
    if unseen.sum() < RECODED_FROM or (not flags and _next_in_order(values, column, unseen)):
        return False
    return bool(shifted) or (not fitting if column.levels[-1] == OTHER else unseen.sum() > fitting)
