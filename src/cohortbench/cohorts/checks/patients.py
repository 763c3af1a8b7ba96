"""A column that numbers patients, whatever it is called: its rows agree far beyond chance.

Rows with the same age are alike too, but no more than rows a year apart. Rows with the same ID are alike, and
those with the next ID are not. So each column is sorted, and neighbours with one value are compared with
neighbours that have two.
"""

import math
from collections.abc import Sequence

import numpy as np

from cohortbench.arrays import Flags, Floats, Ints
from cohortbench.cohorts.checks.identifiers import FEWEST
from cohortbench.cohorts.values import Values

ROWS_COMPARED, COLUMNS_COMPARED = 4000, 60
FEWEST_PAIRS = 10
MOST_ROWS_EACH = 200
VISITS = 20  # rows per value, above which agreeing in predictors alone suggests a hospital, not a patient
AGREEMENT = 0.5  # the share of a column's differences that must vanish within a value


def find_patient_column(
    candidates: Sequence[Values],
    names: Sequence[str],
    x: Floats,
    nominal: Flags,
    y: Ints,
    groups: Ints | None,
) -> tuple[str, list[str]] | None:
    """Its name, and the predictors in which its rows agree; with "" among them for the outcome."""
    rows = np.arange(len(y)) if groups is None else np.unique(groups, return_index=True)[1]
    candidates = [each for each in candidates if _could_number_patients(each)]
    if not candidates:
        return None
    random = np.random.default_rng(0)
    rows = random.permutation(rows)
    shown = np.linspace(0, x.shape[1] - 1, min(x.shape[1], COLUMNS_COMPARED)).astype(np.int64)
    compared = [*(names[at] for at in shown), ""]

    def table(of: Ints) -> Floats:
        return np.column_stack([x[np.ix_(of, shown)], y[of]])

    anyone = np.abs(np.diff(table(rows[:ROWS_COMPARED]), axis=0))
    # Any difference between two levels is a whole one.
    scale = np.where([*nominal[shown], True], 1e-9, np.maximum(_mean(anyone), 1e-300))
    chance = _mean(np.minimum(anyone / scale, 1))
    best, found = 30 + 5 * math.log(len(candidates)), None
    for values in candidates:
        order, keys = _sorted_window(values, rows)
        same = np.diff(keys) == 0
        if min(same.sum(), (~same).sum()) < FEWEST_PAIRS:
            continue
        apart = np.minimum(np.abs(np.diff(table(order), axis=0)) / scale, 1)
        z = _agreement(apart, same, chance) * (np.array(compared) != values.name)
        enough = z[-1] > 0 or ((z > 0).sum() >= 2 and same.sum() <= VISITS * (~same).sum())
        if enough and z @ z > best:
            best, found = z @ z, (values.name, [compared[at] for at in np.flatnonzero(z)])
    return found


def _could_number_patients(values: Values) -> bool:
    filled = len(values) - int(values.blank.sum())
    return (
        values.is_whole and max(FEWEST, filled / MOST_ROWS_EACH) <= values.distinct <= filled - FEWEST_PAIRS
    )


def _sorted_window(values: Values, rows: Ints) -> tuple[Ints, Floats]:
    """The rows of a run of neighbouring values, in the order of those values, and the values."""
    keys = (values.labels.codes if values.words else values.numbers)[rows].astype(np.float64)
    wanted = ~values.blank[rows]
    if wanted.sum() > ROWS_COMPARED:
        half = ROWS_COMPARED / wanted.sum() / 2
        low, high = np.quantile(keys[wanted][:50_000], [0.5 - half, 0.5 + half])
        wanted &= (keys >= low) & (keys <= high)
    order = np.flatnonzero(wanted)[: 4 * ROWS_COMPARED]
    order = order[np.argsort(keys[order], kind="stable")]
    return rows[order], keys[order]


def _agreement(apart: Floats, same: Flags, chance: Floats) -> Floats:
    """For each column, by how many standard errors rows of one value are more alike; 0 unless by much."""
    gain = _mean(apart[~same]) - _mean(apart[same])
    pairs = [np.maximum((~np.isnan(apart[side])).sum(axis=0), 1) for side in (same, ~same)]
    spread = np.maximum(_mean(apart**2) - _mean(apart) ** 2, 1e-9)
    z = gain / np.sqrt(spread * (1 / pairs[0] + 1 / pairs[1]))
    return np.where((gain >= AGREEMENT * chance) & (z >= 3) & (np.minimum(*pairs) >= FEWEST_PAIRS), z, 0.0)


def _mean(values: Floats) -> Floats:
    """Down the columns, without blanks; 0 where there is nothing else."""
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
